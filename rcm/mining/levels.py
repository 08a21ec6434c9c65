"""The kernels that grow rules by one item, a level at a time."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rcm.mining.bitsets import Bits, count_hits, intersect
from rcm.mining.fisher import log_p, significant

Counts = NDArray[np.int64]


@njit(cache=True, nogil=True)
def _find_without(rules: NDArray[np.int32], rule: NDArray[np.int32], skipped: int) -> int:
    """The row of the sorted `rules` that is `rule` less one of its items, or -1."""
    low, high = 0, len(rules)
    while low < high:
        middle = (low + high) // 2
        order = 0
        for place in range(rules.shape[1]):
            order = rules[middle, place] - rule[place + (place >= skipped)]
            if order:
                break
        if order == 0:
            return middle
        if order < 0:
            low = middle + 1
        else:
            high = middle
    return -1


@njit(cache=True, nogil=True)
def _earns_every_place(
    a: int,
    b: int,
    shorter: Counts,
    counts: Counts,
    log_alpha: float,
    remainders: NDArray[np.float64],
) -> bool:
    for row in shorter:
        if not significant(a, b, counts[row, 0] - a, counts[row, 1] - b, log_alpha, remainders):
            return False
    return True


@njit(cache=True, nogil=True)
def grow(
    failing: Bits,
    healthy: Bits,
    totals: tuple[int, int],
    rules: NDArray[np.int32],
    counts: Counts,
    sibling_ends: Counts,
    span: tuple[int, int],
    least_a: int,
    tested: bool,
    aggressive: bool,
    log_alpha: float,
    remainders: NDArray[np.float64],
    out: Counts,
) -> int:
    """Join each of the sorted `rules` in `span` with its later siblings, and keep what passes.

    Writes a row of `out` (parent, item added, a, b) for each rule kept and returns how many.
    """
    length = rules.shape[1]
    rule = np.empty(length + 1, np.int32)
    shorter = np.empty(length + 1, np.int64)
    parent_failing = np.empty(failing.shape[1:], np.uint64)
    parent_healthy = np.empty(healthy.shape[1:], np.uint64)
    scratch = np.empty(max(failing.shape[2], healthy.shape[2]), np.uint64)
    kept = 0
    for parent in range(span[0], span[1]):
        for place in range(length):
            rule[place] = rules[parent, place]
        intersect(failing, rules[parent], parent_failing)
        healthy_ready = False
        for sibling in range(parent + 1, sibling_ends[parent]):
            item = rule[length] = rules[sibling, length - 1]
            a = count_hits(parent_failing, failing[item], scratch)
            if a < least_a:
                continue
            shorter[length], shorter[length - 1] = parent, sibling
            complete = True
            for skipped in range(length - 1):
                shorter[skipped] = _find_without(rules, rule, skipped)
                complete &= shorter[skipped] >= 0
            if not complete:
                continue
            # No rule can beat its own table with b = 0, so try that before the long healthy words.
            if aggressive and not _earns_every_place(a, 0, shorter, counts, log_alpha, remainders):
                continue
            if not healthy_ready:
                intersect(healthy, rules[parent], parent_healthy)
                healthy_ready = True
            b = count_hits(parent_healthy, healthy[item], scratch)
            c, d = totals[0] - a, totals[1] - b
            if aggressive and not _earns_every_place(a, b, shorter, counts, log_alpha, remainders):
                continue
            if tested and not (a * d > b * c and significant(a, b, c, d, log_alpha, remainders)):
                continue
            out[kept, 0], out[kept, 1], out[kept, 2], out[kept, 3] = parent, item, a, b
            kept += 1
    return kept


@njit(cache=True, nogil=True)
def judge(
    counts: Counts, totals: tuple[int, int], log_alpha: float, remainders: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """For each row (a, b): log p, and whether p < alpha and CCR > 1."""
    logs, passes = np.empty(len(counts)), np.empty(len(counts), np.bool_)
    for row in range(len(counts)):
        a, b = counts[row, 0], counts[row, 1]
        c, d = totals[0] - a, totals[1] - b
        logs[row] = log_p(a, b, c, d, remainders)
        passes[row] = a * d > b * c and significant(a, b, c, d, log_alpha, remainders)
    return logs, passes
