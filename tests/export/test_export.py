import keras
import numpy as np
import pytest

import kgan
from kgan.export import tflite
from tests.helpers import assert_same, images, run_python, sequential_gan

WITHOUT_KGAN = """
import sys
import numpy as np, tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

inputs = dict(np.load("inputs.npz"))
with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    signature = tf.compat.v1.saved_model.load(session, ["serve"], "served/1").signature_def["serving_default"]
    served = session.run(signature.outputs["images"].name, {signature.inputs[k].name: v for k, v in inputs.items()})
mobile = Interpreter("generator.tflite").get_signature_runner()(**inputs)["images"]
assert "kgan" not in sys.modules
np.save("outputs.npy", [served, mobile])
"""


def test_a_mixed_precision_model_runs_in_a_graph_session_and_in_litert_without_kgan(tmp_path):
    keras.config.set_dtype_policy("mixed_float16")
    gan = kgan.presets.fast.build((16, 24, 3), 3, width=4, d_width=4)
    gan.fit(images(32, (16, 24, 3)), np.arange(32) % 3, batch_size=8, verbose=0)
    gan.export(tmp_path / "served/1")
    gan.export(tmp_path / "generator.tflite", format="litert")
    assert keras.config.dtype_policy().name == gan.generator.layers[-1].dtype_policy.name == "mixed_float16"
    inputs = {"latents": gan.latents(5, seed=7), "labels": np.array([2, 0, 1, 1, 2], "int32")}
    np.savez(tmp_path / "inputs.npz", **inputs)
    run_python("-c", WITHOUT_KGAN, cwd=tmp_path)
    assert_same(np.load(tmp_path / "outputs.npy"), [gan.generate(**inputs)] * 2, 1e-5)


def test_a_generator_with_dropout_exports(tmp_path):
    plain = sequential_gan()
    generator = keras.Sequential([keras.Input((4,)), plain.generator, keras.layers.Dropout(0.5)])
    assert kgan.models.GAN(generator, plain.discriminator).export(tmp_path / "generator.tflite").error < 1e-5


def test_an_export_that_differs_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tflite, "open_runner", lambda path: lambda latents: np.zeros((len(latents), 8, 8, 1)))
    with pytest.raises(kgan.ExportError, match="differs from Keras"):
        sequential_gan().export(tmp_path / "generator.tflite")
    assert not list(tmp_path.iterdir())


def test_nothing_else_is_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for path, format in ((tmp_path, "saved_model"), (tmp_path / "notes.txt", "tflite"), (tmp_path / "notes.txt", None)):
        with pytest.raises(kgan.InputError):
            sequential_gan().export(path, format)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_non_finite_layer_is_named(tmp_path):
    gan = sequential_gan(average=False)
    gan.generator.layers[0].bias.assign(np.full(64, np.nan))
    with pytest.raises(kgan.ExportError, match=gan.generator.layers[0].name):
        gan.export(tmp_path / "model")
