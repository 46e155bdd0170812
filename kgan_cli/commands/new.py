"""Start a recipe from a preset."""

import inspect
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path


def declare(command: ArgumentParser) -> None:
    command.add_argument("preset", metavar="PRESET")
    command.add_argument("path", metavar="recipe.py")


def run(flags: Namespace) -> None:
    import kgan

    preset, path = kgan.presets.get(flags.preset), Path(flags.path)
    if path.suffix != ".py" or path.exists():
        raise kgan.InputError(f"{path} already exists" if path.exists() else f"a recipe's name ends in .py, got {path}")
    with kgan.files.atomic(path) as draft:
        shutil.copyfile(inspect.getfile(preset), draft)
    print(f"wrote {path}: edit it, then run `kgan train {path} --data SRC --out RUN`")
