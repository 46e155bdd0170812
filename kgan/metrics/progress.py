"""Saying how far a long job has got."""

import datetime
import shutil
import sys
import time
from collections.abc import Iterator

from kgan.metrics.samples import spans


class StatusLine:
    """A terminal gets one line that is redrawn; a log file gets a new line every ten seconds."""

    def __init__(self) -> None:
        self.redraws = sys.stderr.isatty()
        self.seconds = 0.25 if self.redraws else 10

    def show(self, line: str) -> None:
        if self.redraws:
            print(f"\r{line[: shutil.get_terminal_size().columns - 1]}\033[K", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)

    def clear(self) -> None:
        """Makes way for a line that stays."""
        if self.redraws:
            self.show("")


def tracked(count: int, size: int | None, label: str | None) -> Iterator[slice]:
    """`spans`, showing the count done and the time left if there is a `label`."""
    status = StatusLine()
    started = shown = time.monotonic()
    if label:
        status.show(f"{label}: 0 of {count:,}")
    for span in spans(count, size):
        yield span
        if label and (now := time.monotonic()) - shown >= status.seconds:
            left = datetime.timedelta(seconds=round((now - started) * (count - span.stop) / span.stop))
            status.show(f"{label}: {span.stop:,} of {count:,}, {left} left")
            shown = now
    if label:
        status.clear()
