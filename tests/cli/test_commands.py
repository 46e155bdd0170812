import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import kgan
from kgan_cli.main import main
from tests.helpers import assert_same, environment, images, run_python


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("data.npz", images=images(200), labels=np.array(["cat", "../dog"] * 100))


def kgan_command(line):
    main(line.split())


def in_a_new_process(line):
    command = [sys.executable, "-m", "kgan_cli", *line.split()]
    env = {name: value for name, value in environment().items() if not name.startswith("TF_")}
    return subprocess.run(command, capture_output=True, text=True, env=env)


def test_help_imports_no_framework():
    script = (
        "import sys, kgan_cli.main\ntry: kgan_cli.main.main(['train', '--help'])\nfinally: print(list(sys.modules))"
    )
    printed = run_python("-c", script)
    assert "--kimg" in printed
    assert not any(f"'{name}'" in printed for name in ("keras", "tensorflow", "numpy"))


def test_a_mistake_is_one_line_with_no_chatter():
    done = in_a_new_process("train --data data.npz --out run --size 50")
    assert done.returncode == 1
    assert done.stderr == "kgan: size 50x50 can't be reached by doubling: the nearest sizes are 48x48 and 56x56\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train --data empty --out run", "there are no images in empty"),
        ("train --data nowhere --out run", "nowhere does not exist"),
        ("train --data bytes.npy --out run", "must lie in"),
        ("train --data data.npz --out run --kimg 0", "kimg must be a positive"),
        ("train --data data.npz --out run --batch_size 500", "don't fill one batch"),
        ("train --data data.npz --out run --precision int8", "precision must be"),
        ("train --data data.npz --out run --set depth=3", "unknown option 'depth'.*width"),
        ("train --data data.npz --out run --set width=wide", "option width takes"),
        ("train --data data.npz --out run --set learning_rate=-1", "learning_rate must be"),
        ("train --data data.npz --out run --set loss=hinje", "unknown loss"),
        ("train --data data.npz --out run --set decay=3", "decay must be"),
        ("train --data data.npz --out run --set g_optimizer=adma", "Keras optimizer or its name"),
        ("train --data . --out run", "would count as data"),
        ("train dcgn --data data.npz --out run", "unknown preset 'dcgn'"),
        ("train mine.py --data data.npz --out run", "no recipe at mine.py"),
        ("generate empty --out run", "holds no model.keras"),
        ("export data.npz --out run", "not a whole .keras"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(line, message, tmp_path):
    (tmp_path / "empty").mkdir()
    np.save("bytes.npy", images() * 255)
    with pytest.raises(SystemExit, match=f"^kgan: .*{message}"):
        kgan_command(line)
    assert not (tmp_path / "run").exists()


def test_train_generate_evaluate_export(tmp_path, capsys):
    kgan_command(
        "train --data data.npz --out run --conditional --size 8x16 --kimg 0.1 --set width=4 --set average=false"
    )
    kgan_command("train --data data.npz --out run --kimg 0.15")
    model = kgan.load("run")
    assert model.images_seen.numpy() == 160
    assert (model.signature.shape, model.averages) == ((8, 16, 1), ())
    kgan_command("generate run --count 70 --seed 5 --out all")
    kgan_command("generate run --count 1 --seed 5 --label ../dog --out all")
    assert len(list((tmp_path / "all").iterdir())) == 71
    written = [np.asarray(Image.open(f"all/{name}.png")) / 127.5 - 1 for name in ("seed000074", "seed000005_class0")]
    assert_same(written, [model.generate(seed=74)[0, ..., 0], model.generate(seed=5, labels=0)[0, ..., 0]], 1 / 254)
    with pytest.raises(SystemExit, match="label 2 is out of range"):
        kgan_command("generate run --label 2 --out all")
    kgan_command("export run --format tflite --out generator.tflite")
    assert "was run" in capsys.readouterr().out
    kgan_command("evaluate run --data data.npz --features classifier --count 150 --json")
    score = json.loads(capsys.readouterr().out)
    assert tuple(map(score["protocol"].get, ("features", "real_count", "fake_count"))) == ("classifier", 150, 150)
    assert score["fid"] > 0


def test_vectors(tmp_path):
    np.save("points.npy", 10 * images(64, (3,)))
    kgan_command("train --data points.npy --out run --kimg 0.064")
    kgan_command("generate run --count 5 --out out")
    assert_same([np.load("out/seed000000.npy")], [kgan.load("run").generate(5, seed=0)])


def test_list_shows_every_preset_and_loss(capsys):
    kgan_command("list")
    printed = capsys.readouterr().out
    assert all(name in printed for name in [*kgan.presets.PRESETS, *kgan.losses.LOSSES, "kernel_size=4"])


def test_a_new_recipe_with_its_own_class(tmp_path):
    kgan_command("new lsgan mine.py")
    with pytest.raises(SystemExit, match="already exists"):
        kgan_command("new dcgan mine.py")
    recipe = (tmp_path / "mine.py").read_text().replace('"least_squares"', "Mine()")
    (tmp_path / "mine.py").write_text(f"{recipe}\nclass Mine(kgan.losses.Hinge):\n    size: int = 3\n")
    for kimg in (0.064, 0.128):
        kgan_command(f"train mine.py --data data.npz --out run --kimg {kimg} --set width=2")
    assert (repr(kgan.load("run").loss), kgan.load("run").steps.numpy()) == ("Mine(size=3)", 2)
    (tmp_path / "mine.py").write_text((tmp_path / "mine.py").read_text().replace("= 3", "= 4"))
    with pytest.raises(SystemExit, match="other code in its recipe"):
        kgan_command("train mine.py --data data.npz --out run --kimg 1")
    refused = in_a_new_process("generate run --out out")
    assert (refused.returncode, "--recipe FILE" in refused.stderr) == (1, True)
    assert in_a_new_process("generate run --out out --recipe mine.py").returncode == 0


def test_demo(tmp_path):
    kgan_command("demo --out demo --kimg 0.064")
    assert Image.open("demo/samples.png").size == (302, 302)
    assert json.loads((tmp_path / "demo/score.json").read_text())["protocol"]["real_count"] == 6000
    assert (tmp_path / "demo/saved_model/1/saved_model.pb").exists()
    assert (tmp_path / "demo/generator.tflite").exists()
