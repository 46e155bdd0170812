"""Write a page that asks which images are real, and gives the fooling rate."""

from argparse import ArgumentParser, Namespace

from kgan_cli import scoring


def declare(command: ArgumentParser) -> None:
    scoring.declare_sides(command)
    command.add_argument("--out", default="quiz.html", metavar="FILE", help="default: %(default)s")
    command.add_argument("--count", type=int, default=25, metavar="N", help="images of each kind (default: 25)")


def run(flags: Namespace) -> None:
    import kgan

    path = kgan.report.write_quiz(*scoring.load_sides(flags), flags.out, flags.count, flags.seed)
    print(f"wrote {path}: open it in a browser, or send it to someone who hasn't seen the data")
