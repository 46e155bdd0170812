"""Whether `fast` holds up on a few images: its score against all of the data, as it trains on a small part.

python -m benchmarks.small_data --data cifar10.zip/test [--set augment=none]
"""

import argparse

import kgan  # isort: skip
import keras
import numpy as np

from benchmarks import machine
from kgan_cli.commands.train import setting

MARKS = 4
SAMPLES = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=machine.FASHION, help="labelled images")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--kimg", type=float, default=128)
    parser.add_argument("--set", type=setting, nargs="+", default=[], metavar="KEY=VALUE")
    flags = parser.parse_args()
    data, batch_size = kgan.data.load(flags.data), kgan.presets.fast.BATCH_SIZE
    judge = kgan.metrics.Scorer(data, "classifier", "fid,precision_recall", count=SAMPLES, verbose=False)
    few = data[np.random.default_rng(0).permutation(len(data))[: flags.count]]
    keras.utils.set_random_seed(0)
    gan = kgan.presets.fast.build(data.shape, **dict(flags.set))
    for _ in range(MARKS):
        gan.fit(few, batch_size=batch_size, steps_per_epoch=round(1000 * flags.kimg / MARKS / batch_size), verbose=0)
        scores = judge(gan)
        print(f"{gan.images_seen.numpy() / 1000:g} kimg: {scores.fid:.1f}, recall {scores.recall:.2f}", flush=True)


if __name__ == "__main__":
    main()
