"""Storing log records. A record given again with changes becomes a new version of itself."""

import numpy as np
import pandas as pd
from sqlalchemy import Connection, bindparam, select

from rcm.records import tick_of
from rcm.store.database import table_of
from rcm.store.frames import read_frame, write_frame
from rcm.store.tables import LOG_TABLES

KEYS = {
    "assets": ["asset"],
    "events": ["asset", "time", "code"],
    "failures": ["asset", "time", "mode", "position"],
    "maintenance": ["asset", "time", "mode", "position"],
    "work-orders": ["key"],
}


def current_rows(connection: Connection, kind: str, records: pd.DataFrame) -> pd.DataFrame:
    """The stored records that may share a key with these, each with its `id`."""
    table = table_of(LOG_TABLES[kind])
    query = select(table.c.id, *(table.c[name] for name in records.columns)).where(table.c.current)
    if "time" in KEYS[kind]:
        span = tick_of(records["time"].min()), tick_of(records["time"].max())
        query = query.where(table.c.time.between(*span))
    return read_frame(connection, query)


def match(kind: str, records: pd.DataFrame, stored: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For each record, the id of its stored version (or -1), and whether the two are the same."""
    if stored.empty:
        return np.full(len(records), -1), np.zeros(len(records), bool)
    old = records[KEYS[kind]].merge(stored, how="left", on=KEYS[kind])
    same = old["id"].notna().to_numpy(copy=True)
    for name in records.columns.difference(KEYS[kind]):
        new = records[name].reset_index(drop=True)
        same &= ((old[name] == new) | (old[name].isna() & new.isna())).to_numpy()
    return old["id"].fillna(-1).to_numpy(np.int64), same


def id_ranges(ids: np.ndarray) -> list[list[int]]:
    ids = np.unique(ids)
    breaks = np.diff(ids) != 1
    return np.column_stack([ids[np.append(True, breaks)], ids[np.append(breaks, True)]]).tolist()


def add_versions(
    connection: Connection, kind: str, ingest: int, records: pd.DataFrame, replaced: np.ndarray
) -> None:
    mark_current(connection, kind, replaced, False)
    write_frame(connection, LOG_TABLES[kind], records.assign(ingest=ingest, current=True))


def mark_current(connection: Connection, kind: str, ids: np.ndarray, current: bool) -> None:
    if len(ids):
        table = table_of(LOG_TABLES[kind])
        chosen = table.c.id.between(bindparam("low"), bindparam("high"))
        ranges = [{"low": low, "high": high} for low, high in id_ranges(ids)]
        connection.execute(table.update().where(chosen).values(current=current), ranges)
