"""CBA (Liu, Hsu and Ma, 1998): list every frequent, confident rule, then keep those that cover."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rcm.challengers.items import FAILING, HEALTHY, Items
from rcm.challengers.ruleset import RuleSet
from rcm.challengers.tuning import Tuning
from rcm.mining.binning import entropy_cuts
from rcm.mining.bitsets import ItemBits
from rcm.mining.rules import Condition, Rule, Term
from rcm.mining.sample import Sample
from rcm.mining.search import find_rules

MAX_LENGTH = 3  # items in a rule, as for SPARCCC
_MOST_RULES = 80_000  # the published limit
_LEAST_SUPPORT = 3.0  # or else the snapshots of a single window could make a rule
_RULES_A_PASS = 256


@dataclass(frozen=True)
class Ranked:
    """Rules by falling confidence, then falling support, then rising length."""

    items: NDArray[np.int32]  # a row for each; a short rule repeats its last item
    sides: NDArray[np.int64]  # the class that each foretells
    candidates: int


def cba(sample: Sample, tuning: Tuning) -> RuleSet:
    items = Items(sample, list(intervals(sample)))
    ranked = ranked_rules(items, tuning)
    rules = RuleSet.of(items, covering(items, ranked), tuning.apply == "vote")
    return replace(rules, candidates=ranked.candidates)


def intervals(sample: Sample) -> Iterator[Rule]:
    """CBA's items: a category's values, and a number's ranges between its entropy cuts."""
    classes = np.repeat([FAILING, HEALTHY], [len(sample.failing), len(sample.healthy)])
    flags = Counter(column.source for column in sample.columns if column.flag)
    firsts = {column.source: column for column in reversed(sample.columns)}
    for column in sample.columns:
        term = Term(column.name)
        if column.flag:
            yield Rule((Condition(term, ">=", 1),))
            # A two-valued category has one flag for both values, and perhaps one for its blanks.
            if flags[column.source] <= 2 and firsts[column.source] is column:
                yield Rule((Condition(term, "<=", 0),))
            continue
        values = np.append(sample.failing.columns[column.name], sample.healthy.columns[column.name])
        cuts = entropy_cuts(values, classes)
        for low, high in pairwise([None, *cuts, None] if cuts else []):
            above = [] if low is None else [Condition(term, ">=", low)]
            below = [] if high is None else [Condition(term, "<=", _below(high, values))]
            yield Rule((*above, *below))


def _below(cut: float, values: NDArray[np.float32]) -> float:
    """A value on a cut belongs above it, so the range below must then end just short of it."""
    single = np.float32(cut)
    return float(np.nextafter(single, -np.inf)) if (values == single).any() else cut


def ranked_rules(items: Items, tuning: Tuning) -> Ranked:
    sizes = (len(items.sample.failing), len(items.sample.healthy))
    least = max(tuning.min_support * items.count(items.everything).sum(), _LEAST_SUPPORT)
    rules, keys, candidates = [], [], 0
    for side, other in ((FAILING, HEALTHY), (HEALTHY, FAILING)):
        bits = ItemBits(items.bits[side], items.bits[other], sizes[side], sizes[other])
        rows = max(math.ceil(least / items.weights[side] - 1e-9), 1)
        found = find_rules(bits, 1.0, MAX_LENGTH, "support", rows)
        candidates += found.candidates
        for length, level in enumerate(found.levels, 1):
            right, wrong = (level.counts * items.weights[[side, other]]).T
            confidence = right / (right + wrong)
            kept = confidence >= tuning.min_confidence
            rules.append(np.pad(level.items[kept], [(0, 0), (0, MAX_LENGTH - length)], "edge"))
            columns = np.broadcast_arrays(side, length, -right[kept], -confidence[kept])
            keys.append(np.array(columns))
    key = np.hstack(keys)
    order = np.lexsort(key)[:_MOST_RULES]
    return Ranked(np.vstack(rules)[order], key[0, order].astype(np.int64), candidates)


def covering(items: Items, ranked: Ranked) -> list[list[int]]:
    """Database coverage: keep a rule if it is right about a row that no earlier one took.

    The list ends where it, with the commoner class of the rest as its default, errs least.
    """
    left, kept, errors = items.everything, [], 0.0
    totals = [items.count(left).min()]
    for first in range(0, len(ranked.items), _RULES_A_PASS):
        rules, sides = (
            each[first : first + _RULES_A_PASS] for each in (ranked.items, ranked.sides)
        )
        right = [np.bitwise_and.reduce(bits[rules], axis=1) for bits in items.bits]
        while True:
            takes = [(r & s).any(axis=(1, 2)) for r, s in zip(right, left.sides, strict=True)]
            if not len(useful := np.flatnonzero(np.choose(sides, takes))):
                break
            kept.append(rules[useful[0]].tolist())
            taken = items.where(kept[-1], left)
            errors, left = errors + items.count(taken)[1 - sides[useful[0]]], left.less(taken)
            totals.append(errors + items.count(left).min())
        # Later rules can only add to the errors made so far.
        if errors >= min(totals):
            break
    return kept[: int(np.argmin(np.round(totals, 9)))]
