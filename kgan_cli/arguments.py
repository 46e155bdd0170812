"""The command line. Nothing here imports Keras, so `--help` answers at once."""

import argparse
import ast
from typing import Any, NoReturn

from absl.flags import argparse_flags

SOURCE_HELP = "a folder, a zip or a folder inside one, IDX files, a .npz or .npy file, or tfds:NAME"


class Parser(argparse_flags.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(inherited_absl_flags=None, **kwargs)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


def setting(text: str) -> tuple[str, Any]:
    """`key=value`, where the value is a Python literal, `true`, `false` or `none`, or else text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected key=value, got {text!r}")
    try:
        return key, ast.literal_eval(value.capitalize() if value.lower() in ("true", "false", "none") else value)
    except (ValueError, SyntaxError):
        return key, value


def parser() -> Parser:
    root = Parser(prog="kgan", description="Train, sample and export GANs.")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, takes_run: bool = False) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        if takes_run:
            sub.add_argument("run", metavar="RUN", help="a run folder or a .keras file")
            sub.add_argument("--recipe", metavar="FILE", help="the recipe that defines the model's own classes")
        return sub

    demo = command("demo", "train, sample, score and export on the bundled images")
    demo.add_argument("--out", default="runs/demo", metavar="DIR", help="default: %(default)s")
    demo.add_argument("--kimg", type=float, default=100, metavar="N", help="thousands of images (default: %(default)s)")

    train = command("train", "train a preset or a recipe; the same command again resumes")
    train.add_argument("preset", nargs="?", default="fast", metavar="PRESET", help="or recipe.py (default: fast)")
    train.add_argument("--data", required=True, action="append", metavar="SRC", help=SOURCE_HELP)
    train.add_argument("--out", required=True, metavar="RUN", help="the run folder")
    train.add_argument("--size", metavar="N or HxW", help="default: the images' own, if they share one up to 256")
    train.add_argument("--channels", type=int, metavar="N", help="default: 3, or 1 if every image is grey")
    train.add_argument(
        "--conditional", action="store_true", default=None, help="use the labels: one for each sub-folder"
    )
    train.add_argument("--batch_size", type=int, metavar="N", help="default: the preset's")
    train.add_argument("--kimg", type=float, metavar="N", help="the run's total, in thousands of images")
    train.add_argument("--minutes", type=float, metavar="N", help="stop after this long")
    train.add_argument("--seed", type=int, metavar="N", help="default: 0")
    train.add_argument("--precision", default="auto", metavar="P", help="auto, float32, bfloat16 or float16")
    train.add_argument(
        "--set", type=setting, nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="see `kgan list`"
    )
    train.add_argument("--checkpoint_seconds", type=float, default=60, metavar="N", help="default: %(default)s")

    generate = command("generate", "write one PNG for each sample", takes_run=True)
    generate.add_argument("--out", required=True, metavar="DIR")
    generate.add_argument("--count", type=int, default=16, metavar="N", help="default: %(default)s")
    generate.add_argument("--seed", type=int, default=0, metavar="N", help="image i comes from N + i (default: 0)")
    generate.add_argument("--label", help="a class's name or number (default: each class in turn)")
    generate.add_argument("--truncation", type=float, default=1.0, metavar="X", help="below 1: more typical samples")

    evaluate = command("evaluate", "score a run against labelled images", takes_run=True)
    evaluate.add_argument("--data", required=True, metavar="SRC", help=SOURCE_HELP)
    evaluate.add_argument("--features", required=True, choices=["classifier"], help="a small one, trained on SRC")
    evaluate.add_argument("--count", type=int, default=10_000, metavar="N", help="images a side (default: %(default)s)")
    evaluate.add_argument("--json", action="store_true", help="print the score and its protocol as one object")

    for reader in (train, evaluate):
        reader.add_argument("--skip_unreadable", action="store_true", help="leave out files that can't be decoded")

    export = command("export", "write the generator for TF Serving or mobile, and check it", takes_run=True)
    export.add_argument("--format", choices=["saved_model", "tflite"], help="default: by the ending of PATH")
    export.add_argument("--out", required=True, metavar="PATH")

    new = command("new", "start a recipe from a preset")
    new.add_argument("preset", metavar="PRESET")
    new.add_argument("path", metavar="recipe.py")

    command("list", "show the presets with their options, and the losses and penalties")
    return root
