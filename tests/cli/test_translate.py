import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import kgan
from kgan_cli.main import main
from tests.data.test_files import write
from tests.helpers import ROOT, assert_same

PHOTOS = np.random.default_rng(0).integers(0, 256, (4, 8, 16, 3), dtype="uint8")
TINY = "--set width=2"


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index, photo in enumerate(PHOTOS):
        write(Path(f"photos/{index}.png"), photo)


def command(line):
    main(line.split())


def test_a_run_remembers_its_pairs_and_translates_files(capsys):
    command(f"train pix2pix --data photos --out run --direction BtoA --source_channels 1 --kimg 0.002 {TINY}")
    assert "4 pairs, from shape 8x8x1 to 8x8x3" in capsys.readouterr().out
    remembered = kgan.runs.load_data(kgan.presets.pix2pix, ["photos"], "run")
    assert remembered.fingerprint() == json.loads(Path("run/settings.json").read_text())["data"]
    assert Image.open("run/samples/0000000002.png").size == (42, 32)

    deep = np.random.default_rng(0).integers(0, 2**16, (13, 21), dtype="uint16")
    write(Path("new/é/deep.TIF"), deep)
    write(Path("new/twin.png"), PHOTOS[0])
    write(Path("new/twin.jpg"), PHOTOS[0])
    command("translate run --data new --out done")
    written = {str(path): kgan.data.pixels.decode(path.read_bytes()) for path in Path("done").rglob("*.png")}
    assert {name: (image.shape, image.itemsize) for name, image in written.items()} == {
        "done/é/deep.png": ((13, 21, 3), 2),
        "done/twin.png.png": ((8, 16, 3), 1),
        "done/twin.jpg.png": ((8, 16, 3), 1),
    }
    assert_same([written["done/é/deep.png"] / 32767.5 - 1], [kgan.load("run").translate(deep)], 2e-5)

    Path("new/cut.png").touch()
    for line, message in [
        ("train pix2pix --data photos --out run --direction AtoB", "direction BtoA, not AtoB"),
        ("train pix2pix --data photos --out other --set d_steps=2", "unknown option 'd_steps'"),
        ("train pix2pix --data photos --out other --conditional", "takes no labels"),
        ("train fast --data photos --out other --direction BtoA", "direction doesn't apply"),
        ("train cyclegan --data photos --out other", "--data twice"),
        ("translate run --data new --out more", "can't read, in new: cut.png"),
        ("translate run --data new/twin.png --out new --overwrite", "would replace"),
        ("translate run --data photos --out photos/done", "is inside"),
        ("translate run --data new/é --out done/é", "already exists"),
        ("translate run --data photos --out more --reverse", "one way only"),
    ]:
        with pytest.raises(SystemExit, match=message):
            command(line)
    assert not Path("more").exists()


@pytest.mark.full
def test_two_folders_train_a_cyclegan_and_resume():
    write(Path("grey/a.png"), PHOTOS[0, ..., 0])
    command(f"train cyclegan --data photos --data grey --out run --size 8 --kimg 0.002 {TINY} blocks=1 horizon_kimg=1")
    command("train cyclegan --data photos --data grey --out run --kimg 0.004")
    command("translate run --data grey --out done --reverse --half left")
    assert np.asarray(Image.open("done/a.png")).shape == (8, 8, 3)
    model = kgan.load("run")
    assert model.steps.numpy() == 4
    assert kgan.export.export(model, "back.tflite", reverse=True).error < 1e-4


@pytest.mark.parametrize(("name", "options", "scale"), [("colourise", "", 1), ("super_resolution", "blocks=1", 4)])
def test_recipes_learn_from_one_folder(name, options, scale):
    command(f"train {ROOT}/recipes/{name}.py --data photos --out run --kimg 0.004 {TINY} {options}")
    model = kgan.load("run")
    source = np.random.default_rng(0).uniform(-0.3, 0.3, (50, 9, model.direction().source_channels))
    result = model.translate(source)
    assert result.shape == (50 * scale, 9 * scale, 3)
    assert_same([model.translate(source, most_pixels=100)], [result], 1e-4)
    if name == "colourise":
        with pytest.raises(SystemExit, match=r"--recipe with colourise\.py"):
            command("quiz run --data photos --out quiz.html")
        unclipped = np.abs(result).max(axis=-1) < 1
        assert_same([(result @ [0.299, 0.587, 0.114])[unclipped]], [source[unclipped, 0]], 1e-5)
