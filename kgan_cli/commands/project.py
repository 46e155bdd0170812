"""Find the codes of real images, for `edit`, `mix` and `interpolate`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kgan_cli import points
from kgan_cli.arguments import declare_run, declare_skip_unreadable, load_run

CHUNK = 64


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    add = command.add_argument
    add("--data", required=True, metavar="SRC", help="an image, a folder, a zip or a folder inside one")
    add("--out", required=True, metavar="DIR", help="gets STEM.codes, and STEM.png with the image beside its match")
    add("--overwrite", action="store_true", help="replace files that are already in DIR")
    points.declare_search(command)
    declare_skip_unreadable(command)


def run(flags: Namespace) -> None:
    import itertools

    import numpy as np

    import kgan

    source, out = Path(flags.data).expanduser(), Path(flags.out).expanduser()
    model = load_run(flags)
    points.require_picture(model, "STEM.png")
    *size, channels = model.signature.shape
    originals = kgan.data.Originals(source, channels, skip_unreadable=flags.skip_unreadable)
    paths = [out / f"{stem}{suffix}" for stem in originals.stems for suffix in (".png", ".codes")]
    if any(path.resolve().is_relative_to(source.resolve()) for path in paths):
        raise kgan.InputError(f"the results would replace or mix with {source}: choose another --out")
    if not flags.overwrite and (taken := [path for path in paths if path.exists()]):
        raise kgan.InputError(f"{taken[0]} already exists: choose another --out, or pass --overwrite")
    targets, stems = (
        (kgan.data.pixels.resize(image, (size[0], size[1])) for image, _ in originals),
        iter(originals.stems),
    )
    while chunk := list(itertools.islice(targets, CHUNK)):
        found = points.project(model, np.stack(chunk), flags)
        for row, stem in enumerate(itertools.islice(stems, len(chunk))):
            found.codes[row].save(out / f"{stem}.codes")
            points.save_sheet(np.stack([found.targets[row], found.images[row]]), 2, out / f"{stem}.png")
            print(f"{out / stem}.codes: {found.psnr[row]:.1f} dB in {found.codes.space.upper()}", flush=True)
