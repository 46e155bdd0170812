"""Draw a table of images that take some layers' styles from others."""

from argparse import ArgumentParser, Namespace

from kgan_cli import points
from kgan_cli.arguments import declare_run, load_run


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    add = command.add_argument
    add("--out", required=True, metavar="FILE", help="a .png with a row for each point and a column for each donor")
    add("--donors", required=True, nargs="+", metavar="POINT")
    add("--layers", type=points.layers, metavar="A-B", help="that the donors give (default: the second half)")
    points.declare_points(command)


def run(flags: Namespace) -> None:
    import numpy as np

    import kgan

    model = load_run(flags)
    points.require_picture(model, flags.out)
    codes, donors = (points.read_points(model, texts, flags) for texts in (flags.points, flags.donors))
    points.require_room(model, (len(codes) + 1) * (len(donors) + 1))
    mixed = kgan.latent.mix(model, codes, donors, flags.layers)
    left, top, body = (kgan.latent.render(model, part) for part in (codes, donors, mixed))
    rows = [[image, *row] for image, row in zip(left, np.split(body, len(codes)), strict=True)]
    points.save_sheet(np.concatenate([[np.ones_like(top[0]), *top], *rows]), len(donors) + 1, flags.out)
    print(f"wrote {len(codes)} x {len(donors)} mixtures to {flags.out}")
