"""Handing out stored readings, a batch of assets at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from rcm.records import Trace, tick_of
from rcm.store.blocks import Block, merge
from rcm.store.names import Names, states_of
from rcm.store.parquet import FileEntry, Wanted, read_blocks
from rcm.threads import map_threads

_BATCH_VALUES = 2**25


def gather(folder: Path, files: Sequence[FileEntry], wanted: Wanted) -> list[Block]:
    """Every stored version of the wanted readings, in the order of the files."""
    found = map_threads(
        lambda entry: read_blocks(folder, entry, wanted), list(filter(wanted.needs, files))
    )
    return [block for blocks in found for block in blocks]


def in_batches(files: Sequence[FileEntry], wanted: Wanted) -> list[Wanted]:
    """Parts of the wanted assets, each with few enough readings to be held in memory."""
    count = 1 + sum(file.count for file in files if wanted.needs(file)) // _BATCH_VALUES
    parts = np.array_split(wanted.assets, min(count, len(wanted.assets)))
    return [replace(wanted, assets=assets) for assets in parts]


@dataclass(frozen=True)
class StoredReadings:
    """The readings that the ledger held at one moment. Later ingests do not show in it."""

    folder: Path
    files: tuple[FileEntry, ...]
    names: Names

    def read(
        self,
        assets: Sequence[str],
        sensors: Sequence[str],
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> dict[str, Trace]:
        asset_ids = np.array([self.names.assets.find(name) for name in assets], np.int32)
        sensor_ids = {name: self.names.sensors.find(name) for name in sensors}
        wanted = Wanted(
            np.unique(asset_ids[asset_ids >= 0]),
            frozenset(sensor_ids.values()),
            Wanted.since if since is None else tick_of(since),
            Wanted.until if until is None else tick_of(until),
        )
        # One spare place at the end takes the -1 of assets that are not stored.
        place_of = np.zeros(asset_ids.max(initial=0) + 2, np.int32)
        place_of[asset_ids] = np.arange(len(assets))
        pieces = gather(self.folder, self.files, wanted)
        placed = [replace(piece, assets=place_of.take(piece.assets)) for piece in pieces]
        traces = {}
        for block in merge(placed, winners=True):
            starts = block.assets.searchsorted(np.arange(len(assets) + 1, dtype=np.int32))
            times = np.require(block.times, requirements="W")
            for sensor, values in block.values.items():
                traces[sensor] = self._trace(sensor, starts, times, values)
        nothing = np.zeros(len(assets) + 1, np.int64), np.empty(0, np.int64), np.empty(0)
        return {
            name: traces.get(sensor) or self._trace(sensor, *nothing)
            for name, sensor in sensor_ids.items()
        }

    def _trace(
        self, sensor: int, starts: np.ndarray, times: np.ndarray, values: np.ndarray
    ) -> Trace:
        # Arrow's own buffers are read-only, for which numba would compile every kernel twice.
        values = np.require(values, requirements="W")
        return Trace(starts, times, values, states_of(self.names, sensor))
