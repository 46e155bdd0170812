"""Score a run against labelled images."""

import dataclasses
import json
from argparse import ArgumentParser, Namespace

from kgan_cli.arguments import SOURCE_HELP, declare_run, declare_skip_unreadable, load_run


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    command.add_argument("--data", required=True, metavar="SRC", help=SOURCE_HELP)
    command.add_argument("--features", required=True, choices=["classifier"], help="a small one, trained on SRC")
    command.add_argument("--count", type=int, default=10_000, metavar="N", help="images a side (default: %(default)s)")
    command.add_argument("--json", action="store_true", help="print the score and its protocol as one object")
    declare_skip_unreadable(command)


def run(flags: Namespace) -> None:
    import kgan

    model = load_run(flags)
    if len(model.signature.shape) != 3:
        raise kgan.InputError(f"scores are for images, but {flags.run} makes shape {model.signature.shape}")
    height, width, channels = model.signature.shape
    data = kgan.data.load(flags.data, (height, width), channels, flags.skip_unreadable)
    score = kgan.metrics.ClassifierFID(data, flags.count)(model)
    print(json.dumps(dataclasses.asdict(score)) if flags.json else score)
