"""Write one PNG for each sample."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from kgan_cli.arguments import declare_run, load_run

CHUNK = 64


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    command.add_argument("--out", required=True, metavar="DIR")
    command.add_argument("--count", type=int, default=16, metavar="N", help="default: %(default)s")
    command.add_argument("--seed", type=int, default=0, metavar="N", help="image i comes from N + i (default: 0)")
    command.add_argument("--label", help="a class's name or number (default: each class in turn)")
    command.add_argument("--truncation", type=float, default=1.0, metavar="X", help="below 1: more typical samples")


def run(flags: Namespace) -> None:
    import numpy as np

    import kgan

    kgan.errors.require_positive(count=flags.count)
    model, out = load_run(flags), Path(flags.out)
    if not hasattr(model, "generate"):
        raise kgan.InputError(f"{flags.run} translates images: use `kgan translate`")
    label = flags.label
    if label is not None and label not in model.class_names and label.lstrip("-").isdecimal():
        label = int(label)
    if len(model.signature.shape) != 3:
        examples = model.generate(flags.count, seed=flags.seed, labels=label, truncation=flags.truncation)
        with kgan.files.atomic(out / f"seed{flags.seed:06d}{_variant(model, label, flags.truncation)}.npy") as draft:
            np.save(draft, examples)
    else:
        for first in range(flags.seed, flags.seed + flags.count, CHUNK):
            count = min(CHUNK, flags.seed + flags.count - first)
            images = model.generate(count, seed=first, labels=label, truncation=flags.truncation)
            for seed, image in enumerate(images, first):
                kgan.data.save_image(image, out / f"seed{seed:06d}{_variant(model, label, flags.truncation)}.png")
    print(f"wrote {flags.count} samples to {out}")


def _variant(model: Any, label: str | int | None, truncation: float) -> str:
    """Keeps apart the files of one seed under different settings. Classes go by number, as a name can be any text."""
    number = model.class_names.index(label) if isinstance(label, str) else label
    return ("" if number is None else f"_class{number}") + ("" if truncation == 1 else f"_truncation{truncation:g}")
