"""Taking an ingest out again, leaving what the store would hold had it never been made."""

import json
from collections import Counter
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, select

from rcm.errors import RcmError
from rcm.store import versions
from rcm.store.blocks import Block, merge, regroup
from rcm.store.compaction import everything_in
from rcm.store.coverage import Extents, extend, save_coverage
from rcm.store.database import insert_rows, table_of
from rcm.store.files import NewFiles, live_files
from rcm.store.frames import read_frame
from rcm.store.parquet import Wanted
from rcm.store.source import gather, in_batches
from rcm.store.store import Store
from rcm.store.summary import assets_in_use
from rcm.store.tables import LOG_TABLES, Asset, Coverage, Gap, Ingest, RejectedRow, Repeat, Sensor

_LEDGER, _REPEATS, _COVERAGE = table_of(Ingest), table_of(Repeat), table_of(Coverage)

Repeats = list[tuple[int, Any]]  # a later ingest, and the ranges that it held too


def undo(store: Store, number: int) -> None:
    """Hold the writers' lock."""
    found = store.ingests_like(number=number) if 0 < number < 2**31 else []
    if not found:
        raise RcmError(f"There is no ingest {number}, or it is undone already. See `rcm ledger`.")
    kind = found[0].kind
    later = (
        select(_REPEATS.c.ingest, _REPEATS.c.ranges)
        .join_from(_REPEATS, _LEDGER, _REPEATS.c.ingest == _LEDGER.c.number)
        .where(_LEDGER.c.kind == kind, _LEDGER.c.number > number)
        .order_by(_REPEATS.c.ingest, _REPEATS.c.id)
    )
    with store.new_files() as new, store.database.transaction(writing=True) as connection:
        repeats = [(ingest, json.loads(ranges)) for ingest, ranges in connection.execute(later)]
        if kind == "readings":
            _undo_readings(connection, new, number, repeats)
        else:
            _undo_records(connection, kind, number, repeats)
        for table in (_REPEATS, table_of(Gap), table_of(RejectedRow)):
            connection.execute(table.delete().where(table.c.ingest == number))
        connection.execute(_LEDGER.update().where(_LEDGER.c.number == number).values(undone=True))
        _forget_unused_names(connection)


def _undo_records(connection: Connection, kind: str, number: int, repeats: Repeats) -> None:
    table = table_of(LOG_TABLES[kind])
    own = table.c.ingest == number
    heirs = [{"heir": n, "low": low, "high": high} for n, pairs in repeats for low, high in pairs]
    if heirs:
        repeated = own & table.c.id.between(bindparam("low"), bindparam("high"))
        connection.execute(table.update().where(repeated).values(ingest=bindparam("heir")), heirs)
    connection.execute(table.delete().where(own))
    keys = versions.KEYS[kind]
    query = select(table.c.id, table.c.current, *(table.c[name] for name in keys))
    rows = read_frame(connection, query.order_by(table.c.ingest, table.c.id))
    restored = rows[~rows.duplicated(keys, keep="last") & ~rows["current"]]
    versions.mark_current(connection, kind, restored["id"].to_numpy(), True)


def _undo_readings(connection: Connection, new: NewFiles, number: int, repeats: Repeats) -> None:
    files = live_files(connection)
    touched = [file for file in files if file.low_ingest <= number <= file.high_ingest]
    if not touched:
        return
    scope = everything_in(touched)
    first, last = min(file.first for file in touched), max(file.last for file in touched)
    for heir, ranges in repeats:
        runs = np.array(ranges["runs"])
        runs = runs[(runs[:, 1] <= last) & (runs[:, 2] >= first)]
        if len(runs) and (sensors := scope.sensors.intersection(ranges["sensors"])):
            span = max(first, int(runs[:, 1].min())), min(last, int(runs[:, 2].max()))
            wanted = Wanted(np.unique(runs[:, 0]), sensors, *span)
            seen = [
                b.take(b.order <= heir) for b in gather(new.folder, files + new.entries, wanted)
            ]
            inherited = (b.take((b.order == number) & _within(b, runs)) for b in merge(seen, True))
            blocks = regroup(block.with_order(heir) for block in inherited)
            new.write(blocks)
            _pass_on_gaps(connection, number, heir, blocks)
    for file in touched:
        if file.low_ingest != file.high_ingest:
            blocks = gather(new.folder, [file], everything_in([file]))
            new.write(merge([block.take(block.order != number) for block in blocks], winners=False))
    new.enter(connection, replacing=touched)
    _recount(connection, new, scope)


def _pass_on_gaps(connection: Connection, number: int, heir: int, blocks: list[Block]) -> None:
    """A stored gap does not say its token, so the heir counts it under the sensor's commonest."""
    gaps = table_of(Gap)
    rows = connection.execute(select(gaps).where(gaps.c.ingest.in_([number, heir]))).all()
    tokens = {s: token for n, s, token, _ in sorted(rows, key=lambda row: row[3]) if n == number}
    counts = Counter({(s, token): count for n, s, token, count in rows if n == heir})
    for block in blocks:
        for sensor in tokens.keys() & block.values.keys():
            counts[sensor, tokens[sensor]] += int(np.isnan(block.values[sensor]).sum())
    counted = ((heir, *key, count) for key, count in counts.items() if count)
    insert_rows(connection, Gap, gaps.c.keys(), counted, replace=True)


def _within(block: Block, runs: np.ndarray) -> np.ndarray:
    inside = np.zeros(len(block), bool)
    lows, highs = (block.assets.searchsorted(runs[:, 0], side) for side in ("left", "right"))
    for low, high, (_, first, last) in zip(lows, highs, runs, strict=True):
        times = block.times[low:high]
        inside[low + times.searchsorted(first) : low + times.searchsorted(last, "right")] = True
    return inside


def _recount(connection: Connection, new: NewFiles, scope: Wanted) -> None:
    files = live_files(connection)
    extents: Extents = {}
    for part in in_batches(files, scope):
        extend(extents, merge(gather(new.folder, files, part), winners=True))
    near = _COVERAGE.c.asset.between(int(scope.assets[0]), int(scope.assets[-1]))
    connection.execute(_COVERAGE.delete().where(near, _COVERAGE.c.sensor.in_(scope.sensors)))
    save_coverage(connection, extents)


def _forget_unused_names(connection: Connection) -> None:
    """A misread file leaves behind no asset, no spelling and no sensor taken for a state."""
    files = live_files(connection)
    sensors, assets = table_of(Sensor), table_of(Asset)
    used = frozenset().union(*(file.sensors for file in files))
    connection.execute(sensors.delete().where(sensors.c.id.not_in(used)))
    unused = connection.scalars(
        select(assets.c.id).where(assets.c.id.not_in(assets_in_use()))
    ).all()
    # An asset that has given nothing but gaps has no coverage, and yet is in a file.
    spans = {(file.low_asset, file.high_asset) for file in files}
    gone = [{"gone": n} for n in unused if not any(low <= n <= high for low, high in spans)]
    if gone:
        connection.execute(assets.delete().where(assets.c.id == bindparam("gone")), gone)
