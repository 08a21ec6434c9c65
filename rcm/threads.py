"""Running kernels that release the GIL on every core."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)

_own = threading.local()  # on a pool's thread, `given_up` is set once its results are not wanted


def map_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """Like `map`. An error or Ctrl-C drops the tasks that have not begun, and those within them.

    A map within a task stays on that task's thread, as the other cores are busy already.
    """
    given_up = getattr(_own, "given_up", None)
    if given_up or len(tasks) < 2:
        for task in tasks:
            if given_up and given_up.is_set():
                raise CancelledError
            yield work(task)
        return
    given_up = threading.Event()
    pool = ThreadPoolExecutor(CORES, initializer=lambda: setattr(_own, "given_up", given_up))
    try:
        yield from pool.map(work, tasks)
    finally:
        given_up.set()
        pool.shutdown(cancel_futures=True)
