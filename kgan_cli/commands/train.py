"""Train a preset or a recipe. The same command again resumes."""

import ast
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from kgan_cli.arguments import SOURCE_HELP, declare_skip_unreadable


def setting(text: str) -> tuple[str, Any]:
    """`key=value`, where the value is a Python literal, `true`, `false` or `none`, or else text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected key=value, got {text!r}")
    try:
        return key, ast.literal_eval(value.capitalize() if value.lower() in ("true", "false", "none") else value)
    except (ValueError, SyntaxError):
        return key, value


def declare(command: ArgumentParser) -> None:
    add = command.add_argument
    add("preset", nargs="?", default="fast", metavar="PRESET", help="or recipe.py (default: fast)")
    add("--data", required=True, action="append", metavar="SRC", help=SOURCE_HELP)
    add("--out", required=True, metavar="RUN", help="the run folder")
    add("--size", metavar="N or HxW", help="default: the images' own, if they share one up to 256")
    add("--channels", type=int, metavar="N", help="default: 3, or 1 if every image is grey")
    add("--conditional", action="store_true", default=None, help="use the labels: one for each sub-folder")
    add("--batch_size", type=int, metavar="N", help="default: the preset's")
    add("--kimg", type=float, metavar="N", help="the run's total, in thousands of images")
    add("--minutes", type=float, metavar="N", help="stop after this long")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--precision", default="auto", metavar="P", help="auto, float32, bfloat16 or float16")
    add("--set", type=setting, nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="see `kgan list`")
    add("--checkpoint_seconds", type=float, default=60, metavar="N", help="default: %(default)s")
    declare_skip_unreadable(command)


def run(flags: Namespace) -> None:
    import kgan

    if len(flags.data) > 1:
        raise kgan.InputError("--data was given more than once: put the images under one folder")
    is_file = flags.preset.endswith(".py")
    recipe = kgan.runs.import_recipe(flags.preset) if is_file else kgan.presets.get(flags.preset)
    source, out = Path(flags.data[0]).expanduser(), Path(flags.out).expanduser()
    if out.resolve().is_relative_to(source.resolve()):
        raise kgan.InputError(f"{out} is inside {source}, where its samples would count as data: choose another --out")
    shape = (kgan.runs.read_settings(out) or {}).get("shape", ())
    size, channels = (shape[:2], shape[2]) if len(shape) == 3 else (None, None)
    data = kgan.data.load(flags.data[0], flags.size or size, flags.channels or channels, flags.skip_unreadable)
    print(f"{flags.preset}: {len(data):,} examples of shape {'x'.join(map(str, data.shape))}", flush=True)
    passed = ("conditional", "batch_size", "kimg", "minutes", "seed", "precision", "checkpoint_seconds")
    settings = {name: getattr(flags, name) for name in passed}
    model = kgan.runs.train(recipe, data, flags.out, options=dict(flags.set), **settings)
    print(f"{flags.out} has seen {model.images_seen.numpy() / 1000:g} kimg; a higher --kimg trains on")
