"""Keras callbacks for long runs. They go by the clock and by images seen, not by epochs."""

from kgan.callbacks.budget import Budget
from kgan.callbacks.checkpoint import Checkpoint
from kgan.callbacks.progress import ProgressBar
from kgan.callbacks.run_log import RunLog
from kgan.callbacks.sample_grids import SampleGrids, sample_grid

__all__ = ["Budget", "Checkpoint", "ProgressBar", "RunLog", "SampleGrids", "sample_grid"]
