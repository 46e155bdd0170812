import json
import math
from pathlib import Path
from typing import Any

import keras

from kgan import files


class RunLog(keras.callbacks.Callback):
    """Appends each epoch's logs to a file, one JSON object a line, with `step` and `images_seen`.

    When training resumes, lines from beyond the model's step are dropped, since those steps are about to be redone.
    """

    def __init__(self, path: files.PathLike) -> None:
        super().__init__()
        self.path = Path(path)

    def on_train_begin(self, logs: Any = None) -> None:
        # What follows the last newline is a line that a kill cut off.
        lines = self.path.read_text().split("\n")[:-1] if self.path.exists() else []
        step = int(self.model.steps.numpy())
        with files.atomic(self.path) as draft:
            draft.write_text("".join(f"{line}\n" for line in lines if json.loads(line)["step"] <= step))

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        row = {"step": int(self.model.steps.numpy()), "images_seen": int(self.model.images_seen.numpy())}
        values = {name: float(value) if math.isfinite(value) else None for name, value in logs.items()}
        with self.path.open("a") as file:
            file.write(json.dumps(row | values) + "\n")
