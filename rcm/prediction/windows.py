"""Cutting each asset's history into windows one horizon long, backwards from each failure.

Successive readings are not independent trials. A window counts once, however fast it was sampled.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rcm.prediction.study import Study
from rcm.records import TICK
from rcm.signals.grid import Grid
from rcm.signals.records import Indices, Marks, Ticks


@dataclass(frozen=True)
class Windows:
    """Sorted by asset. A window holds the snapshots from `start` up to but not at `end`."""

    asset: Indices
    start: Ticks
    end: Ticks
    failing: NDArray[np.bool_]  # it ends in a failure

    def __len__(self) -> int:
        return len(self.asset)

    def only(self, chosen: NDArray[np.bool_] | Indices) -> "Windows":
        return Windows(
            self.asset[chosen], self.start[chosen], self.end[chosen], self.failing[chosen]
        )

    def of_batch(self, assets: Indices) -> "Windows":
        """Those on the given assets, which are numbered afresh from 0."""
        inside = self.only(np.isin(self.asset, assets))
        return Windows(
            np.searchsorted(assets, inside.asset), inside.start, inside.end, inside.failing
        )

    def rows(self, grid: Grid, positions: Indices) -> Indices:
        """For each window, the grid's row so many steps before its last; -1 if there is none."""
        last = grid.row_at(Marks(self.asset, self.end)) - 1
        rows = last[:, None] - positions
        return np.where(rows >= grid.row_at(Marks(self.asset, self.start))[:, None], rows, -1)


def cut_windows(study: Study, known: int, gap: bool = False) -> Windows:
    """The windows whose outcome is known by the tick `known`.

    With `gap`, none reaches into the last horizon before it, not even one that ends in a failure.
    """
    horizon, count = study.horizon // TICK, len(study.judged_from)
    seen = study.failures.time <= np.minimum(study.records.last[study.failures.asset], known)
    failures = study.failures.where(seen)
    wanted = ~study.excluded[seen] & (failures.time <= known - gap * horizon)
    # Nobody knows yet whether a failure follows the last horizon of an asset's observed time.
    last = np.minimum(study.records.last, known) - horizon + 1
    order = np.argsort(np.append(failures.asset, np.arange(count)), kind="stable")
    asset = np.append(failures.asset, np.arange(count))[order]
    anchor = np.append(failures.time, last)[order]
    failed = np.append(np.ones(len(failures), bool), np.zeros(count, bool))[order]
    wanted = np.append(wanted, np.ones(count, bool))[order]
    after_failure = np.append(False, failed[:-1])
    start = np.maximum(
        study.judged_from[asset], np.where(after_failure, np.roll(anchor, 1) + 1, -(2**62))
    )

    sizes = (-(-(anchor - start) // horizon)).clip(0)
    stretch = np.repeat(np.arange(len(sizes)), sizes)
    back = np.repeat(np.cumsum(sizes), sizes) - np.arange(len(stretch)) - 1
    end = anchor[stretch] - back * horizon
    windows = Windows(
        asset[stretch],
        np.maximum(end - horizon, start[stretch]),
        end,
        failed[stretch] & (back == 0),
    )
    return windows.only(~windows.failing | wanted[stretch])


def every_position(study: Study) -> Indices:
    return np.arange(-(-study.horizon // study.step))
