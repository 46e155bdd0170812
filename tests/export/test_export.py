import json
import re

import keras
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

import kgan
from kgan.export import tflite
from kgan_cli.main import main
from recipes.arithmetic import BUNDLED
from tests.export.models import perturbed, tiny
from tests.helpers import assert_same, images, sequential_gan


def ops_of(path):
    return [op["op_name"] for op in Interpreter(str(path))._get_ops_details()]


def gan_of(*layers):
    generator = keras.Sequential([keras.Input((4,)), *layers])
    judge = keras.Sequential([keras.Input(generator.output_shape[1:]), keras.layers.Flatten(), keras.layers.Dense(1)])
    return perturbed(kgan.models.GAN(generator, judge))


def test_norms_rates_and_dropout_are_folded_away(tmp_path):
    layers = keras.layers
    gan = gan_of(
        kgan.layers.EqualizedDense(96, gain=3.0),
        layers.Reshape((4, 4, 6)),
        layers.BatchNormalization(),
        layers.ReLU(),
        kgan.layers.SpectralNorm(layers.Conv2DTranspose(6, 4, 2, "same")),
        layers.BatchNormalization(),
        layers.Dropout(0.5),
        kgan.layers.EqualizedConv2D(6, activation="leaky_relu", output_gain=2.0),
        layers.Rescaling(-2.0, 0.5),  # this can't pass back through the activation
    )
    assert gan.export(tmp_path / "generator.tflite").error < 1e-5
    convolutions = ["FULLY_CONNECTED", "RESHAPE", "TRANSPOSE_CONV", "CONV_2D"]
    assert ops_of(tmp_path / "generator.tflite") == [*convolutions, "LEAKY_RELU", "MUL", "ADD"]


@pytest.mark.parametrize(("per_channel", "name"), [(False, "generator.tflite"), (True, "generator.onnx")])
def test_noise_is_stored_once_and_not_for_each_channel(per_channel, name, tmp_path):
    gan = gan_of(
        keras.layers.Dense(32),
        keras.layers.Reshape((1, 1, 32)),
        keras.layers.UpSampling2D(32),
        kgan.layers.NoiseInjection(per_channel),
        kgan.layers.BiasedLeakyReLU(),
    )
    assert gan.export(tmp_path / name).size < 4 * 32**3 / 4


def test_winograd_replaces_a_wide_convolution(tmp_path):
    start = [keras.layers.Dense(32 * 36), keras.layers.Reshape((32, 36, 1)), keras.layers.Conv2D(64, 5, padding="same")]
    gan = gan_of(*start, keras.layers.Conv2D(65, 3, padding="same"))
    assert gan.export(tmp_path / "generator.tflite", winograd=True, batch_size=2).error < 2e-5
    assert ops_of(tmp_path / "generator.tflite").count("CONV_2D") == 1


def test_a_trained_generator_keeps_its_images_at_each_precision(tmp_path):
    gan, sizes = kgan.load(BUNDLED), []
    latents, labels = gan.latents(20, seed=5000), np.arange(20, dtype="int32") % 10
    for precision, least in {"float16": 60, "dynamic": 35, "int8": 30}.items():
        result = gan.export(tmp_path / "generator.tflite", precision=precision)
        run = Interpreter(str(result.path)).get_signature_runner()
        found = np.concatenate([run(latents=latents[[i]], labels=labels[[i]])["images"] for i in range(20)])
        measured = -10 * np.log10(np.mean((found - gan.generate(latents=latents, labels=labels)) ** 2) / 4)
        assert measured > least
        assert result.psnr == pytest.approx(measured, abs=3)
        sizes.append(result.size / (4 * gan.generator.count_params()))
    assert sizes == pytest.approx([0.5, 0.3, 0.3], abs=0.05)
    description = json.loads((tmp_path / "generator.tflite.json").read_text())
    assert description["inputs"]["labels"] == {"dtype": "int32", "shape": [1], "range": [0, 9]}
    assert description["outputs"]["images"]["shape"] == [1, 28, 28, 1]
    assert description["class_names"][7] == "sneaker"


