"""Translate each image into a PNG with the same stem, size and bit depth."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kgan_cli.arguments import declare_run, declare_skip_unreadable, load_run


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    add = command.add_argument
    add("--data", required=True, metavar="SRC", help="an image, a folder, a zip or a folder inside one")
    add("--out", required=True, metavar="DIR")
    add("--reverse", action="store_true", help="a CycleGAN's other way")
    add("--half", choices=["left", "right"], help="translate only this half of side-by-side files")
    add("--dropout_seed", type=int, metavar="N", help="leave dropout on, with this noise")
    add("--most_pixels", type=int, default=2**21, metavar="N", help="larger images go in strips (default: %(default)s)")
    add("--overwrite", action="store_true", help="replace files that are already in DIR")
    declare_skip_unreadable(command)


def run(flags: Namespace) -> None:
    import kgan

    source, out = Path(flags.data).expanduser(), Path(flags.out).expanduser()
    if out.resolve().is_relative_to(source.resolve()):
        raise kgan.InputError(
            f"{out} is inside {source}, where translations would mix with the originals: choose another"
        )
    model = load_run(flags)
    if not hasattr(model, "translate"):
        raise kgan.InputError(f"{flags.run} makes images from noise: use `kgan generate`")
    direction = model.direction(flags.reverse)
    originals = kgan.data.Originals(source, direction.source_channels, flags.half, flags.skip_unreadable)
    paths = [out / f"{stem}.png" for stem in originals.stems]
    if source.resolve() in [path.resolve() for path in paths]:
        raise kgan.InputError(f"the translation would replace {source}: choose another --out")
    if not flags.overwrite and (taken := [path for path in paths if path.exists()]):
        raise kgan.InputError(f"{taken[0]} already exists: choose another --out, or pass --overwrite")
    options = {name: getattr(flags, name) for name in ("reverse", "dropout_seed", "most_pixels")}
    for path, (image, bits) in zip(paths, originals, strict=True):
        kgan.data.save_image(model.translate(image, **options), path, bits)
    print(f"wrote {len(paths):,} translations to {out}")
