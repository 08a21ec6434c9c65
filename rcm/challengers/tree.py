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

from rcm.challengers.items import FAILING, Counts, Items, Numbers, Region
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
        # At the upper confidence limit of the leaf's binomial rate of error.
        wrong, right = np.sort(self.counts)
        return (wrong + right) * betaincinv(wrong + 1, right, 1 - _CONFIDENCE)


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
    each = items.count_each(region)
    if items.sample.failing.values.shape[2] > 1:
        # One bad snapshot marks its window, but one good snapshot does not clear it.
        each *= each[FAILING] * counts.sum() > counts[FAILING] * each.sum(axis=0)
    merits = split_merits(counts, each, split, items.columns)
    if not merits.any():
        return Node(counts)
    # Of an item and its opposite, ask the one that picks out fewer rows: it makes the rule.
    best = np.flatnonzero(merits >= merits.max() - _LEAST_GAIN)[:2].tolist()
    item = min(best, key=lambda number: each[:, number].sum())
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


def paths(node: Node, asked: Numbers = ()) -> Iterator[Numbers]:
    """The tree as an ordered list. A path needs only its yeses: earlier rules imply its noes."""
    if node.branches:
        yield from paths(node.branches[0], (*asked, node.item))
        yield from paths(node.branches[1], asked)
    elif asked:
        yield asked


def _simplified(items: Items, rules: list[Numbers]) -> list[Numbers]:
    """Without each rule and condition that the list as a whole errs no more without."""
    left, failing = items.everything, []
    for rule in [*rules, ()]:
        leaf = items.where(rule, left)
        left = left.less(leaf)
        failing.append(items.count(leaf).argmax() == FAILING)
    # For each rule, where those after it would foretell a failure.
    later = [items.everything if failing.pop() else left]
    for rule, fails in zip(rules[:0:-1], failing[:0:-1], strict=True):
        later.append(_alerts(items.where(rule, items.everything), fails, later[-1]))
    simple, left = [], items.everything
    for rule, fails in zip(rules, failing, strict=True):
        if rule := _shortened(items, rule, fails, left, later.pop() & left):
            simple.append(rule)
            left = left.less(items.where(rule, left))
    return simple


def _alerts(held: Region, fails: bool, otherwise: Region) -> Region:
    return otherwise | held if fails else otherwise.less(held)


def _shortened(items: Items, rule: Numbers, fails: bool, left: Region, later: Region) -> Numbers:
    """Empty if the rule is not needed at all."""

    def margin(own: Numbers) -> float:
        alerts = _alerts(items.where(own, left), fails, later) if own else later
        caught, false_alerts = items.count(alerts)
        return caught - false_alerts

    while rule:
        rivals = [(), *(rule[:place] + rule[place + 1 :] for place in range(len(rule)))]
        if margin(shorter := max(rivals, key=margin)) < margin(rule) - _LEAST_GAIN:
            break
        rule = shorter
    return rule
