"""How soon `kgan train`, with its defaults, reaches the score of the standard PyTorch DCGAN.

python -m benchmarks.time_to_quality --data FOLDER [--tasks fashion cifar flowers] [--one_core]

FOLDER has cifar10.zip and flowers128.zip. kgan's clock starts with its process, so it includes importing, loading data,
compiling, grids and checkpoints. The baseline's clock covers only its training loop. It gets the better of its scores
with running and with batch statistics. What has been trained stays in `--out`, and is not trained again.
"""

import argparse
import dataclasses
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks import machine
from benchmarks.cores import one_core_each, own_process

SEEDS = range(3)
CHECKPOINTS = 6  # within the goal
SECOND_SAMPLES = 500


@dataclasses.dataclass(frozen=True)
class Task:
    name: str
    source: str
    size: int
    baseline_seconds: float
    goal_seconds: float
    samples: int = 5000
    long_seconds: float = 0  # for seed 0

    def seconds(self, seed: int) -> float:
        return max(self.goal_seconds, 0 if seed else self.long_seconds)


def tasks_in(folder: Path) -> list[Task]:
    return [
        Task("fashion", machine.FASHION, 28, 600, 75, 10_000),
        Task("cifar", str(folder / "cifar10.zip/train"), 32, 1200, 300),
        Task("flowers", str(folder / "flowers128.zip"), 64, 1200, 300),
    ]


def train_baseline(task: Task, out: Path, one_core: bool) -> None:
    """It takes powers of two, so other images are padded, and cropped back without loss."""
    import kgan  # isort: skip
    import torch

    from benchmarks.torch_dcgan import TorchDCGAN

    images, size = kgan.data.load(task.source, size=task.size)[:], 1 << (task.size - 1).bit_length()
    margin = (size - task.size) // 2
    torch.manual_seed(0)
    torch.set_num_threads(len(psutil.Process().cpu_affinity()))
    model, inner = TorchDCGAN(size, images.shape[3]), slice(margin, size - margin)
    images = np.pad(images, ((0, 0), (margin,) * 2, (margin,) * 2, (0, 0)), constant_values=-1)
    seen = model.train(images, task.baseline_seconds, time.process_time if one_core else time.perf_counter)
    samples = [
        kgan.data.pixels.to_bytes(model.generate(task.samples, batch)[:, inner, inner]) for batch in (False, True)
    ]
    np.savez(out, seen=seen, samples=samples)


def train_kgan(task: Task, out: Path, one_core: bool, seed: int) -> None:
    """Keeps a copy of each checkpoint under the time at which it appeared."""
    flags = {"data": task.source, "size": task.size, "out": out / "run", "seed": seed}
    flags["checkpoint_seconds"] = task.goal_seconds / CHECKPOINTS
    command = [sys.executable, "-m", "kgan_cli", "train", *(f"--{name}={value}" for name, value in flags.items())]
    start, model, latest, end = time.perf_counter(), out / "run" / "model.keras", 0, task.seconds(seed)
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while (now := sum(process.cpu_times()[:2]) if one_core else time.perf_counter() - start) < end:
            if status := process.poll():
                raise RuntimeError(f"{' '.join(command)} failed")
            if model.exists() and model.stat().st_mtime_ns != latest:
                latest = model.stat().st_mtime_ns
                shutil.copy(model, out / f"{now:.0f}.keras")
            if status == 0:  # it has seen the default number of images
                return
            time.sleep(0.25)
        process.kill()


def train(task: Task, out: Path, one_core: bool, seed: int | None) -> None:
    if seed is None:
        train_baseline(task, out, one_core)
    else:
        train_kgan(task, out, one_core, seed)


def checkpoints(task: Task, out: Path, seed: int) -> list[tuple[int, Path]]:
    return sorted((int(path.stem), path) for path in (out / f"{task.name}{seed}").glob("*.keras"))


