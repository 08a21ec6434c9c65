"""Adding up a few columns that each move as a failure nears, but each only noisily.

Their weighted sum crosses a threshold at a steadier time than any one of them does, so it can warn
earlier without more false alerts. The weights are Fisher's linear discriminant between the later
and the earlier half of the failing windows, whose positions run backwards in time. Sums are not
searched for: one only takes the place of rules that were significant without it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rcm.mining.judge import Judge, Judged
from rcm.mining.learner import Plan
from rcm.mining.rules import Condition, Rule, Term
from rcm.mining.sample import Sample
from rcm.mining.terms import Vocabulary

Floats = NDArray[np.float64]

_MOST_COLUMNS = 3
_LEAST_FAILURES = 20
_LEAST_POSITIONS = 4
_KNOWN = 0.8  # the share of the failures before which a column must have values
_MOVES = 5.0  # standard errors by which it must move before them
_STEADIER = 1.05  # how much each further column must improve the separation
_SHRINKAGE = 0.02  # keeps near-copies of a column from making the weights unstable
_EARLIER = 1.15
_FEWER_ERRORS = 2


def better_sum(
    sample: Sample, plan: Plan, found: Sequence[Judged], addable: Sequence[str]
) -> Judged | None:
    """One sum of `addable` columns, if it clearly beats the rules that were `found`."""
    failing = sample.failing
    if not found or len(failing) < _LEAST_FAILURES or failing.values.shape[2] < _LEAST_POSITIONS:
        return None
    if not (summed := _fitted(sample, addable)):
        return None
    judge = Judge(sample, Vocabulary(sample, plan.pairs), plan.alpha, plan.false_alert_cost)
    new, old = judge.settled(Rule((summed,)), []), [judged.rule for judged in found]
    after, before = judge.table(new), judge.table(*old)
    cost = (plan.false_alert_cost or 1.0) * sample.healthy.weight
    saved = after.a - before.a - cost * (after.b - before.b)
    held, held_before = (
        np.logical_or.reduce([failing.holds(rule.conditions) for rule in rules]).sum()
        for rules in ([new], old)
    )
    # A sum is harder to read than one column, but not than several.
    needed = _EARLIER if sum(len(rule.columns) for rule in old) == 1 else 1.0
    # The old rules were the best of many on these very windows, which is worth an error or so.
    better = saved >= _FEWER_ERRORS or (saved >= -1 and held > needed * held_before)
    return judge.judged(new) if better and judge.significant(new) else None


def _fitted(sample: Sample, addable: Sequence[str]) -> Condition | None:
    """The best sum of these columns, at no particular threshold."""
    columns = sample.failing.columns
    moves = {name: move for name in addable if (move := _move(columns[name]))}
    if len(moves) < 2:
        return None
    names = list(moves)
    values = np.array([columns[name] for name in names], np.float64)
    scatter = (values - _mean(values, 1)[:, None]).reshape(len(names), -1)
    scatter = scatter[:, np.isfinite(scatter).all(axis=0)]
    if scatter.shape[1] < _LEAST_FAILURES or not scatter.any(axis=1).all():
        return None
    sources = [sample.column[name].source for name in names]
    chosen, weights = _chosen(scatter @ scatter.T, np.array(list(moves.values())), sources)
    if len(chosen) < 2:
        return None
    others = zip(weights[1:] / weights[0], chosen[1:], strict=True)
    plus = tuple((float(f"{weight:.2g}"), names[place]) for weight, place in others)
    term = Term(names[chosen[0]], "+", plus=plus)
    middle = float(np.nanmedian(term.values(columns)))
    return Condition(term, ">=" if weights[0] > 0 else "<=", middle)


def _move(values: NDArray[np.float32]) -> float:
    """How far the column goes on average as failure nears; 0 if it goes no one way."""
    half = values.shape[1] // 2
    moves = _mean(values[:, :half], 1) - _mean(values[:, -half:], 1)
    moves = moves[np.isfinite(moves)]
    if len(moves) < _KNOWN * len(values):
        return 0.0
    return float(moves.mean()) * bool(abs(moves.mean()) * len(moves) ** 0.5 > _MOVES * moves.std())


def _mean(values: NDArray[np.floating], axis: int) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis, np.float64) / (~np.isnan(values)).sum(axis)


def _chosen(scatter: Floats, moves: Floats, sources: list[str]) -> tuple[list[int], Floats]:
    """Columns of different sources, and their weights. Each counts the way that it moves."""
    scatter = scatter + _SHRINKAGE * np.diag(np.diag(scatter))
    chosen: list[int] = []
    weights, separation = np.empty(0), 0.0
    for _ in range(min(_MOST_COLUMNS, len(set(sources)))):
        used = {sources[place] for place in chosen}
        sets = np.array([[*chosen, new] for new, own in enumerate(sources) if own not in used])
        tried = np.linalg.solve(scatter[sets[:, :, None], sets[:, None]], moves[sets, None])[..., 0]
        shares = tried * moves[sets]
        separations = np.sqrt(shares.sum(axis=1) * (shares > 0).all(axis=1))
        if separations[best := separations.argmax()] <= _STEADIER * separation:
            break
        chosen, weights, separation = sets[best].tolist(), tried[best], separations[best]
    return chosen, weights
