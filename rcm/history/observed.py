"""The time in which a failure of each asset would have been logged."""

from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.durations import DAY
from rcm.records import TICK, Logs, tick_of, to_ticks

_DAY = DAY // TICK
_NEVER, _FOREVER = np.iinfo(np.int64).min, np.iinfo(np.int64).max  # the first is also NaT
# Readings have stopped, and are not merely late, after this many missed ones and this long.
_MISSED_READINGS, _LATE = 5, 14 * _DAY
# Work has stopped after a silence this long that its earlier pace makes this unlikely.
_QUIET, _UNLIKELY = 60 * _DAY, 0.001

Ticks = NDArray[np.int64]


def latest_time(logs: Logs) -> datetime | None:
    logged = (logs.events, logs.failures, logs.maintenance, logs.work_orders)
    columns = [logs.coverage["last"], *(log["time"] for log in logged)]
    return max((column.max().to_pydatetime() for column in columns if len(column)), default=None)


def logging_began(logs: Logs) -> datetime | None:
    """The first reading, failure or work order. Renewals are often recalled from further back."""
    columns = (logs.coverage["first"], logs.failures["time"], logs.work_orders["time"])
    return min((column.min().to_pydatetime() for column in columns if len(column)), default=None)


def observed_time(
    logs: Logs, register: pd.DataFrame, failures: pd.DataFrame, began: datetime, end: datetime
) -> pd.DataFrame:
    """asset, start, end for each asset of the register, in its order.

    An asset that was never observed has its end before its start.
    """
    assets = register.index
    logged = [logs.events, logs.failures, logs.maintenance, logs.work_orders]
    firsts, lasts = zip(*(_range(assets, log, "time", "time") for log in logged), strict=True)
    first_read, last_read = _range(assets, logs.coverage, "first", "last")
    first = np.minimum.reduce([first_read, *firsts])
    last = np.maximum.reduce([last_read, *lasts])
    first_failed, last_failed = _range(assets, failures, "time", "time")

    in_service, retired = to_ticks(register["in_service"]), to_ticks(register["out_of_service"])
    start = np.where(in_service != _NEVER, in_service, np.where(first == _FOREVER, _NEVER, first))
    start = np.minimum(np.maximum(start, tick_of(began)), first_failed)

    stopped = _readings_stopped(logs.coverage, assets, last_read, last, last_failed)
    stopped |= _work_stopped(logs, assets, last)
    stop = np.where(stopped, last, tick_of(end))
    stop = np.where((retired != _NEVER) & (retired <= tick_of(end)), retired, stop)
    stop = np.maximum(stop, last_failed)
    return pd.DataFrame(
        {"asset": assets, "start": start.view("datetime64[us]"), "end": stop.view("datetime64[us]")}
    )


def _rows(assets: pd.Index, log: pd.DataFrame) -> NDArray[np.intp]:
    number, names = pd.factorize(log["asset"])
    return assets.get_indexer(names)[number]


def _range(assets: pd.Index, log: pd.DataFrame, since: str, until: str) -> tuple[Ticks, Ticks]:
    """Each asset's first and last time in a log."""
    first, last = np.full(len(assets), _FOREVER), np.full(len(assets), _NEVER)
    if len(log):
        rows = _rows(assets, log)
        np.minimum.at(first, rows, to_ticks(log[since]))
        np.maximum.at(last, rows, to_ticks(log[until]))
    return first, last


def _readings_stopped(
    coverage: pd.DataFrame, assets: pd.Index, last_read: Ticks, last: Ticks, last_failed: Ticks
) -> NDArray[np.bool_]:
    """Assets that fell silent in every log while others went on being read.

    Silence is judged against the fleet's last reading, since an export of readings that ends
    before the other logs says nothing about any one asset.
    """
    read = last_read != _NEVER
    if not read.any():
        return read
    rhythm = np.full(len(assets), np.inf)
    paces = coverage["rhythm"].to_numpy("timedelta64[us]") / np.timedelta64(1, "us")
    np.fmin.at(rhythm, _rows(assets, coverage), np.where(paces > 0, paces, np.nan))
    rhythm[np.isinf(rhythm)] = _DAY
    late = np.maximum(_MISSED_READINGS * rhythm, _LATE)
    silence = last_read.max() - np.where(read, last, 0)
    # Failures or work long after the last reading: the sensor went, and the asset stayed.
    outlived = np.where(read, last - last_read, 0) > late
    never_restarted = (last_failed >= last_read) & (silence > rhythm)
    return read & ~outlived & ((silence > late) | never_restarted)


def _work_stopped(logs: Logs, assets: pd.Index, last: Ticks) -> NDArray[np.bool_]:
    """Assets once worked on so often that their silence since cannot be chance.

    Failures and alarms are no evidence here: a sound asset has none.
    """
    stopped = np.zeros(len(assets), bool)
    work = [log for log in (logs.maintenance, logs.work_orders) if len(log)]
    if not work:
        return stopped
    row = np.concatenate([_rows(assets, log) for log in work])
    day = np.concatenate([to_ticks(log["time"]) // _DAY for log in work])
    order = np.lexsort((day, row))
    row, day = row[order], day[order]
    gap = np.where(row[1:] == row[:-1], np.diff(day), 0)
    span = np.bincount(row[1:], gap, len(assets))
    gaps = np.bincount(row[1:], gap > 0, len(assets))
    longest = np.zeros(len(assets), np.int64)
    np.maximum.at(longest, row[1:], gap)

    silence = day.max() - last // _DAY
    long = (gaps > 0) & (silence * 1.0 * _DAY > _QUIET) & (silence > 2 * longest)
    # The chance that jobs scattered at random over the whole time all fall before the silence.
    stopped[long] = (span[long] / (span[long] + silence[long])) ** gaps[long] < _UNLIKELY
    return stopped
