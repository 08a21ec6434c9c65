"""Telling new readings from those that are stored already."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rcm.store.blocks import Block, locate, same_moment, split


@dataclass(frozen=True)
class Sifted:
    to_store: list[Block] = field(default_factory=list)
    to_count: list[Block] = field(default_factory=list)  # those at moments that had no reading
    repeats: list[dict[str, Any]] = field(default_factory=list)  # as in tables.Repeat


def last_of_each_moment(block: Block) -> tuple[Block, NDArray[np.int32]]:
    """A sorted block with one row a moment, and the orders of the rows that this contradicts."""
    repeated = same_moment(block)
    if not repeated.any():
        return block, np.empty(0, np.int32)
    kept = np.append(~repeated, True)
    last = np.flatnonzero(kept)
    moment = np.cumsum(kept) - kept
    result, differs = block.take(last), np.zeros(len(block), bool)
    for sensor, values in block.values.items():
        # A gap never hides a value, whichever came first.
        filled = np.maximum.accumulate(np.where(np.isnan(values), -1, np.arange(len(block))))[last]
        chosen = np.where(moment[filled] == np.arange(len(last)), filled, last)
        result.values[sensor] = values[chosen]
        differs |= ~np.isnan(values) & (values != result.values[sensor][moment])
    return result, block.order[differs]


def sift(incoming: Sequence[Block], stored: Sequence[Block], sifted: Sifted) -> None:
    """Compare sorted blocks with the winning stored values, and add the findings to `sifted`."""
    home = {sensor: place for place, block in enumerate(stored) for sensor in block.values}
    for block in incoming:
        by_home = defaultdict(list)
        for sensor in block.values:
            by_home[home.get(sensor)].append(sensor)
        for place, sensors in by_home.items():
            if place is None:
                sifted.to_store.append(block.only(sensors))
                sifted.to_count.append(block.only(sensors))
            else:
                _compare(block.only(sensors), stored[place], sifted)


def _compare(block: Block, stored: Block, sifted: Sifted) -> None:
    places = locate(block, stored)
    unseen = places < 0
    if unseen.all():
        sifted.to_store.append(block)
        sifted.to_count.append(block)
        return
    changes, firsts, repeats = {}, {}, {}
    for sensor, new in block.values.items():
        old = stored.values[sensor][places]
        new_gap, old_gap = np.isnan(new), np.isnan(old)
        repeats[sensor] = ~unseen & ((new == old) | (new_gap & old_gap))
        changes[sensor] = unseen | ~(repeats[sensor] | new_gap)
        firsts[sensor] = unseen | old_gap
    sifted.to_store.extend(split(block, changes))
    sifted.to_count.extend(split(block, firsts))
    rows = Block(block.assets, block.times, block.date_only, places.astype(np.int32), block.values)
    sifted.repeats.extend(map(_runs, split(rows, repeats)))


def _runs(repeated: Block) -> dict[str, Any]:
    """Stretches in which every stored value was repeated. `order` is the place in the store."""
    breaks = (np.diff(repeated.order) != 1) | (np.diff(repeated.assets) != 0)
    firsts, lasts = np.append(True, breaks), np.append(breaks, True)
    runs = np.column_stack([repeated.assets[firsts], repeated.times[firsts], repeated.times[lasts]])
    return {"sensors": list(repeated.values), "runs": runs.tolist()}
