"""For each asset and sensor: the first and last reading, their count and their rhythm."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sqlalchemy import Connection, select

from rcm.store.blocks import Block, run_starts, split
from rcm.store.database import fetch, insert_rows, table_of
from rcm.store.tables import Coverage

_COVERAGE = table_of(Coverage)
_SAMPLE = 256  # intervals that are enough for a median


@dataclass(frozen=True, slots=True)
class Extent:
    first: int
    last: int
    count: int
    rhythm: int
    votes: int


Extents = dict[tuple[int, int], Extent]  # by asset and sensor


def combine(old: Extent, new: Extent) -> Extent:
    """The extent of both. The rhythm is found by majority vote, which needs no old readings."""
    rhythm, votes = _vote(old.rhythm, old.votes, new.rhythm, new.votes)
    between = max(new.first - old.last, old.first - new.last)
    if between > 0:
        rhythm, votes = _vote(rhythm, votes, between, 1)
    first, last = min(old.first, new.first), max(old.last, new.last)
    return Extent(first, last, old.count + new.count, rhythm, votes)


def _vote(rhythm: int, votes: int, rival: int, rival_votes: int) -> tuple[int, int]:
    leader = rival if rival_votes > votes else rhythm
    if abs(rhythm - rival) * 4 <= rhythm:
        return leader, votes + rival_votes
    return leader, abs(votes - rival_votes)


def extend(extents: Extents, blocks: Iterable[Block]) -> None:
    """Count in sorted blocks of readings that were not counted before. Gaps do not count."""
    for whole in blocks:
        for block in split(whole, {s: ~np.isnan(values) for s, values in whole.values.items()}):
            for start, end in pairwise(run_starts(block.assets).tolist()):
                asset, extent = int(block.assets[start]), _measure(block.times[start:end])
                old = new = None
                for sensor in block.values:
                    # Sensors that are read together share one extent, which is worked out once.
                    if (found := extents.get((asset, sensor))) is not old:
                        old, new = found, found and combine(found, extent)
                    extents[asset, sensor] = new or extent


def _measure(times: np.ndarray) -> Extent:
    stride = (1 + len(times) // _SAMPLE) | 1  # odd, lest it fall in step with day and night
    intervals = np.sort(times[1::stride] - times[:-1:stride])
    rhythm = int(intervals[(len(intervals) - 1) // 2]) if len(intervals) else 0
    return Extent(int(times[0]), int(times[-1]), len(times), rhythm, len(times) - 1)


def save_coverage(connection: Connection, added: Extents) -> None:
    if not added:
        return
    assets = [asset for asset, _ in added]
    near = select(_COVERAGE).where(_COVERAGE.c.asset.between(min(assets), max(assets)))
    stored = {(asset, sensor): Extent(*rest) for asset, sensor, *rest in fetch(connection, near)}
    whole = (
        (key, combine(stored[key], new) if key in stored else new) for key, new in added.items()
    )
    rows = ((*key, e.first, e.last, e.count, e.rhythm, e.votes) for key, e in whole)
    insert_rows(connection, Coverage, _COVERAGE.c.keys(), rows, replace=True)


def numeric_or_state(connection: Connection) -> set[int]:
    """The sensors that have a reading, and so are known to give either numbers or states."""
    return set(connection.scalars(select(_COVERAGE.c.sensor).distinct()))
