import shutil
import zipfile

from tests.helpers import ROOT, run_python


def test_the_wheel_runs_away_from_the_checkout(tmp_path):
    source = tmp_path / "source"
    for name in ("kgan", "kgan_cli"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run_python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("kgan-*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = "import kgan, kgan_cli.commands; print(kgan.data.DEMO, len(kgan.data.load(kgan.data.DEMO)))"
    path, count = run_python("-c", script, cwd=tmp_path, PYTHONPATH=str(tmp_path / "site")).rsplit(maxsplit=1)
    assert (path, count) == (str(tmp_path / "site/kgan/data/demo/fashion.npz"), "6000")
    assert (tmp_path / "site/kgan/data/demo/LICENSE").exists()
