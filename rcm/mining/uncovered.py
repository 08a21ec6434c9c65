"""The windows that no chosen rule covers yet, and what a further rule would show on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rcm.mining.bitsets import Bits, ItemBits, pack
from rcm.mining.rules import Condition, Rule, Values
from rcm.mining.sample import Sample, Windows
from rcm.mining.scan import Indices, best_cuts, evidence, term_extremes
from rcm.mining.terms import TermList

# The share of a catch that is earned by holding through the window rather than only once in it.
# Of two rules that catch the same failures, this prefers the one that warns earlier.
EARLINESS = 0.3
# In failures, however many there are, so that earliness alone never pays for another condition.
EARLINESS_IN_ALL = 4.0
_CELLS_A_PASS = 2_000_000


@dataclass(frozen=True)
class Effort:
    """How much of the data one scan looks at."""

    failing_windows: int
    healthy_windows: int
    healthy_cells: int
    cuts: int


EXACT = Effort(10**9, 10**9, 10**12, 10**9)


@dataclass(frozen=True)
class Side:
    windows: Windows
    open: NDArray[np.bool_]

    def holds(self, conditions: Sequence[Condition]) -> NDArray[np.bool_]:
        return self.windows.holds(conditions) & self.open[:, None]

    def bits(self, items: Sequence[Condition]) -> Bits:
        held = (np.ascontiguousarray(item.holds(self.windows.columns).T) for item in items)
        return np.stack(list(map(pack, held))) & pack(self.open)

    def cells(
        self, conditions: Sequence[Condition], most_windows: int, most_cells: int
    ) -> tuple[Indices, Indices, float]:
        """The cells at which the conditions hold, where each window's begin, and their weight."""
        held = self.holds(conditions)
        positions = held.shape[1]
        cells = np.flatnonzero(held)
        sizes = np.ones(len(cells), np.int64) if positions == 1 else held.sum(axis=1)
        sizes = sizes[sizes > 0]
        share = min(most_windows / max(len(sizes), 1), most_cells / max(len(cells), 1))
        if share >= 1:
            return cells, np.append(0, np.cumsum(sizes)), 1.0
        chosen = np.random.default_rng(0).random(len(sizes)) < share
        weight = len(sizes) / max(chosen.sum(), 1)
        return cells[np.repeat(chosen, sizes)], np.append(0, np.cumsum(sizes[chosen])), weight

    def sorted_extremes(self, codes: Indices, cells: Indices, starts: Indices) -> Values:
        values = self.windows.values.reshape(len(self.windows.names), -1)
        extremes = term_extremes(values, codes, cells, starts).reshape(2 * len(codes), -1)
        extremes.sort()
        return extremes


class Uncovered:
    def __init__(self, sample: Sample, chosen: Sequence[Rule], least_odds: float = 0.0) -> None:
        """A further rule is of use if it catches at least `least_odds` failures a false alert."""
        least_odds *= sample.healthy.weight / sample.failing.weight
        self.least_rate = least_odds / (1 + least_odds)
        self.failing = Side(sample.failing, ~sample.failing.hit(*chosen))
        self.healthy = Side(sample.healthy, ~sample.healthy.hit(*chosen))
        self.terms_used = [condition.term for rule in chosen for condition in rule.conditions]
        self.totals = (float(self.failing.open.sum()), float(self.healthy.open.sum()))
        self.positions = sample.failing.values.shape[2]
        earliness = min(EARLINESS, EARLINESS_IN_ALL / max(self.totals[0], 1))
        self._earliness = earliness if self.positions > 1 else 0.0

    def evidence(self, conditions: Sequence[Condition]) -> float:
        held = self.failing.holds(conditions)
        a = held.any(axis=1).sum() * (1 - self._earliness)
        a += held.sum() * self._earliness / self.positions
        b = float(self.healthy.holds(conditions).any(axis=1).sum())
        return float(evidence(min(a, self.totals[0]), b, *self.totals, self.least_rate))

    def bits(self, items: Sequence[Condition]) -> ItemBits:
        counts = map(int, self.totals)
        return ItemBits(self.failing.bits(items), self.healthy.bits(items), *counts)

    def scan(
        self, given: Sequence[Condition], terms: TermList, effort: Effort, screening: bool = False
    ) -> tuple[NDArray[np.float64], Values]:
        """The evidence of `given` with each term added at its best cut, and those cuts.

        Both have a row for each term, and a column for `>=` and for `<=`. When `screening`, a
        term need not be precise by itself.
        """
        failing, failing_starts, failing_weight = self.failing.cells(
            given, effort.failing_windows, effort.healthy_cells
        )
        healthy, healthy_starts, healthy_weight = self.healthy.cells(
            given, effort.healthy_windows, effort.healthy_cells
        )
        each = failing if self._earliness else failing[:0]
        weights = (
            failing_weight * (1 - self._earliness),
            failing_weight * self._earliness / self.positions,
            healthy_weight,
        )
        scores, cuts = np.zeros((len(terms.terms), 2)), np.zeros((len(terms.terms), 2), np.float32)
        size = _CELLS_A_PASS // (len(failing) + len(healthy_starts)) + 1
        for first in range(0, len(scores), size):
            codes = terms.codes[first : first + size]
            found = best_cuts(
                self.failing.sorted_extremes(codes, failing, failing_starts),
                self.failing.sorted_extremes(codes, each, np.arange(len(each) + 1)),
                self.healthy.sorted_extremes(codes, healthy, healthy_starts),
                weights,
                self.totals,
                0.0 if screening else self.least_rate,
                effort.cuts,
            )
            scores[first : first + size], cuts[first : first + size] = (
                part.reshape(-1, 2) for part in found
            )
        return scores, cuts * np.array([1, -1], np.float32)
