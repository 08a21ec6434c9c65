"""Reading the stored logs back, as they stood at a given time."""

import json
from collections import defaultdict
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select

from rcm.records import Logs, tick_of, time_of, to_ticks
from rcm.store.database import fetch, table_of
from rcm.store.frames import read_frame
from rcm.store.names import Names, Spellings, load_names
from rcm.store.tables import LOG_TABLES, Coverage, RegisterEntry

_SERVICE = ("in_service", "out_of_service")
_ORDER_COLUMNS = "key asset time date_only id type status text mode position cost downtime columns"


def read_logs(connection: Connection, until: datetime | None) -> Logs:
    names = load_names(connection)
    events = _dated(connection, "events", names, until)
    if until is not None:
        events["end"] = events["end"].mask(events["end"] > until)
    orders = _dated(connection, "work-orders", names, until).rename(columns={"number": "id"})
    orders["columns"] = pd.Series(json.loads(f"[{','.join(orders['columns'])}]"), dtype=object)
    return Logs(
        assets=_register(connection, names, until),
        events=events,
        failures=_dated(connection, "failures", names, until),
        maintenance=_dated(connection, "maintenance", names, until),
        work_orders=orders[_ORDER_COLUMNS.split()],
        coverage=_coverage(connection, names, until),
    )


def _spelt(spellings: Spellings, ids: pd.Series) -> tuple[Any, np.ndarray]:
    """The names of the ids, and numbers that sort as those names do."""
    names = pd.Series(spellings.names, dtype="str").sort_values()
    ranks = names.index.get_indexer(pd.Index(ids))
    return names.array.take(ranks), ranks


def _dated(connection: Connection, kind: str, names: Names, until: datetime | None) -> pd.DataFrame:
    table = table_of(LOG_TABLES[kind])
    columns = [column for column in table.c if column.name not in ("id", "ingest", "current")]
    query = select(*columns).where(table.c.current)
    if until is not None:
        query = query.where(table.c.time <= tick_of(until))
    frame = read_frame(connection, query)
    frame["asset"], ranks = _spelt(names.assets, frame["asset"])
    # Ties are broken by content, so that the order in which files came makes no difference.
    ties = [name for name in ("position", "mode", "code", "key") if name in frame]
    keys = [pd.factorize(frame[name], sort=True)[0] for name in ties]
    return frame.take(np.lexsort([*keys, to_ticks(frame["time"]), ranks])).reset_index(drop=True)


def _register(connection: Connection, names: Names, until: datetime | None) -> pd.DataFrame:
    """A later file changes the columns that it has, and leaves an asset's others as they were."""
    table = table_of(RegisterEntry)
    query = select(table.c.asset, table.c.attributes).order_by(table.c.ingest, table.c.id)
    entries: dict[str, dict[str, Any]] = defaultdict(dict)
    attributes = Spellings(enumerate(("type", *_SERVICE)))
    for asset, text in fetch(connection, query):
        for name, value in json.loads(text).items():
            entries[names.assets.names[asset]][attributes.names[attributes.add(name)]] = value
    assets = sorted(entries)
    columns = {
        name: _attribute(name, [entries[asset].get(name) for asset in assets])
        for name in attributes.names.values()
    }
    frame = pd.DataFrame({"asset": pd.Series(assets, dtype="str"), **columns})
    if until is not None:
        frame["out_of_service"] = frame["out_of_service"].mask(frame["out_of_service"] > until)
        frame = frame[~(frame["in_service"] > until)].reset_index(drop=True)
    return frame


def _attribute(name: str, values: list[Any]) -> pd.Series:
    if name in _SERVICE:
        return pd.Series([v if v is None else time_of(v) for v in values], dtype="datetime64[us]")
    given = [value for value in values if value is not None]
    if name != "type" and given and not any(isinstance(value, str) for value in given):
        return pd.to_numeric(pd.Series(values, dtype=object))
    return pd.Series(["" if value is None else str(value) for value in values], dtype="str")


def _coverage(connection: Connection, names: Names, until: datetime | None) -> pd.DataFrame:
    frame = read_frame(connection, select(table_of(Coverage)))
    frame["is_state"] = frame["sensor"].isin(list(names.states))
    frame["asset"], assets = _spelt(names.assets, frame["asset"])
    frame["sensor"], sensors = _spelt(names.sensors, frame["sensor"])
    rhythm = frame["rhythm"].astype("timedelta64[us]")
    frame["rhythm"] = rhythm.mask(frame["rhythm"] == 0)
    frame = frame.take(np.lexsort((sensors, assets)))
    if until is not None:
        frame = frame[frame["first"] <= until].copy()
        last = frame["last"].clip(upper=until)  # type: ignore[call-overload]
        share = ((last - frame["first"]) / (frame["last"] - frame["first"])).fillna(1)
        frame["count"] = 1 + ((frame["count"] - 1) * share + 1e-6).astype(np.int64)
        frame["last"] = last.astype("datetime64[us]")
    columns = ["asset", "sensor", "is_state", "first", "last", "count", "rhythm"]
    return frame[columns].reset_index(drop=True)
