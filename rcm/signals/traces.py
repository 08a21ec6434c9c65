"""Small operations on one sensor's readings."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from rcm.records import Trace
from rcm.signals.kernels import Floats, as_of

_GOLDEN = (5**0.5 - 1) / 2


def aligned(values: Floats, trace: Trace, onto: Trace) -> Floats:
    """`values`, one for each reading of `trace`, as last known at each reading of `onto`."""
    return as_of(trace.starts, trace.times, values, onto.starts, onto.times)


def known_at(trace: Trace, onto: Trace, readings: NDArray[np.int64]) -> Floats:
    """The trace's values at some of the readings of `onto`."""
    if trace.times is onto.times:
        return trace.values[readings]
    return aligned(trace.values, trace, onto)[readings]


def asset_of(trace: Trace) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(trace.starts) - 1), np.diff(trace.starts))


def kept(trace: Trace, keep: NDArray[np.bool_]) -> Trace:
    """The trace with only some of its readings."""
    if keep.all():
        return trace
    starts = np.append(0, np.cumsum(keep))[trace.starts]
    return Trace(starts, trace.times[keep], trace.values[keep], trace.states)


def by_state(trace: Trace, numbers: list[float]) -> Floats:
    """A state sensor's readings, with each of its states replaced by the matching number."""
    codes = np.nan_to_num(trace.values, nan=len(numbers)).astype(np.int64)
    return np.array([*numbers, np.nan])[codes]


def spaced(values: NDArray[np.generic], most: int) -> np.ndarray:
    """At most about `most` of the values, from all over, in step with no daily rhythm."""
    if len(values) <= most:
        return values
    return values[(_scattered(most) * len(values)).astype(np.int64)]


@cache
def _scattered(count: int) -> Floats:
    return np.arange(count, dtype=np.float64) * _GOLDEN % 1


def quantiles(values: NDArray[np.generic], *shares: float) -> Floats:
    """As `np.quantile`, which takes several times as long as a sort."""
    ordered, places = np.sort(values), np.multiply(shares, len(values) - 1)
    low, high = (ordered[rounded(places).astype(np.int64)] for rounded in (np.floor, np.ceil))
    return low + (high - low) * (places % 1)
