"""Dates and times as people and systems write them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rcm.ingest.cells import as_text, flags, is_text, matches, trimmed
from rcm.ingest.vocabulary import vocabulary

SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR
NO_TIME = np.iinfo(np.int64).min  # numpy's NaT
NO_DATE = r"(?i)^[\s0./:#-]*$|^\s*(?:null|none|n/?a|nat|nan)\s*$"

_CLOCK = (
    r"(?P<hour>\d{1,2})(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,:](?P<part>\d+))?)?)?"
    r"[\s\p{Zs}]*(?:(?P<half>[ap])\.?\s?m\.?)?"
)
_STAMP = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
    r"(?P<a>\d{1,4}|\pL{3,10})(?:st|nd|rd|th)?[-/., ]+(?P<b>\d{1,2}|\pL{3,10})(?:st|nd|rd|th)?"
    rf"[-/., ]+(?P<c>\d{{1,4}})\.?(?:(?:\s+at\s+|[t\s\p{{Zs}},_-]+){_CLOCK})?"
    r"\s*(?P<zone>z|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>\d{1,2}):?(?P<minutes>\d\d)?)?$"
)
_COMPACT = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)"
_EXCEL_EPOCH = -25_569 * DAY


@dataclass(frozen=True)
class Stamps:
    ticks: NDArray[np.int64]  # NO_TIME where there is none
    date_only: NDArray[np.bool_]
    is_utc: NDArray[np.bool_]  # the stamp had an offset; the others are in local time

    def take(self, rows: np.ndarray) -> "Stamps":
        return Stamps(self.ticks[rows], self.date_only[rows], self.is_utc[rows])


def to_stamps(column: pa.Array, date_order: Callable[[pa.Array], str]) -> Stamps:
    """`date_order` is given the distinct texts when some have a day and month to tell apart."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date32(column.type):
        is_date = pa.types.is_date32(column.type)
        zoned = not is_date and column.type.tz is not None
        return Stamps(_ticks(column), np.full(len(column), is_date), np.full(len(column), zoned))
    texts = column if is_text(column) else as_text(column)
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            texts.slice(0, 16).cast(pa.timestamp("us", zone))  # A cast that fails is slow.
            ticks = _ticks(texts.cast(pa.timestamp("us", zone)))
            date_only = flags(pc.equal(pc.binary_length(texts), 10))
            return Stamps(ticks, date_only, np.full(len(texts), zone is not None))
    coded = pc.dictionary_encode(texts, null_encoding="encode")
    return _parse(coded.dictionary, date_order).take(coded.indices.to_numpy())


def _ticks(times: pa.Array) -> NDArray[np.int64]:
    zone = getattr(times.type, "tz", None)
    ticks = times.cast(pa.timestamp("us", zone), safe=False).cast(pa.int64())
    return ticks.fill_null(NO_TIME).to_numpy()


