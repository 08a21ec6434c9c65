"""Choosing a few rules: each for what it catches beyond the others, and each significant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rcm.mining.judge import Judge, Judged
from rcm.mining.proposal import Proposer
from rcm.mining.rules import Rule
from rcm.mining.sample import Sample
from rcm.mining.terms import Vocabulary
from rcm.mining.uncovered import Uncovered

# Rules are sought on at most this many windows; their thresholds and counts come from all.
_SOUGHT_FAILING = 3_000
_SOUGHT_HEALTHY = 30_000
_LEAST_GAIN = 0.002  # of F1, or of the cost of missing every failure
_SPLITS = 2
_FALSE_ALERTS_TO_SPLIT = 8
_SHARPER = 8  # how many times better a rule's odds are asked to become when it is split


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
class Learned:
    rules: tuple[Judged, ...]
    near_miss: Judged | None = None  # when there is no rule: the best, which was not significant
    candidates: int = 0
    left_out: tuple[str, ...] = ()


def learn(sample: Sample, plan: Plan) -> Learned:
    if not (len(sample.failing) and len(sample.healthy) and sample.columns):
        return Learned(())
    search = _Search(sample, plan)
    rules = search.reviewed(search.split(search.extended([])))
    return Learned(
        tuple(map(search.judge.judged, rules)),
        None if rules else search.near_miss,
        search.candidates,
        tuple(search.left_out),
    )


class _Search:
    def __init__(self, sample: Sample, plan: Plan) -> None:
        failing, healthy = sample.failing, sample.healthy
        self._sought = replace(
            sample,
            failing=failing.thinned(_SOUGHT_FAILING),
            healthy=healthy.thinned(_SOUGHT_HEALTHY),
        )
        self._plan, self._vocabulary = plan, Vocabulary(self._sought, plan.pairs)
        self.judge = Judge(sample, self._vocabulary, plan.alpha, plan.false_alert_cost)
        self._weight = healthy.weight
        self.near_miss: Judged | None = None
        self.candidates = 0
        self.left_out: dict[str, None] = {}

    def extended(self, rules: list[Rule]) -> list[Rule]:
        """Add rules for the failures still uncovered, for as long as that pays."""
        while len(rules) < self._plan.max_rules:
            # Training flatters a rule, so it is sought with twice the odds that would break even.
            rule = self._next(rules, 2 * self.judge.break_even(rules))
            if rule is None or not self._better([*rules, rule], rules):
                break
            rules = [*rules, rule]
        return rules

    def split(self, rules: list[Rule]) -> list[Rule]:
        """Try a sharper rule, and more for what it leaves, in place of each of the loosest.

        Greedy covering takes one loose rule where two exact ones would do better.
        """
        loosest = sorted(rules, key=lambda rule: -self.judge.table(rule).b)[:_SPLITS]
        for rule in loosest if self._plan.max_rules > 1 else []:
            table, others = self.judge.table(rule), [other for other in rules if other != rule]
            if table.b < _FALSE_ALERTS_TO_SPLIT:
                continue
            odds = _SHARPER * table.a / (table.b * self._weight)
            sharper = self._next(others, odds, odds / _SHARPER)
            if (
                sharper
                and sharper != rule
                and self._better(tried := self.extended([*others, sharper]), rules)
            ):
                rules = tried
        return rules

    def reviewed(self, rules: list[Rule]) -> list[Rule]:
        """Settle each rule again now that all are known, and drop those no longer needed."""
        for rule in rules if len(rules) > 1 else []:
            place = rules.index(rule)
            others = rules[:place] + rules[place + 1 :]
            rules = [*others[:place], self.judge.settled(rule, others), *others[place:]]
            if others and not self._better(rules, others):
                rules = others
        return rules

    def _better(self, rules: Sequence[Rule], than: Sequence[Rule]) -> bool:
        return self.judge.worth(rules) >= self.judge.worth(than) + _LEAST_GAIN

    def _next(self, others: Sequence[Rule], odds: float, least_cost: float = 0.0) -> Rule | None:
        uncovered = Uncovered(self._sought, others, odds)
        if not all(uncovered.totals):
            return None
        proposer = Proposer(self._vocabulary, uncovered, self._plan.max_length, self._plan.caution)
        proposals = proposer.proposals()
        self.candidates += proposer.candidates
        self.left_out.update(dict.fromkeys(proposer.left_out))
        for proposal in proposals:
            rule = self.judge.settled(Rule(proposal), others, least_cost)
            if self.judge.significant(rule, others):
                return rule
            self.near_miss = self.near_miss or self.judge.judged(rule)
        return None
