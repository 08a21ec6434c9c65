"""Adding exported files to a workspace."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from rcm.errors import RcmError
from rcm.ingest.cells import Faults, Rejection, chunk_of
from rcm.ingest.export import IN_FUTURE, Export
from rcm.ingest.logs import read_records, with_keys
from rcm.ingest.options import MAX_LOG_ROWS, ReadOptions
from rcm.ingest.paths import expand
from rcm.jobs.ingest_readings import NO_VALUE, take_readings
from rcm.jobs.plant import Plant
from rcm.progress import progress
from rcm.store.compaction import compact
from rcm.store.intake import Intake

_HOPELESS = 200_000  # rejected rows after which a mostly unreadable file is not read to its end


@dataclass
class Tally:
    """What became of a file's rows. Those neither accepted nor rejected were duplicates."""

    rows: int = 0
    accepted: int = 0
    empty: int = 0  # rejected for having no value, which is no sign of a misread file
    rejections: list[Rejection] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        rejected = len(self.rejections)
        duplicates = self.rows - self.accepted - rejected
        return {
            "rows": self.rows,
            "accepted": self.accepted,
            "duplicates": duplicates,
            "rejected": rejected,
        }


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
            try:
                show(f"Reading {path.name}")
                results.append({"file": str(path)} | _ingest(plant, kind, path, options, show))
            except RcmError as error:
                if not results:
                    raise
                raise RcmError(
                    f"{error} The files before it are stored ({len(results)})."
                ) from None
    columns = ["file", "rows", "accepted", "duplicates", "rejected", "number"]
    return pd.DataFrame(results, columns=columns)


def open_export(plant: Plant, kind: str, path: Path, options: ReadOptions | None) -> Export:
    def recall(source: str) -> dict[str, Any]:
        earlier = plant.store.ingests_like(1, kind=kind, source=source)
        return json.loads(earlier[0].settled)["options"] if earlier else {}

    return Export(path, kind, options or ReadOptions(), plant.settings.site.timezone, recall)


def _ingest(
    plant: Plant, kind: str, path: Path, options: ReadOptions | None, show: Callable[[str], None]
) -> dict[str, Any]:
    before = path.stat()
    export = open_export(plant, kind, path, options)
    with ThreadPoolExecutor(1) as pool, plant.store.intake(kind) as intake:
        digest = pool.submit(_digest, path)
        for earlier in plant.store.ingests_like(kind=kind, size=before.st_size):
            if earlier.content_hash == digest.result() and _adds_nothing(export, earlier):
                known = {"accepted": 0, "duplicates": earlier.rows - earlier.rejected}
                return {
                    "rows": earlier.rows,
                    "rejected": earlier.rejected,
                    "number": earlier.number,
                } | known
        take(export, intake, tally := Tally(), show)
        entry = {
            "file": str(path.resolve()),
            "content_hash": digest.result(),
            "size": before.st_size,
        }
        after = path.stat()
        if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
            raise RcmError(f"{path} changed while it was being read. Ingest it once it is whole.")
        settled = {
            "options": export.settled(),
            "meaning": export.meaning(),
            "timezone": export.timezone,
            "early": any(IN_FUTURE in rejection.reason for rejection in tally.rejections),
        }
        entry |= {"source": export.source, "settled": json.dumps(settled)} | tally.counts()
        intake.commit(entry, tally.rejections)
    if kind == "readings":
        compact(plant.store)
    return tally.counts() | {"number": intake.number}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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


def take(export: Export, intake: Intake, tally: Tally, show: Callable[[str], None]) -> None:
    """Hand every row to the intake, or refuse a file that is mostly unreadable."""
    path = export.sheet.path
    taker = take_readings if export.kind == "readings" else _take_records
    for faults, accepted in taker(export, intake):
        rejections = faults.rejections(export.sheet.separator)
        tally.rows += len(faults.chunk) + len(faults.chunk.broken)
        tally.accepted += accepted
        tally.empty += sum(rejection.reason == NO_VALUE for rejection in rejections)
        tally.rejections += rejections
        show(f"Reading {path.name}: {tally.rows:,} rows")
        if len(tally.rejections) - tally.empty > _HOPELESS:
            _refuse_if_unreadable(path, tally)
    _refuse_if_unreadable(path, tally)


def _refuse_if_unreadable(path: Path, tally: Tally) -> None:
    unread = len(tally.rejections) - tally.empty
    if 2 * unread > tally.rows - tally.empty:
        first = next(r for r in tally.rejections if r.reason != NO_VALUE)
        raise RcmError(
            f"{path}, line {first.line}: {first.reason}. As {unread:,} of {tally.rows:,} rows "
            "cannot be read, nothing was stored. See how it is read with --dry-run, and correct "
            "the file or the options."
        )


def _take_records(export: Export, intake: Intake) -> Iterator[tuple[Faults, int]]:
    frames, rows = [], 0
    for chunk in export.sheet.chunks():
        if (rows := rows + len(chunk)) > MAX_LOG_ROWS:
            raise RcmError(
                f"{export.sheet.path} has over {MAX_LOG_ROWS:,} rows, the limit. Split it."
            )
        records, faults = read_records(export, chunk)
        frames.append(records)
        yield faults, 0
    if frames:
        records = pd.concat(frames, ignore_index=True)
        if export.kind == "work-orders":
            records = with_keys(records)
        codes, names = pd.factorize(records["asset"])
        accepted = intake.add_records(records.assign(asset=intake.asset_ids(list(names), codes)))
        yield Faults(chunk_of([], [], 0, [])), accepted
