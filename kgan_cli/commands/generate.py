"""Write one PNG for each sample."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from kgan_cli.arguments import declare_run, load_run
from kgan_cli.points import label_of

CHUNK = 64


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    command.add_argument("--out", required=True, metavar="DIR")
    command.add_argument("--count", type=int, default=16, metavar="N", help="default: %(default)s")
    command.add_argument("--seed", type=int, default=0, metavar="N", help="image i comes from N + i (default: 0)")
    command.add_argument("--label", help="a class's name or number (default: each class in turn)")
    command.add_argument("--truncation", type=float, default=1.0, metavar="X", help="below 1: more typical samples")
    add = command.add_argument_group("for style generators").add_argument
    add("--noise", choices=["stored", "random", "none"], help="random noise follows the seed (default: stored)")
    add("--shift", type=float, nargs=2, metavar=("RIGHT", "DOWN"), help="in pixels; StyleGAN3 only")
    add("--rotation", type=float, metavar="DEGREES", help="anticlockwise; StyleGAN3 only")


def run(flags: Namespace) -> None:
    import numpy as np

    import kgan

    kgan.errors.require_positive(count=flags.count)
    model, out = load_run(flags), Path(flags.out)
    if not hasattr(model, "generate"):
        raise kgan.InputError(f"{flags.run} translates images: use `kgan translate`")
    controls = {name: value for name in ("noise", "shift", "rotation") if (value := getattr(flags, name)) is not None}
    if controls and not isinstance(model, kgan.models.StyleGAN):
        raise kgan.InputError(f"--{next(iter(controls))} is for style generators, and {flags.run} is not one")
    options = {"labels": label_of(model, flags.label), "truncation": flags.truncation, **controls}
    if len(model.signature.shape) != 3:
        examples = model.generate(flags.count, seed=flags.seed, **options)
        with kgan.files.atomic(out / f"seed{flags.seed:06d}{_variant(model, **options)}.npy") as draft:
            np.save(draft, examples)
    else:
        for first in range(flags.seed, flags.seed + flags.count, CHUNK):
            images = model.generate(min(CHUNK, flags.seed + flags.count - first), seed=first, **options)
            for seed, image in enumerate(images, first):
                kgan.data.save_image(image, out / f"seed{seed:06d}{_variant(model, **options)}.png")
    print(f"wrote {flags.count} samples to {out}")


def _variant(
    model: Any, labels: Any, truncation: float, noise: str = "stored", shift: Any = (0, 0), rotation: float = 0
) -> str:
    """Keeps apart the files of one seed under different settings. Classes go by number, as a name can be any text."""
    parts = {
        f"_class{model.class_names.index(labels) if isinstance(labels, str) else labels}": labels is not None,
        f"_truncation{truncation:g}": truncation != 1,
        f"_noise_{noise}": noise != "stored",
        f"_shift{shift[0]:g},{shift[1]:g}": any(shift),
        f"_rotation{rotation:g}": rotation != 0,
    }
    return "".join(part for part, wanted in parts.items() if wanted)
