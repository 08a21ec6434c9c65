"""The kernels that find which condition best explains what a vote still gets wrong.

A set of rows is summed up by three numbers: `under`, the sum of 1 - p over its failing rows;
`over`, the sum of p over its healthy rows; and `spread`, the sum of p (1 - p) over both.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rcm.mining.rules import Values

EDGES = 63
BLANK = EDGES + 1


@njit(cache=True, nogil=True)
def bin_values(values: Values, edges: Values, out: NDArray[np.uint8]) -> None:
    """Count the edges up to each value. There are `EDGES` of them, sorted and padded with NaN."""
    for row in range(len(values)):
        value, place = values[row], 0
        for step in (32, 16, 8, 4, 2, 1):
            place += step * (edges[place + step - 1] <= value)
        out[row] = place if value == value else BLANK


@njit(cache=True, nogil=True, error_model="numpy")
def gain(under: float, over: float, spread: float) -> float:
    """The log likelihood won by giving these rows points of their own.

    They are taken for rows that all share one p, which makes this exact when they do. The usual
    quadratic estimate is far too high where a rare class is concerned.
    """
    if abs(under - over) < 1e-3:
        return 0.0
    p = min(max((spread - over) / (under - over), 1e-4), 1 - 1e-4)
    failing, healthy = max(under, 1e-9) / (1 - p), max(over, 1e-9) / p
    rate = failing / (failing + healthy)
    return failing * math.log(rate / p) + healthy * math.log(max(1 - rate, 1e-12) / (1 - p))


@njit(cache=True, nogil=True, error_model="numpy")
def _best_cuts(
    sums: NDArray[np.float64],
    direction: int,
    total_spread: float,
    gains: NDArray[np.float64],
    cuts: NDArray[np.int64],
) -> None:
    under, over, spread = 0.0, 0.0, 0.0
    for step in range(EDGES):
        added = step if direction else EDGES - step
        if sums[added, 2] == 0:
            continue
        under, over, spread = under + sums[added, 0], over + sums[added, 1], spread + sums[added, 2]
        # The other rows gain too, when the vote's base is fitted again.
        rest = (under - over) ** 2 / (2 * max(total_spread - spread, total_spread / 10))
        won, side = gain(under, over, spread) + rest, 1 if under < over else 0
        if won > gains[side]:
            gains[side], cuts[side] = won, added if direction else added - 1


@njit(cache=True, nogil=True)
def best_additions(
    bins: NDArray[np.uint8],
    rows: NDArray[np.intp],
    failing: NDArray[np.bool_],
    residuals: NDArray[np.float64],
    total_spread: float,
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """For each side, term and direction, the greatest gain of a cut among `rows`, and its edge.

    Side 0 speaks for failure and 1 against; direction 0 is `>=`. `residuals` has each row's
    share of `under` or `over`, and of `spread`; `total_spread` is over all rows.
    """
    gains, cuts = np.zeros((2, len(bins), 2)), np.zeros((2, len(bins), 2), np.int64)
    misses, spreads = residuals[0][rows], residuals[1][rows]
    slots, places = (~failing[rows]).view(np.uint8), rows.astype(np.uint32)
    sums = np.empty((BLANK + 1, 4))
    for term in range(len(bins)):
        sums[:] = 0
        binned = bins[term]
        for place in range(len(places)):
            found = binned[places[place]]
            sums[found, slots[place]] += misses[place]
            sums[found, 2] += spreads[place]
        for direction in range(2):
            _best_cuts(
                sums, direction, total_spread, gains[:, term, direction], cuts[:, term, direction]
            )
    return gains, cuts
