"""Write a run's report.html again, from what its folder holds now."""

from argparse import ArgumentParser, Namespace

from kgan_cli.arguments import load_run


def declare(command: ArgumentParser) -> None:
    command.add_argument("run", metavar="RUN", help="a run folder")
    command.add_argument("--recipe", metavar="FILE", help="the recipe that defines the model's own classes")


def run(flags: Namespace) -> None:
    import kgan

    print(f"wrote {kgan.report.write_report(flags.run, load_run(flags))}")
