"""Durations (`30min`, `6h`, `7d`) and times as users write them, and as sentences say them."""

import re
from datetime import datetime, timedelta
from functools import lru_cache

from rcm.errors import RcmError

SECOND = timedelta(seconds=1)
MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
YEAR = timedelta(days=365)

_UNITS = {"s": SECOND, "min": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY, "y": YEAR}
_DURATION = re.compile(rf"(\d{{1,7}}(?:\.\d+)?)\s*({'|'.join(_UNITS)})")
_LONGEST = 200_000 * YEAR


def parse_duration(text: str) -> timedelta:
    match = _DURATION.fullmatch(text.strip().lower())
    if not match or float(match[1]) > _LONGEST / _UNITS[match[2]]:
        raise RcmError(
            f"{text!r} is not a duration. Write a number and a unit "
            f"({', '.join(_UNITS)}), such as 30min, 6h or 7d."
        )
    return float(match[1]) * _UNITS[match[2]]


def parse_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise RcmError(
            f"{text!r} is not a time. Write it as 2024-03-31 or 2024-03-31T14:30."
        ) from None


def write_duration(span: timedelta) -> str:
    """The form that `parse_duration` reads back, in the largest unit that is exact."""
    for name in ("d", "h", "min"):
        if not span % _UNITS[name]:
            return f"{span // _UNITS[name]}{name}"
    return f"{span / SECOND:f}".rstrip("0").rstrip(".") + "s"


@lru_cache
def say_duration(span: timedelta) -> str:
    """A rounded form for sentences: "45 min", "24 h", "3.5 days", "2.1 years"."""
    for unit, name, least in ((YEAR, "years", 2), (DAY, "days", 2), (HOUR, "h", 1)):
        if (count := span / unit) >= least:
            return f"{round(count, 1 if count < 10 else 0):g} {name}"
    return f"{span / MINUTE:.0f} min" if span >= MINUTE else f"{span / SECOND:g} s"