def second_opinion(task: Task, out: Path, features: str) -> None:
    """KID, which needs few samples: of the baseline, and of each seed at the goal's time and at its end."""
    import kgan

    data, saved = kgan.data.load(task.source, size=task.size), np.load(out / f"{task.name}.npz")
    judge = kgan.metrics.Scorer(data, features, "kid", count=SECOND_SAMPLES, verbose=False)
    target = min(judge(samples).kid for samples in saved["samples"])
    print(f"  {features} KID: DCGAN {target:.3f}")
    for seed in SEEDS:
        paths = dict(checkpoints(task, out, seed))
        times = {max(when for when in paths if when <= task.goal_seconds), max(paths)}
        curve = {when: judge(kgan.load(paths[when])).kid for when in sorted(times)}
        print(f"  seed {seed}:", ", ".join(f"{when} s {kid:.3f}" for when, kid in curve.items()))


def report(task: Task, out: Path, axes: Any) -> None:
    import kgan

    data, saved = kgan.data.load(task.source, size=task.size), np.load(out / f"{task.name}.npz")
    judge = kgan.metrics.Scorer(data, "classifier", "fid,precision_recall", count=task.samples, verbose=False)
    target = min(map(judge, saved["samples"]), key=lambda scores: scores.fid)
    print(f"{task.name}: DCGAN, {saved['seen'] / 1000:.0f} kimg: {target.fid:.2f}, recall {target.recall:.2f}")
    axes.axhline(target.fid, color="black", linestyle="--", label="DCGAN, at its end")
    for seed in SEEDS:
        curve = {when: judge(kgan.load(path)) for when, path in checkpoints(task, out, seed)}
        below = [when for when in curve if all(x.fid <= target.fid for later, x in curve.items() if later >= when)]
        verdict = f"below it from {below[0]} s" if below else "did not stay below it"
        print(f"  seed {seed}: {verdict};", ", ".join(f"{t} s {x.fid:.2f} ({x.recall:.2f})" for t, x in curve.items()))
        axes.plot(list(curve), [scores.fid for scores in curve.values()], marker=".", label=f"fast, seed {seed}")
    axes.set(title=task.name, xlabel="seconds", ylabel="classifier FID", yscale="log", xlim=(0, task.seconds(0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path())
    parser.add_argument("--tasks", nargs="+", default=[task.name for task in tasks_in(Path())])
    parser.add_argument("--out", type=Path, default=Path("runs/time_to_quality"))
    parser.add_argument("--one_core", action="store_true", help="for each, side by side, timed by its CPU time")
    parser.add_argument("--long", type=float, default=0, metavar="SECONDS", help="let seed 0 run on until then")
    parser.add_argument("--second_judge", metavar="FEATURES", help="such as inception_tv")
    flags = parser.parse_args()
    tasks = [task for task in tasks_in(flags.data) if task.name in flags.tasks]
    tasks = [dataclasses.replace(task, long_seconds=flags.long) for task in tasks]
    flags.out.mkdir(parents=True, exist_ok=True)
    jobs: list[tuple[Any, ...]] = [(task, flags.out / f"{task.name}.npz", flags.one_core, None) for task in tasks]
    for seed in SEEDS:
        jobs += [(task, flags.out / f"{task.name}{seed}", flags.one_core, seed) for task in tasks]
    jobs = [job for job in jobs if not job[1].exists()]
    if flags.one_core and jobs:
        list(one_core_each(train, jobs))
    for job in [] if flags.one_core else jobs:
        with own_process() as process:
            process.submit(train, *job).result()

    from matplotlib.figure import Figure

    print(machine.describe() + "; one core each" * flags.one_core)
    figure = Figure((3.6 * len(tasks), 3), layout="constrained")
    for task, axes in zip(tasks, figure.subplots(1, len(tasks), squeeze=False)[0], strict=True):
        report(task, flags.out, axes)
        if flags.second_judge:
            second_opinion(task, flags.out, flags.second_judge)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2 * len(tasks))
    figure.savefig(flags.out / "time_to_quality.png", dpi=90)


if __name__ == "__main__":
    main()
