"""Adding exported files to a workspace."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any

import pandas as pd

from rcm.errors import RcmError
from rcm.ingest.export import IN_FUTURE, Export
from rcm.ingest.options import ReadOptions
from rcm.ingest.paths import expand
from rcm.jobs.ingest_rows import Tally, take
from rcm.jobs.plant import Plant
from rcm.progress import progress
from rcm.store.compaction import compact

_COLUMNS = ["file", "rows", "accepted", "duplicates", "rejected", "number"]


def ingest(
    plant: Plant,
    kind: str,
    paths: Iterable[Path | str] | Path | str,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """Store each file whole or not at all: file, rows, accepted, duplicates, rejected, number.

    The first file that is refused stops it, and those before it stay.
    """
    files = expand([paths] if isinstance(paths, Path | str) else paths)
    results: list[dict[str, Any]] = []
    with plant.lock(), progress("Reading") as show:
        for path in files:
            show(f"Reading {path.name}")
            try:
                results.append({"file": _name(path)} | _ingest(plant, kind, path, options, show))
            except RcmError as error:
                if results:
                    error.args = (f"{error} The files before it are stored.",)
                raise
            if kind == "readings":
                compact(plant.store)
    return pd.DataFrame(results, columns=_COLUMNS)


def _name(path: Path) -> str:
    return str(path).encode(errors="replace").decode()  # A file's name need not be valid text.


def open_export(plant: Plant, kind: str, path: Path, options: ReadOptions | None) -> Export:
    settled = plant.store.last_settled(kind)
    feeds = {source: json.loads(text)["options"] for source, text in settled.items()}
    return Export(path, kind, options or ReadOptions(), plant.settings.site.timezone, feeds)


def _ingest(
    plant: Plant, kind: str, path: Path, options: ReadOptions | None, show: Callable[[str], None]
) -> dict[str, Any]:
    before = path.stat()
    export = open_export(plant, kind, path, options)
    with _hashing(path) as content_hash, plant.store.intake(kind) as intake:
        for earlier in plant.store.ingests_like(kind=kind, size=before.st_size):
            if earlier.content_hash == content_hash() and _adds_nothing(export, earlier):
                counts = {"accepted": 0, "duplicates": earlier.rows - earlier.rejected}
                return earlier._asdict() | counts | {"file": _name(path)}
        take(export, intake, tally := Tally(), show)
        entry = {"content_hash": content_hash(), "size": before.st_size, "source": export.source}
        after = path.stat()
        if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
            raise RcmError(f"{path} changed while it was being read. Ingest it once it is whole.")
        entry |= {"file": _name(path.resolve()), "settled": _settled(export, tally)}
        intake.commit(entry | tally.counts(), tally.rejections)
    return tally.counts() | {"number": intake.number}


@contextmanager
def _hashing(path: Path) -> Iterator[Callable[[], str]]:
    """Hash the file on a thread, which gives up if the ingest does."""
    given_up = Event()

    def digest() -> str:
        found = hashlib.sha256()
        with path.open("rb") as file:
            while not given_up.is_set() and (block := file.read(1 << 22)):
                found.update(block)
        return found.hexdigest()

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(digest).result
        finally:
            given_up.set()


def _settled(export: Export, tally: Tally) -> str:
    early = any(IN_FUTURE in rejection.reason for rejection in tally.rejections)
    read_as = {"options": export.settled(), "meaning": export.meaning()}
    return json.dumps(read_as | {"timezone": export.timezone, "early": early})


def _adds_nothing(export: Export, earlier: Any) -> bool:
    """Whether a file with the content of an earlier one is also read as that one was."""
    settled, given = json.loads(earlier.settled), export.options
    if settled["meaning"] != export.meaning():
        return False
    order = settled["options"].get("date_order")
    if settled["timezone"] != export.timezone or order not in (None, given.date_order or order):
        raise RcmError(
            f"{export.sheet.path} is stored already, with another time zone or date order, and "
            f"would now be stored twice. First run: rcm undo {earlier.number}"
        )
    same_mark = export.conventions.decimal in (None, settled["options"].get("decimal"))
    return same_mark and not settled["early"]
