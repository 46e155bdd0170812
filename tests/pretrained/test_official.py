"""The official networks' numbers, through `import_stylegan`."""

import functools
import os
import pickle
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from kgan.backend import Scope, differentiate
from kgan_cli.main import main

REFERENCE = Path(__file__).parent / "reference"
SECOND = ["stylegan2", "stylegan2_conditional"]


@functools.cache
def imported(name):
    numbers = dict(np.load(REFERENCE / f"{name}.npz"))
    options = {"group_size": 2} if name in SECOND else {}
    gan = kgan.import_stylegan(REFERENCE / f"{name}.npz", **options)
    return gan, numbers, numbers["in/labels"] if gan.num_classes else None


def nhwc(x):
    return x.transpose(0, 2, 3, 1)


def assert_matches(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4 * np.abs(theirs).max())


@pytest.mark.parametrize("name", [*SECOND, "stylegan3_t", "stylegan3_r"])
def test_styles_images_and_truncation(name):
    gan, numbers, labels = imported(name)
    assert_matches(gan.styles(numbers["in/z"], labels), numbers["out/ws"])
    assert_matches(gan.generate(latents=numbers["in/z"], labels=labels), nhwc(numbers["out/images"]))
    truncated = gan.generate(latents=numbers["in/z"], labels=labels, truncation=0.7)
    assert_matches(truncated, nhwc(numbers["out/images_psi0.7"]))


@pytest.mark.parametrize("name", SECOND)
def test_logits_r1_and_path_lengths(name):
    gan, numbers, labels = imported(name)
    kernel = gan.discriminator.get_layer("b8_conv1").kernel

    @tf.function(autograph=False)
    def measure(real, styles, noise):
        def slopes(_):
            return gan.critic(labels).squared_slope(real)

        with Scope():
            r1, pullback = differentiate(slopes, variables=[kernel])
            lengths = kgan.losses.path_lengths(gan.synthesis, styles, lambda _: noise)
            return gan.critic(labels)(real), r1, pullback(tf.fill((4,), 0.25))[1][0], lengths

    logits, r1, gradient, lengths = measure(nhwc(numbers["in/real"]), numbers["out/ws"], nhwc(numbers["in/path_noise"]))
    assert_matches(logits, numbers["out/logits"])
    assert_matches(r1, numbers["out/r1"])
    assert_matches(gradient, numbers["out/r1_grad_b8.conv1.weight"].transpose(2, 3, 1, 0))
    assert_matches(lengths, numbers["out/path_lengths"])


def generator_weights():
    _, numbers, _ = imported("stylegan2_conditional")
    return {name[2:]: x for name, x in numbers.items() if name.startswith("G/")}


@pytest.mark.parametrize("form", ["zip.pt", "older.PTH", "module.pkl", "weights.safetensors"])
def test_each_kind_of_file_gives_the_same_weights(form, tmp_path):
    torch = pytest.importorskip("torch")
    weights = {
        name: torch.from_numpy(x.T.copy()).permute(*range(x.ndim)[::-1]) if x.ndim else torch.tensor(x)
        for name, x in generator_weights().items()
    }
    if form.endswith("safetensors"):
        pytest.importorskip("safetensors.numpy").save_file(generator_weights(), tmp_path / form)
    elif form.endswith("pkl"):
        root = torch.nn.Module()
        for name, tensor in weights.items():
            *parents, leaf = name.split(".")
            module = root
            for parent in parents:
                module = module._modules.setdefault(parent, torch.nn.Module())
            module.register_buffer(leaf, tensor)
        (tmp_path / form).write_bytes(pickle.dumps({"G_ema": root, "augment_pipe": None}))
    else:
        torch.save({"G_ema": weights}, tmp_path / form, _use_new_zipfile_serialization=form == "zip.pt")
    official = kgan.pretrained.read_official(tmp_path / form)
    assert (official.preset, official.image_shape, official.num_classes) == ("stylegan2", (16, 16, 3), 3)
    np.testing.assert_equal(official.generator, generator_weights())


def test_a_pickle_that_names_code_runs_none_of_it(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "snapshot.pkl").write_bytes(pickle.dumps({"G_ema": Maker()}))
    with pytest.raises(kgan.InputError, match="holds no StyleGAN2 or 3"):
        kgan.import_stylegan(tmp_path / "snapshot.pkl")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"synthesis.b8.skip.weight": np.zeros((16, 16, 1, 1))}, "b8_skip/kernel.*no place"),
        ({"synthesis.b8.conv0.bias": None}, "lacks the generator's synthesis/b8_conv0/bias"),
        ({"synthesis.b8.resample_filter": np.full((4, 4), 1 / 16)}, "not the papers' filter"),
        ({"mapping.fc0.bias": np.full(16, np.nan)}, "NaN"),
    ],
)
def test_other_architectures_are_refused_by_name(change, message, tmp_path):
    np.savez(tmp_path / "g.npz", **{name: x for name, x in (generator_weights() | change).items() if x is not None})
    with pytest.raises(kgan.InputError, match=message):
        kgan.import_stylegan(tmp_path / "g.npz", tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("suffix", [".pkl", ".pt", ".npz", ".safetensors"])
def test_a_file_that_is_cut_off(suffix, tmp_path):
    (tmp_path / f"g{suffix}").write_bytes((REFERENCE / "stylegan2.npz").read_bytes()[:999])
    with pytest.raises(kgan.InputError, match="cut off, damaged"):
        kgan.import_stylegan(tmp_path / f"g{suffix}")


def test_the_command_makes_a_run_that_generates_and_is_not_overwritten(tmp_path):
    _, numbers, labels = imported("stylegan2_conditional")
    arguments = ["import", str(REFERENCE / "stylegan2_conditional.npz"), "--out", str(tmp_path / "run")]
    main(arguments)
    loaded = keras.saving.load_model(tmp_path / "run/model.keras")
    assert_matches(loaded.predict([numbers["in/z"], labels], verbose=0), nhwc(numbers["out/images"]))
    with pytest.raises(SystemExit, match="already holds a run"):
        main(arguments)