def test_a_u_net_with_a_one_pixel_bottleneck_runs_in_int8(tmp_path):
    result = tiny("pix2pix").export(
        tmp_path / "generator.tflite", precision="int8", size=16, examples=images(8, (16, 16, 3))
    )
    assert len(result.channel_psnr) == 3
    interpreter = Interpreter(str(result.path))
    kinds = {tensor["index"]: tensor["dtype"] for tensor in interpreter.get_tensor_details()}
    convolutions = [op for op in interpreter._get_ops_details() if "CONV" in op["op_name"]]
    assert {kinds[op["outputs"][0]] for op in convolutions} == {np.int8}


@pytest.mark.full
def test_a_cyclegan_goes_the_other_way(tmp_path):
    gan, sources = tiny("cyclegan"), images(2, (12, 20, 3))
    run = kgan.export.open_export(gan.export(tmp_path / "back.onnx", reverse=True, size="12x20").path)
    assert_same([run(sources=sources)], [gan.translate(sources, reverse=True)], 1e-4)


@pytest.mark.parametrize(
    ("run", "precision", "message"),
    [
        (lambda latents: np.zeros((1, 8, 8, 1)), "float32", "differs from Keras"),
        (lambda latents: np.full((1, 8, 8, 1), np.nan), "float16", "under the floor of 30"),
        (lambda latents: 1 / 0, "float32", "doesn't run"),
    ],
)
def test_an_export_that_fails_leaves_nothing(run, precision, message, tmp_path, monkeypatch):
    monkeypatch.setattr(tflite, "open_runner", lambda path: run)
    with pytest.raises(kgan.ExportError, match=message):
        sequential_gan().export(tmp_path / "new/folder/generator.tflite", precision=precision)
    assert not list(tmp_path.iterdir())


def test_a_refused_export_keeps_the_one_before(tmp_path):
    gan = sequential_gan()
    gan.export(tmp_path / "generator.tflite")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(kgan.ExportError, match="under the floor of 90"):
        gan.export(tmp_path / "generator.tflite", precision="int8", floor=90)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_versions_count_up_and_are_never_overwritten(tmp_path, capsys):
    sequential_gan().save(tmp_path / "model.keras")
    for extra in (["--versioned"], []):
        main(["export", str(tmp_path / "model.keras"), "--out", str(tmp_path / "served"), *extra])
    assert sorted(path.name for path in (tmp_path / "served").iterdir()) == ["1", "2"]
    assert re.search(r"served.2 .* MB.* ms an example, PSNR .* dB", capsys.readouterr().out)
    with pytest.raises(kgan.InputError, match="already exists"):
        sequential_gan().export(tmp_path / "served/2", versioned=True)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("", {}, "already exists"),
        ("notes.txt", {}, "already exists"),
        ("notes.txt", {"format": "tflite"}, "ends in .tflite"),
        ("a.tflite", {"format": "onnx"}, "ends in .onnx"),
        ("a", {"format": "coreml"}, "format must be"),
        ("a.onnx", {"precision": "int8"}, "must be float32"),
        ("a.tflite", {"precision": "int8", "winograd": True}, "needs float32"),
        ("a.tflite", {"batch_size": 0}, "positive"),
        ("a.tflite", {"floor": np.nan}, "finite"),
        ("a.tflite", {"size": 64}, "from noise"),
        ("a.tflite", {"examples": images()}, "needs no examples"),
    ],
)
def test_mistakes_are_named_and_nothing_is_overwritten(name, options, message, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(kgan.InputError, match=message):
        sequential_gan().export(tmp_path / name, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_non_finite_layer_is_named(tmp_path):
    gan = sequential_gan(average=False)
    gan.generator.layers[0].bias.assign(np.full(64, np.nan))
    with pytest.raises(kgan.ExportError, match=gan.generator.layers[0].name):
        gan.export(tmp_path / "model")
