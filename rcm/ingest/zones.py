"""Local times to UTC, through the hours that clocks skip and repeat."""

from collections.abc import Callable, Hashable
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.errors import RcmError
from rcm.ingest.stamps import DAY, HOUR, NO_TIME, Stamps

# For some rows of a chunk, a name for the series that each is in, and whether it runs backwards.
SeriesOf = Callable[[np.ndarray], list[tuple[Hashable, bool]]]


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

    def to_utc(self, stamps: Stamps, series_of: SeriesOf | None = None) -> NDArray[np.int64]:
        """NO_TIME for a time that clocks skipped. Outside a series, a repeated one is the first."""
        if self.zone.key == "UTC" or stamps.is_utc.all():
            return stamps.ticks
        codes, distinct = pd.factorize(np.where(stamps.is_utc, NO_TIME, stamps.ticks))
        both = [self._localize(distinct, summer) for summer in (True, False)]
        early, late = np.minimum(*both)[codes], np.maximum(*both)[codes]
        twice = np.flatnonzero((early != late) & ~stamps.date_only)
        if len(twice) and series_of:
            second = twice[self._second_pass(stamps.ticks[twice].tolist(), series_of(twice))]
            early[second] = late[second]
        # Where clocks skip midnight itself, the day starts an hour later.
        dawns = (early == NO_TIME) & (stamps.ticks != NO_TIME) & stamps.date_only
        early[dawns] = self._localize(stamps.ticks[dawns] + HOUR, True)
        return np.where(stamps.is_utc, stamps.ticks, early)

    def _localize(self, ticks: np.ndarray, summer: bool) -> NDArray[np.int64]:
        times = pd.DatetimeIndex(ticks.view("datetime64[us]"))
        local = times.tz_localize(self.zone, np.full(len(ticks), summer), nonexistent="NaT")
        return local.tz_convert(None).to_numpy().view(np.int64)

    def _second_pass(self, ticks: list[int], series: list[tuple[Hashable, bool]]) -> list[bool]:
        """Once a series steps back, or gives a time again, it is in the hour's other pass."""
        later = []
        for tick, (name, backwards) in zip(ticks, series, strict=True):
            key, onward = (name, tick // DAY), -tick if backwards else tick
            furthest, turned = self._passes.get(key, (NO_TIME, False))
            turned = turned or onward < furthest
            self._passes[key] = max(furthest, onward), turned
            later.append((turned or onward == furthest) != backwards)
        return later


def series_by(stamps: Stamps, *columns: tuple[list[str], np.ndarray]) -> SeriesOf:
    """Series told apart by the labels of some columns, such as asset and sensor."""

    def series_of(rows: np.ndarray) -> list[tuple[Hashable, bool]]:
        series = np.zeros(len(stamps.ticks), np.int64)
        for names, codes in columns:
            series = series * len(names) + codes
        known = stamps.ticks != NO_TIME
        steps = pd.Series(stamps.ticks[known]).groupby(series[known]).diff()
        backwards = bool((steps < 0).sum() > (steps > 0).sum())
        return [
            (tuple(names[codes[row]].casefold() for names, codes in columns), backwards)
            for row in rows
        ]

    return series_of
