"""Age by a usage meter, such as running hours or cycles."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rcm.records import Trace


def usage_at(trace: Trace, row: NDArray[np.intp], times: NDArray[np.int64]) -> NDArray[np.float64]:
    """The use that asset `row[i]` of the trace had seen by `times[..., i]`; NaN with no meter.

    Only differences have meaning. Outside its readings, an asset is taken to run at its mean pace.
    """
    usage = np.full(times.shape, np.nan)
    order = np.argsort(row, kind="stable")
    cuts = np.searchsorted(row[order], np.arange(len(trace.starts)))
    for asset in np.flatnonzero(np.diff(cuts)):
        own = slice(trace.starts[asset], trace.starts[asset + 1])
        read, total = _running_total(trace.times[own], trace.values[own])
        if len(read) < 2:
            continue
        mine = order[cuts[asset] : cuts[asset + 1]]
        wanted = times[..., mine]
        outside = wanted - np.clip(wanted, read[0], read[-1])
        pace = total[-1] / (read[-1] - read[0])
        usage[..., mine] = np.interp(wanted, read, total) + outside * pace
    return usage


def _running_total(times: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
    """Use since the first reading, through resets, dropouts to zero and single wrong entries."""
    dropout = (values == 0) & (np.fmax.accumulate(values) > 0)
    good = ~np.isnan(values) & ~dropout
    times, values = times[good], values[good]
    if len(values) > 2:
        before, own, after = sliding_window_view(values, 3).T
        stray = (before <= after) & ((own < before) | (own > after))
        good = ~np.pad(stray, 1)
        times, values = times[good], values[good]
    rise = np.diff(values, prepend=values[:1])
    # After a reset the meter shows the use since; a smaller fall is a correction.
    restarted = np.where(values < -rise, values, 0)
    return times, np.cumsum(np.where(rise < 0, restarted, rise))
