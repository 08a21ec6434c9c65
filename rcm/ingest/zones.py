"""Local times to UTC, through the hours that clocks skip and repeat."""

from collections.abc import Hashable, Sequence
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.errors import RcmError
from rcm.ingest.stamps import DAY, HOUR, NO_TIME, Stamps

# Columns, as `labels` gives them, that together tell one series of stamps from another
Series = Sequence[tuple[list[str], np.ndarray]]


class LocalClock:
    """Remembers how far each series has come through a repeated hour, from chunk to chunk."""

    def __init__(self, zone: str) -> None:
        try:
            self.zone = ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise RcmError(
                f"{zone!r} is not a time zone. Give --timezone a name such as Europe/Madrid."
            ) from None
        self._passes: dict[Hashable, tuple[int, bool]] = {}
        self._forwards = 0  # how many more rows have stepped forwards in time than back

    def to_utc(self, stamps: Stamps, series: Series = ()) -> NDArray[np.int64]:
        """NO_TIME for a time that clocks skipped. Outside a series, a repeated one is the first."""
        if self.zone.key == "UTC" or stamps.is_utc.all():
            return stamps.ticks
        steps = np.diff(stamps.ticks[stamps.ticks != NO_TIME])
        self._forwards += int(np.sign(steps).sum())
        codes, distinct = pd.factorize(np.where(stamps.is_utc, NO_TIME, stamps.ticks))
        both = [self._localize(distinct, summer) for summer in (True, False)]
        early, late = np.minimum(*both)[codes], np.maximum(*both)[codes]
        twice = np.flatnonzero((early != late) & ~stamps.date_only)
        if len(twice) and series:
            second = twice[self._second_pass(stamps, twice, series)]
            early[second] = late[second]
        # Where clocks skip midnight itself, the day starts an hour later.
        dawns = (early == NO_TIME) & (stamps.ticks != NO_TIME) & stamps.date_only
        early[dawns] = self._localize(stamps.ticks[dawns] + HOUR, True)
        return np.where(stamps.is_utc, stamps.ticks, early)

    def _localize(self, ticks: np.ndarray, summer: bool) -> NDArray[np.int64]:
        times = pd.DatetimeIndex(ticks.view("datetime64[us]"))
        local = times.tz_localize(self.zone, np.full(len(ticks), summer), nonexistent="NaT")
        return local.tz_convert(None).to_numpy().view(np.int64)

    def _second_pass(self, stamps: Stamps, rows: np.ndarray, series: Series) -> list[bool]:
        """Once a series steps back, or gives a time again, it is in the hour's other pass."""
        later, newest_first = [], self._forwards < 0
        for row, tick in zip(rows, stamps.ticks[rows].tolist(), strict=True):
            key = tick // DAY, *(names[codes[row]].casefold() for names, codes in series)
            onward = -tick if newest_first else tick
            furthest, turned = self._passes.get(key, (NO_TIME, False))
            turned = turned or onward < furthest
            self._passes[key] = max(furthest, onward), turned
            later.append((turned or onward == furthest) != newest_first)
        return later