def _fields(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    found = pc.extract_regex(texts, pattern)
    return {f.name: c.fill_null("") for f, c in zip(found.type, found.flatten(), strict=True)}


def _whole(digits: pa.Array, missing: int = -1) -> NDArray[np.int64]:
    numbers = pc.if_else(pc.ascii_is_decimal(digits), digits, None).cast(pa.int64())
    return numbers.fill_null(missing).to_numpy()


def _lengths(texts: pa.Array) -> NDArray[np.int32]:
    return pc.binary_length(texts).to_numpy()


def _month(names: pa.Array) -> NDArray[np.int64]:
    months = {name: n for n, line in enumerate(vocabulary()["months"], 1) for name in line.split()}
    places = pc.index_in(names, pa.array(list(months))).fill_null(len(months)).to_numpy()
    return np.array([*months.values(), -1])[places]


def day_and_month(column: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first two numbers of stamps such as 03/04/2024, and -1 for any other cell."""
    pattern = (
        r"^'?(?:\pL+\.?,? +)?(?P<a>\d{1,2})[-/., ]+(?P<b>\d{1,2})[-/., ]+\d\d(?:\d\d)?(?:$|[^:\d])"
    )
    fields = _fields(trimmed(column), pattern)
    return _whole(fields["a"]), _whole(fields["b"])


def _parse(column: pa.Array, date_order: Callable[[pa.Array], str]) -> Stamps:
    texts = pc.utf8_ltrim(pc.utf8_lower(trimmed(column)), "'")
    if matches(texts, _COMPACT).any():
        clock = r"[t _]?([0-2]\d):?([0-5]\d)"
        for pattern, spelt in (
            (rf"{clock}:?([0-5]\d)(\D.*)?$", r" \4:\5:\6\7"),
            (rf"{clock}(\D.*)?$", r" \4:\5\6"),
            ("$", ""),
        ):
            texts = pc.replace_substring_regex(texts, _COMPACT + pattern, r"\1-\2-\3" + spelt)
    fields = _fields(texts, _STAMP)
    days = _days(fields, lambda: date_order(column))
    clock_ticks, date_only = _clock(fields), _lengths(fields["hour"]) == 0
    sign = np.where(flags(pc.equal(fields["sign"], "-")), -1, 1)
    offset = sign * (_whole(fields["hours"], 0) * 60 + _whole(fields["minutes"], 0)) * 60 * SECOND
    sound = (days != NO_TIME) & (clock_ticks >= 0) & (abs(offset) <= 14 * HOUR)
    is_utc = (_lengths(fields["zone"]) > 0) | (_lengths(fields["sign"]) > 0)
    stamps = Stamps(np.where(sound, days + clock_ticks - offset, NO_TIME), date_only, is_utc)
    _add_counts(texts, stamps)
    return stamps


def _days(fields: dict[str, pa.Array], date_order: Callable[[], str]) -> NDArray[np.int64]:
    """The ticks of each date's start."""
    a, b, c = (_whole(fields[name]) for name in "abc")
    named_a, named_b = _month(fields["a"]), _month(fields["b"])
    year_first = (a >= 0) & (_lengths(fields["a"]) == 4)
    month_first = named_a > 0
    unsure = (a >= 0) & (b >= 0) & ~year_first
    if unsure.any():
        order = date_order()
        year_first |= unsure & (order == "ymd")
        month_first |= unsure & (order == "mdy")
    year, digits = np.where(year_first, (a, _lengths(fields["a"])), (c, _lengths(fields["c"])))
    year = np.where(digits == 2, year + np.where(year < 69, 2000, 1900), year)
    month = np.where(month_first, np.maximum(a, named_a), np.maximum(b, named_b))
    day = np.where(year_first, c, np.where(month_first, b, a))
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    sound = (year >= 1000) & (month >= 1) & (month <= 12) & (dates.astype(months.dtype) == months)
    return np.where(sound, dates.astype(np.int64) * DAY, NO_TIME)


def _clock(fields: dict[str, pa.Array]) -> NDArray[np.int64]:
    """The ticks since midnight, or -1. 24:00:00 is the end of the day."""
    hour, minute, second = (_whole(fields[name], 0) for name in ("hour", "minute", "second"))
    part = _whole(pc.utf8_slice_codeunits(pc.utf8_rpad(fields["part"], 6, "0"), 0, 6))
    halved = (_lengths(fields["half"]) > 0) & (hour <= 12)
    hour = np.where(halved, hour % 12 + 12 * flags(pc.equal(fields["half"], "p")), hour)
    ticks = ((hour * 60 + minute) * 60 + second) * SECOND + part
    return np.where((minute < 60) & (second <= 60) & (ticks <= DAY), ticks, -1)


def _add_counts(texts: pa.Array, stamps: Stamps) -> None:
    """Fill in the stamps that count days as Excel does, or seconds or their parts since 1970."""
    rows = np.flatnonzero(matches(texts, r"^\d{5,19}(?:[.,]\d+)?$"))
    counts = pc.replace_substring(texts.take(rows), ",", ".").cast(pa.float64()).to_numpy()
    serial = (counts >= 20_000) & (counts < 80_000)  # 1954 to 2119
    seconds = np.round(counts[serial] * 86_400).astype(np.int64)
    stamps.ticks[rows[serial]] = seconds * SECOND + _EXCEL_EPOCH
    stamps.date_only[rows] = serial & (counts[serial] % 1 == 0).all()
    for per_second in (1, 10**3, 10**6, 10**9):
        epoch = (counts >= 3e8 * per_second) & (counts < 5e9 * per_second)  # 1979 to 2128
        stamps.ticks[rows[epoch]] = np.round(counts[epoch] * (SECOND / per_second))
        stamps.is_utc[rows[epoch]] = True


def midnights_as_dates(stamps: Stamps) -> Stamps:
    """Databases write a date as its midnight. Three midnights and no other time are no chance."""
    ticks = stamps.ticks[stamps.ticks != NO_TIME]
    if stamps.date_only.all() or (ticks % DAY).any() or len(np.unique(ticks)) < 3:
        return stamps
    return replace(stamps, date_only=np.ones_like(stamps.date_only))


def with_clock(dates: Stamps, column: pa.Array) -> Stamps:
    """Add to dates the times of day in a column of their own."""
    coded = pc.dictionary_encode(column, null_encoding="encode")
    texts = pc.utf8_lower(trimmed(coded.dictionary))
    texts = pc.replace_substring_regex(texts, r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3")
    texts = pc.replace_substring_regex(texts, r"^(\d\d?)(\d\d)$", r"\1:\2")
    fields = _fields(texts, f"^{_CLOCK}$")
    ticks = np.where(_lengths(fields["hour"]) > 0, _clock(fields), -1)
    shares = matches(texts, r"^0[.,](?:\d|\d{3,})$")  # Excel's fraction of a day
    fractions = pc.replace_substring(texts.filter(shares), ",", ".").cast(pa.float64()).to_numpy()
    ticks[shares] = np.round(fractions * 86_400) * SECOND
    codes = coded.indices.to_numpy()
    clock, blank = ticks[codes], (_lengths(texts) == 0)[codes]
    sound = (dates.ticks != NO_TIME) & (clock >= 0)
    whole = np.where(sound, dates.ticks // DAY * DAY + clock, NO_TIME)
    return Stamps(np.where(blank, dates.ticks, whole), blank & dates.date_only, dates.is_utc)
