"""A workspace's stored data. Heavy libraries load only in the methods that need them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, select

from rcm.store.database import Database, StoreError, fetch, table_of
from rcm.store.keeping import Cases, Keeper, Models, Notes, Notices, Runs, Verdicts
from rcm.store.names import load_names
from rcm.store.tables import Gap, Ingest, RejectedRow, Sensor

if TYPE_CHECKING:
    import pandas as pd

    from rcm.records import Logs, ReadingSource
    from rcm.store.files import NewFiles
    from rcm.store.intake import Intake

_LEDGER = table_of(Ingest)


class Store(Keeper):
    def __init__(self, folder: Path, url: str | None = None) -> None:
        super().__init__(Database(folder / "rcm.db", url))
        self.folder = folder / "readings"
        self.models = Models(self.database)
        self.cases = Cases(self.database)
        self.verdicts = Verdicts(self.database)
        self.runs = Runs(self.database)
        self.notices = Notices(self.database)
        self.notes = Notes(self.database)

    def logs(self, until: datetime | None = None) -> "Logs":
        """Every record but the readings. With `until`, nothing later shows."""
        from rcm.store.logs import read_logs

        with self.database.transaction() as connection:
            return read_logs(connection, until)

    def readings(self) -> "ReadingSource":
        from rcm.store.files import live_files, note_reader
        from rcm.store.source import StoredReadings

        note_reader(self.folder)
        with self.database.transaction() as connection:
            files, names = tuple(live_files(connection)), load_names(connection)
        return StoredReadings(self.folder, files, names)

    def ledger(self) -> "pd.DataFrame":
        """number, kind, file, time, content_hash, size, rows, accepted, duplicates, rejected,
        undone: a row for each ingest."""
        columns = [column for column in _LEDGER.c if column.name not in ("source", "settled")]
        return self._frame(select(*columns).order_by(_LEDGER.c.number))

    def rejected(self, ingest: int | None = None) -> "pd.DataFrame":
        """ingest, file, line, reason, text: the rows that one ingest, or any, could not take."""
        rows = table_of(RejectedRow)
        query = (
            select(rows.c.ingest, _LEDGER.c.file, rows.c.line, rows.c.reason, rows.c.text)
            .join_from(rows, _LEDGER, rows.c.ingest == _LEDGER.c.number)
            .order_by(rows.c.ingest, rows.c.line)
        )
        return self._frame(query if ingest is None else query.where(rows.c.ingest == ingest))

    def gaps(self) -> "pd.DataFrame":
        """sensor, token, count: the texts that stood in place of readings, commonest first."""
        gaps, sensors = table_of(Gap), table_of(Sensor)
        query = (
            select(
                sensors.c.name.label("sensor"), gaps.c.token, func.sum(gaps.c.count).label("count")
            )
            .join_from(gaps, sensors, gaps.c.sensor == sensors.c.id)
            .group_by(sensors.c.name, gaps.c.token)
        )
        return self._frame(query).sort_values(
            ["count", "sensor", "token"], ascending=[False, True, True], ignore_index=True
        )

    def ingests_like(self, **values: Any) -> list[Any]:
        """The ledger rows that have these values and are not undone, newest first."""
        query = select(_LEDGER).filter_by(undone=False, **values).order_by(_LEDGER.c.number.desc())
        with self.database.transaction() as connection:
            return list(connection.execute(query))

    def last_settled(self, kind: str) -> dict[str, str]:
        """For each source of a kind of log, how its last file was read."""
        last = select(func.max(_LEDGER.c.number)).filter_by(undone=False, kind=kind)
        query = select(_LEDGER.c.source, _LEDGER.c.settled).order_by(_LEDGER.c.number.desc())
        query = query.where(_LEDGER.c.number.in_(last.group_by(_LEDGER.c.source).correlate(None)))
        with self.database.transaction() as connection:
            return dict(fetch(connection, query))

    @contextmanager
    def intake(self, kind: str) -> Iterator["Intake"]:
        """Begin an ingest. Hold the writers' lock; without a commit, nothing is kept."""
        from rcm.store.intake import Intake

        with self.new_files() as files:
            yield Intake(self.database, files, self.folder, kind)

    @contextmanager
    def new_files(self) -> Iterator["NewFiles"]:
        """Reading files to be written, of which only those entered in the ledger will stay."""
        from rcm.store.files import NewFiles, sweep

        files = NewFiles(self.folder)
        try:
            yield files
        finally:
            files.close()
            # What cannot be swept now is harmless, and the next writer tries again.
            with suppress(OSError, StoreError):
                sweep(self.database, self.folder)
