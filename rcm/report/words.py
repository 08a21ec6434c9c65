"""Figures and names as the pages say them. Each function is also a filter in the templates."""

import hashlib
import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from markupsafe import Markup, escape

from rcm.durations import DAY, HOUR, say_duration

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
NOT_KNOWN = "–"


def number(value: float | None, digits: int = 3) -> str:
    """Rounded to so many digits, but never beyond the units: 0.0123, 48.2, 12,345."""
    if value is None or math.isnan(value):
        return NOT_KNOWN
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    whole = 10 ** (digits - 1) <= abs(value) < 1e12
    return (f"{value:,.0f}" if whole else f"{value + 0.0:,.{digits}g}").replace("-", "−")


def percent(share: float | None) -> str:
    """Never rounded to all or nothing unless it is."""
    if share is None or math.isnan(share):
        return NOT_KNOWN
    if 0 < share < 0.01:
        return f"{100 * share:.1g}%" if share >= 1e-4 else "under 0.01%"
    return "over 99%" if 0.99 < round(share, 9) < 1 else f"{share:.0%}"


def p_value(log_p: float) -> str:
    """From its natural logarithm, since p itself may be too small for a float."""
    if log_p > math.log(0.001):
        return f"{math.exp(min(log_p, 0)):.2g}"
    power = math.floor(log_p / math.log(10))
    digits, carried = f"{math.exp(log_p - power * math.log(10)):.1e}".split("e")
    return f"{digits} × 10{str(power + int(carried)).translate(_RAISED)}"


def comparison(text: str) -> str:
    """A rule or sentence with the signs of print, and no line break before a unit of time."""
    text = re.sub(r"(?<=\d) (?=(?:min|h|days|years)\b)", "\u00a0", text)
    return text.replace(" >= ", " ≥\u00a0").replace(" <= ", " ≤\u00a0")


def duration(span: timedelta) -> str:
    return comparison(say_duration(span))


def whole_duration(span: timedelta) -> str:
    """Rounded down, as time left and overdue are counted: 4 days, 30 h."""
    unit = DAY if span >= 2 * DAY else HOUR
    return duration(span // unit * unit) if span >= HOUR else "under 1\u00a0h"


def listed(names: Iterable[str], most: int = 3) -> str:
    """As in: a, b and c; or: a, b, c and 4 more."""
    shown = list(names)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def prose(text: str) -> Markup:
    """A sentence, escaped, with any `command` in it set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(comparison(text)))))


def anchor(name: str, kind: str) -> str:
    """An id for any name. The digest keeps apart names that differ only in case or signs."""
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return "-".join([kind, *re.findall("[a-z0-9]+", name.lower())[:4], digest])


def local(time: datetime, zone: str) -> datetime:
    return time.replace(tzinfo=UTC).astimezone(ZoneInfo(zone))


def month(time: datetime) -> str:
    """In English, as the page is, whatever the computer's language."""
    return _MONTHS[time.month - 1]


def day(time: datetime, zone: str) -> str:
    shown = local(time, zone)
    return f"{shown.day}\u00a0{month(shown)}\u00a0{shown.year}"


def clock(time: datetime, zone: str) -> str:
    return f"{local(time, zone):%H:%M}"


def moment(time: datetime, zone: str) -> str:
    return f"{_WEEKDAYS[local(time, zone).weekday()]}\u00a0{day(time, zone)}, {clock(time, zone)}"
