"""Tables to DataFrames and back."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, Select
from sqlmodel import SQLModel

from rcm.store.database import fetch_batches, insert_rows

_TIMES = {"time", "end", "first", "last", "opened", "closed", "started", "finished"}
_NO_TIME = np.iinfo(np.int64).min


def read_frame(connection: Connection, query: Select[Any]) -> pd.DataFrame:
    """The query's rows, with the same column types whether there are any or not."""
    types = {name: str(column.type) for name, column in query.selected_columns.items()}
    parts = [_part(types, rows) for rows in fetch_batches(connection, query)] or [_part(types, [])]
    return pd.concat(parts, ignore_index=True)


def _part(types: dict[str, str], rows: list[tuple[Any, ...]]) -> pd.DataFrame:
    grid = np.fromiter(chain.from_iterable(rows), object, len(rows) * len(types))
    columns = {
        name: _typed(name, sql_type, grid[place :: len(types)])
        for place, (name, sql_type) in enumerate(types.items())
    }
    return pd.DataFrame(columns, copy=False)


def _typed(name: str, sql_type: str, cells: np.ndarray) -> Any:
    if name in _TIMES:
        return np.where(pd.isna(cells), _NO_TIME, cells).astype(np.int64).view("datetime64[us]")
    if sql_type == "VARCHAR":
        return pd.array(cells, dtype="str")
    if name == "model":
        return pd.array(cells, dtype="Int64")
    return cells.astype({"BOOLEAN": bool, "DOUBLE": np.float64}.get(sql_type, np.int64))


def write_frame(
    connection: Connection, model: type[SQLModel], frame: pd.DataFrame, replace: bool = False
) -> None:
    for start in range(0, len(frame), 100_000):
        part = frame.iloc[start : start + 100_000]
        cells = [_plain(part[name], connection.dialect.name == "sqlite") for name in part.columns]
        insert_rows(connection, model, list(part.columns), zip(*cells, strict=True), replace)


def _plain(column: pd.Series, sqlite: bool) -> Sequence[Any]:
    # sqlite3 binds None and booleans slowly, and stores NaN as NULL.
    if sqlite and column.dtype == bool:
        return column.to_numpy().view(np.int8).tolist()
    missing = column.isna().to_numpy()
    if column.name in _TIMES and column.dtype.kind != "i":
        times = pd.to_datetime(column, utc=True, cache=False).dt.tz_localize(None)
        cells = times.to_numpy("datetime64[us]").view(np.int64).astype(object)
    else:
        cells = column.to_numpy(dtype=object, copy=True)
    cells[missing] = np.nan if sqlite else None
    return cells.tolist()
