import shutil
import zipfile

from tests.helpers import ROOT, run_python


def test_the_wheel_trains_away_from_the_checkout_with_no_compiler(tmp_path):
    source = tmp_path / "source"
    for name in ("kgan", "kgan_cli"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run_python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("kgan-*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = """
import sys, kgan, kgan_cli.commands
data = kgan.data.load(kgan.data.DEMO, size=8)
gan = kgan.presets.stylegan3_t.build(data.shape, width=2, latent_dim=4, depth=3, penalties=())
gan.fit(data, batch_size=4, steps_per_epoch=1, verbose=0)
assert gan.g_optimizer.iterations == 1 and gan.generate(1).std() > 0
assert not {"tensorflow_estimator", "tensorflow_addons", "tensorflow_probability", "tf_keras", "torch"} & {*sys.modules}
print(kgan.data.DEMO, len(data))
"""
    printed = run_python("-c", script, cwd=tmp_path, PYTHONPATH=str(tmp_path / "site"), PATH="")
    path, count = printed.rsplit(maxsplit=1)
    assert (path, count) == (str(tmp_path / "site/kgan/data/demo/fashion.npz"), "6000")
    assert (tmp_path / "site/kgan/data/demo/LICENSE").exists()
