"""Finding the best next rule: screen the terms, search coarse items, then improve what is found."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rcm.mining.rules import Condition, Operator, Term, Values
from rcm.mining.sample import Sample
from rcm.mining.scan import evidence
from rcm.mining.search import find_rules
from rcm.mining.terms import TermList, Vocabulary
from rcm.mining.uncovered import EXACT, Effort, Uncovered

Conditions = tuple[Condition, ...]

_OPERATORS: tuple[Operator, Operator] = (">=", "<=")
_GLANCE = Effort(failing_windows=300, healthy_windows=1_500, healthy_cells=6_000, cuts=16)
_SCREEN = Effort(failing_windows=1_000, healthy_windows=4_000, healthy_cells=20_000, cuts=48)
_PARENTS = 50  # columns of one family that are paired
_PAIRS = 60  # pairs that pass screening
_PLAIN = 400  # columns that pass screening
_SEARCHED = 32  # terms, each in one direction, that are cut into items
_PER_SOURCE = 3
_COVERAGES = (0.95, 0.6, 0.25)  # of the failures, by the coarse cuts
_SEARCH_ALPHA = 0.05
_SEEDS = 4
_RESCANNED = 6
_PRICE_OF_A_CUT = 3.0
_PRICE_OF_A_PAIR = {"": 0.0, "-": 2.0, "*": 3.0, "/": 3.0}  # for being harder to read


def merit_alone(sample: Sample) -> NDArray[np.float64]:
    """A quick measure of what each column says by itself."""
    uncovered = Uncovered(sample, [])
    if not (all(uncovered.totals) and sample.columns):
        return np.zeros(len(sample.columns))
    return uncovered.scan((), Vocabulary(sample, pairs=False).plain, _GLANCE)[0].max(axis=1)


class Proposer:
    """Proposes one rule for the uncovered windows.

    A rule's merit is its evidence less the price of its conditions. The price grows with the
    number of terms that a condition was chosen among, so a plain term beats an equal fancy one
    and a condition that only fits noise does not pay for itself.
    """

    def __init__(
        self, vocabulary: Vocabulary, uncovered: Uncovered, max_length: int, caution: float
    ) -> None:
        self._vocabulary, self._uncovered = vocabulary, uncovered
        self._max_length, self._caution = max_length, caution
        self._additions: dict[Conditions, list[Condition]] = {}
        self._merits: dict[Conditions, float] = {}
        self.candidates = 0
        self.left_out: list[str] = []
        self._terms = self._screened()
        self._prices = self._price_list(self._terms)
        sample = vocabulary.sample
        self._leads = np.array(
            [any(sample.column[name].leads for name in t.columns) for t in self._terms.terms]
        )

    def proposals(self) -> list[Conditions]:
        """The best rule with merit, then the best of each shorter length to fall back on."""
        for seed in [(), *self._seeds()]:
            self._improved(seed)
        ranked: list[Conditions] = []
        for rule in sorted(self._merits, key=self._merit, reverse=True):
            if self._merit(rule) > 0 and (not ranked or len(rule) < len(ranked[-1])):
                ranked.append(rule)
        return ranked

    def _price(self, term: Term) -> float:
        cut = 0.0 if self._vocabulary.sample.column[term.column].flag else _PRICE_OF_A_CUT
        less_plain = _PRICE_OF_A_PAIR[term.operation]
        return self._caution * (self._vocabulary.log_choices(term) + cut + less_plain)

    def _price_list(self, terms: TermList) -> NDArray[np.float64]:
        return np.array([self._price(term) for term in terms.terms])[:, None]

    def _merit(self, rule: Conditions) -> float:
        if not rule:
            return 0.0
        if rule not in self._merits:
            # The conditions that lead must pay for themselves, not ride on those that do not.
            passive = tuple(c for c in rule if not self._vocabulary.sample.leads([c]))
            net = self._net(rule)
            self._merits[rule] = -np.inf if passive and net <= self._net(passive) else net
        return self._merits[rule]

    def _net(self, rule: Conditions) -> float:
        return self._uncovered.evidence(rule) - sum(self._price(each.term) for each in rule)

    def _scan(
        self, given: Conditions, terms: TermList, effort: Effort
    ) -> tuple[NDArray[np.float64], Values]:
        self.candidates += 2 * len(terms.terms)
        return self._uncovered.scan(
            given, terms, effort, screening=not given and effort is not EXACT
        )

    def _screened(self) -> TermList:
        plain = self._vocabulary.plain
        alone = self._scan((), plain, _GLANCE)[0].max(axis=1)
        if len(alone) > _PLAIN:
            self.left_out.append(f"all but the {_PLAIN} most telling of {len(alone):,} signals")
        terms = list(plain.only(np.sort(np.argsort(-alone, kind="stable")[:_PLAIN])).terms)
        merit = {term.column: score for term, score in zip(plain.terms, alone, strict=True)}
        pairs, omitted = self._vocabulary.pairs(merit, _PARENTS)
        if omitted:
            self.left_out.append(f"pairs that use the {omitted:,} least telling signals")
        together = self._scan((), pairs, _GLANCE)[0].max(axis=1)
        gain = together - alone[pairs.codes[:, [0, 2]]].max(axis=1)
        best = np.argsort(-gain, kind="stable")[:_PAIRS]
        terms += [*pairs.only(best).terms, *self._uncovered.terms_used]
        return self._vocabulary.listed(list(dict.fromkeys(terms)))

    def _items(self) -> Iterator[Condition]:
        """A few coarse cuts of each of the most telling terms."""
        scores, cuts = self._scan((), self._terms, _SCREEN)
        column, taken = self._vocabulary.sample.column, Counter[tuple[object, ...]]()
        failing = self._uncovered.failing
        for place in np.argsort(self._prices - scores, axis=None, kind="stable"):
            row, direction = divmod(int(place), 2)
            term = self._terms.terms[row]
            source = (direction, *sorted(column[name].source for name in term.columns))
            if taken.total() == _SEARCHED:
                return
            if not scores[row, direction] or taken[source] == (1 if term.other else _PER_SOURCE):
                continue
            taken[source] += 1
            best = Condition(term, _OPERATORS[direction], float(cuts[row, direction]))
            values = best.sign * term.values(failing.windows.columns)[failing.open]
            extremes = np.fmax.reduce(values, axis=1)
            extremes = np.sort(extremes[np.isfinite(extremes)])[::-1]
            coarse = best.sign * extremes[(np.array(_COVERAGES) * len(extremes)).astype(int)]
            for cut in sorted({best.threshold, *coarse.tolist()}):
                yield Condition(term, best.operator, cut)

    def _seeds(self) -> list[Conditions]:
        """The best rules of the SPARCCC search, no two on the same terms."""
        items = list(self._items())
        if not items:
            return []
        bits = self._uncovered.bits(items)
        found = find_rules(bits, _SEARCH_ALPHA, self._max_length, "aggressive")
        self.candidates += found.candidates
        prices = np.array([self._price(item.term) for item in items])
        ranked = []
        for level in found.levels:
            price = prices[level.items].sum(axis=1)
            for row in np.argsort(level.log_p + price, kind="stable")[: 50 * _SEEDS]:
                a, b = map(float, level.counts[row])
                rule = tuple(sorted(items[item] for item in level.items[row]))
                ranked.append(
                    (
                        price[row]
                        - evidence(a, b, *self._uncovered.totals, self._uncovered.least_rate),
                        rule,
                    )
                )
        seeds: dict[frozenset[Term], Conditions] = {}
        for _, rule in sorted(ranked):
            if len(seeds) < _SEEDS and self._vocabulary.sample.leads(rule):
                seeds.setdefault(frozenset(condition.term for condition in rule), rule)
        return list(seeds.values())

    def _improved(self, rule: Conditions) -> Conditions:
        """Add, drop, swap or move one condition at a time, for as long as that helps."""
        while True:
            bases = [rule[:place] + rule[place + 1 :] for place in range(len(rule))]
            if len(rule) < self._max_length:
                bases.append(rule)
            moves = bases + [
                tuple(sorted((*base, added))) for base in bases for added in self._added_to(base)
            ]
            best = max(moves, key=self._merit)
            if self._merit(best) <= self._merit(rule) + 1e-6:
                return rule
            rule = best

    def _added_to(self, given: Conditions) -> Sequence[Condition]:
        """The condition, if any, that adds most to `given`."""
        if given not in self._additions:
            merits = self._scan(given, self._terms, _SCREEN)[0] - self._prices
            if not self._vocabulary.sample.leads(given):
                merits[~self._leads] = -np.inf
            rows = np.argsort(-merits.max(axis=1), kind="stable")[:_RESCANNED]
            rows = rows[np.isfinite(merits[rows, 0])]
            scores, cuts = self._scan(given, self._terms.only(rows), EXACT)
            self._additions[given] = []
            if scores.any():
                merits = np.where(scores > 0, scores - self._prices[rows], -np.inf)
                row, direction = divmod(int(merits.argmax()), 2)
                term, cut = self._terms.terms[rows[row]], float(cuts[row, direction])
                self._additions[given] = [Condition(term, _OPERATORS[direction], cut)]
        return self._additions[given]
