"""Draw the way from one image to the next, as a grid or an animation."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kgan_cli import points
from kgan_cli.arguments import declare_run, load_run


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    add = command.add_argument
    add("--out", required=True, metavar="FILE", help="a .png with a row for each leg, or a .gif or .webp that loops")
    add("--steps", type=int, metavar="N", help="from each point to the next (default: 8, or 30 in an animation)")
    add("--method", choices=["linear", "spherical"], help="default: spherical in z, linear in w")
    add("--fps", type=float, default=25, metavar="X", help="default: %(default)s")
    points.declare_points(command)


def run(flags: Namespace) -> None:
    import numpy as np

    import kgan

    model, out = load_run(flags), Path(flags.out).expanduser()
    points.require_picture(model, flags.out, (".png", *kgan.latent.animation.SUFFIXES))
    if animated := out.suffix.lower() != ".png":
        kgan.latent.animation.require_animation(out, flags.fps)
    codes = points.read_points(model, flags.points, flags)
    steps = (30 if animated else 8) if flags.steps is None else flags.steps
    points.require_room(model, steps * len(codes))
    images = kgan.latent.render(model, kgan.latent.interpolate(codes, steps, flags.method, loop=animated))
    if animated:
        kgan.latent.save_animation(images, out, flags.fps)
    else:
        legs = steps * np.arange(len(codes) - 1)[:, None] + np.arange(steps + 1)
        points.save_sheet(images[legs.ravel()], steps + 1, out)
    print(f"wrote {len(images)} images through {len(codes)} points to {out}")
