"""The SPARCCC search: every significant rule that is positively correlated with the class."""

import math
import warnings
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from rcm.mining.bitsets import ItemBits, count_each
from rcm.mining.fisher import log_factorial_remainders
from rcm.mining.levels import Counts, grow, judge
from rcm.threads import map_threads

Search = Literal["simple", "aggressive", "support"]

# Bounds on one level. Past them only the most significant rules are grown or kept.
MOST_CANDIDATES = 20_000_000
MOST_WORDS = 100_000_000_000
MOST_RULES = 1_000_000
_CANDIDATES_A_TASK = 8_192


@dataclass(frozen=True)
class Level:
    """Rules of one length, as sorted rows of item numbers."""

    items: NDArray[np.int32]
    counts: Counts  # a, b
    log_p: NDArray[np.float64]

    def only(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Level":
        return Level(self.items[rows], self.counts[rows], self.log_p[rows])

    def best(self, count: int) -> "Level":
        return self.only(np.sort(np.argsort(self.log_p, kind="stable")[:count]))

    def sibling_ends(self) -> Counts:
        """For each rule, the end of the run of rules that differ only in their last item."""
        changes = (self.items[1:, :-1] != self.items[:-1, :-1]).any(axis=1)
        ends = np.append(np.flatnonzero(changes) + 1, len(self.items))
        return np.repeat(ends, np.diff(ends, prepend=0))

    def joins(self) -> Counts:
        return self.sibling_ends() - np.arange(1, len(self.items) + 1)


@dataclass(frozen=True)
class Found:
    levels: list[Level]
    candidates: int  # the rules that were examined
    left_out: tuple[str, ...]  # empty when the search was complete


def find_rules(
    bits: ItemBits, alpha: float, max_length: int, search: Search, least_support: int = 1
) -> Found:
    totals = (bits.failing_count, bits.healthy_count)
    remainders, log_alpha = log_factorial_remainders(sum(totals)), math.log(alpha)
    tested = search != "support"
    pure = np.arange(totals[0] + 1)[:, None] * np.array([1, 0])
    possible = judge(pure, totals, log_alpha, remainders)[1]
    least_a = max(least_support, int((~possible).sum()) if tested else 1)
    budget = min(MOST_CANDIDATES, MOST_WORDS // max(math.prod(bits.healthy.shape[1:]), 1))

    def grown(level: Level) -> tuple[NDArray[np.int32], Counts]:
        ends, before = level.sibling_ends(), np.append(0, np.cumsum(level.joins()))

        def task(span: tuple[int, int]) -> Counts:
            out = np.empty((before[span[1]] - before[span[0]], 4), np.int64)
            kept = grow(
                bits.failing, bits.healthy, totals, level.items, level.counts, ends, span,
                least_a, tested, search == "aggressive", log_alpha, remainders, out,
            )  # fmt: skip
            return out[:kept].copy()

        marks = np.searchsorted(before, np.arange(0, before[-1], _CANDIDATES_A_TASK))
        spans = list(pairwise([*np.unique(marks).tolist(), len(ends)]))
        rows = np.concatenate([np.empty((0, 4), np.int64), *map_threads(task, spans)])
        items = np.column_stack([level.items[rows[:, 0]], rows[:, 1].astype(np.int32)])
        return items, np.ascontiguousarray(rows[:, 2:])

    items = np.arange(len(bits.failing), dtype=np.int32)[:, None]
    counts = np.column_stack([count_each(bits.failing), count_each(bits.healthy)])
    levels, left_out, candidates = [], [], len(items)
    for length in range(1, max_length + 1):
        logs, passes = judge(counts, totals, log_alpha, remainders)
        level, supported = Level(items, counts, logs), counts[:, 0] >= least_a
        kept = level.only(passes & supported)
        if (excess := len(kept.items) - MOST_RULES) > 0:
            left_out.append(f"the {excess:,} least significant rules of {length} items")
            kept = kept.best(MOST_RULES)
        levels.append(kept)
        frontier = kept if tested else level.only(supported)
        if length == max_length or len(frontier.items) < 2:
            break
        size = len(frontier.items)
        while frontier.joins().sum() > budget:
            frontier = frontier.best(len(frontier.items) * 4 // 5)
        if excess := size - len(frontier.items):
            left_out.append(
                f"longer rules built on the {excess:,} least significant rules of length {length}"
            )
        candidates += int(frontier.joins().sum())
        items, counts = grown(frontier)
    return Found(levels, candidates, tuple(left_out))


def mine_rules(
    items: pd.DataFrame,
    target: ArrayLike,
    alpha: float = 0.05,
    max_length: int = 3,
    search: Search = "aggressive",
    min_support: int = 1,
) -> pd.DataFrame:
    """Every rule `items -> target` with Fisher's p < `alpha` and CCR > 1, most significant first.

    `search` says what else a rule needs: "simple", that every rule one item shorter was kept;
    "aggressive", also that each of its items significantly improves the rule without it;
    "support", nothing. Under all three it covers at least `min_support` rows of the target.

    The columns are `items`, `a`, `b`, `c`, `d`, `log_p` and `ccr`. `attrs["candidates"]` counts the
    rules examined. A search that would explode is cut short: it warns, and `attrs["left_out"]`
    says what is missing.
    """
    flags = _checked_target(items, target)
    if not 0 < alpha <= 1 or max_length < 1 or min_support < 1:
        raise ValueError("alpha must lie in (0, 1]; max_length and min_support must be at least 1")
    if search not in get_args(Search):
        raise ValueError(f"search must be one of {', '.join(get_args(Search))}, not {search!r}")
    bits = ItemBits.of_table(items.to_numpy(bool).T, flags)
    found = find_rules(bits, alpha, max_length, search, min_support)
    if found.left_out:
        warnings.warn(f"The search left out {' and '.join(found.left_out)}.", stacklevel=2)
    rules = _as_frame(found, items.columns.to_numpy(object), bits)
    rules.attrs.update(candidates=found.candidates, left_out=found.left_out)
    return rules


def _checked_target(items: pd.DataFrame, target: ArrayLike) -> NDArray[np.bool_]:
    values = np.asarray(target)
    if values.shape != (len(items),):
        raise ValueError(f"target has shape {values.shape}, but items has {len(items)} rows")
    if values.dtype != bool and (pd.isna(values).any() or not np.isin(values, (0, 1)).all()):
        raise ValueError("target must hold only true and false, such as labels == 'failed'")
    for place, dtype in enumerate(items.dtypes):
        if dtype != np.dtype(bool) and not items.iloc[:, place].isin((0, 1)).all():
            raise ValueError(
                f"item {items.columns[place]!r} must hold only true and false. "
                "SparcccClassifier makes items from numbers, text and blanks."
            )
    return values.astype(bool, copy=False)


def _as_frame(found: Found, names: NDArray[np.object_], bits: ItemBits) -> pd.DataFrame:
    rules = (rule for level in found.levels for rule in zip(*names[level.items.T], strict=True))
    logs = np.concatenate([level.log_p for level in found.levels])
    order = np.argsort(logs, kind="stable")
    a, b = np.concatenate([level.counts for level in found.levels])[order].T
    with np.errstate(divide="ignore"):
        ccr = a * bits.healthy_count / (b * bits.failing_count)
    return pd.DataFrame(
        {
            "items": np.fromiter(rules, object, len(logs))[order],
            "a": a,
            "b": b,
            "c": bits.failing_count - a,
            "d": bits.healthy_count - b,
            "log_p": logs[order],
            "ccr": ccr,
        }
    )
