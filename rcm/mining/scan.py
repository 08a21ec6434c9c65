"""The kernel that finds, for each term, the threshold that best adds to a rule."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rcm.mining.rules import Values

Indices = NDArray[np.int64]
OPERATIONS = ("", "-", "*", "/")


@njit(cache=True, nogil=True)
def evidence(a: float, b: float, failing: float, healthy: float, least_rate: float) -> float:
    """The log likelihood ratio of a rule's table against chance; 0 unless its CCR exceeds 1.

    It tracks -log p closely, costs far less, and takes fractional counts. The failure rate where
    the rule holds is taken to be at least `least_rate`, so an imprecise one gains little.
    """
    if a * healthy <= b * failing:
        return 0.0
    usual, inside = failing / (failing + healthy), max(a / (a + b), least_rate)
    outside = (failing - a) / (failing + healthy - a - b)
    total = a * math.log(inside / usual) + (healthy - b) * math.log((1 - outside) / (1 - usual))
    if b > 0:
        total += b * math.log((1 - inside) / (1 - usual))
    if failing > a:
        total += (failing - a) * math.log(outside / usual)
    return max(total, 0.0)


@njit(cache=True, nogil=True, error_model="numpy")
def _gather(values: Values, term: Indices, cells: Indices, out: Values) -> None:
    left, right, operation = values[term[0]], values[term[2]], term[1]
    for place in range(len(cells)):
        value = left[cells[place]]
        if operation == 1:
            value -= right[cells[place]]
        elif operation == 2:
            value *= right[cells[place]]
        elif operation == 3:
            value /= right[cells[place]]
        out[place] = value


@njit(cache=True, nogil=True)
def _extremes(values: Values, starts: Indices, out: Values) -> None:
    """Row 0 of `out` gets each window's highest value, row 1 minus its lowest; -inf if blank."""
    for window in range(len(starts) - 1):
        high = low = np.float32(-np.inf)
        for place in range(starts[window], starts[window + 1]):
            value = values[place]
            high = value if value > high else high
            low = -value if -value > low else low
        out[0, window], out[1, window] = high, low


@njit(cache=True, nogil=True)
def term_extremes(
    values: Values, terms: Indices, cells: Indices, starts: Indices
) -> NDArray[np.float32]:
    """For each term and direction, how far each window goes: term, direction, window.

    `values` has a row for each column; a term is a row (column, operation, other column). Window
    `w` is made of `cells[starts[w]:starts[w + 1]]`. A threshold hits a window exactly when it
    hits this extreme.
    """
    out = np.empty((len(terms), 2, len(starts) - 1), np.float32)
    gathered = np.empty(len(cells), np.float32)
    for term in range(len(terms)):
        _gather(values, terms[term], cells, gathered)
        _extremes(gathered, starts, out[term])
    return out


@njit(cache=True, nogil=True)
def best_cuts(
    failing: Values,
    held: Values,
    healthy: Values,
    weights: tuple[float, float, float],
    totals: tuple[float, float],
    least_rate: float,
    most_cuts: int,
) -> tuple[NDArray[np.float64], Values]:
    """For each row, the greatest evidence of any cut `>=`, and that cut.

    The rows of all three are sorted: the extremes of the failing windows, the values at all their
    positions, and the extremes of the healthy windows. Each counts by its own of the `weights`.
    Cuts are tried where the failures lie.
    """
    scores, cuts = np.zeros(len(failing)), np.zeros(len(failing), np.float32)
    tried = held if held.shape[1] else failing
    stride = max(tried.shape[1] // most_cuts, 1)
    for row in range(len(failing)):
        below = held_below = healthy_below = 0
        last = np.float32(-np.inf)
        for place in range(0, tried.shape[1], stride):
            cut = tried[row, place]
            if cut == last or cut == np.inf:
                continue
            last = cut
            while failing[row, below] < cut:
                below += 1
            while held_below < held.shape[1] and held[row, held_below] < cut:
                held_below += 1
            while healthy_below < healthy.shape[1] and healthy[row, healthy_below] < cut:
                healthy_below += 1
            a = (failing.shape[1] - below) * weights[0] + (held.shape[1] - held_below) * weights[1]
            b = (healthy.shape[1] - healthy_below) * weights[2]
            score = evidence(min(a, totals[0]), b, totals[0], totals[1], least_rate)
            if score > scores[row]:
                scores[row], cuts[row] = score, cut
    return scores, cuts
