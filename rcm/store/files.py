"""The life of the files under readings/: written, entered in the ledger, retired, removed."""

import json
import os
import secrets
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, fields
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, bindparam, select

from rcm.store.blocks import Block
from rcm.store.database import Database, now, table_of
from rcm.store.parquet import FileEntry, write_blocks
from rcm.store.tables import ReadingFile

_FILES = table_of(ReadingFile)
_LAST_READ = ".last-read"
_LONGEST_READ = 12 * 3600 * 1_000_000  # ticks for which a reader may go on using retired files


def live_files(connection: Connection) -> list[FileEntry]:
    columns = [_FILES.c[field.name] for field in fields(FileEntry)]
    query = select(*columns).where(_FILES.c.retired.is_(None)).order_by(_FILES.c.id)
    return [
        FileEntry(name, frozenset(json.loads(sensors)), *rest)
        for name, sensors, *rest in connection.execute(query)
    ]


def note_reader(folder: Path) -> None:
    """Keep the files that are live now from removal for some hours. Readers take no lock."""
    with suppress(OSError):  # A workspace that is read-only can still be read.
        (folder / _LAST_READ).touch()


class NewFiles:
    """Files being written. A marker names them until the ledger does, for `sweep` to find."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries: list[FileEntry] = []
        self._batch = secrets.token_hex(6)
        self._names = (f"{self._batch}-{number:04}.parquet" for number in count())
        self._flusher = ThreadPoolExecutor(1)
        self._flushes: list[Future[None]] = []

    def write(self, blocks: Sequence[Block]) -> None:
        if not any(map(len, blocks)):
            return
        self.folder.mkdir(exist_ok=True)
        (self.folder / f"{self._batch}.pending").touch()
        for entry in write_blocks(self.folder, self._names, blocks):
            self.entries.append(entry)
            self._flushes.append(self._flusher.submit(_flush, self.folder / entry.name))

    def enter(self, connection: Connection, replacing: Sequence[FileEntry] = ()) -> None:
        """Name the new files in the ledger, once they are safely on the disk."""
        for flush in self._flushes:
            flush.result()
        if self.entries and os.name == "posix":
            _flush(self.folder, os.O_RDONLY)
        for entry in self.entries:
            row = asdict(entry) | {"sensors": json.dumps(sorted(entry.sensors))}
            connection.execute(_FILES.insert(), row)
        for entry in replacing:
            retire = _FILES.update().where(_FILES.c.name == entry.name)
            connection.execute(retire.values(retired=now()))

    def close(self) -> None:
        self._flusher.shutdown(cancel_futures=True)


def _flush(path: Path, mode: int = os.O_RDWR) -> None:
    handle = os.open(path, mode)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def sweep(database: Database, folder: Path) -> None:
    """Remove what an interrupted writer left, and retired files that no reader can still want.

    Only files that a marker or the ledger names are removed: with a restored or mistaken
    database, the readings that it does not know stay where they are. Hold the writers' lock.
    """
    with database.transaction() as connection:
        known = {row.name: row.retired for row in connection.execute(select(_FILES))}
    for marker in folder.glob("*.pending"):
        for path in folder.glob(f"{marker.stem}-*.parquet"):
            if path.name not in known:
                path.unlink()
        marker.unlink()
    stamp = folder / _LAST_READ
    being_read = stamp.exists() and now() - stamp.stat().st_mtime_ns // 1000 < _LONGEST_READ
    limit = now() - (_LONGEST_READ if being_read else 0)
    # A file that is gone already was removed by a sweep that was killed before it could say so.
    spent = [
        name
        for name, retired in known.items()
        if retired and (retired <= limit or not (folder / name).exists())
    ]
    if spent:
        for name in spent:
            (folder / name).unlink(missing_ok=True)
        with database.transaction(writing=True) as connection:
            forget = _FILES.delete().where(_FILES.c.name == bindparam("spent"))
            connection.execute(forget, [{"spent": name} for name in spent])
