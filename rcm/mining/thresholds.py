"""Setting a condition's threshold: where it predicts best, at a number a person would set."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rcm.mining.rules import Condition, Values
from rcm.mining.uncovered import Side, Uncovered

Floats = NDArray[np.float64]

# How much less likely a threshold is to be the right one for each failure that it loses. A
# window's extreme is a noisier guide than a row's value.
_NATS_A_ROW = 1.5
_NATS_A_WINDOW = 0.75
_HEALTHY_BELOW = 200  # thresholds tried below the lowest failure
_EDGES = 200  # and among the values that failing windows pass through
_EARLINESS = 0.12  # the share of a catch that is earned by holding all through the window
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
    held, sign = _held(uncovered.failing, condition, others), condition.sign
    failing, healthy = _extremes(held), _extremes(_held(uncovered.healthy, condition, others))
    if not len(failing):
        return condition
    through = np.sort(held[np.isfinite(held)])
    near = healthy[max(np.searchsorted(healthy, failing[0]) - _HEALTHY_BELOW, 0) :]
    edges = np.unique(np.concatenate([near, failing, through[:: len(through) // _EDGES + 1]]))
    edges = edges[edges <= failing[-1]]
    if len(edges) == 1:
        return replace(condition, threshold=sign * roundest(edges[0], edges[0], edges[0]))
    # A threshold above edges[i], up to edges[i + 1], hits the same windows as edges[i + 1]. The
    # lowest edge itself would make the condition idle.
    caught, false_alerts, early = (
        len(values) - np.searchsorted(values, edges[1:]) for values in (failing, healthy, through)
    )
    cost = false_alert_cost * uncovered.healthy.windows.weight
    gains = caught - cost * false_alerts
    if at_limit := set_at_limit(condition, limits, edges, gains >= gains.max() - 1):
        return at_limit
    gains -= _EARLINESS * (caught - early / uncovered.positions)
    sharpness = _NATS_A_ROW if uncovered.positions == 1 else _NATS_A_WINDOW
    nats = (gains - gains.max()) * sharpness / math.sqrt(max(cost, 1))
    return set_within(condition, central_band(edges, nats).tolist(), edges)


def set_at_limit(
    condition: Condition, limits: Sequence[float], edges: Floats, good: NDArray[np.bool_]
) -> Condition | None:
    """The condition at the first of the limits that lies in a `good` gap between the edges."""
    for limit in limits:
        gap = np.searchsorted(edges, np.float32(condition.sign * limit)) - 1
        if 0 <= gap < len(good) and good[gap]:
            return replace(condition, threshold=limit)
    return None


def set_within(condition: Condition, band: Sequence[float], edges: Floats) -> Condition:
    """The condition at the roundest number of the band, in the step that values are recorded in."""
    if (grid := _resolution(edges)) is not None:
        band = [math.ceil(value / grid) * grid for value in band]
    return replace(condition, threshold=condition.sign * roundest(*band) + 0.0)


def _held(side: Side, condition: Condition, others: Sequence[Condition]) -> Values:
    """By window and position: the term's signed value where the other conditions hold."""
    held = side.holds(others)
    rows = held.any(axis=1)
    columns = {name: side.windows.columns[name][rows] for name in condition.term.columns}
    return np.where(held[rows], condition.sign * condition.term.values(columns), np.nan)


def _extremes(held: Values) -> Floats:
    """How far each window goes, sorted."""
    extremes = np.fmax.reduce(held, axis=1)
    return np.sort(extremes[np.isfinite(extremes)]).astype(np.float64)


def central_band(edges: Floats, nats: Floats) -> Floats:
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
        size = np.abs(scaled).max()
        if 1 <= size < 1e5 and np.abs(scaled - scaled.round()).max() < 1e-7 * size + 1e-6:
            return 10.0**-decimals
    return None


def roundest(low: float, middle: float, high: float) -> float:
    """The number with the fewest digits from `low` to `high`, nearest to `middle`."""
    size = max(abs(low), abs(high))
    if low <= 0 <= high:
        return 0.0
    for decimals in range(-math.floor(math.log10(size)), 8 - math.floor(math.log10(size))):
        rounded = round(float(middle), decimals)
        if np.float32(low) <= np.float32(rounded) <= np.float32(high):
            return rounded
    return float(middle)
