"""Cutting a column of numbers into ranges, for learners that take no thresholds of their own."""

import math

import numpy as np
from numpy.typing import NDArray

from rcm.mining.rules import Values
from rcm.mining.thresholds import roundest

QUANTILE_BINS = 5
_MOST_ENTROPY_CUTS = 31


def quantile_cuts(values: Values) -> list[float]:
    """Cuts that leave about as many rows in each bin. A value on a cut belongs above it."""
    ordered = np.sort(values[np.isfinite(values)])
    cuts = set()
    for part in range(1, QUANTILE_BINS) if len(ordered) else ():
        value = ordered[part * len(ordered) // QUANTILE_BINS]
        # The lowest value has nothing below it, so its cut goes above.
        place = int(np.searchsorted(ordered, value) or np.searchsorted(ordered, value, "right"))
        if place < len(ordered):
            cuts.add(_between(ordered[place - 1], ordered[place]))
    return sorted(cuts)


def entropy_cuts(values: Values, classes: NDArray[np.intp]) -> list[float]:
    """Fayyad and Irani's cuts: split where entropy falls most, while that passes their MDL test."""
    known = np.isfinite(values)
    distinct, places = np.unique(values[known], return_inverse=True)
    below = np.zeros((len(distinct) + 1, classes.max() + 1))
    np.add.at(below, (places + 1, classes[known]), 1)
    below = below.cumsum(axis=0)
    cuts: list[float] = []
    spans = [(0, len(distinct))]
    while spans and len(cuts) < _MOST_ENTROPY_CUTS:
        first, end = spans.pop(0)
        if split := _best_split(below[first : end + 1] - below[first]):
            cuts.append(_between(distinct[first + split - 1], distinct[first + split]))
            spans += [(first, first + split), (first + split, end)]
    return sorted(cuts)


def _best_split(below: NDArray[np.float64]) -> int:
    """The number of distinct values to leave on the left; 0 if no split pays."""
    if len(below) < 3:
        return 0
    whole, left = below[-1], below[1:-1]
    right, size = whole - left, whole.sum()
    after = (left.sum(axis=1) * _entropy(left) + right.sum(axis=1) * _entropy(right)) / size
    best = int(after.argmin())
    bits = [np.count_nonzero(part) * _entropy(part) for part in (whole, left[best], right[best])]
    classes = int(np.count_nonzero(whole))
    price = math.log2(size - 1) + math.log2(3**classes - 2) - bits[0] + bits[1] + bits[2]
    return best + 1 if _entropy(whole) - after[best] > price / size else 0


def _entropy(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def _between(low: np.float32, high: np.float32) -> float:
    """The roundest number above `low`, up to `high`."""
    above = float(np.nextafter(low, high))
    return roundest(above, (above + float(high)) / 2, float(high))
