"""One step of pix2pix (256 px) and of CycleGAN (128 px, 6 blocks) at batch 1, through `fit`, beside PyTorch.

python -m benchmarks.translation_step
KERAS_BACKEND=jax python -m benchmarks.translation_step --device cuda --steps 100 --bfloat16

Each contender has its own process. They take turns, and each gets its median.
"""

import argparse
import functools
import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks import machine
from benchmarks.cores import own_process

SIZES = {"pix2pix": 256, "cyclegan": 128}


def with_kgan(family: str, sides: np.ndarray, width: int, bfloat16: bool) -> Callable[[], object]:
    import kgan  # isort: skip
    import keras

    keras.config.set_dtype_policy("mixed_bfloat16" if bfloat16 else "float32")
    translator = kgan.presets.get(family).build(sides.shape[2:], width=width)
    batches = kgan.batches.Batches(list(sides), 1)
    return lambda: translator.fit(batches, verbose=0)


def with_torch(
    family: str, sides: np.ndarray, width: int, bfloat16: bool, tuned: bool, device: str
) -> Callable[[], object]:
    import torch

    from benchmarks.torch_translation import TorchCycleGAN, TorchPix2Pix

    kind = TorchPix2Pix if family == "pix2pix" else TorchCycleGAN
    model = kind(sides.shape[2], width=width, device=device, tuned=tuned, bfloat16=bfloat16)
    sources, targets = (side.split(1) for side in torch.from_numpy(sides).permute(0, 1, 4, 2, 3).contiguous())
    # Reading the last loss waits for an accelerator to finish.
    return lambda: float(list(map(model.step, sources, targets))[-1]["d_loss"])


@functools.cache
def _prepared(make: Callable[..., Callable[[], object]], family: str, size: int, steps: int, *options: object) -> Any:
    return make(family, np.random.default_rng(0).uniform(-1, 1, (2, steps, size, size, 3)).astype("float32"), *options)


def seconds(*contender: Any) -> float:
    run, start = _prepared(*contender), time.perf_counter()
    run()
    return time.perf_counter() - start


def compare(family: str, flags: argparse.Namespace) -> None:
    shared = (family, flags.size or SIZES[family], flags.steps, flags.width)
    contenders: dict[str, tuple[Any, ...]] = {
        "PyTorch as usually written, float32": (with_torch, *shared, False, False, flags.device),
        "PyTorch tuned, float32": (with_torch, *shared, False, True, flags.device),
        "kgan, float32": (with_kgan, *shared, False),
    }
    if flags.bfloat16:
        contenders["PyTorch tuned, bfloat16"] = (with_torch, *shared, True, True, flags.device)
        contenders["kgan, bfloat16"] = (with_kgan, *shared, True)
    processes = {name: own_process() for name in contenders}
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(1 + flags.rounds):
        for name, contender in contenders.items():
            times[name].append(processes[name].submit(seconds, *contender).result() / flags.steps)
    for process in processes.values():
        process.shutdown()
    medians = {name: statistics.median(rounds[1:]) for name, rounds in times.items()}  # the first round compiles
    print(f"{family}, {shared[1]} px")
    for name, median in medians.items():
        print(f"  {name:<38}{median * 1000:7.1f} ms  {next(iter(medians.values())) / median:.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", nargs="+", default=list(SIZES), choices=list(SIZES))
    parser.add_argument("--size", type=int, help="a power of two from 32")
    parser.add_argument("--width", type=int, default=64)
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--device", default="cpu", help="PyTorch's; Keras takes an accelerator if it has one")
    parser.add_argument("--bfloat16", action="store_true", help="time that too")
    flags = parser.parse_args()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the processes share one accelerator
    print(f"{machine.describe()}; {flags.device}; Keras on {os.environ.get('KERAS_BACKEND', 'tensorflow')}")
    for family in flags.families:
        compare(family, flags)


if __name__ == "__main__":
    main()
