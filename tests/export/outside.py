"""Runs exports as their users would, in a process without kgan: `python outside.py FOLDER`.

Each sub-folder has `inputs.npz` and the three formats, and gets `outputs.npz`.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

for folder in Path(sys.argv[1]).iterdir():
    inputs = dict(np.load(folder / "inputs.npz"))
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        signature = tf.compat.v1.saved_model.load(session, ["serve"], str(folder / "1")).signature_def[
            "serving_default"
        ]
        served = session.run(signature.outputs["images"].name, {signature.inputs[k].name: v for k, v in inputs.items()})
    runner = Interpreter(
        str(folder / "generator.tflite")
    ).get_signature_runner()  # it has no Select ops to fall back on
    mobile = np.concatenate([runner(**{k: v[[row]] for k, v in inputs.items()})["images"] for row in range(3)])
    onnx.checker.check_model(folder / "generator.onnx")
    assert {node.domain for node in onnx.load(folder / "generator.onnx").graph.node} == {""}
    runtime = onnxruntime.InferenceSession(folder / "generator.onnx", providers=["CPUExecutionProvider"])
    np.savez(folder / "outputs.npz", served=served, mobile=mobile, onnx=runtime.run(["images"], inputs)[0])
assert "kgan" not in sys.modules
