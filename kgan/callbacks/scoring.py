import json
import sys
from pathlib import Path
from typing import Any

import keras

from kgan import files
from kgan.errors import InputError, require_positive
from kgan.metrics import Scorer, Scores
from kgan.report import records

BEST = "best.keras"
BEST_SCORES = "best.json"
# Each score that can choose the best model: the metric that gives it, and whether lower is better.
MONITORS = {
    "fid": ("fid", True),
    "kid": ("kid", True),
    "inception_score": ("inception_score", False),
    "precision": ("precision_recall", False),
    "recall": ("precision_recall", False),
    "density": ("density_coverage", False),
    "coverage": ("density_coverage", False),
    "prd_precision": ("prd", False),
    "prd_recall": ("prd", False),
    "path_length": ("path_length", True),
    "eq_t": ("equivariance", False),
    "eq_r": ("equivariance", False),
}


class Scoring(keras.callbacks.Callback):
    """Scores the model as epochs end and when training does, adds the scores to the logs, and keeps the best model.

    Nothing is scored before the first step. List it before callbacks that read its scores.

    Args:
        scorer: A `kgan.metrics.Scorer`, which sets the scores, the extractor and the sample count.
        folder: Where to keep `scores.jsonl`, `best.keras` and `best.json`. By default nothing is written.
        every_kimg: Thousands of images between scores. By default, every epoch.
        monitor: The score that chooses the best model. By default "fid", or else the first that there is.
        inputs: The conditions or the sources to make images from, if the scorer's data doesn't give them.

    Attributes:
        best: The best value of `monitor` so far. A resumed run carries on from the one in `folder`.
    """

    chief_only = True

    def __init__(
        self,
        scorer: Scorer,
        folder: files.PathLike | None = None,
        every_kimg: float | None = None,
        monitor: str | None = None,
        inputs: Any = None,
    ) -> None:
        super().__init__()
        if every_kimg is not None:
            require_positive(every_kimg=every_kimg)
        choices = [key for key, (metric, _) in MONITORS.items() if metric in scorer.metrics]
        if monitor not in (None, *choices):
            raise InputError(
                f"{monitor!r} can't choose the best model: these metrics give {', '.join(choices) or 'none'}"
            )
        self.scorer, self.inputs, self.monitor = scorer, inputs, monitor or next(iter(choices), None)
        self.folder = None if folder is None else Path(folder).expanduser()
        self.period = 1 if every_kimg is None else max(round(every_kimg * 1000), 1)
        self.best: float | None = None

    def on_train_begin(self, logs: Any = None) -> None:
        self.scorer.check(self.model, self.inputs)
        self.scored_at = int(self.model.images_seen.numpy())
        if self.folder and (rows := records.read_lines(self.folder / records.SCORES)):
            # Steps beyond the checkpoint are about to be redone.
            records.write_lines(self.folder / records.SCORES, [r for r in rows if r["images_seen"] <= self.scored_at])

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self.model.images_seen.numpy() // self.period > self.scored_at // self.period and not self._interrupted:
            logs.update({key: float(value) for key, value in self._score().values.items()})

    def on_train_end(self, logs: Any = None) -> None:
        if self.model.images_seen.numpy() > self.scored_at and not self._interrupted:
            self._score()

    @property
    def _interrupted(self) -> bool:
        """After Ctrl-C, saving the run comes first."""
        return getattr(self.model, "interrupted", False)

    def _score(self) -> Scores:
        scores, self.scored_at = self.scorer(self.model, self.inputs), int(self.model.images_seen.numpy())
        if self.folder:
            records.record_scores(self.folder, scores, self.scored_at)
        is_best = self.monitor is not None and self._keep_if_best(scores, self.monitor)
        if self.scorer.verbose:
            line = "; ".join(" ".join(row) for row in scores.rows())
            print(f"{self.scored_at / 1000:g} kimg: {line}{' (best so far)' if is_best else ''}", file=sys.stderr)
        return scores

    def _keep_if_best(self, scores: Scores, key: str) -> bool:
        if self.best is None and self.folder and (self.folder / BEST).exists():
            self.best = self._earlier_best(self.folder, scores, key)
        if self.best is not None and (scores[key] >= self.best if MONITORS[key][1] else scores[key] <= self.best):
            return False
        self.best = scores[key]
        if self.folder:
            (self.folder / BEST_SCORES).unlink(missing_ok=True)  # so that a kill can't leave it beside another model
            self.model.save(self.folder / BEST)
            _write_best(self.folder, scores, self.scored_at)
        return True

    def _earlier_best(self, folder: Path, scores: Scores, key: str) -> float:
        """The kept model's score. If that was measured in another way, the model is scored again in this one."""
        saved = (
            json.loads((folder / BEST_SCORES).read_text(encoding="utf-8")) if (folder / BEST_SCORES).exists() else {}
        )
        if key in saved and saved["protocol"] == scores.protocol:
            return saved[key]
        model = keras.saving.load_model(folder / BEST, safe_mode=True)
        _write_best(folder, again := self.scorer(model, self.inputs), int(model.images_seen.numpy()))
        return again[key]


def _write_best(folder: Path, scores: Scores, images_seen: int) -> None:
    with files.atomic(folder / BEST_SCORES) as draft:
        draft.write_text(json.dumps({"images_seen": images_seen} | scores.to_dict(), indent=2) + "\n", encoding="utf-8")
