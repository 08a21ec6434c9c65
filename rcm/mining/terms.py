"""The terms that a rule may use, and the price of having looked through them all."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rcm.mining.rules import Condition, Term
from rcm.mining.sample import Sample
from rcm.mining.scan import OPERATIONS, Indices

# A pair is a new quantity only when both sides move it: in their units for a difference, and in
# proportion to their size for a product or ratio.
_LIKE_SCALE = 5.0
_ROWS_FOR_SCALE = 2_000
_WEIGHTS = 180  # of two digits and either sign, that a column in a sum may have


@dataclass(frozen=True)
class TermList:
    """Terms in the form that the kernels take."""

    terms: tuple[Term, ...]
    codes: Indices  # column, operation, other column

    def only(self, rows: Sequence[int] | NDArray[np.intp]) -> "TermList":
        return TermList(tuple(self.terms[row] for row in rows), self.codes[rows])


@dataclass(frozen=True)
class _Shape:
    low: float
    mean: float
    spread: float


class Vocabulary:
    """Every column, and every readable pair of columns from one family.

    The significance level is shared out equally among the tiers, pairs being a tier of their own,
    and within a tier among all its terms, whether or not screening later drops them.
    """

    def __init__(self, sample: Sample, pairs: bool) -> None:
        self.sample = sample
        self._place = {column.name: place for place, column in enumerate(sample.columns)}
        self.plain = self.listed([Term(column.name) for column in sample.columns])
        self._families: dict[str, list[str]] = defaultdict(list)
        for column in sample.columns:
            if pairs and column.family is not None and not column.flag:
                self._families[column.family].append(column.name)
        self._pair_count = sum(3 * math.comb(len(f), 2) for f in self._families.values())
        self._tier_sizes = Counter(column.tier for column in sample.columns)
        self._shapes: dict[str, _Shape | None] = {}

    def listed(self, terms: Sequence[Term]) -> TermList:
        codes = [
            (self._place[t.column], OPERATIONS.index(t.operation), self._place[t.columns[-1]])
            for t in terms
        ]
        return TermList(tuple(terms), np.array(codes, np.int64).reshape(-1, 3))

    def log_choices(self, term: Term) -> float:
        """The log of the number of terms among which this one was chosen."""
        tiers = len(self._tier_sizes) + bool(self._pair_count)
        tier = self.sample.column[term.column].tier
        # A plainer tier never costs more than a fancier one, however many terms it has.
        plainer = sum(size for other, size in self._tier_sizes.items() if other <= tier)
        if term.plus:
            among = plainer * (len(self._place) * _WEIGHTS) ** len(term.plus)
        else:
            among = len(self._place) + self._pair_count if term.operation else plainer
        return math.log(tiers * among / self.sample.screened_share ** len(term.columns))

    def log_tried(self, conditions: Sequence[Condition]) -> float:
        """The log of the number of rules that a rule's p must be multiplied by.

        Each condition is one of so many terms, in either direction, cut at any failing value.
        Rules of one condition get half of the significance level, of two a quarter, and so on.
        """
        total = len(conditions) * math.log(2) - math.lgamma(len(conditions) + 1)
        for condition in conditions:
            flag = self.sample.column[condition.term.column].flag
            cuts = 1 if flag else self.sample.failing.values[0].size * self.sample.failing.weight
            total += self.log_choices(condition.term) + math.log(2 * cuts)
        return total

    def pairs(self, merit: dict[str, float], most_parents: int) -> tuple[TermList, int]:
        """The pairs among each family's columns of most `merit`, and the columns omitted."""
        terms, omitted = [], 0
        for family in self._families.values():
            parents = sorted(family, key=lambda name: -merit[name])[:most_parents]
            omitted += len(family) - len(parents)
            for left, right in combinations(sorted(parents, key=self._place.__getitem__), 2):
                terms += self._readable_pairs(left, right)
        return self.listed(terms), omitted

    def _readable_pairs(self, left: str, right: str) -> list[Term]:
        first, second = self._shape(left), self._shape(right)
        if first is None or second is None:
            return []
        terms = [Term(left, "-", right)] if _alike(first.spread, second.spread) else []
        if min(first.low, second.low) >= 0 and _alike(
            first.spread / first.mean, second.spread / second.mean
        ):
            terms.append(Term(left, "*", right))
            if second.low > 0 or first.low > 0:
                terms.append(Term(left, "/", right) if second.low > 0 else Term(right, "/", left))
        return terms

    def _shape(self, name: str) -> _Shape | None:
        """None if the column has under three values."""
        if name not in self._shapes:
            values = self.sample.healthy.columns[name].ravel()
            some = values[:: len(values) // _ROWS_FOR_SCALE + 1]
            some = np.append(some, self.sample.failing.columns[name].ravel()[:_ROWS_FOR_SCALE])
            some = some[np.isfinite(some)].astype(np.float64)
            varied = len(np.unique(some)) > 2
            self._shapes[name] = _Shape(some.min(), some.mean(), some.std()) if varied else None
        return self._shapes[name]


def _alike(one: float, other: float) -> bool:
    return 1 / _LIKE_SCALE < one / other < _LIKE_SCALE
