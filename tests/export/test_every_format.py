"""Every preset in every format, run in a graph session, LiteRT and onnxruntime by one process that has no kgan."""

import keras
import numpy as np
import pytest

import kgan
from tests.export.models import tiny
from tests.helpers import ROOT, assert_same, images, run_python
from tests.presets.tiny import build, fit


def assert_match_outside(models, tmp_path):
    expected = {}
    for name, gan in models:
        for path in ("1", "generator.tflite", "generator.onnx"):
            gan.export(tmp_path / name / path)
        if isinstance(gan, kgan.models.Translator):
            inputs = {"sources": images(3, (19, 13, 3))}
            expected[name] = gan.translate(inputs["sources"])
        else:
            inputs = {"latents": gan.latents(3, seed=7)}
            inputs |= {"labels": np.array([2, 0, 1], "int32")} if gan.num_classes else {}
            expected[name] = gan.generate(**inputs)
        np.savez(tmp_path / name / "inputs.npz", **inputs)
    run_python(ROOT / "tests/export/outside.py", tmp_path)
    for name, wanted in expected.items():
        assert wanted.std(axis=0).max() > 1e-3, f"{name} makes one image only, which proves little"
        assert_same(list(np.load(tmp_path / name / "outputs.npz").values()), [wanted] * 3, 1e-4)


def test_a_model_trained_in_mixed_precision_and_a_style_generator(tmp_path):
    style = tiny("stylegan2")
    keras.config.set_dtype_policy("mixed_float16")
    gan = build("fast")
    fit(gan, steps=4, skips_allowed=True)
    assert_match_outside([("fast", gan), ("stylegan2", style)], tmp_path)
    assert keras.config.dtype_policy().name == gan.generator.layers[-1].dtype_policy.name == "mixed_float16"


@pytest.mark.full
@pytest.mark.parametrize("policy", ["float32", "mixed_bfloat16"])
def test_every_preset(policy, tmp_path):
    keras.config.set_dtype_policy(policy)
    assert_match_outside(((name, tiny(name)) for name in kgan.presets.PRESETS), tmp_path)
