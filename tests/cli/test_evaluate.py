import argparse
import json
from pathlib import Path

import keras
import numpy as np
import pytest

import kgan
from kgan_cli import scoring
from kgan_cli.main import main
from tests.helpers import images
from tests.offline import offline  # noqa: F401


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("real.npy", images(40, (8, 8, 3)))
    keras.Sequential([keras.Input((8, 8, 3)), keras.layers.Conv2D(4, 3)]).save("net.keras")


def kgan_command(line):
    main(line.split())


def test_a_folder_of_images(capsys):
    for index, image in enumerate(images(20, (4, 4, 1))):
        kgan.data.save_image(image, f"fake/{index}.png")
    kgan_command("evaluate fake --data real.npy --features net.keras --metrics fid,density --resize clean --json")
    printed = capsys.readouterr()
    scores = json.loads(printed.out)
    assert set(scores) == {"fid", "density", "coverage", "protocol"}
    protocol = [scores["protocol"][key] for key in ("resize", "shape", "fake_count", "real_count")]
    assert protocol == ["clean", [4, 4, 3], 20, 40]
    assert "features of generated images" in printed.err
    kgan_command("quiz fake --data real.npy")
    assert Path("quiz.html").read_text().count('"real":false') == 20
    for flags, message in [
        ("", "can't download weights-inception.*save it as"),
        ("--features net.keras --metrics is", "gives none"),
        ("--features net.keras --metrics eq_t", "a model with latents"),
        ("--features absent.keras", "not a whole .keras"),
        ("--weights real.npy", "real.npy"),
    ]:
        with pytest.raises(SystemExit, match=f"^kgan: .*{message}"):
            kgan_command(f"evaluate fake --data real.npy {flags}")


def test_scoring_while_training(capsys):
    def callbacks(line):
        scoring.declare_flags(parser := argparse.ArgumentParser())
        flags = parser.parse_args(line.split(), argparse.Namespace(out="run", skip_unreadable=False))
        return scoring.callbacks_from(flags, data)

    data = kgan.data.load("real.npy")
    assert callbacks("") == []
    with pytest.raises(kgan.InputError, match="save it as"):
        callbacks("--score_kimg 1")
    chosen = callbacks("--features net.keras --score_count 30 --metrics fid,memorisation")
    kgan.runs.train(kgan.presets.fast, data, "run", kimg=0.064, options={"width": 2, "d_width": 2}, callbacks=chosen)
    capsys.readouterr()
    kgan_command("evaluate run/best.keras --data real.npy --features net.keras --count 30 --json")
    assert json.loads(capsys.readouterr().out)["fid"] == pytest.approx(
        json.loads(Path("run/best.json").read_text())["fid"], 1e-4
    )
    Path("run/report.html").unlink()
    kgan_command("report run")
    assert all(text in Path("run/report.html").read_text() for text in ("custom FID", "in custom features"))


@pytest.mark.full
@pytest.mark.parametrize(("preset", "targets"), [("pix2pix", 12), ("cyclegan", 9)])
def test_translators(preset, targets, capsys):
    np.save("a.npy", images(12, (32, 32, 3)))
    np.save("b.npy", images(targets, (32, 32, 3), seed=1))
    data = "--data a.npy --data b.npy"
    kgan_command(f"train {preset} {data} --out run --kimg 0.002 --direction BtoA --set width=2")
    assert json.loads(Path("run/log.jsonl").read_text())["diversity"] > 0
    capsys.readouterr()
    kgan_command(f"evaluate run {data} --features net.keras --metrics fid,memorisation --json")
    expected = kgan.metrics.Scorer("a.npy", "net.keras")(kgan.load("run").translate(np.load("b.npy")))
    assert json.loads(capsys.readouterr().out)["fid"] == pytest.approx(expected.fid, rel=1e-4)
    assert "custom FID" in Path("run/report.html").read_text()
    kgan_command(f"quiz run {data}")
    assert Path("quiz.html").read_text().count('"real":true') == targets
