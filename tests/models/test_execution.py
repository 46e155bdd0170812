"""Gradient accumulation and `steps_per_execution`."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from tests.helpers import assert_same, fix_latents, images, sequential_gan, sgd, state_of
from tests.presets import tiny


def trained(start=None, model=None, strategy=None, data=None, fit=None, fixed=False, **training):
    with (strategy or tf.distribute.get_strategy()).scope():
        gan = sequential_gan(**model or {})
        gan.compile(keras.optimizers.SGD(0.1, 0.5), keras.optimizers.SGD(0.1, global_clipnorm=0.5), **training)
    if start is not None:
        gan.set_weights(start.first_weights)
    object.__setattr__(gan, "first_weights", gan.get_weights())
    if fixed:
        fix_latents(gan, images(8, (4,)))
    gan.fit(images(32) if data is None else data, **{"batch_size": 8, "verbose": 0} | (fit or {}))
    return gan


@pytest.mark.parametrize(
    "mode", [{}, *(pytest.param({mode: True}, marks=pytest.mark.full) for mode in ("jit_compile", "run_eagerly"))]
)
def test_accumulation_gives_the_update_of_the_whole_batch(mode):
    settings = {"model": {"norm": False}, "fixed": True, "penalties": ["r1(every=2)"], "d_steps": 2}
    settings["fit"] = {"validation_data": images(8)}
    whole = trained(**settings)
    parts = trained(whole, accumulation=4, **settings, **mode)
    assert_same(state_of(parts), state_of(whole), 2e-6)
    assert parts.history.history.keys() == whole.history.history.keys()
    for name in ("d_loss", "g_loss", "r1", "d_gradient_norm", "val_d_loss"):
        assert parts.history.history[name] == pytest.approx(whole.history.history[name], rel=1e-4)


def test_parts_are_replicas_down_to_their_noise_and_batch_statistics(two_replicas):
    replicas = trained(model={"dropout": 0.5}, strategy=two_replicas)
    assert_same(state_of(trained(replicas, {"dropout": 0.5}, accumulation=2)), state_of(replicas), 2e-5)


@pytest.mark.full
@pytest.mark.parametrize("name", ["cyclegan", "pix2pix", "progan", "stylegan2"])
def test_a_preset_in_parts_equals_it_on_replicas(name, two_replicas):
    with two_replicas.scope():
        replicas = tiny.build(name, **sgd(0.01))
    parts = tiny.build(name, **sgd(0.01), accumulation=2)
    parts.set_weights(replicas.get_weights())
    for gan in (replicas, parts):
        tiny.fit(gan, steps=1 if name == "stylegan2" else 4)  # the pool is full after three
    assert_same(state_of(parts), state_of(replicas), 1e-4)


def test_accumulation_with_replicas_lazy_penalties_and_loss_scaling(two_replicas):
    keras.config.set_dtype_policy("mixed_float16")
    with two_replicas.scope():
        gan = sequential_gan(norm=False)
        gan.compile(**sgd(0.001), penalties=["r1(0.1, every=4)"], d_steps=5, accumulation=2)
    gan.fit(images(80), batch_size=8, verbose=0)
    assert (gan.g_optimizer.iterations.numpy(), gan.d_optimizer.iterations.numpy()) == (2, 10 + 3)
    assert gan.images_seen.numpy() == 80
    assert_same(*zip(*(variable.value.values for variable in gan.state_variables()), strict=True))


def test_nan_in_one_part_skips_the_whole_update():
    data = images(8)
    data[-1] = np.nan
    with pytest.warns(UserWarning, match="step 1 had a non-finite gradient"):
        gan = trained(data=data, accumulation=2)
    assert (gan.skipped_updates, gan.d_optimizer.iterations.numpy()) == (1, 0)
    assert all(np.isfinite(value).all() for value in state_of(gan))


@pytest.mark.parametrize("replicated", [False, pytest.param(True, marks=pytest.mark.full)])
def test_steps_per_execution_changes_nothing(replicated, two_replicas, tmp_path):
    settings = {"strategy": two_replicas if replicated else None, "penalties": ["r1(every=2)"]}
    settings |= {"data": images(48), "fit": {"epochs": 2}}
    single = trained(**settings)
    seen = []
    watch = keras.callbacks.LambdaCallback(on_train_batch_end=lambda *_, **__: seen.append(watch.model.steps.numpy()))
    settings["fit"]["callbacks"] = [watch]
    several = trained(single, steps_per_execution=4, **settings)
    assert seen == [4, 4, 4, 4, 6, 6, 8, 8, 12, 12, 12, 12]  # an execution never runs past its epoch
    assert_same(state_of(several), state_of(single))
    assert several.history.history == single.history.history
    several.save(tmp_path / "model.keras")
    assert kgan.load(tmp_path / "model.keras").execution.steps_per_execution == 4


def test_executions_on_a_pipeline_of_unknown_length_with_a_short_last_batch():
    dataset = tf.data.Dataset.from_tensor_slices(images(21)).batch(4).filter(lambda _: True)
    gan = trained(model={"norm": False}, data=dataset, fit={"epochs": 2}, steps_per_execution=4, accumulation=2)
    assert (gan.steps.numpy(), gan.images_seen.numpy()) == (10, 40)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"accumulation": 3}, "batch of 8 can't be shared evenly among 3 parts"),
        ({"accumulation": 0}, "accumulation must be a whole number"),
        ({"steps_per_execution": 1.5}, "steps_per_execution must be a whole number"),
        ({"accumulation": 2, "model": {"synchronized": True}}, "can't be synchronised"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(kgan.InputError, match=message):
        trained(**settings)
