"""Read official StyleGAN2 or StyleGAN3 weights into a run folder."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kgan_cli.commands.train import setting


def declare(command: ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", help="a .pkl snapshot, or a state_dict: .pt, .safetensors or .npz")
    command.add_argument("--out", required=True, metavar="RUN", help="a new run folder")
    command.add_argument(
        "--set", type=setting, nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="such as group_size=8"
    )


def run(flags: Namespace) -> None:
    import kgan

    model = kgan.import_stylegan(flags.file, flags.out, **dict(flags.set))
    preset = (kgan.runs.read_settings(Path(flags.out).expanduser()) or {})["recipe"]
    classes = f", {model.num_classes} classes" if model.num_classes else ""
    print(f"{flags.out} holds a {preset} of {'x'.join(map(str, model.signature.shape))}{classes}")
    print(f"to fine-tune it: kgan train {preset} --start_from {flags.out} --data SRC --out NEW_RUN")
