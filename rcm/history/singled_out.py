"""The single failures and work orders that rcm.toml names."""

from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.durations import DAY
from rcm.history.clock import in_utc
from rcm.history.names import for_each
from rcm.history.scopes import Scope
from rcm.settings import Settings
from rcm.settings.history import Exclusion
from rcm.settings.section import fold


def exclusions(
    jobs: pd.DataFrame, scopes: list[Scope], settings: Settings
) -> tuple[NDArray[np.bool_], list[str]]:
    """Which jobs are excluded, and a sentence for each exclusion that fits no failure."""
    excluded, unmatched = np.zeros(len(jobs), bool), []
    if not settings.history.exclude:
        return excluded, []
    assets, zone = for_each(jobs["asset"], fold), settings.site.timezone
    for wish in settings.history.exclude:
        own = jobs[jobs["failed"] & (assets == fold(wish.asset))]
        since = in_utc(wish.time, zone)
        if isinstance(wish.time, datetime):
            timely = own[own["time"] == since]
        else:
            timely = own[own["time"].between(since, in_utc(wish.time + DAY, zone), "left")]
        found = [
            at
            for at, scope, mode in timely[["scope", "mode"]].itertuples()
            if wish.mode is None or fold(wish.mode) in (fold(scopes[scope].name), fold(mode))
        ]
        excluded[found] = True
        if not found:
            unmatched.append(_unmatched(wish, own, since, zone))
    return excluded, unmatched


def _unmatched(wish: Exclusion, own: pd.DataFrame, since: datetime, zone: str) -> str:
    what = f"[[history.exclude]] for {wish.asset} at {wish.time.isoformat()} fits no failure"
    if own.empty:
        return f"{what}: that asset has none."
    nearest = own.iloc[int((own["time"] - since).abs().argmin())]
    local = nearest["time"].tz_localize("UTC").tz_convert(zone).isoformat()
    return f"{what}: the nearest is {nearest['mode']} at {local}."


def unmatched_overrides(orders: pd.DataFrame, settings: Settings) -> list[str]:
    """A sentence for each override that names no order."""
    if not settings.orders.override:
        return []
    known = {*map(fold, orders["key"].tolist()), *map(fold, orders["id"].tolist())}
    return [
        f"[orders.override] names {key!r}, which is no work order's key or number."
        for key in settings.orders.override
        if fold(key) not in known
    ]
