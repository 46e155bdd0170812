"""Trains a translator on a paper's data, and translates the held-out images.

python -m benchmarks.translation_gallery facades --data facades.zip --minutes 30 --out runs/gallery

It writes NAME.jpg, with rows of sources, translations and real targets, and NAME.npz, with all three as uint8.
The learning rates fall over the second half of --kimg or, without that, of --minutes.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import kgan  # isort: skip
import cv2
import keras
import numpy as np

from kgan.data.pixels import swap_red_and_blue, to_bytes
from kgan_cli.commands.train import setting

PICTURE_WIDTH = 1024
TASKS: dict[str, tuple[Any, dict[str, Any]]] = {
    "facades": (kgan.presets.pix2pix, {}),
    "facades_l1": (kgan.presets.pix2pix, {"adversarial_weight": 0.0, "d_width": 1}),
    "horse2zebra": (kgan.presets.cyclegan, {}),
}


class DecayByTheClock(keras.callbacks.Callback):
    def __init__(self, minutes: float, rate: float) -> None:
        super().__init__()
        self.seconds, self.rate, self.start = 60 * minutes, rate, time.monotonic()

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        left = 1 - (time.monotonic() - self.start) / self.seconds
        self.model.optimizer.learning_rate = self.rate * float(np.clip(2 * left, 0, 1))


def load(task: str, archive: Path, split: str, size: int) -> kgan.data.PairSet:
    jitter = split == "train"
    if task == "horse2zebra":
        return kgan.data.load_unpaired((archive / f"{split}A", archive / f"{split}B"), size, jitter=jitter)
    return kgan.data.load_pairs(archive / split, size, direction="BtoA", jitter=jitter)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=list(TASKS))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--kimg", type=float)
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--batch_size", type=int, default=1)
    parser.add_argument("--learning_rate", type=float, default=2e-4)
    parser.add_argument("--set", type=setting, nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--precision", default="float32", choices=["float32", "mixed_bfloat16"])
    flags = parser.parse_args()
    preset, options = TASKS[flags.task]
    data = load(flags.task, flags.data, "train", flags.size)
    keras.utils.set_random_seed(0)
    keras.config.set_dtype_policy(flags.precision)
    horizon = {"horizon_kimg": flags.kimg} if flags.kimg else {"decay": None}
    model = preset.build(data.shape, learning_rate=flags.learning_rate, **dict(flags.set) | options | horizon)
    callbacks = [kgan.callbacks.Budget(flags.kimg, flags.minutes)]
    callbacks += [] if flags.kimg else [DecayByTheClock(flags.minutes, flags.learning_rate)]
    start = time.monotonic()
    model.fit(data, batch_size=flags.batch_size, epochs=2**31, steps_per_epoch=50, callbacks=callbacks, verbose=0)
    minutes, kimg = (time.monotonic() - start) / 60, int(model.images_seen.numpy()) / 1000

    sources, targets = (side[:] for side in load(flags.task, flags.data, "test", flags.size).sides)
    arrays = {"sources": sources, "translations": model.translate(sources), "targets": targets}
    flags.out.mkdir(parents=True, exist_ok=True)
    saved: dict[str, Any] = {name: to_bytes(images) for name, images in arrays.items()}
    np.savez_compressed(flags.out / f"{flags.task}.npz", **saved, kimg=kimg, minutes=minutes)
    columns = np.linspace(0, len(sources) - 1, PICTURE_WIDTH // flags.size).astype(int)  # evenly spaced, not picked
    sheet = kgan.data.grid(np.concatenate([images[columns] for images in arrays.values()]), len(columns))
    cv2.imwrite(
        str(flags.out / f"{flags.task}.jpg"), swap_red_and_blue(to_bytes(sheet)), [cv2.IMWRITE_JPEG_QUALITY, 85]
    )
    logs = "  ".join(f"{name} {values[-1]:.3g}" for name, values in model.history.history.items())
    print(f"{flags.task}: {kimg:g} kimg in {minutes:.1f} minutes on {keras.backend.backend()}; {logs}")


if __name__ == "__main__":
    main()
