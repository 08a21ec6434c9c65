"""Where the modes, folds and batches run: on this machine's cores, or on a Dask cluster."""

import operator
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from rcm.errors import RcmError
from rcm.prediction.study import Mapper
from rcm.progress import progress
from rcm.threads import CORES, map_threads

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 10
# With fewer whole jobs than this for each worker, too many would stand idle during the last ones.
_JOBS_EACH = 2


@dataclass(frozen=True)
class Workers:
    map: Mapper
    count: int
    within: Mapper  # for a task that has parts of its own

    def share(self, work: Callable[[Mapper, Any], Any], jobs: Sequence[Any]) -> Generator[Any]:
        """Give the workers whole jobs if there are many, and else the parts of each in turn."""
        if len(jobs) >= _JOBS_EACH * self.count:
            yield from self.map(partial(work, self.within), jobs)
        else:
            yield from map(partial(work, self.map), jobs)


@contextmanager
def workers(scheduler: str | None) -> Iterator[Workers]:
    if scheduler is None:
        yield Workers(map_threads, CORES, map_threads)
        return
    with _connected(scheduler) as client, warnings.catch_warnings():
        # A fold's sample travels with its task. Its size is bounded, and no user can act on this.
        warnings.filterwarnings("ignore", "Sending large graph")
        if not (count := sum(client.nthreads().values())):
            raise RcmError(f"The Dask scheduler at {scheduler} has no workers. Start one or more.")
        yield Workers(partial(_on_cluster, client), count, map)


def _connected(scheduler: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise RcmError(
            "A scheduler is set, but Dask is not installed. Install rcm-sparccc[cluster]."
        ) from None
    try:
        with progress("Connecting to the scheduler"):
            return Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RcmError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start it, or remove "
            "mining.scheduler from rcm.toml to work on this machine."
        ) from None


def _on_cluster(
    client: "Client", work: Callable[[Any], Any], tasks: Sequence[Any]
) -> Iterator[Any]:
    """Dask runs a task again if its worker dies, and tasks have no side effects."""
    from distributed import KilledWorker

    # The work holds the whole fleet's records. Made a task's result, it goes to each worker once.
    shared = client.submit(partial, work, pure=False)
    futures = deque(client.map(operator.call, [shared] * len(tasks), tasks, pure=False))
    try:
        while futures:
            yield futures.popleft().result()
    except KilledWorker:
        raise RcmError(
            "Several Dask workers died on one task, most likely for want of memory. See their "
            "logs, and start them with a higher --memory-limit or fewer --nthreads."
        ) from None
