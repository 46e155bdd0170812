"""Arrays, NumPy files, IDX and TFDS, and the order of batches."""

import gzip
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import kgan
from tests.helpers import assert_same, run_python

PIXELS = np.random.default_rng(0).integers(0, 256, (10, 8, 8), dtype="uint8")
LABELS = np.arange(10) % 3
EXPECTED = PIXELS[..., None] / 127.5 - 1
FASHION = Path("/usr/share/datasets/fashion-mnist")


def idx(array):
    return b"\0\0\x08" + bytes([array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype("uint8").tobytes()


@pytest.mark.parametrize("array", [PIXELS, PIXELS.astype("int64"), (PIXELS * np.uint16(257)).astype(">u2"), EXPECTED])
def test_each_type_of_array_gives_the_same_images(array):
    assert_same([kgan.data.load(array)[:]], [EXPECTED], 1e-6)


def test_numpy_files(tmp_path):
    np.savez(tmp_path / "a.npz", x_train=PIXELS, y_train=LABELS[:, None], x_test=PIXELS[:1])
    np.savez(tmp_path / "b.npz", PIXELS, np.eye(3)[LABELS])
    np.savez(tmp_path / "odd.npz", PIXELS, LABELS - 1)
    with pytest.raises(kgan.InputError, match=r"no labels.*label -1"):
        kgan.data.load(tmp_path / "odd.npz").require_labels()
    np.save(tmp_path / "c.npy", PIXELS)
    for name in ("a.npz", "b.npz"):
        data = kgan.data.load(tmp_path / name)
        assert_same([data[:], data.labels], [EXPECTED, LABELS], 1e-6)
    assert kgan.data.load(tmp_path / "c.npy", size="4x2", channels=3).shape == (4, 2, 3)
    np.savez(tmp_path / "pickle.npz", np.array([{}], object))
    with pytest.raises(kgan.InputError, match="plain arrays"):
        kgan.data.load(tmp_path / "pickle.npz")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (PIXELS.astype("float32"), "127.5"),
        (PIXELS / 255, "2 \\* x - 1"),
        (EXPECTED * np.nan, "NaN"),
        (np.zeros((4, 3, 8, 8), "uint8"), "channels-first"),
        (np.zeros((0, 8, 8), "uint8"), "expected numbers of shape"),
        ((PIXELS, LABELS[:5]), "each of 10 images"),
        ((PIXELS, LABELS - 1), "label -1"),
    ],
)
def test_ambiguous_arrays_are_refused(source, message):
    with pytest.raises(kgan.InputError, match=message):
        kgan.data.load(source)


def test_idx_files(tmp_path):
    (tmp_path / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(PIXELS)))
    (tmp_path / "train-labels.idx1-ubyte").write_bytes(idx(LABELS))
    (tmp_path / "t10k-images-idx3-ubyte").write_bytes(idx(PIXELS[:2]))
    data = kgan.data.load(tmp_path)
    assert_same([data[:], data.labels], [EXPECTED, LABELS], 1e-6)
    held_out = kgan.data.load(tmp_path / "t10k-images-idx3-ubyte")
    assert (len(held_out), held_out.labels) == (2, None)
    (tmp_path / "train-labels.idx1-ubyte").write_bytes(idx(LABELS)[:-1])
    with pytest.raises(kgan.InputError, match=r"train-labels.*cut off"):
        kgan.data.load(tmp_path)


@pytest.mark.skipif(not FASHION.exists(), reason="needs Debian's dataset-fashion-mnist")
def test_the_demo_is_part_of_the_real_fashion_mnist():
    full, demo = kgan.data.load(FASHION), kgan.data.load(kgan.data.DEMO)
    assert (len(full), len(demo), demo.class_names[9]) == (60_000, 6000, "ankle boot")
    assert_same([demo.pixels[demo.labels == 9]], [full.pixels[full.labels == 9][:600]])
    assert kgan.data.DEMO.stat().st_size < 3e6


TFDS_SCRIPT = """
import http.server, io, threading
import numpy as np, tensorflow_datasets as tfds, kgan

pixels, archive = np.arange(6 * 64, dtype="uint8").reshape(6, 8, 8, 1), io.BytesIO()
np.save(archive, pixels)
tfds.core.utils.gcs_utils._is_gcs_disabled = True

class Files(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(archive.getvalue())

server = http.server.HTTPServer(("127.0.0.1", 0), Files)
threading.Thread(target=server.serve_forever, daemon=True).start()

class Squares(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")

    def _info(self):
        features = {"image": tfds.features.Image(shape=(8, 8, 1)), "label": tfds.features.ClassLabel(names=["a", "b"])}
        return tfds.core.DatasetInfo(builder=self, features=tfds.features.FeaturesDict(features))

    def _split_generators(self, downloads):
        return {"train": self._generate_examples(downloads.download(f"http://127.0.0.1:{server.server_port}/x.npy"))}

    def _generate_examples(self, path):
        yield from ((i, {"image": image, "label": i % 2}) for i, image in enumerate(np.load(path)))

data = kgan.data.load("tfds:squares")
found = sorted((image.tobytes(), label) for image, label in zip(data.pixels, data.labels))
assert found == sorted((image.tobytes(), i % 2) for i, image in enumerate(pixels))
print("loaded", data.class_names, len(kgan.data.load("tfds:squares@train[:4]")))
"""


def test_tfds_downloads_from_a_loopback_server(tmp_path):
    (tmp_path / "script.py").write_text(TFDS_SCRIPT)
    printed = run_python(tmp_path / "script.py", TFDS_DATA_DIR=str(tmp_path / "tfds"), NO_PROXY="127.0.0.1")
    assert "loaded ('a', 'b') 4" in printed


def test_each_epoch_is_a_new_order_of_full_batches():
    dataset = kgan.data.images((PIXELS, np.arange(10)), batch_size=3, labels=True)
    assert isinstance(dataset, tf.data.Dataset)
    assert (len(dataset), dataset.image_shape) == (3, (8, 8, 1))
    orders = []
    for _ in range(2):
        batches, labels = (np.concatenate(column) for column in zip(*dataset.as_numpy_iterator(), strict=True))
        assert_same([batches], [EXPECTED[labels]], 1e-6)
        assert len(set(labels)) == 9
        orders.append(list(labels))
    assert orders[0] != orders[1]
    assert list(dataset.batches.at_step(4)[1]) == orders[1][3:6]
