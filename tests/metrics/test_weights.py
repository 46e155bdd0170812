import functools
import hashlib
import http.server
import sys
import threading

import pytest

import kgan
from kgan.metrics.extractors import RELEASES
from kgan.metrics.extractors.weights import Release

CONTENT = bytes(range(256)) * 9000


@pytest.fixture
def release(tmp_path):
    (tmp_path / "served.pth").write_bytes(CONTENT)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield Release(
            "net.pth", f"http://127.0.0.1:{server.server_port}/served.pth", hashlib.sha256(CONTENT).hexdigest()
        )
        server.shutdown()


def test_a_download_is_checked_and_kept(release, tmp_path, capsys):
    assert release.find(verbose=True).path.read_bytes() == CONTENT
    assert "megabytes" in capsys.readouterr().err
    (tmp_path / "served.pth").unlink()
    kept = release.find()
    assert kept.published
    kept.path.write_bytes(CONTENT[:-1])
    with pytest.raises(kgan.InputError, match="fails its checksum: delete it"):
        release.find()


def test_a_wrong_download_leaves_nothing(release, tmp_path):
    (tmp_path / "served.pth").write_bytes(b"<html>Sign in to the network</html>")
    with pytest.raises(kgan.InputError, match="fails its checksum"):
        release.find()
    assert not list((tmp_path / "cache/weights").iterdir())


def test_only_the_very_file_counts_as_published(release, tmp_path):
    (tmp_path / "other.pth").write_bytes(CONTENT + b"!")
    assert [release.find(tmp_path / name).published for name in ("served.pth", "other.pth")] == [True, False]
    with pytest.raises(kgan.InputError, match="no file of weights"):
        release.find(tmp_path / "absent.pth")


@pytest.mark.parametrize("name", ["inception", "dinov2"])
def test_missing_weights_say_where_to_put_the_file(name, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(kgan.InputError) as caught:
        kgan.metrics.Scorer(kgan.data.DEMO, name)
    assert f"{RELEASES[name].url} and save it as {tmp_path}/cache/weights/{RELEASES[name].name}" in str(caught.value)
