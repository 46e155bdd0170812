"""A run on several workers. Only the chief touches the run folder, so the others need no access to it."""

import tempfile
from pathlib import Path
from typing import Any

from kgan.backend import Devices
from kgan.errors import InputError
from kgan.runs import folder


def require_same(devices: Devices, settings: dict[str, Any]) -> None:
    """Every worker refuses, if any was asked for something other than the chief was."""
    if devices.workers == 1:
        return
    chiefs = devices.decided(lambda: settings)
    for worker, row in enumerate(devices.gather([value != chiefs[name] for name, value in settings.items()])):
        if names := [name for name, differs in zip(settings, row, strict=True) if differs]:
            raise InputError(f"worker {worker} and the chief differ in {', '.join(names)}: give both the same command")


def load_on(devices: Devices, file: Path) -> Any:
    """Loads the chief's `file` onto the devices."""
    with tempfile.TemporaryDirectory() as scratch:
        if devices.workers > 1:
            content = devices.broadcast(file.read_bytes() if devices.is_chief else b"")
            (file := Path(scratch) / file.name).write_bytes(content)
        with devices.scope():
            return folder.load(file)
