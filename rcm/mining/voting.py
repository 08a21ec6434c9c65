"""Choosing the rules of a vote: each must earn its price, and be significant by itself."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from rcm.mining.drawing import Pool
from rcm.mining.growing import Grower
from rcm.mining.learner import Plan
from rcm.mining.placing import placed
from rcm.mining.points import Patterns, Rows
from rcm.mining.rules import Rule, Term

# In nats: a share of the choice among the terms, of the choice of a cut, and of being less plain.
_PRICE_SHARE = 0.15
_PRICE_OF_A_CUT = 3.0
_PRICE_OF_A_PAIR = {"": 0.0, "-": 2.0, "*": 3.0, "/": 3.0}
# With many rows almost anything earns its price, so it must also matter.
_LEAST_PRICE_SHARE = 0.0002  # of the log likelihood with no rule
_LEAST_WORTH = 0.002
_PROPOSALS = 100
_FITTED = 3
_ALIKE = 0.9


def choose_voters(pool: Pool, plan: Plan, start: Sequence[Rule]) -> list[Rule]:
    """The first rule found must speak for failure, so random labels get no extra chance."""
    election, rules = _Election(pool, plan), list(start)
    # Rules against failure come last: early on, one of them would blur several exact rules for it.
    for against in (bool(start) or not pool.is_large, True):
        rules = election.grown(rules, against)
        if not rules:
            return []
    return election.pruned(election.tidied(rules, pool.rows)) if pool.is_large else rules


class _Election:
    def __init__(self, pool: Pool, plan: Plan) -> None:
        self._pool, self._plan = pool, plan
        self._columns = pool.vocabulary.sample.column
        self._doubt = -pool.rows.patterns([]).likelihood

    def grown(self, rules: list[Rule], against: bool) -> list[Rule]:
        """One round: draw rows, screen terms, and add rules for as long as that pays."""
        misses = self._pool.misses(self._pool.rows.patterns(rules))
        rows = self._pool.drawn(misses)
        terms = [*self._pool.terms(misses), *(c.term for rule in rules for c in rule.conditions)]
        grower = Grower(rows, list(dict.fromkeys(terms)), self._columns)
        rules = self.tidied(rules, rows) if self._pool.is_large else rules
        most = self._plan.max_rules if against else math.ceil(self._plan.max_rules * 2 / 3)
        for _ in range(self._plan.max_rules):
            if len(rules) >= most or not (added := self._next(rules, rows, grower, against)):
                break
            rules = self._needed([*rules, added], rows)
        return rules if self._pool.is_large else self.tidied(rules, rows)

    def tidied(self, rules: list[Rule], rows: Rows) -> list[Rule]:
        """Set each rule's thresholds again beside all the others, and drop those not needed."""
        rules, fitted = list(rules), rows.patterns(rules)
        noise = rows.noise(fitted)
        for place in range(len(rules)):
            rule, tried = self._settled(rules, place, fitted, rows, noise)
            if self._significant(rule, tried.points[place + 1]):
                rules[place], fitted = rule, tried
        return self._needed(rules, rows)

    def pruned(self, rules: list[Rule]) -> list[Rule]:
        """Without the rules that refine probabilities but change almost no prediction."""
        cost, rules = self._plan.false_alert_cost, list(rules)
        fitted = self._pool.rows.patterns(rules)
        least = fitted.worth(cost) - _LEAST_WORTH
        while len(rules) > 1:
            worths = [fitted.without(place).worth(cost) for place in range(len(rules))]
            if max(worths) < least:
                break
            place = max(range(len(rules)), key=lambda place: (worths[place], place))
            fitted = fitted.without(place)
            del rules[place]
        return self._needed(rules, self._pool.rows)

    def _price(self, term: Term, noise: float) -> float:
        cut = 0.0 if self._columns[term.column].flag else _PRICE_OF_A_CUT
        price = self._pool.vocabulary.log_choices(term) + cut + _PRICE_OF_A_PAIR[term.operation]
        return price * max(_PRICE_SHARE * noise, _LEAST_PRICE_SHARE * self._doubt)

    def _cost(self, rule: Rule, noise: float) -> float:
        return sum(self._price(condition.term, noise) for condition in rule.conditions)

    def _significant(self, rule: Rule, points: float) -> bool:
        table = self._pool.rows.table(rule, points)
        corrected = table.log_p + self._pool.vocabulary.log_tried(rule.conditions)
        return table.ccr > 1 and corrected < math.log(self._plan.alpha)

    def _next(self, rules: list[Rule], rows: Rows, grower: Grower, against: bool) -> Rule | None:
        fitted = rows.patterns(rules)
        noise = rows.noise(fitted)
        prices = [self._price(term, noise) for term in grower.terms]
        proposals = grower.proposals(fitted, prices, self._plan.max_length, against and bool(rules))
        allowed = islice(proposals, _PROPOSALS)
        best, most = None, fitted.likelihood
        significant = (each for each in allowed if self._significant(*each))
        for proposal, sign in islice(significant, 1 if self._pool.is_large else _FITTED):
            longer = [*rules, proposal]
            rule, tried = self._settled(
                longer, len(rules), rows.patterns(longer, fitted), rows, noise
            )
            net = tried.likelihood - self._cost(rule, noise)
            if net > most and tried.points[-1] * sign > 0 and self._significant(rule, sign):
                best, most = rule, net
        return best

    def _settled(
        self, rules: list[Rule], place: int, fitted: Patterns, rows: Rows, noise: float
    ) -> tuple[Rule, Patterns]:
        """One rule with its thresholds set, and without any condition that is then idle."""

        def fitted_with(rule: Rule) -> Patterns:
            return rows.patterns([*rules[:place], rule, *rules[place + 1 :]], fitted)

        rule = placed(rules[place], place, fitted, rows, self._columns)
        fitted = fitted if rule == rules[place] else fitted_with(rule)
        for condition in rule.conditions if len(rule.conditions) > 1 else ():
            shorter = Rule(tuple(each for each in rule.conditions if each != condition))
            if shorter.conditions and _alike(rows, rule, shorter):
                tried = fitted_with(shorter)
                if fitted.likelihood - tried.likelihood < self._price(condition.term, noise):
                    rule, fitted = shorter, tried
        return rule, fitted

    def _needed(self, rules: list[Rule], rows: Rows) -> list[Rule]:
        """Dropping one rule changes the others' points, so all are then looked at again."""
        rules, fitted = list(rules), rows.patterns(rules)
        noise = rows.noise(fitted)
        while rules:
            spare = (n for n, rule in enumerate(rules) if self._spare(rule, n, fitted, noise))
            if (place := next(spare, None)) is None:
                break
            fitted = fitted.without(place)
            del rules[place]
        return rules

    def _spare(self, rule: Rule, place: int, fitted: Patterns, noise: float) -> bool:
        earned = fitted.likelihood - fitted.without(place).likelihood
        return earned < self._cost(rule, noise) or not self._significant(
            rule, fitted.points[place + 1]
        )


def _alike(rows: Rows, rule: Rule, shorter: Rule) -> bool:
    """A condition that rules out many rows is not idle, which spares a fit to find that out."""
    return bool(np.count_nonzero(rows.hit(rule)) > _ALIKE * np.count_nonzero(rows.hit(shorter)))
