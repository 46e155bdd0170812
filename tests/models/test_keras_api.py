"""A GAN behaves as a Keras user expects a model to."""

import csv

import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from tests.helpers import SHAPE, assert_same, images, moved, sequential_gan, sgd, state_of


def compiled(**options):
    keras.utils.set_random_seed(0)
    gan = sequential_gan(dropout=0.3)
    gan.compile(**options)
    return gan


def test_history_holds_epoch_means():
    stepwise, whole, data = compiled(), compiled(), images(24)
    losses = [stepwise.train_on_batch(batch, return_dict=True)["d_loss"] for batch in np.split(data, 3)]
    history = whole.fit(data, batch_size=8, shuffle=False, verbose=0).history
    assert history["d_loss"] == pytest.approx([np.mean(losses)])


def test_evaluate_changes_nothing_and_repeats():
    gan = compiled(penalties=["r1(every=4)", "lecam"], d_steps=3)
    before = state_of(gan)
    logs = gan.evaluate(images(20), batch_size=8, return_dict=True, verbose=0)
    assert (
        list(logs) == gan.metrics_names == ["d_accuracy", "d_loss", "fake_score", "g_loss", "lecam", "r1", "real_score"]
    )
    assert gan.evaluate(images(20), batch_size=8, verbose=0) == list(logs.values())
    assert gan.evaluate(kgan.data.load(images()), verbose=0) == gan.evaluate(images(), verbose=0)
    assert_same(state_of(gan), before)


def test_validation_does_not_change_the_run():
    plain, validated = compiled(), compiled()
    plain.fit(images(24)[:16], batch_size=8, epochs=2, verbose=0)
    history = validated.fit(images(24), batch_size=8, epochs=2, validation_split=1 / 3, verbose=0).history
    assert len(history["val_d_loss"]) == len(history["val_g_loss"]) == 2
    assert_same(state_of(validated), state_of(plain))


def test_stock_callbacks(tmp_path):
    gan = compiled(**sgd(0.01))
    callbacks = [
        keras.callbacks.LearningRateScheduler(lambda epoch, rate: rate / 2),
        keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", monitor="val_d_loss", save_best_only=True),
        keras.callbacks.ModelCheckpoint(tmp_path / "{epoch}.weights.h5", save_weights_only=True),
        keras.callbacks.EarlyStopping(monitor="val_g_loss", min_delta=100, patience=2, restore_best_weights=True),
        keras.callbacks.TensorBoard(str(tmp_path / "events"), histogram_freq=1),
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
    ]
    dataset = tf.data.Dataset.from_tensor_slices(images(20)).batch(8)
    history = gan.fit(dataset, validation_data=dataset, epochs=9, callbacks=callbacks, verbose=1).history
    assert len(history["d_loss"]) == 3
    assert gan.steps.numpy() == 3  # the first epoch's state came back
    assert [float(o.learning_rate) for o in (gan.g_optimizer, gan.d_optimizer)] == pytest.approx([0.01 / 8] * 2)
    with (tmp_path / "log.csv").open() as file:
        assert [float(row["val_d_loss"]) for row in csv.DictReader(file)] == pytest.approx(history["val_d_loss"])
    assert kgan.load(tmp_path / "best.keras").steps.numpy() == 3 * (1 + np.argmin(history["val_d_loss"]))
    gan.load_weights(tmp_path / "2.weights.h5")
    assert gan.steps.numpy() == gan.d_optimizer.iterations.numpy() == 6
    (events,) = (tmp_path / "events" / "train").glob("events.*")
    assert b"epoch_d_loss" in events.read_bytes()


def test_a_changed_learning_rate_reaches_the_compiled_step():
    gan = compiled(**sgd())
    gan.train_on_batch(images())
    gan.optimizer.learning_rate = 0.5
    assert float(gan.g_optimizer.learning_rate) == float(gan.d_optimizer.learning_rate) == 0.5
    before = [weight.numpy() for weight in gan.trainable_weights]
    gan.fit(images(), batch_size=16, callbacks=[keras.callbacks.LearningRateScheduler(lambda epoch: 0.0)], verbose=0)
    assert_same(gan.trainable_weights, before)


@pytest.mark.parametrize("source", ["arrays", "images", "load"])
def test_backup_and_restore_gives_the_unbroken_run(tmp_path, source):
    class Crash(keras.callbacks.Callback):
        def on_train_batch_end(self, batch, logs=None):
            if self.model.steps.numpy() == 5:
                raise RuntimeError("pre-empted")

    def fit(gan, *callbacks):
        data = kgan.data.images(images(24), batch_size=8) if source == "images" else images(24)
        data = kgan.data.load(data) if source == "load" else data
        gan.fit(data, batch_size=8, epochs=3, callbacks=list(callbacks), verbose=0)
        return state_of(gan)

    with pytest.raises(RuntimeError, match="pre-empted"):
        fit(compiled(), keras.callbacks.BackupAndRestore(tmp_path), Crash())
    fresh = sequential_gan(dropout=0.3, seed=99)
    fresh.compile()
    assert_same(fit(fresh, keras.callbacks.BackupAndRestore(tmp_path)), fit(compiled()))


def test_saving_works_before_compile_and_fit(tmp_path):
    gan = sequential_gan(prior="uniform", average=kgan.schedules.Average(100, None))
    gan.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    assert (loaded.prior, loaded.average.half_life, loaded.compiled) == ("uniform", 100, False)
    assert_same([loaded.generate(3, seed=1)], [gan.generate(3, seed=1)])


def test_every_compile_setting_survives_a_save(tmp_path):
    penalties = ["lecam(0.5)", "gradient_penalty(every=2)", "weight_clipping(0.5)"]
    gan = compiled(loss="pearson", penalties=penalties, d_steps=2, feature_matching=0.5, g_batch_factor=2)
    gan.fit(images(24), batch_size=8, verbose=0)
    gan.save(tmp_path / "model.keras")
    loaded = kgan.load(tmp_path / "model.keras")
    assert np.all(loaded.penalties[0].anchors.numpy() != 0)
    for model in (gan, loaded):
        model.fit(images(24), batch_size=8, verbose=0)
    assert_same(state_of(loaded), state_of(gan))


def test_an_interrupted_save_keeps_the_previous_file(tmp_path, monkeypatch):
    gan = compiled()
    for save, name in ((gan.save, "model.keras"), (gan.save_weights, "model.weights.h5")):
        save(tmp_path / name)
        previous = (tmp_path / name).read_bytes()
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(keras.layers.Conv2D, "save_own_variables", lambda *_: 1 / 0)
            save(tmp_path / name)
        assert (tmp_path / name).read_bytes() == previous
    assert len(list(tmp_path.iterdir())) == 2


def test_optimizer_state_that_does_not_fit_is_an_error(tmp_path):
    compiled().save_weights(tmp_path / "adam.weights.h5")
    with pytest.raises(ValueError, match="optimizer"):
        compiled(**sgd()).load_weights(tmp_path / "adam.weights.h5")


def test_predict_and_summary():
    gan = compiled()
    before = gan.predict(gan.latents(5, seed=3), verbose=0)
    gan.fit(images(), verbose=0)
    after = gan.predict(gan.latents(5, seed=3), batch_size=2, verbose=0)
    assert after.shape == (5, *SHAPE)
    assert moved([before], [after])
    assert_same([after], [gan.generate(5, seed=3)], 1e-6)
    lines = []
    gan.summary(print_fn=lambda line, **_: lines.append(line))
    assert gan.generator.name in "".join(lines)
    assert gan.discriminator.name in "".join(lines)
