import json
import math
from pathlib import Path
from typing import Any

import keras

from kgan import files
from kgan.report.records import read_lines, write_lines


class RunLog(keras.callbacks.Callback):
    """Appends each epoch's logs to a file, one JSON object a line, with `step` and `images_seen`.

    When training resumes, lines from beyond the model's step are dropped, since those steps are about to be redone.
    """

    chief_only = True

    def __init__(self, path: files.PathLike) -> None:
        super().__init__()
        self.path = Path(path)

    def on_train_begin(self, logs: Any = None) -> None:
        step = int(self.model.steps.numpy())
        write_lines(self.path, [row for row in read_lines(self.path) if row["step"] <= step])

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        row = {"step": int(self.model.steps.numpy()), "images_seen": int(self.model.images_seen.numpy())}
        values = {name: float(value) if math.isfinite(value) else None for name, value in logs.items()}
        with self.path.open("a") as file:
            file.write(json.dumps(row | values) + "\n")
