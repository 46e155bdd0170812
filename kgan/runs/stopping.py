"""What may end a run early: a signal, or a disk with no room."""

import contextlib
import errno
import os
import signal
import threading
from collections.abc import Iterator
from pathlib import Path

from kgan.callbacks import Budget

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextlib.contextmanager
def explaining_a_full_disk(out: Path) -> Iterator[None]:
    """Python, HDF5 and TensorBoard each raise an error of their own, but all of them quote the system's words."""
    try:
        yield
    except Exception as error:
        if reason := next((words for words in map(os.strerror, NO_ROOM) if words in str(error)), None):
            raise OSError(
                f"there is no room to write in {out} ({reason}): make some, and the same command resumes from the "
                "last checkpoint"
            ) from error
        raise


@contextlib.contextmanager
def stopping_on_signals(budget: Budget) -> Iterator[None]:
    """The first signal lets the step end and the run be saved. A second one has its usual effect."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        budget.interrupt()
        restore()

    previous = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        restore()
