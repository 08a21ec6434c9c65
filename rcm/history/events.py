"""Alarms and other events, with back-to-back ones joined."""

from datetime import datetime

import numpy as np
import pandas as pd

from rcm.durations import MINUTE
from rcm.history.names import spelled, unify
from rcm.records import TICK, tick_of, to_ticks

# Alarm systems cut a long alarm at midnight, ending one row at 23:59 and starting the next at 0:00.
_SEAM = MINUTE // TICK
_NO_END = np.iinfo(np.int64).min  # NaT, as ticks


def join_events(events: pd.DataFrame, assets: pd.Index, until: datetime | None) -> pd.DataFrame:
    """One row for each unbroken run of a code on an asset."""
    events = events.iloc[np.argsort(to_ticks(events["time"]), kind="stable")]
    code, codes = unify(events["code"])
    number, names = pd.factorize(events["asset"])
    asset = assets.get_indexer(names)[number]
    order = np.argsort(asset * len(codes) + code, kind="stable")
    asset, code = asset[order], code[order]
    start, end = to_ticks(events["time"])[order], to_ticks(events["end"])[order]

    new = np.ones(len(start), bool)
    new[1:] = (asset[1:] != asset[:-1]) | (code[1:] != code[:-1])
    reach = pd.Series(np.where(end == _NO_END, start, end + _SEAM))
    new[1:] |= start[1:] > reach.groupby(new.cumsum()).cummax().to_numpy()[:-1]
    heads = np.flatnonzero(new)
    end = np.maximum.reduceat(end, heads)
    if until is not None:
        end[end > tick_of(until)] = _NO_END

    order = np.lexsort((start[heads], asset[heads]))
    heads = heads[order]
    return pd.DataFrame(
        {
            "asset": spelled(assets, asset[heads]),
            "time": start[heads].view("datetime64[us]"),
            "code": spelled(codes, code[heads]),
            "end": end[order].view("datetime64[us]"),
        }
    )
