"""One ingest on its way into the store. Nothing of it shows until `commit`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sqlalchemy import func, select

from rcm.store import versions
from rcm.store.blocks import Block, merge, regroup, run_starts
from rcm.store.coverage import Extents, extend, numeric_or_state, save_coverage
from rcm.store.database import Database, insert_rows, now, table_of
from rcm.store.files import NewFiles, live_files
from rcm.store.fresh import Sifted, last_of_each_moment, sift
from rcm.store.names import load_names, save_names
from rcm.store.parquet import Wanted
from rcm.store.source import gather, in_batches
from rcm.store.tables import Gap, Ingest, RejectedRow, Repeat


class Intake:
    """Use it through `Store.intake`, holding the writers' lock."""

    def __init__(self, database: Database, files: NewFiles, folder: Path, kind: str) -> None:
        self.kind = kind
        self.gaps: Counter[tuple[int, str]] = Counter()  # by sensor and token
        self._database, self._files, self._folder = database, files, folder
        self._extents: Extents = {}
        self._repeats: list[Any] = []
        self._records: tuple[pd.DataFrame, np.ndarray] | None = None
        with database.transaction() as connection:
            self.names = load_names(connection)
            self.number = (connection.scalar(select(func.max(table_of(Ingest).c.number))) or 0) + 1
            self._stored = live_files(connection) if kind == "readings" else []
            # Whether each of these gives numbers or states is not open to change.
            self.settled_sensors = numeric_or_state(connection) if kind == "readings" else set()

    def asset_ids(self, names: Sequence[str], codes: np.ndarray) -> NDArray[np.int32]:
        """The ids of `names[codes]`. Only the names that are used become assets."""
        ids = np.zeros(len(names), np.int32)
        for code in np.flatnonzero(np.bincount(codes, minlength=len(names))).tolist():
            ids[code] = self.names.assets.add(names[code])
        return ids.take(codes)

    def add_readings(self, blocks: Sequence[Block]) -> tuple[list[Block], list[np.ndarray]]:
        """Store what is new in blocks whose `order` is their row, each sensor in one block.

        Gives the new readings, and the rows for which a later row had another value.
        """
        unique = [last_of_each_moment(block) for block in merge(blocks, winners=False)]
        incoming = [block for block, _ in unique]
        sifted = Sifted()
        for batch, wanted in self._batches(incoming):
            stored = gather(self._folder, self._stored + self._files.entries, wanted)
            sift(batch, merge(stored, winners=True), sifted)
        new = merge([block.with_order(self.number) for block in sifted.to_store], winners=False)
        self._files.write(new)
        extend(self._extents, regroup(block.with_order(0) for block in sifted.to_count))
        self._repeats += sifted.repeats
        return sifted.to_store, [rows for _, rows in unique]

    def _batches(self, blocks: list[Block]) -> Iterator[tuple[list[Block], Wanted]]:
        """A few rows may span the whole store, which is then compared a few assets at a time."""
        if not blocks:
            return
        wanted = Wanted(
            np.unique(np.concatenate([b.assets[run_starts(b.assets)[:-1]] for b in blocks])),
            frozenset(sensor for block in blocks for sensor in block.values),
            min(int(block.times.min()) for block in blocks),
            max(int(block.times.max()) for block in blocks),
        )
        for part in in_batches(self._stored + self._files.entries, wanted):
            ends = part.assets[0], part.assets[-1] + 1
            batch = (block.take(slice(*block.assets.searchsorted(ends))) for block in blocks)
            yield list(filter(len, batch)), part

    def add_records(self, records: pd.DataFrame) -> int:
        """Take a file's log records, with asset ids, and count those that are new or changed."""
        records = records.drop_duplicates(versions.KEYS[self.kind], keep="last")
        if records.empty:
            return 0
        with self._database.transaction() as connection:
            stored = versions.current_rows(connection, self.kind, records)
        ids, same = versions.match(self.kind, records, stored)
        if same.any():
            self._repeats.append(versions.id_ranges(ids[same]))
        self._records = records[~same], ids[~same & (ids >= 0)]
        return int((~same).sum())

    def commit(self, entry: dict[str, Any], rejected: Iterable[tuple[int, str, str]]) -> None:
        """Store it all, with its ledger `entry` and the line, reason and text of rejected rows."""
        number = self.number
        with self._database.transaction(writing=True) as connection:
            row = entry | {"number": number, "kind": self.kind, "time": now(), "undone": False}
            connection.execute(table_of(Ingest).insert(), row)
            save_names(connection, self.names)
            save_coverage(connection, self._extents)
            if self._records:
                versions.add_versions(connection, self.kind, number, *self._records)
            gaps = ((number, *key, count) for key, count in self.gaps.items())
            insert_rows(connection, Gap, ["ingest", "sensor", "token", "count"], gaps)
            repeats = ((number, json.dumps(ranges)) for ranges in self._repeats)
            insert_rows(connection, Repeat, ["ingest", "ranges"], repeats)
            rows = ((number, *row) for row in rejected)
            insert_rows(connection, RejectedRow, ["ingest", "line", "reason", "text"], rows)
            self._files.enter(connection)
