"""Milliseconds for each image, alone and in a batch, through Keras and each export. Linux only.

python -m benchmarks.inference fast --shape 28 28 1 --set width=32 --threads 1 --batch_size 64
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
from collections.abc import Callable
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


def exported(gan: Callable[[], Any], way: str, batch_size: int, folder: Path) -> Path:
    format, _, variant = way.partition(":")
    options: dict[str, Any] = {"winograd": True} if variant == "winograd" else {"precision": variant or "float32"}
    options |= {"batch_size": batch_size, "floor": 0} if format == "tflite" else {}
    name = "_".join([*way.split(":"), str(options.get("batch_size", "any"))])
    path = folder / (name if format == "saved_model" else f"{name}.{format}")
    if not path.exists():
        print(gan().export(path, **options), flush=True)
    return path


def milliseconds(run: Any, latents: np.ndarray, repeats: int, cpu_time: bool) -> float:
    """The median, after one call to warm up."""
    times, clock = [], time.process_time if cpu_time else time.perf_counter
    for _ in range(1 + repeats):
        start = clock()
        run(latents=latents)
        times.append(clock() - start)
    return 1000 * float(np.median(times[1:])) / len(latents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset")
    parser.add_argument("--shape", type=int, nargs=3, required=True)
    parser.add_argument("--set", type=setting, nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--ways", nargs="+", default=WAYS)
    parser.add_argument("--folder", type=Path, default=Path("runs/inference"))
    parser.add_argument("--peer", metavar="COMMAND")
    parser.add_argument("--cpu_time", action="store_true", help="in place of the clock, for a machine that is busy")
    for name, default in {"threads": os.cpu_count(), "batch_size": 4, "repeats": 5}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    flags = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: flags.threads])  # before TensorFlow counts the cores
    import kgan

    gan, batches = functools.cache(lambda: build(flags)), sorted({1, flags.batch_size})
    width = (kgan.runs.options_of(kgan.presets.get(flags.preset)) | dict(flags.set))["latent_dim"]
    latents = np.random.default_rng(0).normal(size=(batches[-1], width)).astype("float32")
    folder = flags.folder / "_".join(map(str, [flags.preset, *flags.shape, *(f"{k}={v}" for k, v in flags.set)]))
    opened = functools.lru_cache(1)(functools.partial(kgan.export.open_export, threads=flags.threads))
    print(f"{machine.describe()}; {flags.threads} in use; batches of {batches}")
    for way in flags.ways:
        times = []
        for size in batches:
            run = gan().generate if way == "keras" else opened(exported(gan, way, size, folder))
            times.append(milliseconds(run, latents[:size], flags.repeats, flags.cpu_time))
        print(f"{way:22}", *(f"{ms:10.3f}" for ms in times), flush=True)
    if flags.peer:
        case = {"size": flags.shape[0], "options": dict(flags.set), "batches": batches}
        case |= {"threads": flags.threads, "repeats": flags.repeats, "cpu_time": flags.cpu_time}
        printed = subprocess.check_output([*shlex.split(flags.peer), json.dumps(case)]).splitlines()[-1]
        print(f"{'peer':22}", *(f"{ms:10.3f}" for ms in json.loads(printed).values()))


if __name__ == "__main__":
    main()
