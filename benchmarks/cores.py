"""Running work in other processes."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any


def one_core_each(function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
    """`function(*job)` for each job, in order, from processes that are each held to one core. Linux only.

    Small models use cores better side by side than in turn.
    """
    context, cores = multiprocessing.get_context("spawn"), os.sched_getaffinity(0)
    free = context.Queue()
    for core in cores:
        free.put(core)
    with ProcessPoolExecutor(len(cores), context, _take_core, (free,)) as pool:
        yield from pool.map(function, *zip(*jobs, strict=True))


def _take_core(free: Any) -> None:
    os.sched_setaffinity(0, {free.get()})


def own_process() -> ProcessPoolExecutor:
    """A new process for one contender, so that no other framework's threads or memory get in its way."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
