"""A decision tree, pruned as in C4.5, whose paths become simplified rules.

scikit-learn's tree has neither gain ratio, nor misclassification error, nor error-based pruning.
A node asks one item. A blank answers no, and as both `>=` and `<=` are on offer at every cut,
the tree learns on which side blanks belong.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, entr

from rcm.challengers.items import Counts, Items, Region
from rcm.challengers.ruleset import RuleSet
from rcm.challengers.tuning import Split, Tuning
from rcm.mining.sample import Sample

_LEAST_IN_A_LEAF = 2.0
_LEAST_GAIN = 1e-9
_CONFIDENCE = 0.25  # C4.5's: the chance that a leaf errs more often than is estimated

# Each takes the classes' shares.
IMPURITIES: dict[Split, Callable[[Counts], Counts]] = {
    "gini": lambda shares: 1 - (shares**2).sum(axis=0),
    "entropy": lambda shares: entr(shares).sum(axis=0),
    "gain-ratio": lambda shares: entr(shares).sum(axis=0),
    "error": lambda shares: 1 - shares.max(axis=0),
}


@dataclass(frozen=True)
class Node:
    counts: Counts
    item: int = -1
    branches: tuple["Node", ...] = ()  # where the item holds, then where it does not

    @property
    def expected_errors(self) -> float:
        if self.branches:
            return sum(branch.expected_errors for branch in self.branches)
        return self.counts.sum() * _pessimistic_rate(self.counts.max(), self.counts.min())


def tree(sample: Sample, tuning: Tuning) -> RuleSet:
    items = Items.thresholds(sample)
    root = pruned(grown(items, items.everything, tuning.split, tuning.max_depth))
    rules = _simplified(items, list(paths(root)))
    return RuleSet.of(items, rules, tuning.apply == "vote", in_turn=True)


def grown(items: Items, region: Region, split: Split, depth: int) -> Node:
    """Stops at a pure node, at the depth, and where no split leaves enough on both sides."""
    counts = items.count(region)
    if not (depth and counts.all()):
        return Node(counts)
    merits = split_merits(counts, items.count_each(region), split, items.columns)
    if not merits.any():
        return Node(counts)
    # Of an item and its opposite, ask the one that picks out fewer rows: it makes the rule.
    best = np.flatnonzero(merits >= merits.max() - _LEAST_GAIN)[:2].tolist()
    item = min(best, key=lambda each: items.count(items.where([each], region)).sum())
    held = items.where([item], region)
    branches = tuple(grown(items, part, split, depth - 1) for part in (held, region.less(held)))
    return Node(counts, item, branches)


def split_merits(counts: Counts, held: Counts, split: Split, columns: NDArray[np.intp]) -> Counts:
    """The fall in impurity from each item, whose column is given; 0 if it may not be used."""
    parts = np.stack([held, (counts[:, None] - held).clip(0)], axis=1)  # class, branch, item
    sizes, impurity = parts.sum(axis=0), IMPURITIES[split]
    shares = sizes / counts.sum()
    after = (shares * impurity(parts / sizes.clip(_LEAST_GAIN))).sum(axis=0)
    gains = impurity(counts / counts.sum()) - after
    usable = (sizes.min(axis=0) >= _LEAST_IN_A_LEAF) & (gains > _LEAST_GAIN)
    if split != "gain-ratio" or not usable.any():
        return gains * usable
    # A ratio alone favours shaving off a few rows. So, as in C4.5, each column enters its cut of
    # most gain, pays for having had a choice, and must then gain at least the average.
    best = np.zeros(columns.max() + 1)
    np.maximum.at(best, columns, gains * usable)
    choices = np.bincount(columns, usable).clip(2) / 2
    usable &= gains >= best[columns] - _LEAST_GAIN
    gains -= np.log(choices[columns]) / counts.sum()
    usable &= gains > 0
    usable &= gains >= gains.sum(where=usable) / max(usable.sum(), 1) - _LEAST_GAIN
    return np.divide(gains, entr(shares).sum(axis=0), out=np.zeros_like(gains), where=usable)


def pruned(node: Node) -> Node:
    """From the bottom up, a leaf replaces any subtree that is not expected to err less."""
    whole = Node(node.counts, node.item, tuple(map(pruned, node.branches)))
    return min(Node(node.counts), whole, key=lambda each: each.expected_errors)


def paths(node: Node, asked: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    """The tree as an ordered list. A path needs only its yeses: earlier rules imply its noes."""
    if node.branches:
        yield from paths(node.branches[0], (*asked, node.item))
        yield from paths(node.branches[1], asked)
    elif asked:
        yield asked


def _simplified(items: Items, rules: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """Each rule without the conditions that do not lower its expected rate of error."""
    simple, left = [], items.everything
    for rule in rules:
        if (counts := items.count(items.where(rule, left))).any():
            simple.append(_shortened(items, rule, left, int(counts.argmax())))
            left = left.less(items.where(simple[-1], left))
    return simple


def _shortened(items: Items, rule: tuple[int, ...], left: Region, side: int) -> tuple[int, ...]:
    def rate(conditions: tuple[int, ...]) -> float:
        counts = items.count(items.where(conditions, left))
        return _pessimistic_rate(counts[side], counts[1 - side])

    while len(rule) > 1:
        shorter = min((rule[:place] + rule[place + 1 :] for place in range(len(rule))), key=rate)
        if rate(shorter) > rate(rule):
            break
        rule = shorter
    return rule


def _pessimistic_rate(right: float, wrong: float) -> float:
    """The upper confidence limit of the binomial rate of error."""
    return float(betaincinv(wrong + 1, right, 1 - _CONFIDENCE))
