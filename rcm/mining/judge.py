"""Judging rules on all the windows: their significance, their worth and their thresholds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rcm.mining.fisher import Table
from rcm.mining.rules import Condition, Rule
from rcm.mining.sample import Sample
from rcm.mining.terms import Vocabulary
from rcm.mining.thresholds import settle
from rcm.mining.uncovered import Uncovered

_EARNED = math.log(0.05)


@dataclass(frozen=True)
class Judged:
    """A rule with its table on all the windows."""

    rule: Rule
    table: Table
    log_tried: float  # its p times exp(log_tried) is its p corrected for the search


class Judge:
    """`false_alert_cost` is in failures caught; with None, rules are judged by F1."""

    def __init__(
        self, sample: Sample, vocabulary: Vocabulary, alpha: float, false_alert_cost: float | None
    ) -> None:
        self._sample, self._vocabulary = sample, vocabulary
        self._log_alpha, self._cost = math.log(alpha), false_alert_cost
        self._hits: dict[Rule, tuple[NDArray[np.intp], NDArray[np.intp]]] = {}

    def table(self, *rules: Rule) -> Table:
        """The counts of the windows that any of the rules hits."""
        sides, counts = (self._sample.failing, self._sample.healthy), []
        for rule in rules:
            if rule not in self._hits:
                self._hits[rule] = (
                    np.flatnonzero(sides[0].hit(rule)),
                    np.flatnonzero(sides[1].hit(rule)),
                )
        for place, side in enumerate(sides):
            hit = np.zeros(len(side), bool)
            for rule in rules:
                hit[self._hits[rule][place]] = True
            counts.append(int(np.count_nonzero(hit)))
        a, b = counts
        return Table(a, b, len(sides[0]) - a, len(sides[1]) - b)

    def judged(self, rule: Rule) -> Judged:
        return Judged(rule, self.table(rule), self._vocabulary.log_tried(rule.conditions))

    def significant(self, rule: Rule, others: Sequence[Rule] = ()) -> bool:
        """Significant by itself, and after the correction either so or for what it adds."""
        judged, without, both = self.judged(rule), self.table(*others), self.table(*others, rule)
        own, added = judged.table, Table(both.a - without.a, both.b - without.b, both.c, both.d)
        corrected = min(own.log_p, added.log_p) + judged.log_tried
        return own.ccr > 1 and max(own.log_p, corrected) < self._log_alpha

    def worth(self, rules: Sequence[Rule]) -> float:
        """F1, or with costs the share of the failures' cost that the rules save."""
        table = self.table(*rules)
        false_alerts = table.b * self._sample.healthy.weight
        if self._cost is None:
            return 2 * table.a / (2 * table.a + table.c + false_alerts)
        return (table.a - self._cost * false_alerts) / (table.a + table.c)

    def break_even(self, rules: Sequence[Rule]) -> float:
        """The failures that each further false alert must bring with it."""
        if self._cost is not None:
            return self._cost
        # At the best F1, an alert pays when its chance of being right exceeds F1 / 2.
        f1 = self.worth(rules)
        if self._sample.failing.values.shape[2] > 1:
            # Windows foretell later time, where F1 is lower than here, and the more so the weaker.
            f1 **= 2
        return f1 / (2 - f1)

    def settled(self, rule: Rule, others: Sequence[Rule], least_cost: float = 0.0) -> Rule:
        """The rule with the thresholds that serve best beside the others, if still significant."""
        uncovered, best = Uncovered(self._sample, others), rule
        for _ in range(2):
            cost = max(self.break_even([*others, best]), self.break_even(others), least_cost)
            best = self.moved(best, uncovered, cost)
        if self.significant(best, others) or not self.significant(rule, others):
            return best
        # Too few windows are left to show the moved rule, so round it where it was found.
        table = self.table(rule)
        rounded = self.moved(rule, uncovered, table.a / max(table.b, 1) / 4)
        return rounded if self.significant(rounded, others) else rule

    def moved(self, rule: Rule, uncovered: Uncovered, cost: float) -> Rule:
        """With each threshold settled in turn, and without any condition that is then idle."""
        conditions = list(rule.conditions)
        for condition in rule.conditions:
            place = conditions.index(condition)
            others = conditions[:place] + conditions[place + 1 :]
            column = self._sample.column[condition.term.column]
            if not column.flag:
                limits = () if condition.term.operation else column.limits
                conditions[place] = settle(condition, others, uncovered, cost, limits)
            if self._sample.leads(others) and not self._earns_place(conditions, others):
                conditions = others
        return Rule(tuple(conditions))

    def _earns_place(self, conditions: Sequence[Condition], others: Sequence[Condition]) -> bool:
        whole, shorter = self.table(Rule(tuple(conditions))), self.table(Rule(tuple(others)))
        return Table(whole.a, whole.b, shorter.a - whole.a, shorter.b - whole.b).log_p < _EARNED
