"""Milliseconds for each image, alone and in a batch, through Keras and each export. Linux only.

python -m benchmarks.inference fast --shape 28 28 1 --threads 1 --batch_size 64
python -m benchmarks.inference stylegan2 --shape 256 256 3 --set channel_base=16384 --ways keras onnx:winograd

A way is `keras` or FORMAT[:PRECISION or :winograd]. Weights are untrained, but none is zero, so nothing is optimised
away. Files are kept in `--folder` and used again. NVIDIA's code can't be shipped here: `--peer` names a command of
yours that is given the case as JSON, runs it, and prints {"BATCH SIZE": milliseconds for each image, ...}.
"""

import argparse
import functools
import json
import os
import shlex
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import machine
from kgan_cli.commands.train import setting

WAYS = ["keras", "saved_model", "tflite", "tflite:dynamic", "tflite:int8", "onnx"]


def build(flags: argparse.Namespace) -> Any:
    import kgan

    gan = kgan.presets.get(flags.preset).build(tuple(flags.shape), **dict(flags.set))
    for weight in gan.generator.trainable_weights:
        if not weight.numpy().any():
            weight.assign(np.random.default_rng(0).normal(0, 0.1, weight.shape))
    return gan


def exported(gan: Any, way: str, batch_size: int, folder: Path) -> Path:
    format, _, variant = way.partition(":")
    options: dict[str, Any] = {"winograd": True} if variant == "winograd" else {"precision": variant or "float32"}
    options |= {"batch_size": batch_size, "floor": 0} if format == "tflite" else {}
    name = "_".join([*way.split(":"), str(options.get("batch_size", "any"))])
    path = folder / (name if format == "saved_model" else f"{name}.{format}")
    if not path.exists():
        print(gan.export(path, **options), flush=True)
    return path


def milliseconds(run: Any, latents: np.ndarray, repeats: int) -> float:
    """The median, after one call to warm up."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        run(latents=latents)
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times[1:])) / len(latents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset")
    parser.add_argument("--shape", type=int, nargs=3, required=True)
    parser.add_argument("--set", type=setting, nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--ways", nargs="+", default=WAYS)
    parser.add_argument("--folder", type=Path, default=Path("runs/inference"))
    parser.add_argument("--peer", metavar="COMMAND")
    for name, default in {"threads": os.cpu_count(), "batch_size": 4, "repeats": 5}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    flags = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: flags.threads])  # before TensorFlow counts the cores
    import kgan

    gan, batches = build(flags), sorted({1, flags.batch_size})
    folder = flags.folder / "_".join(map(str, [flags.preset, *flags.shape, *(f"{k}={v}" for k, v in flags.set)]))
    opened = functools.lru_cache(1)(functools.partial(kgan.export.open_export, threads=flags.threads))
    print(f"{machine.describe()}; {flags.threads} in use; batches of {batches}")
    for way in flags.ways:
        runs = (gan.generate if way == "keras" else opened(exported(gan, way, size, folder)) for size in batches)
        times = [
            milliseconds(run, gan.latents(size, 0), flags.repeats) for run, size in zip(runs, batches, strict=True)
        ]
        print(f"{way:22}", *(f"{ms:10.3f}" for ms in times), flush=True)
    if flags.peer:
        case = {"size": flags.shape[0], "options": dict(flags.set), "batches": batches}
        case |= {"threads": flags.threads, "repeats": flags.repeats}
        printed = subprocess.check_output([*shlex.split(flags.peer), json.dumps(case)]).splitlines()[-1]
        print(f"{'peer':22}", *(f"{ms:10.3f}" for ms in json.loads(printed).values()))


if __name__ == "__main__":
    main()
