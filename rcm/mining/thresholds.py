"""Setting a condition's threshold: where it predicts best, at a number a person would set."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rcm.mining.rules import Condition
from rcm.mining.uncovered import Side, Uncovered

Floats = NDArray[np.float64]

# How much less likely a threshold is to be the right one for each failure that it loses.
_NATS_A_FAILURE = 1.5
_EARLINESS = 0.1  # the share of a catch that is earned by holding all through the window
_PLAUSIBLE_NATS = 8.0
_BAND = (0.35, 0.5, 0.65)


def settle(
    condition: Condition,
    others: Sequence[Condition],
    uncovered: Uncovered,
    false_alert_cost: float,
    limits: Sequence[float] = (),
) -> Condition:
    """Move the threshold to the middle of those that do about equally well, and round it.

    The single best cut on the training windows hugs one failure and so misses the next one that
    falls a little short. `false_alert_cost` is in failures caught.
    """
    failing = _extremes(uncovered.failing, condition, others)
    healthy = _extremes(uncovered.healthy, condition, others)
    if not len(failing):
        return condition
    below = healthy[: np.searchsorted(healthy, failing[0])][-200:]
    edges = np.unique(np.concatenate([below, failing, healthy[healthy >= failing[0]]]))
    edges = edges[edges <= failing[-1]]
    # A threshold above edges[i - 1], up to edges[i], hits the same windows as edges[i].
    caught = len(failing) - np.searchsorted(failing, edges)
    false_alerts = len(healthy) - np.searchsorted(healthy, edges)
    cost = false_alert_cost * uncovered.healthy.windows.weight
    if uncovered.positions > 1:
        held = uncovered.failing.holds(others)
        values = np.sort(
            condition.sign * condition.term.values(uncovered.failing.windows.columns)[held]
        )
        values = values[np.isfinite(values)]
        through = (len(values) - np.searchsorted(values, edges)) / uncovered.positions
        caught = (1 - _EARLINESS) * caught + _EARLINESS * through
    nats = (caught - cost * false_alerts) * _NATS_A_FAILURE / math.sqrt(max(cost, 1))
    if len(edges) == 1:
        return replace(
            condition, threshold=condition.sign * _roundest(edges[0], edges[0], edges[0])
        )
    # The lowest edge would make the condition idle, and has no gap below it to round in.
    nats = nats[1:] - nats[1:].max()
    for limit in limits:
        gap = np.searchsorted(edges, np.float32(condition.sign * limit)) - 1
        if 0 <= gap < len(nats) and nats[gap] > -_NATS_A_FAILURE - 1e-9:
            return replace(condition, threshold=limit)
    low, middle, high = _band(edges, nats)
    if (grid := _resolution(edges)) is not None:
        low, middle, high = (math.ceil(value / grid) * grid for value in (low, middle, high))
    return replace(condition, threshold=condition.sign * _roundest(low, middle, high) + 0.0)


def _extremes(side: Side, condition: Condition, others: Sequence[Condition]) -> Floats:
    """How far each window that the other conditions hit goes, sorted."""
    held = side.holds(others)
    rows = held.any(axis=1)
    columns = {name: side.windows.columns[name][rows] for name in condition.term.columns}
    values = np.where(held[rows], condition.sign * condition.term.values(columns), np.nan)
    extremes = np.fmax.reduce(values, axis=1)
    return np.sort(extremes[np.isfinite(extremes)]).astype(np.float64)


def _band(edges: Floats, nats: Floats) -> Floats:
    """The central part of the thresholds, each gap weighted by how well it does and its width."""
    widths = np.diff(edges)
    usual = widths[nats > -_PLAUSIBLE_NATS].mean()
    # Half by rank and half by width: a wide empty gap counts, but one outlier does not decide.
    mass = np.exp(nats) * (1 + widths / usual)
    total = np.append(0, np.cumsum(mass))
    return np.interp(np.array(_BAND) * total[-1], total, edges)


def _resolution(values: Floats) -> float | None:
    """The step in which the values are recorded, if it is a whole number or a short decimal."""
    for decimals in range(4):
        scaled = values * 10**decimals
        if np.abs(scaled).max() < 1e5 and np.abs(scaled - scaled.round()).max() < 1e-2 * (
            np.abs(scaled).max() / 1e5
        ) + 1e-6 and np.abs(scaled).max() >= 1:  # fmt: skip
            return 10.0**-decimals
    return None


def _roundest(low: float, middle: float, high: float) -> float:
    """The number with the fewest digits from `low` to `high`, nearest to `middle`."""
    size = max(abs(low), abs(high))
    if low <= 0 <= high:
        return 0.0
    for decimals in range(-math.floor(math.log10(size)), 8 - math.floor(math.log10(size))):
        rounded = round(float(middle), decimals)
        if np.float32(low) <= np.float32(rounded) <= np.float32(high):
            return rounded
    return float(middle)
