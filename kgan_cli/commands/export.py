"""Write the generator for TF Serving, TFLite or ONNX, and check it."""

from argparse import ArgumentParser, Namespace

from kgan_cli.arguments import declare_run, load_run
from kgan_cli.quiet import muted


def declare(command: ArgumentParser) -> None:
    declare_run(command)
    add = command.add_argument
    add("--out", required=True, metavar="PATH")
    add("--format", choices=["saved_model", "tflite", "onnx"], help="default: by the ending of PATH")
    add("--versioned", action="store_true", help="put a SavedModel in the next numbered folder of PATH")
    add("--precision", choices=["float32", "float16", "dynamic", "int8"], default="float32", help="of a TFLite file")
    add("--floor", type=float, default=30, metavar="DB", help="the least PSNR below float32 (default: %(default)s)")
    add("--batch_size", type=int, metavar="N", help="default: 1 for TFLite of a fixed size, otherwise any")
    add("--winograd", action="store_true", help="a larger float32 file whose wide convolutions are faster on a CPU")
    add = command.add_argument_group("for translators").add_argument
    add("--reverse", action="store_true", help="a CycleGAN's other way")
    add("--size", metavar="N or HxW", help="of the sources, which makes TFLite faster (default: any)")
    add("--data", dest="examples", metavar="SRC", help="source images to calibrate and check on (default: synthetic)")


def run(flags: Namespace) -> None:
    model = load_run(flags)
    passed = ("precision", "floor", "batch_size", "winograd", "versioned", "reverse", "size", "examples")
    with muted():
        result = model.export(flags.out, flags.format, **{name: getattr(flags, name) for name in passed})
    print(result)
