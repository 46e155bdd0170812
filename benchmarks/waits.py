"""Seconds that a user waits for each feature, from Python and from the command, on a small job and a large one.

python -m benchmarks.waits --data flowers128.zip

A Python figure is a first call, so it includes tracing. A command's includes starting Python and importing.
"""

import argparse
import contextlib
import dataclasses
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import machine
from benchmarks.cores import own_process


@dataclasses.dataclass(frozen=True)
class Job:
    preset: str
    options: dict[str, int]
    size: int
    count: int  # of samples to make and to score
    translator_width: int
    photo: tuple[int, int]  # to translate


JOBS = {
    "small": Job("fast", {}, 32, 100, 16, (256, 256)),
    "large": Job("stylegan2", {"width": 64}, 128, 500, 64, (1536, 2048)),
}
BATCH_SIZE = 8
PROJECTION_STEPS = 50


class Stopwatch(dict[str, float]):
    @contextlib.contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self[name] = time.perf_counter() - start


def from_python(job: Job, source: str, folder: Path) -> dict[str, float]:
    timed = Stopwatch()
    with timed("import"):
        import kgan
    with timed("load the photos"):
        data = kgan.data.load(source, size=job.size)
    with timed("to the first step"):
        gan = kgan.presets.get(job.preset).build(data.shape, **job.options)
        gan.fit(data, batch_size=BATCH_SIZE, steps_per_epoch=1, verbose=0)
    with timed("save"):
        gan.save(folder / "gan.keras")
    with timed("open"):
        gan = kgan.load(folder / "gan.keras")
    with timed("resume, to the next step"):
        gan.fit(data, batch_size=BATCH_SIZE, steps_per_epoch=1, verbose=0)
    with timed("generate"):
        gan.generate(job.count, seed=0)
    with timed("score, with the classifier"):
        kgan.metrics.Scorer(data, "classifier", "fid", count=job.count, cache=False, verbose=False)(gan)
    with timed("project"):
        kgan.latent.project(gan, data[0], loss="pixel", steps=PROJECTION_STEPS)
    for format in kgan.export.FORMATS:
        with timed(f"export to {format}"):
            gan.export(folder / f"python.{format}", format)
    translator = kgan.presets.pix2pix.build((256, 256, 3), width=job.translator_width)
    photo = kgan.data.pixels.resize(data[0], job.photo)
    with timed("translate"):
        translator.translate(photo)
    translator.save(folder / "translator.keras")
    kgan.data.save_image(photo, folder / "photo.png")
    return dict(timed)


def from_the_command(job: Job, source: str, folder: Path) -> dict[str, float]:
    """It needs the files that `from_python` leaves."""
    train = ["train", job.preset, "--data", source, "--size", job.size, "--batch_size", BATCH_SIZE, "--out", "run"]
    train += [f"--set={key}={value}" for key, value in job.options.items()]
    score = ["evaluate", "run", "--data", source, "--features", "classifier", "--metrics", "fid", "--count", job.count]
    project = ["project", "run", "--data", "photo.png", "--loss", "pixel", "--search_steps", PROJECTION_STEPS]
    commands: dict[str, list[Any]] = {
        "--help": ["--help"],
        "import": ["list"],
        "to the first step": [*train, "--kimg", BATCH_SIZE / 1000],
        "resume, to the next step": [*train, "--kimg", 2 * BATCH_SIZE / 1000],
        "generate": ["generate", "run", "--count", job.count, "--out", "samples"],
        "score, with the classifier": score,
        "project": [*project, "--out", "codes"],
        **{
            f"export to {format}": ["export", "run", "--format", format, "--out", f"command.{format}"]
            for format in ("saved_model", "tflite", "onnx")
        },
        "translate": ["translate", "translator.keras", "--data", "photo.png", "--out", "translated"],
    }
    timed, environment = Stopwatch(), os.environ | {"KGAN_CACHE": str(folder), "PYTHONPATH": str(Path.cwd())}
    for name, words in commands.items():
        with timed(name):
            command = [sys.executable, "-m", "kgan_cli", *map(str, words)]
            subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    return dict(timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="photos in class folders")
    parser.add_argument("--jobs", nargs="+", default=list(JOBS), choices=list(JOBS))
    flags = parser.parse_args()
    columns = {}
    for name in flags.jobs:
        with tempfile.TemporaryDirectory() as folder:
            arguments = (JOBS[name], str(flags.data.resolve()), Path(folder))
            with own_process() as process:
                columns[f"{name}, Python"] = process.submit(from_python, *arguments).result()
            columns[f"{name}, command"] = from_the_command(*arguments)
    print(machine.describe())
    print(f"{'':28}", *(f"{name:>16}" for name in columns))
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        print(f"{row:28}", *(f"{column[row]:16.1f}" if row in column else " " * 16 for column in columns.values()))


if __name__ == "__main__":
    main()
