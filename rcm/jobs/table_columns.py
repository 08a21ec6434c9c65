"""Finding a labelled table's columns: those that the user names, its asset and its time."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from rcm.errors import RcmError
from rcm.ingest.cells import matches
from rcm.ingest.content import CLOCK
from rcm.ingest.conventions import Conventions
from rcm.ingest.formats import open_sheet
from rcm.ingest.options import ReadOptions
from rcm.ingest.stamps import NO_TIME, to_stamps
from rcm.ingest.vocabulary import name_key, role_names
from rcm.prediction.tables.screening import NUMBERING_WORDS
from rcm.text import words_of

_ASSET_WORDS = frozenset(
    {
        *("asset", "equipment", "machine", "device", "unit", "pump", "motor", "engine", "fan"),
        *("compressor", "turbine", "vehicle", "truck", "robot", "chiller", "serial", "id"),
    }
)
_NAMING_WORDS = NUMBERING_WORDS | {"name", "tag", "code"}
_MOST = 0.9
_GLIMPSE = 200


def find_column(columns: Sequence[str], name: str, path: Path) -> str:
    """Case, spaces and a unit in brackets do not matter."""
    alike = [column for column in columns if name_key(column) == name_key(name)]
    if name in columns or len(alike) == 1:
        return name if name in columns else alike[0]
    near = alike or get_close_matches(name, columns, 3) or columns[:20]
    raise RcmError(f"{path} has no column {name!r}. Choose among: {', '.join(near)}.")


def find_asset(frame: pd.DataFrame) -> str | None:
    """The column that is named as an asset's is, and whose values come back."""
    names = role_names("readings", "asset")
    ranks = {}
    for name in frame.columns:
        words, known = words_of(name), frame[name].dropna()
        if name_key(name) in names:
            rank, least = names.index(name_key(name)), 2
        elif words & _ASSET_WORDS and words <= _NAMING_WORDS | _ASSET_WORDS:
            rank, least = len(names), 3  # With two values, `Pump` says whether it runs.
        else:
            continue
        measured = known.dtype.kind == "f" and (known % 1).any()
        if not measured and least <= known.nunique() <= _MOST * len(known):
            ranks[name] = rank
    return min(ranks, key=ranks.__getitem__, default=None)


def holds_times(column: pd.Series) -> bool:
    """Whether it is text that spells dates or times of day."""
    return _holds_dates(column) or _share_of_clocks(column) >= _MOST


def find_time(frame: pd.DataFrame, asset: str | None) -> str | None:
    """The likeliest named column of dates, or of numbers that are named as a time and rise."""
    names = role_names("readings", "time")
    ranks = {}
    for name in frame.columns:
        column, named = frame[name], name_key(name) in names
        if column.notna().mean() >= _MOST and (
            _holds_dates(column) or (named and _keeps_time(column, frame[asset] if asset else None))
        ):
            ranks[name] = names.index(name_key(name)) if named else len(names)
    return min(ranks, key=ranks.__getitem__, default=None)


def read_times(column: pd.Series, path: Path, options: ReadOptions) -> NDArray[np.float64]:
    """Numbers that put the rows in order of time; NaN where a row has none."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(np.float64)
    sheet = open_sheet(path, options)
    conventions = Conventions(sheet, [sheet.header.index(str(column.name))], (), options)
    ticks = conventions.stamps(_texts(column.fillna(""))).ticks
    if (ticks == NO_TIME).all():
        raise RcmError(f"{path}: column {column.name!r} holds no dates. Name another with --time.")
    return np.where(ticks == NO_TIME, np.nan, ticks)


def _texts(column: pd.Series) -> pa.Array:
    return pa.array(column.tolist(), pa.string())


def _glimpse(column: pd.Series) -> pa.Array:
    """Some of the column's texts; none if it holds numbers."""
    known = column[:0] if column.dtype.kind in "iuf" else column.dropna()
    return _texts(known[:: len(known) // _GLIMPSE + 1])


def _holds_dates(column: pd.Series) -> bool:
    if not len(texts := _glimpse(column)):
        return False
    orders = (to_stamps(texts, lambda _: "dmy"), to_stamps(texts, lambda _: "mdy"))
    dated = np.logical_or(*(stamps.ticks != NO_TIME for stamps in orders))
    return bool((dated & ~matches(texts, r"^\d{5}$")).mean() >= _MOST)


def _share_of_clocks(column: pd.Series) -> float:
    return float(matches(texts, f"^{CLOCK}").mean()) if len(texts := _glimpse(column)) else 0.0


def _keeps_time(column: pd.Series, assets: pd.Series | None) -> bool:
    """A measured duration, which may have the same name, runs in no order down the table."""
    if column.dtype.kind not in "iuf" or column.nunique() < 3:
        return False
    steps = (column if assets is None else column.groupby(assets)).diff().dropna()
    ordered = max((steps >= 0).mean(), (steps <= 0).mean()) >= _MOST
    stamps = to_stamps(_texts(column.dropna()[:_GLIMPSE].astype(str)), lambda _: "ymd")
    return bool(ordered or (stamps.ticks != NO_TIME).all())
