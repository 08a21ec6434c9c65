"""1R (Holte, 1993): the one column whose intervals, each given to its commoner class, err least."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from rcm.challengers.items import Counts, Items, Numbers
from rcm.challengers.ruleset import RuleSet
from rcm.challengers.tuning import Tuning
from rcm.mining.sample import Sample

Parts = list[tuple[Numbers, Counts]]  # rules, each with its counts

_SMALL = 6  # Holte's: an interval needs this many of its commoner class


def one_rule(sample: Sample, tuning: Tuning) -> RuleSet:
    items = Items.thresholds(sample)
    counts, totals = items.count_each(items.everything), items.count(items.everything)
    cuts, categories = defaultdict(list), defaultdict[str, Parts](list)
    for item in range(0, len(items.rules), 2):
        column = sample.column[items.rules[item].columns[0]]
        if column.flag:
            categories[column.source].append(((item,), counts[:, item]))
        else:
            cuts[column.name].append(item)

    def errors(parts: Parts) -> float:
        rest = (totals - sum(own for _, own in parts)).clip(0)
        return sum(own.min() for _, own in parts) + rest.min()

    rivals = [*categories.values(), *(_intervals(each, counts) for each in cuts.values())]
    rules = [rule for rule, _ in min(rivals, key=errors, default=[])]
    return RuleSet.of(items, rules, tuning.apply == "vote")


def _intervals(cuts: list[int], counts: Counts) -> Parts:
    """From the items `>=` of one column, rising. Blanks are left to the default."""
    known = counts[:, cuts[0]] + counts[:, cuts[0] + 1]
    above = np.column_stack([known, counts[:, cuts], np.zeros(2)]).T
    edges = [0]
    for edge in range(1, len(cuts) + 1):
        interval, following = above[edges[-1]] - above[edge], above[edge] - above[edge + 1]
        if interval.max() >= _SMALL and following.argmax() != interval.argmax():
            edges.append(edge)
    edges.append(len(cuts) + 1)
    classes = (-np.diff(above[edges], axis=0)).argmax(axis=1)
    changes = np.flatnonzero(np.diff(classes)) + 1
    if not len(changes):
        return []
    edges = [0, *(edges[change] for change in changes), edges[-1]]
    lower, upper = [(), *((cut,) for cut in cuts)], [(), *((cut + 1,) for cut in cuts), ()]
    return [(lower[low] + upper[high], above[low] - above[high]) for low, high in pairwise(edges)]
