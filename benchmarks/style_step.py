"""Milliseconds and peak memory for StyleGAN2 and 3, each case in a process of its own.

python -m benchmarks.style_step stylegan2 stylegan3_t:generator --size 64 --width 128 --channel_base 4096

A step goes through `fit`, and is the mean of whole cycles of 16, so the lazy penalties are in it. `:generator` times
that network alone, forward and backward. NVIDIA's code can't be shipped here: `--peer` names a command of yours that
is given each case as JSON, runs it, and prints {"ms": ..., "gigabytes": ...}.
"""

import argparse
import json
import resource
import shlex
import subprocess
import time
from typing import Any

import kgan  # isort: skip

import keras
import numpy as np

from benchmarks import machine
from benchmarks.cores import own_process

CYCLE = 16


def time_steps(gan: Any, batch_size: int, repeats: int) -> float:
    images = np.random.default_rng(0).uniform(-1, 1, (4 * batch_size, *gan.signature.shape)).astype("float32")
    gan.fit(images, batch_size=batch_size, steps_per_epoch=5, verbose=0)  # these have every set of phases
    start = time.perf_counter()
    gan.fit(images, batch_size=batch_size, steps_per_epoch=CYCLE * repeats, verbose=0)
    assert gan.skipped_updates == 0
    return (time.perf_counter() - start) / (CYCLE * repeats)


def time_generator(gan: Any, batch_size: int, repeats: int) -> float:
    def both_ways(latents: Any) -> Any:
        images, pullback = kgan.backend.differentiate(lambda _: gan.generator(latents), (), gan.g_player.variables)
        return kgan.ops.global_norm(pullback(images)[1])

    run, times = kgan.backend.compile_function(both_ways, gan.generator.weights), []
    for _ in range(2 + 2 * repeats):
        start = time.perf_counter()
        float(run(gan.latents(batch_size, seed=0)))
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:]))


def measure(case: dict[str, Any]) -> dict[str, float]:
    keras.config.set_dtype_policy(case["precision"])
    widths = {"width": case["width"], "channel_base": case["channel_base"]}
    gan = kgan.presets.get(case["preset"]).build((case["size"], case["size"], 3), **widths)
    seconds = (time_generator if case["generator"] else time_steps)(gan, case["batch_size"], case["repeats"])
    return {"ms": 1000 * seconds, "gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", metavar="PRESET[:generator]")
    for name, default in {"size": 64, "width": 128, "channel_base": 4096, "batch_size": 16, "repeats": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--precision", default="float32", help="a Keras policy")
    parser.add_argument("--peer", metavar="COMMAND")
    settings = vars(parser.parse_args())
    names, peer = settings.pop("cases"), settings.pop("peer")
    print(machine.describe(), settings)
    for name in names:
        case = settings | {"preset": name.partition(":")[0], "generator": name.endswith(":generator")}
        with own_process() as process:
            results = {"kgan": process.submit(measure, case).result()}
        if peer:
            results["peer"] = json.loads(
                subprocess.check_output([*shlex.split(peer), json.dumps(case)]).splitlines()[-1]
            )
        print(name, *(f"{who}: {r['ms']:.0f} ms, {r['gigabytes']:.2f} GB;" for who, r in results.items()), flush=True)


if __name__ == "__main__":
    main()
