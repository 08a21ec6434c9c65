"""Blocks of readings to Parquet files and back.

A wide file has a column for each sensor, named by its id. A long file has `sensor` and `value`,
and holds the sensors that keep their own times. Both have `asset`, `time`, `date_only`, `ingest`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from rcm.store.blocks import Block, regroup, run_starts
from rcm.store.database import StoreError

_KEYS = ["asset", "time", "date_only", "ingest"]
_GROUP_ROWS = 32_768
_WIDE_FILES = 8


@dataclass(frozen=True)
class FileEntry:
    """What the ledger knows of a file, which is enough to skip it unopened."""

    name: str
    sensors: frozenset[int]
    count: int
    first: int
    last: int
    low_asset: int
    high_asset: int
    low_ingest: int
    high_ingest: int


@dataclass(frozen=True)
class Wanted:
    assets: NDArray[np.integer]  # sorted
    sensors: frozenset[int]
    since: int = -(2**62)
    until: int = 2**62

    def needs(self, file: FileEntry) -> bool:
        near = self.meets(file.low_asset, file.high_asset, file.first, file.last)
        return near and not self.sensors.isdisjoint(file.sensors)

    def meets(self, low_asset: int, high_asset: int, first: int, last: int) -> bool:
        if first > self.until or last < self.since:
            return False
        place = self.assets.searchsorted(low_asset)
        return bool(place < len(self.assets) and self.assets[place] <= high_asset)


def write_blocks(folder: Path, names: Iterator[str], blocks: Sequence[Block]) -> list[FileEntry]:
    """Write sorted blocks to new files, which take their names from `names`."""
    by_size = sorted(filter(len, blocks), key=lambda block: -block.size)
    wide = [block for block in by_size if len(block.values) > 1][:_WIDE_FILES]
    rest = [block for block in by_size if block not in wide]
    entries = [_write(folder / next(names), [block], _wide_tables(block)) for block in wide]
    if rest:
        entries.append(_write(folder / next(names), rest, _long_tables(rest)))
    return entries


def _slabs(times: NDArray[np.int64]) -> list[np.ndarray | slice]:
    """Rows of the old, the newer and the newest times, so that recent days can be read alone."""
    first, last = int(times.min()), int(times.max())
    if len(times) < 2 * _GROUP_ROWS or last - first < 60 * 86_400_000_000:
        return [slice(None)]
    cuts = [first, last - (last - first) // 4, last - (last - first) // 16, last + 1]
    masks = [(times >= low) & (times < high) for low, high in pairwise(cuts)]
    return [mask for mask in masks if mask.any()]


def _columns(block: Block) -> dict[str, np.ndarray]:
    times = block.times.view("datetime64[us]")
    return dict(zip(_KEYS, (block.assets, times, block.date_only, block.order), strict=True))


def _wide_tables(block: Block) -> Iterator[pa.Table]:
    for rows in _slabs(block.times):
        slab = block.take(rows)
        yield pa.table(_columns(slab) | {str(s): values for s, values in slab.values.items()})


def _long_tables(blocks: Sequence[Block]) -> Iterator[pa.Table]:
    series = sorted(((s, block) for block in blocks for s in block.values), key=lambda p: p[0])
    parts = [
        _columns(block) | {"sensor": np.full(len(block), s, np.int32), "value": block.values[s]}
        for s, block in series
    ]
    whole = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    for rows in _slabs(whole["time"].view(np.int64)):
        yield pa.table({name: column[rows] for name, column in whole.items()})


def _write(path: Path, blocks: Sequence[Block], tables: Iterator[pa.Table]) -> FileEntry:
    table = next(tables)
    counters = [
        name for name in ("asset", "time", "ingest", "sensor") if name in table.schema.names
    ]
    schema = pa.schema([field.with_nullable(False) for field in table.schema])
    with (
        path.open("xb") as file,
        pq.ParquetWriter(
            file,
            schema,
            compression="lz4",
            use_dictionary=False,
            column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
            write_statistics=counters,
            write_page_checksum=True,
            store_schema=False,
        ) as writer,
    ):
        while table is not None:
            writer.write_table(table.cast(schema), row_group_size=_GROUP_ROWS)
            table = next(tables, None)
    return FileEntry(
        path.name,
        frozenset(sensor for block in blocks for sensor in block.values),
        sum(block.size for block in blocks),
        min(int(block.times.min()) for block in blocks),
        max(int(block.times.max()) for block in blocks),
        min(int(block.assets[0]) for block in blocks),
        max(int(block.assets[-1]) for block in blocks),
        min(int(block.order.min()) for block in blocks),
        max(int(block.order.max()) for block in blocks),
    )


def read_blocks(folder: Path, entry: FileEntry, wanted: Wanted) -> list[Block]:
    """The wanted readings of one file, from only the row groups and columns that hold them."""
    sensors = sorted(entry.sensors & wanted.sensors)
    try:
        with pq.ParquetFile(
            folder / entry.name, pre_buffer=False, page_checksum_verification=True
        ) as file:
            # Not by `metadata.schema`, whose cycle keeps the footer until garbage is collected.
            is_long = file.metadata.row_group(0).column(len(_KEYS)).path_in_schema == "sensor"
            columns = _KEYS + (["sensor", "value"] if is_long else [str(s) for s in sensors])
            tables = [
                file.read_row_group(group, columns, use_threads=False)
                for group in range(file.num_row_groups)
                if _holds(file.metadata.row_group(group), wanted, is_long)
            ]
    except (OSError, pa.ArrowInvalid) as error:
        raise StoreError(
            f"Cannot read {folder / entry.name}: {str(error).rstrip('. ')}. "
            "If it is lost or damaged, restore it from a copy of the workspace."
        ) from None
    if is_long:
        return regroup(block for table in tables for block in _long_blocks(table, wanted))
    return [_wanted_rows(_block(t, {s: str(s) for s in sensors}), wanted) for t in tables]


def _holds(group: pq.RowGroupMetaData, wanted: Wanted, is_long: bool) -> bool:
    assets, times = group.column(0).statistics, group.column(1).statistics
    if not wanted.meets(assets.min, assets.max, times.min_raw, times.max_raw):
        return False
    if not is_long:
        return True
    sensors = group.column(len(_KEYS)).statistics
    return not wanted.sensors.isdisjoint(range(sensors.min, sensors.max + 1))


def _block(table: pa.Table, columns: dict[int, str]) -> Block:
    assets, times, date_only, ingests = (table[name].to_numpy() for name in _KEYS)
    values = {sensor: table[name].to_numpy() for sensor, name in columns.items()}
    return Block(assets, times.view(np.int64), date_only, ingests, values)


def _long_blocks(table: pa.Table, wanted: Wanted) -> Iterator[Block]:
    sensors = table["sensor"].to_numpy()
    whole = _block(table, {-1: "value"})
    for start, end in pairwise(run_starts(sensors)):
        if (sensor := int(sensors[start])) in wanted.sensors:
            block = whole.take(slice(start, end))
            block.values[sensor] = block.values.pop(-1)
            yield _wanted_rows(block, wanted)


def _wanted_rows(block: Block, wanted: Wanted) -> Block:
    starts = run_starts(block.assets)
    assets = block.assets[starts[:-1]]
    places = wanted.assets.searchsorted(assets).clip(max=len(wanted.assets) - 1)
    kept = np.repeat(wanted.assets[places] == assets, np.diff(starts))
    kept &= (block.times >= wanted.since) & (block.times <= wanted.until)
    edges = np.flatnonzero(np.diff(kept, prepend=False, append=False))
    # One stretch of rows is a view, and needs no copy.
    return block.take(slice(*edges) if len(edges) == 2 else kept)
