"""Write the generator for TF Serving or mobile, and check it."""

from argparse import ArgumentParser, Namespace

from kgan_cli.arguments import declare_run, load_run
from kgan_cli.quiet import muted


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    command.add_argument("--format", choices=["saved_model", "tflite"], help="default: by the ending of PATH")
    command.add_argument("--out", required=True, metavar="PATH")


def run(flags: Namespace) -> None:
    model = load_run(flags)
    with muted():
        result = model.export(flags.out, flags.format)
    print(result)
