"""CN2 (Clark and Boswell, 1991): for each class, a beam search for one rule after another."""

import numpy as np
from scipy.special import rel_entr

from rcm.challengers.items import FAILING, HEALTHY, Counts, Items, Numbers, Region
from rcm.challengers.ruleset import RuleSet
from rcm.challengers.tuning import Tuning
from rcm.mining.sample import Sample

_BEAM = 5
_MAX_LENGTH = 4
_MOST_RULES = 30  # for each class
_SIGNIFICANT = 6.63  # chi-squared with one degree of freedom, at 99%


def cn2(sample: Sample, tuning: Tuning) -> RuleSet:
    items, found = Items.thresholds(sample), []
    for side in (FAILING, HEALTHY):
        left = items.everything
        for _ in range(_MOST_RULES):
            if not (rule := _best_rule(items, left, side)):
                break
            found.append((_laplace(items.count(items.where(rule, items.everything)), side), rule))
            # The other class stays, so that each rule is right by itself and order does not matter.
            left = left.less(items.where(rule, left), [side])
    rules = [rule for _, rule in sorted(found, reverse=True)]
    return RuleSet.of(items, rules, tuning.apply != "list")


def _best_rule(items: Items, left: Region, side: int) -> Numbers:
    """The significant rule of highest Laplace accuracy that is right more often than not."""
    totals, beam = items.count(left), list[Numbers]([()])
    best, to_beat = beam[0], 0.5
    for _ in range(_MAX_LENGTH):
        if not (beam and totals.all() and items.rules):
            break
        counts = np.hstack([items.count_each(items.where(rule, left)) for rule in beam])
        merits = _laplace(counts, side)
        rivals = np.flatnonzero(merits > to_beat)
        rivals = rivals[_likelihood_ratio(counts[:, rivals], totals, side) >= _SIGNIFICANT]
        width = len(items.rules)
        if len(rivals):
            winner = int(rivals[merits[rivals].argmax()])
            best, to_beat = (*beam[winner // width], winner % width), merits[winner]
        # A rule is worth extending only if, made pure, it would beat the best.
        hopeful = np.flatnonzero((counts[side] + 1) / (counts[side] + 2) > to_beat)
        distinct = np.unique(-merits[hopeful], return_index=True)[1][:_BEAM]
        beam = [(*beam[each // width], each % width) for each in hopeful[distinct].tolist()]
    return best


def _laplace(counts: Counts, side: int) -> Counts:
    return (counts[side] + 1) / (counts.sum(axis=0) + 2)


def _likelihood_ratio(counts: Counts, totals: Counts, side: int) -> Counts:
    """Against the classes' usual shares; 0 for a rule that has no more of its class than usual."""
    expected = np.outer(totals / totals.sum(), counts.sum(axis=0))
    return 2 * rel_entr(counts, expected).sum(axis=0) * (counts[side] > expected[side])
