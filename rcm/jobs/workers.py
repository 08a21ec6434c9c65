"""Where the batches and folds run: on this machine's cores, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rcm.errors import RcmError
from rcm.prediction.study import Mapper
from rcm.threads import map_threads

_CONNECT_SECONDS = 10


@contextmanager
def workers(scheduler: str | None) -> Iterator[Mapper]:
    if scheduler is None:
        yield map_threads
        return
    try:
        from distributed import Client
    except ImportError:
        raise RcmError(
            "A scheduler is set, but Dask is not installed. Install rcm-sparccc[cluster]."
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RcmError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start it, or remove "
            "mining.scheduler from rcm.toml to work on this machine."
        ) from None

    def on_cluster(work: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
        # Dask runs a task again if its worker dies, and tasks have no side effects.
        yield from client.get_executor(pure=False).map(work, tasks)

    with client, warnings.catch_warnings():
        # A fold's sample travels with its task. Its size is bounded, and no user can act on this.
        warnings.filterwarnings("ignore", "Sending large graph")
        if not client.nthreads():
            raise RcmError(f"The Dask scheduler at {scheduler} has no workers. Start one or more.")
        yield on_cluster
