"""A stand-in for TF Serving on the loopback address: its two protocols, in front of a graph session."""

import base64
import contextlib
import http.server
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc


class StandIn(prediction_service_pb2_grpc.PredictionServiceServicer):
    def __init__(self, folder):
        self.folder = folder
        self.session = tf.compat.v1.Session(graph=tf.Graph())
        with self.session.graph.as_default():
            self.signatures = tf.compat.v1.saved_model.load(self.session, ["serve"], str(folder)).signature_def

    def run(self, name, **inputs):
        signature = self.signatures[name]
        assert set(inputs) == set(signature.inputs)
        fetches = {key: output.name for key, output in signature.outputs.items()}
        return self.session.run(fetches, {signature.inputs[key].name: value for key, value in inputs.items()})

    def Predict(self, request, context=None):
        name = request.model_spec.signature_name
        assert all(x.dtype == self.signatures[name].inputs[key].dtype for key, x in request.inputs.items())
        outputs = self.run(name, **{key: tf.make_ndarray(x) for key, x in request.inputs.items()})
        return predict_pb2.PredictResponse(outputs={key: tf.make_tensor_proto(y) for key, y in outputs.items()})

    def rest(self, body):
        """The columnar form. The server takes only standard base64, and encodes outputs whose names end in _bytes."""
        request = json.loads(body, object_hook=lambda x: base64.b64decode(x["b64"], validate=True) if "b64" in x else x)
        ((name, values),) = self.run(request["signature_name"], **request["inputs"]).items()
        assert name.endswith("_bytes")
        return json.dumps({"outputs": [{"b64": base64.b64encode(value).decode()} for value in values]})

    @contextlib.contextmanager
    def listening(stand_in):
        """Yields the addresses for REST and for gRPC."""

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                assert self.path == f"/v1/models/{stand_in.folder.parent.name}:predict"
                reply = stand_in.rest(self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(200)
                self.end_headers()
                self.wfile.write(reply.encode())

        rpc = grpc.server(ThreadPoolExecutor(1))
        prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(stand_in, rpc)
        port = rpc.add_insecure_port("127.0.0.1:0")
        with http.server.HTTPServer(("127.0.0.1", 0), Handler) as web:
            threading.Thread(target=web.serve_forever, args=[0.01]).start()
            rpc.start()
            try:
                yield f"http://127.0.0.1:{web.server_port}", f"127.0.0.1:{port}"
            finally:
                web.shutdown()
                rpc.stop(None)
