"""One DCGAN training step through `fit`, beside PyTorch. The contenders take turns, and each gets its median.

python -m benchmarks.step_time
"""

import argparse
import functools
import statistics
import time
from collections.abc import Callable
from typing import Any

import kgan  # isort: skip
import keras
import numpy as np
import torch

from benchmarks import machine
from benchmarks.cores import own_process
from benchmarks.torch_dcgan import TorchDCGAN

ROUNDS = 3


def with_kgan(images: np.ndarray, batch_size: int, policy: str) -> Callable[[], object]:
    keras.config.set_dtype_policy(policy)
    gan = kgan.presets.dcgan.build(images.shape[1:])
    return lambda: gan.fit(images, batch_size=batch_size, verbose=0)


def with_torch(images: np.ndarray, batch_size: int, tuned: bool, bfloat16: bool, device: str) -> Callable[[], object]:
    model = TorchDCGAN(images.shape[1], images.shape[3], tuned=tuned, bfloat16=bfloat16, device=device)
    batches = torch.from_numpy(images).permute(0, 3, 1, 2).contiguous(memory_format=model.layout).split(batch_size)

    def run() -> None:
        for batch in batches:
            model.step(batch)
        next(model.generator.parameters()).sum().item()  # waits for an accelerator to finish

    return run


@functools.cache
def _prepared(
    make: Callable[..., Callable[[], object]], size: int, batch_size: int, steps: int, *options: object
) -> Any:
    images = np.random.default_rng(0).uniform(-1, 1, (steps * batch_size, size, size, 3)).astype("float32")
    return make(images, batch_size, *options)


def seconds_of(*contender: Any) -> float:
    run, start = _prepared(*contender), time.perf_counter()
    run()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=64, choices=[16, 32, 64])
    parser.add_argument("--batch_size", type=int, default=64)
    parser.add_argument("--steps", type=int, default=6)
    parser.add_argument("--device", default="cpu", help="PyTorch's; Keras takes an accelerator if it has one")
    flags = parser.parse_args()
    size = (flags.size, flags.batch_size, flags.steps)
    contenders: dict[str, tuple[Any, ...]] = {
        "PyTorch as usually written, float32": (with_torch, *size, False, False, flags.device),
        "PyTorch tuned, float32": (with_torch, *size, True, False, flags.device),
        "kgan, float32": (with_kgan, *size, "float32"),
    }
    if kgan.backend.fastest_precision() == "mixed_bfloat16":
        contenders["PyTorch tuned, bfloat16"] = (with_torch, *size, True, True, flags.device)
        contenders["kgan, bfloat16"] = (with_kgan, *size, "mixed_bfloat16")
    processes = {name: own_process() for name in contenders}
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(1 + ROUNDS):
        for name, contender in contenders.items():
            times[name].append(processes[name].submit(seconds_of, *contender).result() / flags.steps)
    medians = {name: statistics.median(rounds[1:]) for name, rounds in times.items()}  # the first round compiles
    print(f"{machine.describe()}; {flags.size} px, batch {flags.batch_size}; PyTorch {torch.__version__}")
    for name, seconds in medians.items():
        print(f"{name:<38}{seconds * 1000:7.1f} ms  {next(iter(medians.values())) / seconds:.2f}x")


if __name__ == "__main__":
    main()
