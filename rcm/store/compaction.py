"""Merging the small files that daily ingests leave."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from rcm.store.blocks import merge
from rcm.store.database import StoreError
from rcm.store.files import live_files
from rcm.store.parquet import FileEntry, Wanted
from rcm.store.source import gather
from rcm.store.store import Store

_FAN = 8  # This many files of like size become one, so each value is rewritten only a few times.
_SMALL = 2**21  # values
_MOST = 2**24  # values merged at once


def compact(store: Store) -> None:
    """Hold the writers' lock. Superseded values are kept, so every ingest can still be undone."""
    # The ingest before this is stored, and must not seem to fail; the next one tries again.
    with suppress(OSError, StoreError):
        with store.database.transaction() as connection:
            files = live_files(connection)
        if chosen := _due(files):
            with store.new_files() as new:
                new.write(merge(gather(store.folder, chosen, everything_in(chosen)), winners=False))
                with store.database.transaction(writing=True) as connection:
                    new.enter(connection, replacing=chosen)


def everything_in(files: Sequence[FileEntry]) -> Wanted:
    assets = np.arange(min(f.low_asset for f in files), max(f.high_asset for f in files) + 1)
    return Wanted(assets, frozenset().union(*(file.sensors for file in files)))


def _due(files: list[FileEntry]) -> list[FileEntry]:
    tiers = defaultdict(list)
    for file in files:
        if file.count < _SMALL:
            tiers[(file.count.bit_length() - 1) // 3].append(file)
    for _, tier in sorted(tiers.items()):
        # One ingest, or one merge, may itself leave several files; merging those gains nothing.
        if len({file.high_ingest for file in tier}) >= _FAN:
            return tier[: np.searchsorted(np.cumsum([f.count for f in tier]), _MOST, "right")]
    return []
