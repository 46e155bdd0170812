"""Move images along a direction, found from examples or from the generator alone."""

from argparse import ArgumentParser, Namespace
from typing import Any

from kgan_cli import points
from kgan_cli.arguments import declare_run, load_run


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    add = command.add_argument
    add("--out", required=True, metavar="FILE", help="a .png with a row for each point and a column for each amount")
    add("--amounts", type=float, nargs="+", metavar="X", help="default: -1 to 1, or -3 to 3 for SeFa and PCA")
    add("--layers", type=points.layers, metavar="A-B", help="move only these styles")
    add("--keep_class", action="store_true", help="leave out any change of class that the examples differ by")
    add("--save_direction", metavar="FILE", help="keep the direction as a .codes file")
    points.declare_points(command)
    add = command.add_mutually_exclusive_group(required=True).add_argument
    add("--with", dest="having", nargs="+", metavar="POINT", help="examples that have the attribute")
    add("--sefa", type=int, metavar="N", help="the Nth direction of the generator's first weights, from 0")
    add("--pca", type=int, metavar="N", help="the Nth direction of most variation, from 0")
    add("--direction", metavar="FILE", help="what --save_direction wrote")
    command.add_argument("--without", dest="lacking", nargs="+", metavar="POINT", help="examples that lack it")


def run(flags: Namespace) -> None:
    import numpy as np

    import kgan

    if bool(flags.having) != bool(flags.lacking):
        raise kgan.InputError("--with and --without go together")
    if flags.save_direction and not flags.save_direction.endswith(".codes"):
        raise kgan.InputError(f"--save_direction is a file whose name ends in .codes, got {flags.save_direction}")
    model = load_run(flags)
    points.require_picture(model, flags.out)
    codes, direction = points.read_points(model, flags.points, flags), _direction(model, flags)
    if flags.save_direction:
        direction.save(flags.save_direction)
    amounts = flags.amounts or np.linspace(-1, 1, 7) * (1 if flags.having or flags.direction else 3)
    points.require_room(model, len(codes) * len(amounts))
    edited = kgan.latent.edit(model, codes, direction, amounts, layers=flags.layers, keep_class=flags.keep_class)
    points.save_sheet(kgan.latent.render(model, edited), len(amounts), flags.out)
    print(f"wrote {len(codes)} rows at amounts {', '.join(f'{amount:.2g}' for amount in amounts)} to {flags.out}")


def _direction(model: Any, flags: Namespace) -> Any:
    import kgan

    if flags.direction:
        return kgan.latent.Codes.load(flags.direction)
    if flags.having:
        sides = [points.read_points(model, texts, flags) for texts in (flags.having, flags.lacking)]
        return kgan.latent.direction_between(*points.in_one_space(model, sides))
    find, index = (kgan.latent.pca, flags.pca) if flags.sefa is None else (kgan.latent.sefa, flags.sefa)
    return find(model, index + 1, labels=points.label_of(model, flags.label))[index]
