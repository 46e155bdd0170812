from pathlib import Path
from typing import Any

from kgan import report
from kgan.callbacks.periodic import Periodic
from kgan.files import PathLike


class Report(Periodic):
    """Keeps a run folder's `report.html` up to date. List it after the callbacks that write what it shows.

    When training ends it adds some samples' nearest training images. Each wait is a tenth longer than the last.
    """

    def __init__(self, folder: PathLike, seconds: float = 30) -> None:
        super().__init__(seconds)
        self.folder = Path(folder)

    def act(self) -> None:
        report.write_report(self.folder, self.model)
        self.seconds *= 1.1

    def on_train_end(self, logs: Any = None) -> None:
        batches = self.model.training_data
        if batches is not None and hasattr(self.model, "generate") and len(self.model.signature.shape) == 3:
            report.record_pixel_neighbours(self.folder, self.model, *batches.columns)
        super().on_train_end(logs)
