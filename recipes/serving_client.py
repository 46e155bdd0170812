"""Images from TF Serving, over REST or gRPC. It needs no kgan, and for REST only the standard library.

python recipes/serving_client.py http://localhost:8501 fashion --seeds 0 1 2 --labels -1 7 7 --out samples
python recipes/serving_client.py localhost:8500 facades --images labels.png --out samples
"""

import argparse
import base64
import json
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

TIMEOUT = 60
LARGEST_REPLY = 2**28  # gRPC's own limit, 4 MB, is two large images


def over_rest(address: str, model: str, inputs: dict[str, list[Any]]) -> list[bytes]:
    """One PNG for each row of the inputs. Bytes travel as {"b64": ...}, in standard base64."""

    def encoded(data: bytes) -> dict[str, str]:
        return {"b64": base64.b64encode(data).decode()}

    body = json.dumps({"signature_name": "png", "inputs": inputs}, default=encoded).encode()
    url = f"{address}/v1/models/{urllib.parse.quote(model)}:predict"
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT) as reply:
            return [base64.b64decode(png["b64"]) for png in json.load(reply)["outputs"]]
    except urllib.error.HTTPError as error:
        raise SystemExit(f"the server refused: {error.read().decode()}") from error


def over_grpc(address: str, model: str, inputs: dict[str, list[Any]]) -> list[bytes]:
    """The same, through the package tensorflow-serving-api."""
    import grpc
    import tensorflow as tf
    from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

    request = predict_pb2.PredictRequest(model_spec={"name": model, "signature_name": "png"})
    for name, values in inputs.items():
        request.inputs[name].CopyFrom(tf.make_tensor_proto(values))
    with grpc.insecure_channel(address, [("grpc.max_receive_message_length", LARGEST_REPLY)]) as channel:
        try:
            reply = prediction_service_pb2_grpc.PredictionServiceStub(channel).Predict(request, TIMEOUT)
        except grpc.RpcError as error:
            raise SystemExit(f"the server refused: {error.details()}") from error
    return list(reply.outputs["png_bytes"].string_val)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", help="http://HOST:PORT for REST, or HOST:PORT for gRPC")
    parser.add_argument("model")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--labels", type=int, nargs="+", help="for a conditional model; -1 is the seed's own class")
    parser.add_argument("--truncation", type=float, default=1.0)
    parser.add_argument("--images", type=Path, nargs="+", help="for a translator")
    flags = parser.parse_args(argv)
    inputs: dict[str, list[Any]] = {"seeds": flags.seeds, "truncation": [flags.truncation] * len(flags.seeds)}
    if flags.labels:
        inputs["labels"] = flags.labels * len(flags.seeds) if len(flags.labels) == 1 else flags.labels
    if flags.images:
        inputs = {"image_bytes": [path.read_bytes() for path in flags.images]}
    flags.out.mkdir(parents=True, exist_ok=True)
    ask = over_rest if "://" in flags.address else over_grpc
    for row, png in enumerate(ask(flags.address, flags.model, inputs)):
        (path := flags.out / f"reply{row:04d}.png").write_bytes(png)
        print(path)


if __name__ == "__main__":
    main()
