"""The snapshots of a batch of assets: a row for each asset and each multiple of the step."""

from datetime import timedelta

import numpy as np

from rcm.records import TICK
from rcm.signals.records import Indices, Marks, Records, Ticks


class Grid:
    """A row sums up the step that ends at its time, that instant included."""

    def __init__(self, records: Records, step: timedelta, since: Ticks) -> None:
        self.records, self.step = records, step // TICK
        self.first = -(-since // self.step)  # in steps since 1970
        sizes = (records.last // self.step - self.first + 1).clip(0)
        self.starts: Indices = np.append(0, np.cumsum(sizes))
        self.asset: Indices = np.repeat(np.arange(len(sizes)), sizes)
        rows = np.arange(len(self.asset))
        self.time: Ticks = (rows + (self.first - self.starts[:-1])[self.asset]) * self.step

        # A step that holds a break would mix the old part's readings with the new one's, and one
        # that holds part of a repair shows the repair. Neither has signals.
        breaks = records.breaks
        after = self.row_at(breaks, later=1)
        down = self._covered(self.row_at(records.down_from), self.row_at(records.down_to, later=1))
        self.blank = down | self._covered(self.row_at(breaks), after)
        begins = np.zeros(len(rows) + 1, np.int64)
        begins[self.starts] = self.starts
        begins[after] = after
        self.life_start: Indices = np.maximum.accumulate(begins)[:-1]

    def __len__(self) -> int:
        return len(self.asset)

    def row_at(self, marks: Marks, later: int = 0) -> Indices:
        """The first row at or after each mark, moved `later` rows; kept within the asset's span."""
        row = self.starts[marks.asset] + -(-marks.time // self.step) - self.first[marks.asset]
        return np.clip(row + later, self.starts[marks.asset], self.starts[marks.asset + 1])

    def latest(self, marks: Marks, rows: Indices) -> Indices:
        """For each of the rows, the index of its asset's last mark at or before it, or -1."""
        at = self.row_at(marks)
        inside = np.flatnonzero(at < self.starts[marks.asset + 1])
        found = np.append(-1, inside)[at[inside].searchsorted(rows, "right")]
        return np.where(np.append(marks.asset, -1)[found] == self.asset[rows], found, -1)

    def _covered(self, begins: Indices, ends: Indices) -> np.ndarray:
        size = len(self.asset) + 1
        changes = np.bincount(begins, minlength=size) - np.bincount(ends, minlength=size)
        return np.cumsum(changes)[:-1] > 0
