"""Carrying a file's rows into the store, and accounting for each."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from rcm.errors import RcmError
from rcm.ingest.cells import Chunk, Faults, Rejection, chunk_of
from rcm.ingest.export import Export
from rcm.ingest.logs import read_records, with_keys
from rcm.ingest.options import MAX_LOG_ROWS
from rcm.jobs.ingest_readings import NO_VALUE, take_readings
from rcm.store.intake import Intake

_HOPELESS = 100_000  # rejected rows after which a mostly unreadable file is not read to its end


@dataclass
class Tally:
    """What became of a file's rows. Those neither accepted nor rejected were duplicates."""

    rows: int = 0
    accepted: int = 0
    empty: int = 0  # rejected for having no value, which is no sign of a misread file
    rejections: list[Rejection] = field(default_factory=list)

    def add(self, rejections: list[Rejection], chunk: Chunk, accepted: int) -> None:
        self.rows += len(chunk) + len(chunk.broken)
        self.accepted += accepted
        self.empty += sum(rejection.reason == NO_VALUE for rejection in rejections)
        self.rejections += rejections

    def counts(self) -> dict[str, int]:
        rejected = len(self.rejections)
        duplicates = self.rows - self.accepted - rejected
        return {
            "rows": self.rows,
            "accepted": self.accepted,
            "duplicates": duplicates,
            "rejected": rejected,
        }


def take(export: Export, intake: Intake, tally: Tally, show: Callable[[str], None]) -> None:
    """Hand every row to the intake, or refuse a file that is mostly unreadable."""
    path = export.sheet.path
    taker = take_readings if export.kind == "readings" else _take_records
    with closing(taker(export, intake)) as chunks:
        for faults, accepted in chunks:
            tally.add(faults.rejections(export.sheet.separator), faults.chunk, accepted)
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


def _take_records(export: Export, intake: Intake) -> Generator[tuple[Faults, int]]:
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
