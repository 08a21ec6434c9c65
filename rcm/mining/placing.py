"""Setting the thresholds of a rule that votes: where the vote fits best, at round numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from rcm.mining.points import Flags, Floats, Patterns, Rows
from rcm.mining.rules import Condition, Rule, Values
from rcm.mining.sample import Column
from rcm.mining.thresholds import central_band, set_at_limit, set_within

_NEAR = 10_000  # rows on each side of a threshold, among which it may move
_AS_GOOD_NATS = 2.0
# A large table would set a threshold to more digits than matter.
_SLACK_NATS_A_FAILURE = 0.002


def placed(
    rule: Rule, place: int, fitted: Patterns, rows: Rows, columns: Mapping[str, Column]
) -> Rule:
    """The rule, which is at `place` among those fitted, with each threshold set in turn."""
    points = fitted.points[place + 1]
    before = fitted.scores - points * fitted.held[:, place]
    if_healthy = np.logaddexp(0, before) - np.logaddexp(0, before + points)
    conditions, slack = list(rule.conditions), _SLACK_NATS_A_FAILURE * fitted.failing.sum()
    for index, condition in enumerate(conditions):
        if (column := columns[condition.term.column]).flag:
            continue
        values = condition.sign * condition.term.values(rows.columns)
        held = np.isfinite(values)
        for other in conditions[:index] + conditions[index + 1 :]:
            held &= other.holds(rows.columns)
        near = np.flatnonzero(held)
        near = near[_near(values[near], condition.sign * condition.threshold)]
        won = rows.weights[near] * (rows.failing[near] * points + if_healthy[fitted.places[near]])
        limits = () if condition.term.operation else column.limits
        conditions[index] = _cut(condition, values[near], won, limits, slack)
    return Rule(tuple(conditions))


def _near(values: Values, threshold: float) -> Flags:
    if len(values) <= 2 * _NEAR:
        return np.ones(len(values), bool)
    stride = len(values) // _NEAR
    some = np.sort(values[::stride])
    ranks = np.searchsorted(some, threshold) + np.array([-1, 1]) * (_NEAR // stride)
    low, high = some[ranks.clip(0, len(some) - 1)]
    return (values >= low) & (values <= high)


def _cut(
    condition: Condition, values: Values, won: Floats, limits: Sequence[float], slack: float
) -> Condition:
    """`won` is the log likelihood that each row adds when the condition holds for it."""
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) < 2:
        return condition
    edges = distinct.astype(np.float64)
    nats = np.bincount(places, won)[::-1].cumsum()[::-1][1:]
    nats -= nats.max()
    if at_limit := set_at_limit(condition, limits, edges, nats > -_AS_GOOD_NATS - slack):
        return at_limit
    band = central_band(edges, nats).tolist()
    if slack > _AS_GOOD_NATS:
        near = np.flatnonzero(nats > -slack)
        lowest = float(np.nextafter(distinct[near[0]], np.float32(np.inf)))
        band = [min(band[0], lowest), band[1], max(band[2], edges[near[-1] + 1])]
    return set_within(condition, band, edges)
