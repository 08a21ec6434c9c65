"""Choosing a few rules: each for what it catches beyond the others, and each significant."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rcm.mining.fisher import Table
from rcm.mining.proposal import Proposer
from rcm.mining.rules import Condition, Rule
from rcm.mining.sample import Sample
from rcm.mining.terms import Vocabulary
from rcm.mining.thresholds import settle
from rcm.mining.uncovered import Uncovered

# Rules are sought on at most this many windows; their thresholds and counts come from all.
_SOUGHT_FAILING = 3_000
_SOUGHT_HEALTHY = 30_000
_EARNED = math.log(0.05)
_LEAST_GAIN = 0.002  # of F1, or of the cost of missing every failure


@dataclass(frozen=True)
class Plan:
    alpha: float = 0.01  # the chance of keeping any rule when the labels are random
    max_rules: int = 8
    max_length: int = 3
    pairs: bool = True
    caution: float = 1.0  # scales the price that a condition must earn
    # The cost of a false alert, in failures caught. None: choose for F1.
    false_alert_cost: float | None = None


@dataclass(frozen=True)
class Judged:
    """A rule with its table on all the windows."""

    rule: Rule
    table: Table
    log_tried: float  # its p times exp(log_tried) is its p corrected for the search


@dataclass(frozen=True)
class Learned:
    rules: tuple[Judged, ...]
    near_miss: Judged | None = None  # when there is no rule: the best, which was not significant
    candidates: int = 0
    left_out: tuple[str, ...] = ()


Learner = Callable[[Sample, Plan], Learned]


def learn(sample: Sample, plan: Plan) -> Learned:
    if not (len(sample.failing) and len(sample.healthy) and sample.columns):
        return Learned(())
    sought = Sample(
        sample.columns,
        sample.failing.thinned(_SOUGHT_FAILING),
        sample.healthy.thinned(_SOUGHT_HEALTHY),
    )
    vocabulary = Vocabulary(sought, plan.pairs)
    chooser = _Chooser(sample, plan, vocabulary)
    rules: list[Rule] = []
    near_miss, candidates, left_out = None, 0, {}
    while len(rules) < plan.max_rules:
        uncovered = Uncovered(sought, rules)
        if not all(uncovered.totals):
            break
        proposer = Proposer(vocabulary, uncovered, plan.max_length, plan.caution)
        proposal = Rule(proposer.best())
        candidates += proposer.candidates
        left_out.update(dict.fromkeys(proposer.left_out))
        if not proposal.conditions:
            break
        rule = chooser.settled(proposal, rules)
        if not chooser.significant(rule):
            near_miss = None if rules else chooser.judged(rule)
            break
        if chooser.worth([*rules, rule]) < chooser.worth(rules) + _LEAST_GAIN:
            break
        rules.append(rule)
    judged = tuple(map(chooser.judged, chooser.reviewed(rules)))
    return Learned(judged, near_miss, candidates, tuple(left_out))


def table_of(sample: Sample, *rules: Rule) -> Table:
    """The counts of the windows that any of the rules hits."""
    a, b = int(sample.failing.hit(*rules).sum()), int(sample.healthy.hit(*rules).sum())
    return Table(a, b, len(sample.failing) - a, len(sample.healthy) - b)


class _Chooser:
    def __init__(self, sample: Sample, plan: Plan, vocabulary: Vocabulary) -> None:
        self._sample, self._plan, self._vocabulary = sample, plan, vocabulary

    def judged(self, rule: Rule) -> Judged:
        log_tried = self._vocabulary.log_tried(rule.conditions)
        return Judged(rule, table_of(self._sample, rule), log_tried)

    def significant(self, rule: Rule) -> bool:
        judged = self.judged(rule)
        corrected = judged.table.log_p + judged.log_tried
        return judged.table.ccr > 1 and corrected < math.log(self._plan.alpha)

    def worth(self, rules: Sequence[Rule]) -> float:
        """F1, or with costs the share of the failures' cost that the rules save."""
        table = table_of(self._sample, *rules)
        false_alerts = table.b * self._sample.healthy.weight
        if (cost := self._plan.false_alert_cost) is None:
            return 2 * table.a / (2 * table.a + table.c + false_alerts)
        return (table.a - cost * false_alerts) / (table.a + table.c)

    def settled(self, rule: Rule, others: Sequence[Rule]) -> Rule:
        """The rule with the thresholds that serve best beside the others, if still significant."""
        uncovered = Uncovered(self._sample, others)
        best = rule
        for _ in range(2):
            cost = self._plan.false_alert_cost
            if cost is None:
                # At the best F1, an alert pays when its chance of being right exceeds F1 / 2.
                f1 = max(self.worth([*others, best]), self.worth(others))
                cost = f1 / (2 - f1)
            best = self._moved(best, uncovered, cost)
        if self.significant(best) or not self.significant(rule):
            return best
        # Too few windows are left to show the tighter rule: round the rule as it was found.
        table = table_of(self._sample, rule)
        rounded = self._moved(rule, uncovered, table.a / max(2 * table.b, 1) / 2)
        return rounded if self.significant(rounded) else rule

    def reviewed(self, rules: list[Rule]) -> list[Rule]:
        """Settle each rule again now that all are known, and drop those no longer needed."""
        for rule in list(rules) if len(rules) > 1 else []:
            place = rules.index(rule)
            others = rules[:place] + rules[place + 1 :]
            rules[place] = self.settled(rule, others)
            if others and self.worth(rules) < self.worth(others) + _LEAST_GAIN:
                rules = others
        return rules

    def _moved(self, rule: Rule, uncovered: Uncovered, cost: float) -> Rule:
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
        whole = table_of(self._sample, Rule(tuple(conditions)))
        shorter = table_of(self._sample, Rule(tuple(others)))
        return Table(whole.a, whole.b, shorter.a - whole.a, shorter.b - whole.b).log_p < _EARNED
