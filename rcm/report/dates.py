"""A time axis, labelled by the site's calendar."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, takewhile

import numpy as np

from rcm.durations import DAY, HOUR
from rcm.records import EPOCH
from rcm.report.chart import Floats, Scale, Tick
from rcm.report.words import local, month

_MOST_TICKS = 5
_SHORT_STEPS = (HOUR / 4, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY)
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 24_000)
_MONTH = 30.4 * DAY


def in_days(times: Sequence[datetime]) -> Floats:
    return np.array([(time - EPOCH) / DAY for time in times])


def date_ticks(scale: Scale, zone: str) -> tuple[Tick, ...]:
    """For a scale of `in_days`."""
    start, end = (local(EPOCH + days * DAY, zone) for days in (scale.start, scale.end))
    rough = (end - start) / _MOST_TICKS
    step = next((each for each in _SHORT_STEPS if each >= rough), None)
    marks = _within_months(start, step) if step else _month_starts(start, rough)
    return tuple(
        scale.tick(time.timestamp() / DAY.total_seconds(), label)
        for time, label in takewhile(lambda mark: mark[0] <= end, marks)
        if time >= start
    )


def _within_months(start: datetime, step: timedelta) -> Iterator[tuple[datetime, str]]:
    midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
    for time in (midnight + number * step for number in count()):
        yield time, f"{time:%H:%M}" if time.hour or time.minute else f"{time.day} {month(time)}"


def _month_starts(start: datetime, rough: timedelta) -> Iterator[tuple[datetime, str]]:
    step = next(months for months in _MONTH_STEPS if months * _MONTH >= rough)
    for months in count(-(-(12 * start.year + start.month - 1) // step) * step, step):
        time = datetime(months // 12, months % 12 + 1, 1, tzinfo=start.tzinfo)
        yield time, f"{month(time)} {time.year}" if step < 12 else str(time.year)
