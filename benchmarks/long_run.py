"""Whether a long run, with grids, scores, checkpoints and the report, keeps its memory and its speed.

    python -m benchmarks.long_run --minutes 30

Speed is CPU time for each step, so other work on the machine barely changes it.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import kgan  # isort: skip (before TensorFlow)
import keras
import numpy as np
import psutil
from tensorflow.python.framework import func_graph

WINDOWS = 6


class Meter(keras.callbacks.Callback):
    """Notes, after each step, the time, the step's CPU time, resident memory and the graphs traced so far."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[float, float, float, int]] = []
        self.graphs, self.process = 0, psutil.Process()
        trace = func_graph.func_graph_from_py_func

        def counted(*args: Any, **kwargs: Any) -> Any:
            self.graphs += 1
            return trace(*args, **kwargs)

        func_graph.func_graph_from_py_func = counted

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self.began = time.process_time()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        spent = time.process_time() - self.began
        self.rows.append((time.monotonic(), spent, self.process.memory_info().rss, self.graphs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--score_kimg", type=float, default=12.8)
    flags = parser.parse_args()
    data, meter = kgan.data.load(kgan.data.DEMO, size=16), Meter()
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        scorer = kgan.metrics.Scorer(data, "classifier", "fid,kid", count=500, verbose=False)
        callbacks = [meter, kgan.callbacks.Scoring(scorer, out, flags.score_kimg)]
        options = {"width": 8, "d_width": 8}
        kgan.runs.train(kgan.presets.fast, data, out, minutes=flags.minutes, options=options, callbacks=callbacks)
        scores, grids = (out / "scores.jsonl").read_text().splitlines(), list((out / "samples").iterdir())
        size = sum(path.stat().st_size for path in out.rglob("*"))
    rows = np.array(meter.rows)
    minutes = (rows[:, 0] - rows[0, 0]) / 60
    print("| Until minute | Steps | Median CPU ms a step | Resident MB | Graphs traced so far |\n|---|---|---|---|---|")
    edges = np.linspace(0, minutes[-1], WINDOWS + 1)[1:]
    for edge, window in zip(edges, np.split(rows, np.searchsorted(minutes, edges[:-1])), strict=True):
        if len(window):
            step, memory = np.median(window[:, 1]) * 1000, np.median(window[:, 2]) / 1e6
            print(f"| {edge:.0f} | {len(window):,} | {step:.1f} | {memory:.0f} | {window[-1, 3]:.0f} |")
    print(f"{len(scores)} scores, {len(grids)} grids, and {size / 1e6:.1f} MB in the run folder")


if __name__ == "__main__":
    main()
