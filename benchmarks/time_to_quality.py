"""How soon `kgan train`, with its defaults, reaches the score that the PyTorch DCGAN has after ten minutes.

python -m benchmarks.time_to_quality

kgan's clock starts with its process, so it includes importing, loading data, compiling, grids and checkpoints.
The baseline's clock covers only its training loop. It trains on images padded to 32 pixels, which are cropped back
without loss, and gets the better of its scores with running and with batch statistics.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kgan  # isort: skip
import numpy as np
import torch

from benchmarks import machine
from benchmarks.cores import own_process
from benchmarks.torch_dcgan import TorchDCGAN


def baseline(source: str, seconds: float) -> tuple[int, list[np.ndarray]]:
    """The images seen, and samples made with running and with batch statistics."""
    data = kgan.data.load(source)
    margin = (32 - data.shape[0]) // 2
    torch.manual_seed(0)
    model = TorchDCGAN(32, data.shape[2])
    seen = model.train(np.pad(data[:], ((0, 0), (margin,) * 2, (margin,) * 2, (0, 0)), constant_values=-1), seconds)
    inner = slice(margin, 32 - margin)
    return seen, [model.generate(10_000, batch)[:, inner, inner] for batch in (False, True)]


def checkpoints(source: str, seed: int, seconds: float, folder: Path) -> dict[float, Path]:
    """Runs the command for `seconds`, and keeps a copy of each checkpoint under the time at which it appeared."""
    flags = ["--data", source, "--out", str(folder / "run"), "--seed", str(seed), "--checkpoint_seconds", "10"]
    start, model, latest, copies = time.perf_counter(), folder / "run" / "model.keras", 0, {}
    with subprocess.Popen([sys.executable, "-m", "kgan_cli", "train", *flags], stderr=subprocess.DEVNULL) as process:
        while (now := time.perf_counter() - start) < seconds and process.poll() is None:
            if model.exists() and model.stat().st_mtime_ns != latest:
                latest = model.stat().st_mtime_ns
                copies[now] = shutil.copy(model, folder / f"{now:.0f}.keras")
            time.sleep(0.25)
        process.kill()
    return {when: Path(path) for when, path in copies.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=machine.FASHION, help="labelled images of 28 or 32 pixels")
    parser.add_argument("--baseline_seconds", type=float, default=600)
    parser.add_argument("--seconds", type=float, default=70)
    flags = parser.parse_args()
    print(machine.describe())
    with own_process() as process:
        seen, samples = process.submit(baseline, flags.data, flags.baseline_seconds).result()
    judge = kgan.metrics.Scorer(flags.data, "classifier", "fid", verbose=False)
    target = min(judge(images).fid for images in samples)
    print(f"PyTorch DCGAN, {flags.baseline_seconds:.0f} s, {seen / 1000:.0f} kimg: {target:.2f}")
    for seed in range(3):
        with tempfile.TemporaryDirectory() as folder:
            saved = checkpoints(flags.data, seed, flags.seconds, Path(folder))
            curve = {when: judge(kgan.load(path)).fid for when, path in saved.items()}
        reached = [when for when in curve if all(score <= target for later, score in curve.items() if later >= when)]
        verdict = f"below it from {reached[0]:.0f} s" if reached else "did not stay below it"
        print(f"seed {seed}: {verdict};", ", ".join(f"{when:.0f} s {score:.2f}" for when, score in curve.items()))


if __name__ == "__main__":
    main()
