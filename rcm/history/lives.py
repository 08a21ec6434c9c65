"""The lives of a mode's parts, as far as they were observed."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.history.results import Mode
from rcm.records import to_ticks

# The marks on a part's time line, in the order that they take at one instant.
_FIRST, _FAILURE, _RENEWAL, _LAST = range(4)
_UNKNOWN = np.iinfo(np.int64).min  # NaT, as ticks
_FEW_POSITIONS = 4


def build_lives(mode: Mode, in_service: pd.Series) -> pd.DataFrame:
    """A row for each observed stretch of a part's life, ending in a failure or a suspension.

    Columns: `row` (the asset's, in `mode.observed`), `part`, `born` (NaT when no record dates the
    part), `since`, `until`, `failed`, and `number`: 1 for the part's first life on record. After
    a repair that renews nothing, the next stretch goes on with the same life.
    """
    assets = pd.Index(mode.observed["asset"])
    start, end = to_ticks(mode.observed["start"]), to_ticks(mode.observed["end"])
    failures = mode.failures[~mode.failures["excluded"]]
    parts = _parts(mode, assets)
    row = parts["row"].to_numpy()
    new_on = to_ticks(in_service.reindex(assets))
    new_on = np.where(new_on <= start, new_on, _UNKNOWN)

    every = np.arange(len(parts))
    marks = {
        _FIRST: (every, np.full(len(parts), _UNKNOWN)),
        _FAILURE: _on_parts(failures, assets, parts, np.zeros(len(failures), bool)),
        _RENEWAL: _renewals(mode, assets, parts, new_on[row]),
        _LAST: (every, end[row]),
    }
    part, time = (np.concatenate(column) for column in zip(*marks.values(), strict=True))
    kind = np.repeat(list(marks), [len(mark[0]) for mark in marks.values()])
    order = np.lexsort((kind, time, part))
    part, time, kind = part[order], time[order], kind[order]

    begins = (kind == _FIRST) | (kind == _RENEWAL)
    birth = np.maximum.accumulate(np.where(begins, np.arange(len(kind)), 0))[:-1]
    part, failed = part[:-1], kind[1:] == _FAILURE
    since, until = np.maximum(time[:-1], start[row[part]]), np.minimum(time[1:], end[row[part]])
    seen = (until > since) & (kind[1:] != _FIRST)
    lives = pd.DataFrame(
        {
            "row": row[part][seen],
            "part": part[seen],
            "born": time[birth][seen].view("datetime64[us]"),
            "since": since[seen].view("datetime64[us]"),
            "until": until[seen].view("datetime64[us]"),
            "failed": failed[seen],
        }
    )
    count = np.cumsum(np.diff(birth[seen], prepend=-1) > 0)
    is_first = np.diff(part[seen], prepend=-1) > 0
    lives["number"] = count - np.maximum.accumulate(np.where(is_first, count, 0)) + 1
    return lives


def _parts(mode: Mode, assets: pd.Index) -> pd.DataFrame:
    """row, position for each part. Position is None where an asset has only the one.

    Left and right belong to every asset, whether or not it has failed on both sides. Labels that
    are particular to each asset do not.
    """
    logged = mode.failures if len(mode.failures) else mode.renewals
    if not (logged["position"] != "").mean() >= 0.5:
        return pd.DataFrame({"row": np.arange(len(assets)), "position": None})
    entries = pd.concat([log[["asset", "position"]] for log in (mode.failures, mode.renewals)])
    entries = entries.assign(row=assets.get_indexer(pd.Index(entries["asset"]))).query("row >= 0")
    named = entries.loc[entries["position"] != "", ["row", "position"]].drop_duplicates()
    positions = named["position"].drop_duplicates()
    if len(positions) <= max(_FEW_POSITIONS, 2 * named["row"].value_counts().max()):
        single = np.setdiff1d(assets.get_indexer(pd.Index(mode.failures["asset"])), named["row"])
        rows = pd.DataFrame({"row": np.setdiff1d(np.arange(len(assets)), single)})
        named = rows.merge(positions, how="cross")
    single = np.setdiff1d(np.arange(len(assets)), named["row"])
    return pd.concat([named, pd.DataFrame({"row": single, "position": None})], ignore_index=True)


def _on_parts(
    log: pd.DataFrame, assets: pd.Index, parts: pd.DataFrame, on_all: NDArray[np.bool_]
) -> tuple[NDArray, NDArray]:
    """The part and time of each entry. `on_all` marks those that count for every position."""
    row, time = assets.get_indexer(pd.Index(log["asset"])), to_ticks(log["time"])
    if parts["position"].isna().all():
        return row[row >= 0], time[row >= 0]
    entries = pd.DataFrame({"row": row, "time": time, "named": log["position"], "on_all": on_all})
    pairs = entries.merge(parts.reset_index(names="part"), on="row")
    pairs = pairs[
        pairs["position"].isna() | pairs["on_all"] | (pairs["named"] == pairs["position"])
    ]
    return pairs["part"].to_numpy(), pairs["time"].to_numpy()


def _renewals(
    mode: Mode, assets: pd.Index, parts: pd.DataFrame, new_on: NDArray[np.int64]
) -> tuple[NDArray, NDArray]:
    """Logged renewals, and entry into service. A planned one that names no side renews both."""
    renewals = mode.renewals
    on_all = (renewals["planned"] & (renewals["position"] == "")).to_numpy()
    part, time = _on_parts(renewals, assets, parts, on_all)
    dated = np.flatnonzero(new_on != _UNKNOWN)
    return np.concatenate([part, dated]), np.concatenate([time, new_on[dated]])
