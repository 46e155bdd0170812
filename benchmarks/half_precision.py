"""Whether bfloat16 costs quality: `fast`, trained on as many images in each precision, with several seeds.

python -m benchmarks.half_precision --data SRC [SRC ...] --kimg 150
"""

import argparse
import itertools
import os

import numpy as np

from benchmarks import machine
from benchmarks.cores import one_core_each

POLICIES = ("float32", "mixed_bfloat16")
SAMPLES = 5000


def samples_after(source: str, policy: str, seed: int, kimg: float) -> np.ndarray:
    import kgan  # isort: skip
    import keras

    data, batch_size = kgan.data.load(source), kgan.presets.fast.BATCH_SIZE
    keras.config.set_dtype_policy(policy)
    keras.utils.set_random_seed(seed)
    gan = kgan.presets.fast.build(data.shape)
    gan.fit(data, batch_size=batch_size, steps_per_epoch=round(1000 * kimg / batch_size), verbose=0)
    return kgan.data.pixels.to_bytes(gan.generate(SAMPLES, seed=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", default=[machine.FASHION], help="labelled images")
    parser.add_argument("--kimg", type=float, default=150)
    parser.add_argument("--seeds", type=int, default=3)
    flags = parser.parse_args()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the runs share an accelerator
    jobs = list(itertools.product(flags.data, POLICIES, range(flags.seeds), [flags.kimg]))
    results = iter(list(one_core_each(samples_after, jobs)))
    import kgan

    for source in flags.data:
        judge = kgan.metrics.Scorer(source, "classifier", "fid,precision_recall", count=SAMPLES, verbose=False)
        for policy in POLICIES:
            scores = map(judge, itertools.islice(results, flags.seeds))
            print(source, policy, ", ".join(f"{x.fid:.2f} (recall {x.recall:.2f})" for x in scores), flush=True)


if __name__ == "__main__":
    main()
