"""Giving rules points: the log odds of failure is a base plus the points of the rules that hold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from rcm.mining.fisher import Table
from rcm.mining.rules import Rule, Values

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# Points have a heavy-tailed prior: it shrinks a doubtful rule, and lets an exact one be exact.
_PULL = 2.0
_REACH = 3.0
# Where no rule holds, failure must be unlikely, so that every alert has a rule behind it.
_HIGHEST_BASE = math.log(0.3 / 0.7)
_REMEMBERED = 100
_RULES_A_CODE = 16


def count(hit: Flags, failing: Flags) -> Table:
    a, hits, failures = (int(np.count_nonzero(rows)) for rows in (hit & failing, hit, failing))
    return Table(a, hits - a, failures - a, len(hit) - hits - failures + a)


def group_rows(hits: Sequence[Flags], size: int) -> tuple[Flags, NDArray[np.intp]]:
    """The distinct patterns of which rules hold (pattern, rule), and each row's pattern."""
    places = np.zeros(size, np.intp)
    for first in range(0, len(hits), _RULES_A_CODE):
        codes = np.zeros(size, np.uint16)
        for bit, hit in enumerate(hits[first : first + _RULES_A_CODE]):
            codes |= hit * np.uint16(1 << bit)
        places = pd.factorize(places << _RULES_A_CODE | codes if first else codes)[0]
    examples = np.zeros(places.max(initial=0) + 1, np.intp)
    examples[places] = np.arange(size)
    held = np.array([hit[examples] for hit in hits], bool).reshape(len(hits), len(examples))
    return held.T, places


@dataclass(frozen=True)
class Patterns:
    """Rows grouped by which rules hold in them. There are few groups, so fitting is quick."""

    held: Flags  # pattern, rule
    failing: Floats
    healthy: Floats
    places: NDArray[np.intp]  # each row's pattern
    guess: Floats  # the base and the first rules' points, from which fitting starts

    def without(self, place: int) -> "Patterns":
        held, guess = np.delete(self.held, place, axis=1), np.delete(self.points, place + 1)
        return replace(self, held=held, guess=guess)

    @cached_property
    def points(self) -> Floats:
        """The base, then each rule's points: penalised logistic regression, by Newton's method."""
        design = np.column_stack([np.ones(len(self.held)), self.held])
        points, sizes = np.zeros(design.shape[1]), self.failing + self.healthy
        points[0] = math.log(self.failing.sum() / self.healthy.sum())
        highest = max(points[0], _HIGHEST_BASE)
        if len(points) > 1:
            points[: len(self.guess)] = self.guess
        for _ in range(50):
            chance = expit(design @ points)
            pull = np.append(1e-6, _PULL / (1 + (points[1:] / _REACH) ** 2))
            curvature = (design.T * (sizes * chance * (1 - chance))) @ design + np.diag(pull)
            slope = design.T @ (self.failing - sizes * chance) - pull * points
            step = np.linalg.solve(curvature, slope)
            if len(step) > 1 and points[0] + step[0] > highest:
                step[0] = highest - points[0]
                rest = slope[1:] - curvature[1:, 0] * step[0]
                step[1:] = np.linalg.solve(curvature[1:, 1:], rest)
            # A full step overshoots where a pattern is nearly pure.
            largest = abs(design @ step).max()
            points += step / max(1, largest / 3)
            if largest < 0.05:
                break
        return points

    @cached_property
    def scores(self) -> Floats:
        return self.points[0] + self.held @ self.points[1:]

    @cached_property
    def likelihood(self) -> float:
        """Its log, with the prior."""
        sizes = self.failing + self.healthy
        fit = self.failing @ self.scores - sizes @ np.logaddexp(0, self.scores)
        return float(fit - _PULL * _REACH**2 / 2 * np.log1p((self.points[1:] / _REACH) ** 2).sum())

    def worth(self, false_alert_cost: float | None) -> float:
        """At the best cut: F1, or with a cost the share of the failures' cost that is saved."""
        places = np.unique(-self.scores, return_inverse=True)[1]
        caught, false = (np.bincount(places, n).cumsum() for n in (self.failing, self.healthy))
        if false_alert_cost is None:
            return float((2 * caught / (caught + false + caught[-1])).max())
        return max(float((caught - false_alert_cost * false).max() / caught[-1]), 0.0)


@dataclass(frozen=True)
class Rows:
    """A table's rows, or a draw of them in which each stands for `weights` rows."""

    columns: Mapping[str, Values]
    failing: Flags
    weights: Floats
    _hits: dict[Rule, Flags] = field(default_factory=dict)

    def hit(self, rule: Rule) -> Flags:
        if rule not in self._hits:
            if len(self._hits) > _REMEMBERED:
                self._hits.clear()
            self._hits[rule] = rule.holds(self.columns)
        return self._hits[rule]

    def table(self, rule: Rule, points: float) -> Table:
        """For a rule whose points are against failure, `a` counts healthy rows."""
        table = count(self.hit(rule), self.failing)
        return table if points > 0 else Table(table.b, table.a, table.d, table.c)

    def patterns(self, rules: Sequence[Rule], like: Patterns | None = None) -> Patterns:
        """Fitting is quicker from the points of `like`, which has much the same rules."""
        held, places = group_rows([self.hit(rule) for rule in rules], len(self.failing))
        counts = np.bincount(2 * places + self.failing, self.weights, 2 * len(held)).astype(float)
        return Patterns(
            held, counts[1::2], counts[::2], places, like.points if like else np.empty(0)
        )

    def noise(self, fitted: Patterns) -> float:
        """How many times more a draw's likelihood varies by chance than all the rows' would."""
        squares = self.weights * (self.failing - expit(fitted.scores)[fitted.places]) ** 2
        return float((self.weights * squares).sum() / squares.sum())
