"""What the latent commands share: reading points and layers from the command line, and writing a sheet of images."""

import math
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

POINT_HELP = "a seed, seeds such as 0-7, SEED:CLASS, a .codes file, or an image or folder to project"
MOST_SEEDS = 100_000
MOST_VALUES = 2**29  # of one sheet or animation: 2 GB


def layers(text: str) -> range:
    if not (match := re.fullmatch(r"(\d+)(?:-(\d+))?", text)):
        raise ArgumentTypeError(f"expected a layer or a range such as 0-3, got {text!r}")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def declare_search(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--label", help="a class's name or number (default: a seed's own, or the one that fits an image)")
    add("--space", choices=["z", "w", "w+"], help="default: w for a style generator, otherwise z")
    add("--loss", choices=["pixel", "perceptual"], help="for projecting (default: perceptual from 128 pixels)")
    add("--search_steps", type=int, default=300, metavar="N", help="for projecting (default: %(default)s)")


def declare_points(command: ArgumentParser) -> None:
    command.add_argument("--points", required=True, nargs="+", metavar="POINT", help=POINT_HELP)
    command.add_argument("--truncation", type=float, default=1.0, metavar="X", help="of seeds (default: 1)")
    declare_search(command)


def label_of(model: Any, text: str | None) -> str | int | None:
    return int(text) if text and text not in model.class_names and text.lstrip("-").isdecimal() else text


def read_points(model: Any, texts: Sequence[str], flags: Namespace) -> Any:
    """The codes that these arguments stand for, in one space."""
    import kgan

    parts = []
    for text in texts:
        if match := re.fullmatch(r"(\d{1,10})(?:-(\d{1,10}))?(?::(.+))?", text):
            seeds, label = range(int(match[1]), int(match[2] or match[1]) + 1), label_of(model, match[3] or flags.label)
            if not 0 < len(seeds) <= MOST_SEEDS:
                raise kgan.InputError(f"a range of seeds runs upwards and holds at most {MOST_SEEDS:,}, got {text}")
            parts.append(kgan.latent.sample(model, seeds, label, space=flags.space, truncation=flags.truncation))
        elif Path(text).expanduser().resolve() == Path(flags.out).expanduser().resolve():
            raise kgan.InputError(f"the result would replace {text}: choose another --out")
        elif text.endswith(".codes"):
            parts.append(kgan.latent.Codes.load(text))
        else:
            parts.append(project(model, text, flags).codes)
    return kgan.latent.concatenate(in_one_space(model, parts))


def in_one_space(model: Any, parts: Sequence[Any]) -> list[Any]:
    import kgan

    largest = max((part.space for part in parts), key=kgan.latent.SPACES.index)
    return [kgan.latent.to_space(model, part, largest) for part in parts]


def project(model: Any, images: Any, flags: Namespace) -> Any:
    import kgan

    def progress(share: float) -> None:
        if sys.stderr.isatty():
            print(f"\rprojecting: {share:.0%}" if share < 1 else "\r\033[K", end="", file=sys.stderr, flush=True)

    options = {"space": flags.space, "loss": flags.loss, "steps": flags.search_steps, "progress": progress}
    return kgan.latent.project(model, images, labels=label_of(model, flags.label), **options)


def require_picture(model: Any, out: str, suffixes: Sequence[str] = (".png",)) -> None:
    """Refuses, before any work, what could not be drawn."""
    import kgan

    kgan.latent.spaces.space_of(model)
    if len(model.signature.shape) != 3:
        raise kgan.InputError("this generator makes no images to draw: steer it from Python, with kgan.latent")
    if Path(out).suffix.lower() not in suffixes or Path(out).is_dir():
        raise kgan.InputError(f"--out is a file whose name ends in {' or '.join(suffixes)}, got {out}")


def require_room(model: Any, count: int) -> None:
    import kgan

    if count > (most := MOST_VALUES // math.prod(model.signature.shape)):
        raise kgan.InputError(f"that would be {count:,} images, and one file holds at most {most:,} of this size")


def save_sheet(images: Any, columns: int, out: str | Path) -> None:
    import kgan

    kgan.data.save_image(kgan.data.grid(images, columns), Path(out).expanduser())
