"""Peak memory and CPU time of a step, for several numbers of parts. Each is measured in a process of its own.

python -m benchmarks.accumulation --parts 1 4 16
"""

import argparse
import multiprocessing
import time

import numpy as np

import kgan
from benchmarks.machine import peak_gigabytes


def measure(parts: int, size: int, batch_size: int) -> str:
    images = np.zeros((batch_size, size, size, 3), "float32")
    gan = kgan.presets.fast.build(images.shape[1:], resize=False, average=False, accumulation=parts)
    before = peak_gigabytes()
    gan.fit(images, batch_size=batch_size, verbose=0)
    began = time.process_time()
    gan.fit(images, batch_size=batch_size, verbose=0)
    seconds, added = time.process_time() - began, peak_gigabytes() - before
    return f"| {parts} | {1000 * added:.0f} | {seconds:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, nargs="+", default=[1, 4, 16])
    parser.add_argument("--size", type=int, default=64)
    parser.add_argument("--batch_size", type=int, default=512)
    flags = parser.parse_args()
    print("| Parts | MB that training adds to the peak | CPU seconds a step |\n|---|---|---|")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["kgan"])
    for parts in flags.parts:
        with context.Pool(1) as pool:
            print(pool.apply(measure, (parts, flags.size, flags.batch_size)), flush=True)


if __name__ == "__main__":
    main()
