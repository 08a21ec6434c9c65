"""The items that the readable challengers choose among, and counting them within a region."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rcm.mining.bitsets import Bits, count_each, count_hits, pack
from rcm.mining.rules import Condition, Rule, Term, Values
from rcm.mining.sample import Sample

Counts = NDArray[np.float64]  # weighted; the first axis is the class
Numbers = tuple[int, ...]  # a rule, by its items
FAILING, HEALTHY = 0, 1

_MOST_CUTS = 48  # of one column, for each class
_LEAST_CUTS = 4
_CUTS_IN_ALL = 1_600
_VALUES_FOR_CUTS = 4_000


@dataclass(frozen=True)
class Region:
    """Some of the positions of some of the windows."""

    sides: tuple[Bits, Bits]  # for each class: position, word

    def __and__(self, other: "Region") -> "Region":
        return Region((self.sides[0] & other.sides[0], self.sides[1] & other.sides[1]))

    def __or__(self, other: "Region") -> "Region":
        return Region((self.sides[0] | other.sides[0], self.sides[1] | other.sides[1]))

    def less(self, other: "Region", classes: Sequence[int] = (FAILING, HEALTHY)) -> "Region":
        """Without the windows of these classes that `other` reaches into."""
        sides = list(self.sides)
        for side in classes:
            sides[side] = sides[side] & ~np.bitwise_or.reduce(other.sides[side], axis=0)
        return Region((sides[0], sides[1]))


@dataclass(frozen=True)
class Items:
    """Each is one condition, or two that make a band. A rule is a sequence of their numbers."""

    sample: Sample
    rules: Sequence[Rule]

    @classmethod
    def thresholds(cls, sample: Sample) -> "Items":
        """Both sides of each cut: `>=` at the even numbers, each followed by its `<=`."""
        most = min(max(_CUTS_IN_ALL // (2 * len(sample.columns)), _LEAST_CUTS), _MOST_CUTS)
        rules = []
        for column in sample.columns:
            sides = [side.columns[column.name] for side in (sample.failing, sample.healthy)]
            term = Term(column.name)
            for low, high in [(0, 1)] if column.flag else ((c, c) for c in cuts_of(sides, most)):
                rules += [Rule((Condition(term, ">=", high),)), Rule((Condition(term, "<=", low),))]
        return cls(sample, rules)

    @cached_property
    def bits(self) -> tuple[Bits, Bits]:
        """For each class: item, position, word."""
        sides = []
        for side in (self.sample.failing, self.sample.healthy):
            columns = dict(zip(side.names, side.values.transpose(0, 2, 1).copy(), strict=True))
            bits = np.empty((len(self.rules), side.values.shape[2], -(-len(side) // 64)), np.uint64)
            for place, rule in enumerate(self.rules):
                bits[place] = pack(rule.holds(columns))
            sides.append(bits)
        return sides[0], sides[1]

    @cached_property
    def columns(self) -> NDArray[np.intp]:
        """A number for each item's column."""
        return np.unique([rule.columns[0] for rule in self.rules], return_inverse=True)[1]

    @cached_property
    def weights(self) -> Counts:
        return np.array([self.sample.failing.weight, self.sample.healthy.weight])

    @cached_property
    def everything(self) -> Region:
        return self.share(1.0, np.random.default_rng(0))

    def share(self, share: float, random: np.random.Generator) -> Region:
        """That share of the windows of each class, drawn at random."""
        failing, healthy = (
            np.tile(pack(random.permutation(len(s)) < share * len(s)), (s.values.shape[2], 1))
            for s in (self.sample.failing, self.sample.healthy)
        )
        return Region((failing, healthy))

    def where(self, rule: Iterable[int], within: Region) -> Region:
        for item in rule:
            within &= Region((self.bits[0][item], self.bits[1][item]))
        return within

    def count(self, region: Region) -> Counts:
        return np.array([count_each(side[None])[0] for side in region.sides]) * self.weights

    def count_each(self, region: Region) -> Counts:
        """What each item would leave of the region: class, item."""
        counts = [_count_within(*pair) for pair in zip(self.bits, region.sides, strict=True)]
        return np.array(counts) * self.weights[:, None]

    def rule(self, items: Iterable[int]) -> Rule:
        """With only the tightest of several limits on one side of one column."""
        conditions = [condition for item in items for condition in self.rules[item].conditions]
        tightest = {
            (c.term, c.operator): c for c in sorted(conditions, key=lambda c: c.sign * c.threshold)
        }
        return Rule(tuple(dict.fromkeys(tightest[c.term, c.operator] for c in conditions)))


def cuts_of(sides: Sequence[Values], most: int) -> list[float]:
    """Halfway between neighbouring values, at even shares of each class and in its tails."""
    some = [side.ravel()[:: side.size // _VALUES_FOR_CUTS + 1] for side in sides]
    some = [np.sort(values[np.isfinite(values)]) for values in some]
    distinct = np.unique(np.concatenate(some)).astype(np.float64)
    gaps = np.arange(1, len(distinct))
    if len(gaps) > 2 * most:
        # Closer together towards the ends, where one class stops and the best cut often lies.
        shares = (1 - np.cos(np.linspace(0, np.pi, most))) / 2
        marks = [v[(shares * (len(v) - 1)).astype(np.int64)] for v in some if len(v)]
        places = [np.searchsorted(distinct, mark) + (shares > 0.5) for mark in marks]
        gaps = np.intersect1d(gaps, np.concatenate(places))
    return ((distinct[gaps - 1] + distinct[gaps]) / 2).tolist()


@njit(cache=True, nogil=True)
def _count_within(bits: Bits, region: Bits) -> NDArray[np.int64]:
    counts, scratch = np.empty(len(bits), np.int64), np.empty(region.shape[1], np.uint64)
    for item in range(len(bits)):
        counts[item] = count_hits(region, bits[item], scratch)
    return counts
