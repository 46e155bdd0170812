"""Keras callbacks for long runs. They go by the clock and by images seen, not by epochs."""

from kgan.callbacks.budget import Budget
from kgan.callbacks.checkpoint import Checkpoint
from kgan.callbacks.health import Health
from kgan.callbacks.progress import ProgressBar
from kgan.callbacks.report import Report
from kgan.callbacks.run_log import RunLog
from kgan.callbacks.sample_grids import SampleGrids, sample_grid
from kgan.callbacks.scoring import Scoring

__all__ = ["Budget", "Checkpoint", "Health", "ProgressBar", "Report", "RunLog", "SampleGrids", "Scoring", "sample_grid"]
