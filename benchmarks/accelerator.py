"""Everything that is measured on a GPU: each preset against its result on the CPU, then speed beside PyTorch.

KERAS_BACKEND=jax python -m benchmarks.accelerator [--peer COMMAND]

`--peer` is `benchmarks.style_step`'s.
"""

import os
import subprocess
import sys

STYLE = "stylegan2 stylegan3_t stylegan3_r --size 256 --width 512 --channel_base 16384 --repeats 2"

if __name__ == "__main__":
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the contenders share the card
    for command in (
        ["tests.presets.on_accelerator"],
        ["benchmarks.step_time", "--device", "cuda", "--steps", "200"],
        ["benchmarks.translation_step", "--device", "cuda", "--steps", "100", "--bfloat16"],
        ["benchmarks.style_step", *STYLE.split(), "--precision", "mixed_bfloat16", *sys.argv[1:]],
    ):
        subprocess.run([sys.executable, "-m", *command], check=True)
