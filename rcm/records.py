"""The shapes in which stored logs reach the analysis.

In memory every time is UTC without a zone: `datetime64[us]` in frames, a naive `datetime` on its
own, and whole microseconds since 1970 ("ticks") in plain arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TICK = timedelta(microseconds=1)
EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Logs:
    """Every stored record but the readings. Each frame has all its columns, even when empty.

    `date_only` marks a stamp that gave no time of day. `downtime` is in hours, NaN if unknown.
    Text that was not given is the empty string.
    """

    assets: pd.DataFrame  # asset, type, in_service, out_of_service, then any attributes
    events: pd.DataFrame  # asset, time, date_only, code, end
    failures: pd.DataFrame  # asset, time, date_only, mode, position, renews, downtime
    maintenance: pd.DataFrame  # asset, time, date_only, mode, position
    # key, asset, time, date_only, id, type, status, text, mode, position, cost, downtime, and
    # `columns`: a dict of the row as it came
    work_orders: pd.DataFrame
    # asset, sensor, is_state, first, last, count, and `rhythm`: the usual time between readings
    coverage: pd.DataFrame


@dataclass(frozen=True)
class Trace:
    """One sensor's readings for a batch of assets, laid end to end.

    Asset `i` owns `starts[i]:starts[i + 1]`, in strictly rising time. NaN is a gap. Sensors that
    were read together share their `starts` and `times` arrays.
    """

    starts: NDArray[np.int64]
    times: NDArray[np.int64]
    values: NDArray[np.float64]
    states: tuple[str, ...] = ()  # for a state sensor, whose values index these names


class ReadingSource(Protocol):
    """Hands out readings a batch of assets at a time. It can be pickled and sent to a worker."""

    def read(
        self,
        assets: Sequence[str],
        sensors: Sequence[str],
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> dict[str, Trace]:
        """A trace, perhaps empty, for each of `sensors`; `since` and `until` are inclusive."""


def to_ticks(times: pd.Series) -> NDArray[np.int64]:
    return times.to_numpy("datetime64[us]").view(np.int64)


def tick_of(time: datetime) -> int:
    return (time - EPOCH) // TICK


def time_of(tick: int | np.integer) -> datetime:
    return EPOCH + int(tick) * TICK
