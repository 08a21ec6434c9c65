"""Running kernels that release the GIL on every core."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)


def map_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """Like `map`. An error or Ctrl-C drops the tasks that have not begun."""
    if len(tasks) < 2:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(CORES)
    try:
        yield from pool.map(work, tasks)
    finally:
        pool.shutdown(cancel_futures=True)
