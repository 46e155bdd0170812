"""Score a run, or any generated images, against real ones."""

import json
import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kgan_cli import scoring


def declare(command: ArgumentParser) -> None:
    scoring.declare_sides(command)
    scoring.declare_protocol(command, "--count", "50000 against all the real ones; 10000 for the classifier")
    command.add_argument("--json", action="store_true", help="print the scores and their protocol as one object")


def run(flags: Namespace) -> None:
    import kgan

    generated, real = scoring.load_sides(flags)
    scores = scoring.scorer_from(flags, real, seed=flags.seed)(generated)
    print(json.dumps(scores.to_dict()) if flags.json else scores, flush=True)
    folder = Path(flags.run).expanduser()
    if not isinstance(generated, kgan.data.ImageSet) and (folder / "settings.json").exists():
        try:
            kgan.report.record_scores(folder, scores, int(generated.images_seen.numpy()))
            kgan.report.write_report(folder, generated)
        except OSError as error:
            warnings.warn(f"the scores weren't added to the report in {folder}: {error.strerror}", stacklevel=1)
