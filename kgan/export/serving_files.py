"""What TF Serving reads besides the model: warm-up requests, and its two configurations."""

import re
from pathlib import Path

import tensorflow as tf

from kgan.export.subject import Inputs

FOLDER = "assets.extra"
MODELS = """model_config_list {{
  config {{
    name: "{name}"
    base_path: "/models/{name}"
    model_platform: "tensorflow"
  }}
}}
"""
BATCHING = """max_batch_size {{ value: {merged} }}
batch_timeout_micros {{ value: 2000 }}
max_enqueued_batches {{ value: 100 }}
num_batch_threads {{ value: 2 }}
"""


def write_serving_files(folder: Path, name: str, requests: dict[str, Inputs], merged: int) -> None:
    """`requests` has inputs for each signature. The server will take and run up to `merged` rows at a time."""
    (folder / FOLDER).mkdir()
    name = re.sub(r"[^A-Za-z0-9_-]", "_", name) or "generator"
    (folder / FOLDER / "models.config").write_text(MODELS.format(name=name))
    (folder / FOLDER / "batching.config").write_text(BATCHING.format(merged=merged))
    with tf.io.TFRecordWriter(str(folder / FOLDER / "tf_serving_warmup_requests")) as records:
        for signature, inputs in requests.items():
            records.write(_prediction_log(name, signature, inputs))


def _prediction_log(model: str, signature: str, inputs: Inputs) -> bytes:
    """PredictionLog(predict_log=PredictLog(request=...)) by field numbers, which spares every user gRPC's packages."""
    request = _field(1, _field(1, model.encode()) + _field(3, signature.encode()))
    for name, value in inputs.items():
        request += _field(2, _field(1, name.encode()) + _field(2, tf.make_tensor_proto(value).SerializeToString()))
    return _field(6, _field(1, request))


def _field(number: int, content: bytes) -> bytes:
    """One length-delimited field of a protocol buffer."""
    length = [len(content) >> shift & 0x7F for shift in range(0, max(len(content).bit_length(), 1), 7)]
    return bytes([number << 3 | 2, *(part | 0x80 for part in length[:-1]), length[-1]]) + content
