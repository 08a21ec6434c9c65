"""RIPPER (Cohen, 1995): grow a rule, prune it on other rows, and stop by description length."""

import math

import numpy as np

from rcm.challengers.items import FAILING, HEALTHY, Counts, Items, Numbers, Region
from rcm.challengers.ruleset import RuleSet
from rcm.challengers.tuning import Tuning
from rcm.mining.sample import Sample

_GROWING_SHARE = 2 / 3
_SURPLUS_BITS = 64  # how far past the shortest description the rules may run before adding stops
_OPTIMISATIONS = 2
_LEAST_COVERED = 2.0


def ripper(sample: Sample, tuning: Tuning) -> RuleSet:
    """Rules for the failing class; all else is healthy."""
    search = _Search(Items.thresholds(sample))
    rules = search.reduced(search.extended([]))
    for _ in range(_OPTIMISATIONS):
        rules = search.reduced(search.extended(search.optimised(rules)))
    return RuleSet.of(search.items, rules, tuning.apply == "vote")


def foil_gains(before: Counts, after: Counts) -> Counts:
    """The bits saved on the failures that each longer rule still covers."""
    covered = after[FAILING].clip(1e-12)
    precisions = covered / (covered + after[HEALTHY]), before[FAILING] / before.sum()
    return after[FAILING] * np.log2(precisions[0] / precisions[1])


class _Search:
    def __init__(self, items: Items) -> None:
        self.items, self._random = items, np.random.default_rng(0)
        self._totals = items.count(items.everything)

    def extended(self, rules: list[Numbers]) -> list[Numbers]:
        shortest = self._bits(rules)
        while self.items.count(left := self._left_by(rules))[FAILING]:
            growing, pruning = self._parted(left)
            if not (rule := self._grown((), growing)):
                break
            rule = max(_beginnings(rule), key=lambda each: self._precision(each, pruning))
            bits = self._bits([*rules, rule])
            right, wrong = self.items.count(self.items.where(rule, left))
            if wrong >= right or bits > shortest + _SURPLUS_BITS:
                break
            rules, shortest = [*rules, rule], min(shortest, bits)
        return rules

    def optimised(self, rules: list[Numbers]) -> list[Numbers]:
        """Each rule competes with one grown afresh and with one grown on from it."""
        for place, rule in enumerate(rules):
            before, after = rules[:place], rules[place + 1 :]
            growing, pruning = self._parted(self._left_by(before))
            pruning &= self._left_by(after)
            rivals = [
                self._most_accurate(grown, pruning)
                for start in ((), rule)
                if (grown := self._grown(start, growing))
            ]
            rules = min(([*before, each, *after] for each in (rule, *rivals)), key=self._bits)
        return rules

    def reduced(self, rules: list[Numbers]) -> list[Numbers]:
        """Without the rules that take more bits to state than the errors that they save."""
        for place in reversed(range(len(rules))):
            rules = min(rules[:place] + rules[place + 1 :], rules, key=self._bits)
        return rules

    def _left_by(self, rules: list[Numbers]) -> Region:
        left = self.items.everything
        for rule in rules:
            left = left.less(self.items.where(rule, left))
        return left

    def _parted(self, region: Region) -> tuple[Region, Region]:
        growing = region & self.items.share(_GROWING_SHARE, self._random)
        return growing, region.less(growing)

    def _grown(self, rule: Numbers, region: Region) -> Numbers:
        region = self.items.where(rule, region)
        while (before := self.items.count(region)).all():
            after = self.items.count_each(region)
            gains = foil_gains(before, after) * (after[FAILING] >= _LEAST_COVERED)
            if gains.max(initial=0) <= 1e-9:
                break
            rule = (*rule, int(gains.argmax()))
            region = self.items.where(rule[-1:], region)
        return rule

    def _precision(self, rule: Numbers, region: Region) -> float:
        right, wrong = self.items.count(self.items.where(rule, region))
        return (right + 1) / (right + wrong + 2)

    def _most_accurate(self, rule: Numbers, region: Region) -> Numbers:
        def margin(beginning: Numbers) -> float:
            right, wrong = self.items.count(self.items.where(beginning, region))
            return right - wrong

        return max(_beginnings(rule), key=margin)

    def _bits(self, rules: list[Numbers]) -> float:
        """The length of a message that states the rules, and then which rows they get wrong."""
        left = self.items.count(self._left_by(rules))
        # Cohen halves the rules' cost, because many items say nearly the same.
        theory = sum(
            (math.log2(len(rule) + 1) + _choices(len(rule), len(self.items.rules) - len(rule))) / 2
            for rule in rules
        )
        return theory + _choices(*left) + _choices(*(self._totals - left))


def _beginnings(rule: Numbers) -> list[Numbers]:
    """Shortest first, so that it wins a tie."""
    return [rule[:length] for length in range(1, len(rule) + 1)]


def _choices(some: float, others: float) -> float:
    """The bits that say how many of a set are of one kind, and which."""
    ways = math.lgamma(some + others + 2) - math.lgamma(some + 1) - math.lgamma(others + 1)
    return ways / math.log(2)
