"""Tables to DataFrames and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, Select
from sqlmodel import SQLModel

from rcm.store.database import fetch, insert_rows

_TIMES = {"time", "end", "first", "last", "opened", "closed", "started", "finished"}
_NO_TIME = np.iinfo(np.int64).min


def read_frame(connection: Connection, query: Select[Any]) -> pd.DataFrame:
    """The query's rows, with the same column types whether there are any or not."""
    rows = fetch(connection, query)
    grid = np.array(rows, dtype=object).reshape(len(rows), len(query.selected_columns))
    return pd.DataFrame(
        {
            name: _typed(name, str(column.type), grid[:, place])
            for place, (name, column) in enumerate(query.selected_columns.items())
        },
        copy=False,
    )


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
        cells = [_plain(part[name]) for name in part.columns]
        insert_rows(connection, model, list(part.columns), zip(*cells, strict=True), replace)


def _plain(column: pd.Series) -> Sequence[Any]:
    missing = column.isna().to_numpy()
    if column.name in _TIMES and column.dtype.kind != "i":
        times = pd.to_datetime(column, utc=True, cache=False).dt.tz_localize(None)
        cells = times.to_numpy("datetime64[us]").view(np.int64).astype(object)
    else:
        cells = column.to_numpy(dtype=object, copy=True)
    cells[missing] = None
    return cells.tolist()
