"""Readings in memory: blocks of sensors that were read at the same moments."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Block:
    """Every sensor has a value in every row; NaN is a gap."""

    assets: NDArray[np.int32]
    times: NDArray[np.int64]
    date_only: NDArray[np.bool_]
    # Of two values for one asset, sensor and time, the higher order wins. In the store it is the
    # ingest's number; on the way in, the row's.
    order: NDArray[np.int32]
    values: dict[int, NDArray[np.float64]]

    def __len__(self) -> int:
        return len(self.times)

    @property
    def size(self) -> int:
        return len(self) * len(self.values)

    def take(self, rows: np.ndarray | slice) -> "Block":
        if isinstance(rows, np.ndarray) and rows.dtype == bool and rows.all():
            return self
        return Block(
            self.assets[rows],
            self.times[rows],
            self.date_only[rows],
            self.order[rows],
            {sensor: values[rows] for sensor, values in self.values.items()},
        )

    def only(self, sensors: Iterable[int]) -> "Block":
        return replace(self, values={sensor: self.values[sensor] for sensor in sensors})

    def with_order(self, order: int) -> "Block":
        return replace(self, order=np.full(len(self), order, np.int32))


def run_starts(labels: np.ndarray) -> NDArray[np.intp]:
    """Where each run of equal labels starts, and last of all the end."""
    changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    return np.concatenate([[0], changes, [len(labels)]] if len(labels) else [[0]])


def same_moment(block: Block) -> NDArray[np.bool_]:
    """For each row but the last, whether the next has its asset and time."""
    return (block.times[1:] == block.times[:-1]) & (block.assets[1:] == block.assets[:-1])


def sorting(assets: np.ndarray, times: np.ndarray, order: np.ndarray) -> np.ndarray | None:
    """The rows by asset, time and order; None if they are so already. Ties keep their places."""
    rows = None
    if (assets[1:] < assets[:-1]).any():
        # numpy sorts 16-bit numbers by radix, which is several times quicker.
        rows = np.argsort(
            assets.astype(np.uint16) if assets.max() < 2**16 else assets, kind="stable"
        )
    by_asset, by_time = (assets, times) if rows is None else (assets[rows], times[rows])
    if ((by_time[1:] <= by_time[:-1]) & (by_asset[1:] == by_asset[:-1])).any():
        return np.lexsort((order, times, assets))
    return rows


def join(blocks: Sequence[Block], sensors: Iterable[int], winners: bool) -> Block:
    """One sorted block. With `winners`, superseded values are left out."""

    def joined(arrays: list[np.ndarray], rows: np.ndarray | None = None) -> np.ndarray:
        whole = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
        return whole if rows is None else whole.take(rows)

    keys = Block(
        joined([block.assets for block in blocks]),
        joined([block.times for block in blocks]),
        joined([block.date_only for block in blocks]),
        joined([block.order for block in blocks]),
        {},
    )
    rows = sorting(keys.assets, keys.times, keys.order)
    if rows is not None:
        keys = keys.take(rows)
        if winners and (superseded := same_moment(keys)).any():
            kept = np.append(~superseded, True)
            keys, rows = keys.take(kept), rows[kept]
    values = {s: joined([block.values[s] for block in blocks], rows) for s in sensors}
    return replace(keys, values=values)


def merge(blocks: Sequence[Block], winners: bool) -> list[Block]:
    """Sorted blocks, each sensor in just one. Sensors found in the same blocks are sorted once."""
    homes = defaultdict(list)
    for place, block in enumerate(blocks):
        for sensor in block.values if len(block) else ():
            homes[sensor].append(place)
    together = defaultdict(list)
    for sensor, places in homes.items():
        together[tuple(places)].append(sensor)
    return regroup(
        join([blocks[place] for place in places], sensors, winners)
        for places, sensors in together.items()
    )


def regroup(blocks: Iterable[Block]) -> list[Block]:
    """Put side by side the blocks that have the same rows and different sensors."""
    found: dict[tuple[int, int], list[Block]] = defaultdict(list)
    for block in filter(len, blocks):
        sample = block.times[:: 1 + len(block) // 64].tobytes() + block.assets[:1].tobytes()
        alike = found[len(block), zlib.crc32(sample)]
        twin = next((other for other in alike if _side_by_side(block, other)), None)
        if twin is None:
            alike.append(replace(block, values=dict(block.values)))
        else:
            twin.values.update(block.values)
    return [block for alike in found.values() for block in alike]


def _side_by_side(one: Block, other: Block) -> bool:
    return one.values.keys().isdisjoint(other.values) and all(
        getattr(one, name) is getattr(other, name)
        or np.array_equal(getattr(one, name), getattr(other, name))
        for name in ("times", "assets", "order", "date_only")
    )


def split(block: Block, masks: dict[int, NDArray[np.bool_]]) -> list[Block]:
    """Each sensor's rows under its mask. Sensors with one mask stay in one block."""
    alike = defaultdict(list)
    for sensor, mask in masks.items():
        if mask.any():
            alike[np.packbits(mask).tobytes()].append(sensor)
    return [block.only(sensors).take(masks[sensors[0]]) for sensors in alike.values()]


def locate(block: Block, among: Block) -> NDArray[np.intp]:
    """For each row, the row of `among` with its asset and time, or -1. Both are sorted."""
    if np.array_equal(block.times, among.times) and np.array_equal(block.assets, among.assets):
        return np.arange(len(block))
    places = np.full(len(block), -1)
    starts = run_starts(block.assets)
    assets = block.assets[starts[:-1]]
    lows, highs = (np.searchsorted(among.assets, assets, side) for side in ("left", "right"))
    for run in np.flatnonzero(highs > lows):
        rows, known = slice(starts[run], starts[run + 1]), among.times[lows[run] : highs[run]]
        nearest = np.searchsorted(known, block.times[rows]).clip(max=len(known) - 1)
        places[rows] = np.where(known[nearest] == block.times[rows], nearest + lows[run], -1)
    return places
