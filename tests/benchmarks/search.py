"""Times `mine_rules` beside pyfim's eclat, and the counting kernel beside the machine's own rate.

python -m tests.benchmarks.search
"""

import timeit
from functools import partial

import fim
import numpy as np
import pandas as pd
from numba import njit

from rcm import mine_rules
from rcm.mining.bitsets import _popcount, count_hits

SHAPES = [(50_000, 100), (200_000, 200)]


def correlated_items(rows, items, seed=0):
    """Thresholds on sensors that share eight hidden causes; two of those drive rare failures."""
    random = np.random.default_rng(seed)
    causes = random.normal(size=(8, rows))
    flags = {
        f"item{n}": 0.7 * causes[n % 8] + 0.7 * random.normal(size=rows) > random.uniform(0.3, 1.5)
        for n in range(items)
    }
    risk = np.where((causes[0] > 1.2) & (causes[1] > 1.2), 0.45, 0.002)
    return pd.DataFrame(flags), random.random(rows) < risk


def best(work, repeat):
    return min(timeit.repeat(work, number=1, repeat=repeat))


def beside_eclat(rows, width):
    items, failed = correlated_items(rows, width)
    rules = mine_rules(items, failed, alpha=0.001)
    ours = best(lambda: mine_rules(items, failed, alpha=0.001), 7)
    # Making the transactions is left out of eclat's time.
    baskets = [np.flatnonzero(row).tolist() for row in np.column_stack([items, failed])]
    settings = {"supp": -5, "conf": 0, "zmin": 2, "zmax": 4, "appear": {None: "a", width: "c"}}
    theirs = best(lambda: fim.eclat(baskets, target="r", report="ab", **settings), 1)
    print(
        f"{rows:,} x {width}, {failed.mean():.2%} failures: {len(rules):,} rules in {ours:.4f} s; "
        f"eclat {theirs:.1f} s; {theirs / ours:.0f}x faster"
    )


@njit
def _by_the_kernel(bits, scratch):
    total = 0
    for left in range(len(bits)):
        for right in range(len(bits)):
            total += count_hits(bits[left], bits[right], scratch)
    return total


@njit
def _by_a_bare_loop(words, rounds):
    total = np.uint64(0)
    for mask in words[:rounds]:
        for place in range(len(words)):
            total += _popcount(words[place] & mask)
    return total


def kernel_rate():
    """On 200 items, of few enough rows to stay in a core's own cache and then of too many."""
    random = np.random.default_rng(0)
    words = random.integers(2**63, size=3_125, dtype=np.uint64)
    bare = len(words) ** 2 / best(lambda: _by_a_bare_loop(words, len(words)), 30)
    print(
        f"a bare AND-and-popcount loop in the first-level cache: {bare / 1e9:.1f} billion words/s"
    )
    for rows in (20_000, 200_000):
        bits = random.integers(2**63, size=(200, 1, rows // 64), dtype=np.uint64)
        kernel = 200 * bits.size / best(partial(_by_the_kernel, bits, bits[0, 0].copy()), 7)
        print(f"the kernel, {rows:,} rows: {kernel / 1e9:.1f}, {kernel / bare:.0%} of that")


if __name__ == "__main__":
    for shape in SHAPES:
        beside_eclat(*shape)
    kernel_rate()
