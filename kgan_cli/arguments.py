"""The parser, and the arguments that several commands share."""

import argparse
import importlib
import pkgutil
from pathlib import Path
from typing import Any, NoReturn

from absl.flags import argparse_flags

from kgan_cli import commands

SOURCE_HELP = "a folder, a zip or a folder inside one, IDX files, a .npz or .npy file, or tfds:NAME"


class Parser(argparse_flags.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(inherited_absl_flags=None, **kwargs)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


def parser() -> Parser:
    root = Parser(prog="kgan", description="Train, sample and export GANs.")
    subparsers = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules([str(Path(commands.__file__).parent)]):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        command = subparsers.add_parser(found.name.rstrip("_"), help=module.__doc__, description=module.__doc__)
        command.set_defaults(act=module.run)
        module.declare(command)
    return root


def declare_run(command: argparse.ArgumentParser) -> None:
    command.add_argument("run", metavar="RUN", help="a run folder or a .keras file")
    command.add_argument("--recipe", metavar="FILE", help="the recipe that defines the model's own classes")


def load_run(flags: argparse.Namespace) -> Any:
    """The model that the arguments of `declare_run` name."""
    import kgan

    if flags.recipe:
        kgan.runs.import_recipe(flags.recipe)
    return kgan.load(flags.run)


def declare_skip_unreadable(command: argparse.ArgumentParser) -> None:
    command.add_argument("--skip_unreadable", action="store_true", help="leave out files that can't be decoded")
