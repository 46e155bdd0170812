"""For the folders of tests that score: each one's conftest imports this fixture."""

import urllib.request

import pytest


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """An empty cache, and no download but from this machine. The model hub's client has a connection of its own."""
    real_open = urllib.request.urlopen

    def only_loopback(url, **options):
        if not url.startswith("http://127.0.0.1:"):
            raise OSError("no network")
        return real_open(url, **options)

    monkeypatch.setenv("KGAN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(urllib.request, "urlopen", only_loopback)
