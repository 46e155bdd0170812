"""Three epochs of photos from kgan's loader, from Keras's, and from a PyTorch DataLoader with Pillow.

python -m benchmarks.loading --photos flowers128.zip

The photos are laid out as collages and saved as JPEGs of --side pixels, so they have detail at every scale. Times
include listing the files but not importing. Then kgan streams the folder, and one with ten times as many files.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import machine
from benchmarks.cores import own_process

BATCH_SIZE = 32
EPOCHS = 3
ROUNDS = 3


def write_photos(source: str, folder: Path, count: int, side: int) -> None:
    from PIL import Image

    import kgan

    tiles, rng = kgan.data.load(source, 128).pixels, np.random.default_rng(0)
    across = -(-side // 128)
    for index in range(count):
        sheet = np.vstack([np.hstack(tiles[rng.integers(len(tiles), size=across)]) for _ in range(across)])
        Image.fromarray(sheet[: side * 3 // 4, :side]).save(folder / f"{index}.jpg", quality=90)


def with_kgan(folder: Path, size: int) -> Callable[[], Iterable[Any]]:
    import kgan

    return lambda: kgan.data.images(folder, size, BATCH_SIZE)


def with_keras(folder: Path, size: int, cache: bool = False) -> Callable[[], Iterable[Any]]:
    import keras

    def start() -> Any:
        options = {"image_size": (size, size), "crop_to_aspect_ratio": True, "verbose": False}
        dataset = keras.utils.image_dataset_from_directory(folder, labels=None, batch_size=BATCH_SIZE, **options)
        dataset = dataset.map(lambda images: images / 127.5 - 1)
        return (dataset.cache() if cache else dataset).prefetch(2)

    return start


def with_cached_keras(folder: Path, size: int) -> Callable[[], Iterable[Any]]:
    return with_keras(folder, size, cache=True)


def with_torch(folder: Path, size: int) -> Callable[[], Iterable[Any]]:
    import torch
    from PIL import Image, ImageOps

    class Photos(torch.utils.data.Dataset):
        def __init__(self) -> None:
            self.paths = sorted(folder.iterdir())

        def __len__(self) -> int:
            return len(self.paths)

        def __getitem__(self, index: int) -> Any:
            image = ImageOps.fit(Image.open(self.paths[index]).convert("RGB"), (size, size), Image.Resampling.BILINEAR)
            return torch.from_numpy(np.array(image)).permute(2, 0, 1) / 127.5 - 1

    workers = {"num_workers": os.cpu_count(), "persistent_workers": True, "multiprocessing_context": "fork"}
    return lambda: torch.utils.data.DataLoader(Photos(), BATCH_SIZE, shuffle=True, drop_last=True, **workers)


def epochs(make: Callable[..., Callable[[], Iterable[Any]]], folder: Path, size: int) -> list[float]:
    """The time at the end of each epoch."""
    open_loader, start = make(folder, size), time.perf_counter()
    loader, ends = open_loader(), []
    for _ in range(EPOCHS):
        for _batch in loader:
            pass
        ends.append(time.perf_counter() - start)
    return ends


def streamed(folder: Path, size: int) -> tuple[float, float, float]:
    """Seconds to start, seconds for an epoch, and the process's peak memory in MB."""
    import kgan

    kgan.data.decoding.MEMORY_BUDGET = 0
    start = time.perf_counter()
    batches = kgan.data.load(folder, size).batches(BATCH_SIZE)
    ready = time.perf_counter()
    for step in range(len(batches)):
        batches.at_step(step)
    return ready - start, time.perf_counter() - ready, 1000 * machine.peak_gigabytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", required=True, help="a folder or zip of photos")
    parser.add_argument("--count", type=int, default=512)
    parser.add_argument("--side", type=int, default=640)
    parser.add_argument("--size", type=int, default=128)
    flags = parser.parse_args()
    contenders = {"kgan": with_kgan, "Keras": with_keras, "Keras, cached": with_cached_keras, "PyTorch": with_torch}
    print(f"{machine.describe()}; {flags.count} JPEGs of {flags.side}x{flags.side * 3 // 4} to {flags.size} px")
    with tempfile.TemporaryDirectory() as name:
        few, many = Path(name, "few"), Path(name, "many")
        few.mkdir()
        many.mkdir()
        with own_process() as process:
            process.submit(write_photos, flags.photos, few, flags.count, flags.side).result()
        for index in range(10 * flags.count):
            (many / f"{index}.jpg").hardlink_to(few / f"{index % flags.count}.jpg")
        for contender, make in contenders.items():
            with own_process() as process:
                rounds = [process.submit(epochs, make, few, flags.size).result() for _ in range(ROUNDS)]
            first, *_, last = map(statistics.median, zip(*rounds, strict=True))
            print(f"{contender:<15} first epoch {first:5.2f} s, three epochs {last:5.2f} s", flush=True)
        for folder, count in ((few, flags.count), (many, 10 * flags.count)):
            with own_process() as process:
                ready, epoch, memory = process.submit(streamed, folder, flags.size).result()
            print(f"streaming {count:>6} files: start-up {ready:5.2f} s, an epoch {epoch:5.2f} s, peak {memory:.0f} MB")


if __name__ == "__main__":
    main()
