"""Finding rules, for failure or against it, that explain what a vote still gets wrong."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from rcm.mining.histogram import BLANK, EDGES, best_additions, bin_values
from rcm.mining.points import Floats, Patterns, Rows
from rcm.mining.rules import Condition, Rule, Term, Values
from rcm.mining.sample import Column
from rcm.threads import map_threads

Item = tuple[int, int, int]  # term, direction (0 is >=), edge
Items = tuple[Item, ...]

_BEAM = 3
_POLISHES = 2
_ROWS_FOR_EDGES = 1_000  # of each class


class Grower:
    """Holds the terms cut into bins, half of them placed where the failures lie."""

    def __init__(self, rows: Rows, terms: Sequence[Term], columns: Mapping[str, Column]) -> None:
        self._rows, self.terms = rows, terms
        self._flags = [columns[term.column].flag for term in terms]
        self._edges = np.full((len(terms), EDGES), np.nan, np.float32)
        self._bins = np.empty((len(terms), len(rows.failing)), np.uint8)
        sides = (np.flatnonzero(rows.failing), np.flatnonzero(~rows.failing))
        size = min(max(map(len, sides)), _ROWS_FOR_EDGES)
        marks = np.concatenate([side[np.arange(size) * len(side) // size] for side in sides])
        for place, term in enumerate(terms):
            values = term.values(rows.columns)
            edges = np.ones(1) if self._flags[place] else _edges(values[marks])
            self._edges[place, : len(edges)] = edges
            bin_values(values, self._edges[place], self._bins[place])

    def proposals(
        self, fitted: Patterns, prices: Sequence[float], max_length: int, against: bool
    ) -> Iterator[tuple[Rule, int]]:
        """Rules that should earn their price, best first, each with 1 if for failure, else -1."""
        chances = expit(fitted.scores.clip(-30, 30))[fitted.places]
        beam = _Beam(self._bins, self._rows, chances, np.array(prices), against)
        merits = beam.searched(max_length)
        for side, items in sorted(merits, key=merits.__getitem__, reverse=True):
            cuts = [self._edges[term, edge] for term, _, edge in items]
            if merits[side, items] > 0 and not np.isnan(cuts).any():
                yield Rule(tuple(map(self._condition, items))), 1 - 2 * side

    def _condition(self, item: Item) -> Condition:
        term, direction, edge = item
        cut = self._edges[term, edge]
        if not direction:
            return Condition(self.terms[term], ">=", float(cut))
        below = 0 if self._flags[term] else np.nextafter(cut, np.float32(-np.inf))
        return Condition(self.terms[term], "<=", float(below))


def _edges(values: Values) -> Values:
    known = np.sort(values[np.isfinite(values)])
    places = np.arange(1, EDGES + 1) * len(known) // (EDGES + 1)
    return np.unique(known[places]) if len(known) else known


class _Beam:
    def __init__(
        self, bins: NDArray[np.uint8], rows: Rows, chances: Floats, prices: Floats, against: bool
    ) -> None:
        self._sides = range(1 + against)
        self._bins, self._failing, self._prices = bins, rows.failing, prices
        misses, spreads = abs(rows.failing - chances), chances * (1 - chances)
        self._residuals = np.stack([misses, spreads]) * rows.weights
        self._spread = float(self._residuals[1].sum())
        self._scanned: set[Items] = set()
        self._merits: dict[tuple[int, Items], float] = {}

    def searched(self, max_length: int) -> dict[tuple[int, Items], float]:
        """Lengthen each side's best few rules, then try swapping each condition of the best."""
        self._extend([()])
        for length in range(1, max_length):
            self._extend([items for side in self._sides for items in self._best(side, length)])
        for _ in range(_POLISHES):
            best = [items for side in self._sides for items in self._best(side)[:1]]
            self._extend([items[:n] + items[n + 1 :] for items in best for n in range(len(items))])
        return self._merits

    def _best(self, side: int, length: int | None = None) -> list[Items]:
        """No two on the same terms."""
        found: dict[tuple[tuple[int, int], ...], Items] = {}
        for own, items in sorted(self._merits, key=self._merits.__getitem__, reverse=True):
            if own == side and length in (None, len(items)):
                found.setdefault(tuple(item[:2] for item in items), items)
        return list(found.values())[:_BEAM]

    def _extend(self, bases: Sequence[Items]) -> None:
        bases = [base for base in dict.fromkeys(bases) if base not in self._scanned]
        self._scanned.update(bases)
        for base, (gains, cuts) in zip(bases, map_threads(self._scan, bases), strict=True):
            merits = gains - self._prices[:, None] - sum(self._prices[item[0]] for item in base)
            merits[gains == 0] = -np.inf
            for term, direction, _ in base:
                merits[:, term, direction] = -np.inf
            for side in self._sides:
                for place in np.argsort(-merits[side], axis=None, kind="stable")[:_BEAM].tolist():
                    term, direction = divmod(place, 2)
                    if np.isfinite(merit := merits[side, term, direction]):
                        item = (term, direction, int(cuts[side, term, direction]))
                        self._merits[side, tuple(sorted((*base, item)))] = merit

    def _scan(self, base: Items) -> tuple[Floats, NDArray[np.int64]]:
        held = np.ones(len(self._failing), bool)
        for term, direction, edge in base:
            bins = self._bins[term]
            held &= bins <= edge if direction else (bins > edge) & (bins != BLANK)
        rows = np.flatnonzero(held)
        return best_additions(self._bins, rows, self._failing, self._residuals, self._spread)
