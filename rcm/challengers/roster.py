"""Every challenger by name, and how each is given a fair chance on a sample."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rcm.challengers import black_boxes
from rcm.challengers.black_boxes import BlackBox, Fitter, black_box
from rcm.challengers.cba import cba
from rcm.challengers.cn2 import cn2
from rcm.challengers.cuts import Risks, best_cut
from rcm.challengers.one_rule import one_rule
from rcm.challengers.ripper import ripper
from rcm.challengers.ruleset import RuleSet
from rcm.challengers.tree import tree
from rcm.challengers.tuning import Tuning
from rcm.challengers.weighing import POSITIONS, as_rows, balanced, most_telling, showing, thinned
from rcm.mining.sample import Sample, Windows

# A number for each window, failing first. Those that share one, such as an asset's, are alike.
Groups = NDArray[np.int64]

_INNER_FOLDS = 2
_POSITIONS_FOR_A_CUT = 8
_WINDOWS_FOR_A_CUT = 5_000  # of each class, in each inner fold


@dataclass(frozen=True)
class Limits:
    """The most that a challenger is given. Past them it would be too slow."""

    failing: int = 3_000
    healthy: int = 30_000
    columns: int = 400

    def applied(self, sample: Sample) -> Sample:
        return balanced(thinned(sample, self.failing, self.healthy))


_AMPLE = Limits()


@dataclass(frozen=True)
class Readable:
    learn: Callable[[Sample, Tuning], RuleSet]
    limits: Limits = _AMPLE
    # One that looks only for signs of failure can count windows, as SPARCCC does.
    counts_windows: bool = False

    def fit(self, sample: Sample, tuning: Tuning) -> RuleSet:
        """Like SPARCCC, it keeps the rules that give the best F1 on the training windows."""
        sample = most_telling(sample, self.limits.columns)
        seen = sample if self.counts_windows else as_rows(sample)
        rules = self.learn(self.limits.applied(seen), tuning)
        sample = thinned(sample, self.limits.failing, self.limits.healthy)
        failing, healthy = (_highest(rules, side) for side in (sample.failing, sample.healthy))
        weight = sample.healthy.weight / sample.failing.weight
        return rules.cut_at(best_cut(failing, healthy, weight))


@dataclass(frozen=True)
class Opaque:
    learn: Fitter
    limits: Limits = _AMPLE

    def fit(self, sample: Sample, groups: Groups) -> BlackBox:
        """It can learn its training rows by heart, so its cut comes from inner folds."""
        sample = most_telling(sample, self.limits.columns)
        return replace(self._learnt(sample), cut=self._cut(sample, groups))

    def _learnt(self, sample: Sample) -> BlackBox:
        return black_box(self.learn, self.limits.applied(as_rows(sample)))

    def _cut(self, sample: Sample, groups: Groups) -> float:
        count = len(sample.failing)
        if min(count, len(sample.healthy)) < _INNER_FOLDS:
            return np.inf
        folds, risks, weights = inner_folds(groups, count), [], []
        for inside in folds == np.arange(_INNER_FOLDS)[:, None]:
            failing, unseen_failing = _parted(sample.failing, inside[:count])
            healthy, unseen = _parted(sample.healthy, inside[count:])
            model = self._learnt(replace(sample, failing=failing, healthy=healthy))
            risks.append((_highest(model, unseen_failing), _highest(model, unseen)))
            weights.append(unseen.weight / unseen_failing.weight)
        failing_risks, healthy_risks = map(np.concatenate, zip(*risks, strict=True))
        return best_cut(failing_risks, healthy_risks, float(np.mean(weights)))


def inner_folds(groups: Groups, failing: int) -> Groups:
    """Groups are dealt round, most failures first; windows are, if a fold would lack a class."""
    numbers = np.unique(groups, return_inverse=True)[1]
    failures = np.bincount(numbers[:failing], minlength=numbers.max() + 1)
    folds = np.argsort(np.argsort(-failures, kind="stable"))[numbers] % _INNER_FOLDS
    if all(len(np.unique(side)) == _INNER_FOLDS for side in np.split(folds, [failing])):
        return folds
    return np.arange(len(groups)) % _INNER_FOLDS


def _parted(windows: Windows, inside: NDArray[np.bool_]) -> tuple[Windows, Windows]:
    """Those to learn from and those to judge on."""
    seen, unseen = (windows.values.compress(rows, axis=1) for rows in (~inside, inside))
    some = unseen[:, :, :: -(-unseen.shape[2] // _POSITIONS_FOR_A_CUT)]
    return replace(windows, values=seen), replace(windows, values=some).thinned(_WINDOWS_FOR_A_CUT)


def _highest(model: RuleSet | BlackBox, windows: Windows) -> Risks:
    """For each window, the highest risk at any snapshot that shows something."""
    return model.risks(windows.columns).max(axis=1, where=showing(windows), initial=-np.inf)


CHALLENGERS: dict[str, Readable | Opaque] = {
    "cba": Readable(cba, Limits(columns=40)),
    "ripper": Readable(ripper, counts_windows=True),
    "cn2": Readable(cn2),
    "1r": Readable(one_rule),
    "tree": Readable(tree, counts_windows=True),
    "naive-bayes": Opaque(black_boxes.naive_bayes, Limits(columns=40)),
    "knn": Opaque(black_boxes.neighbours, Limits(1_000, 8_000, 40)),
    "svm": Opaque(black_boxes.support_vectors, Limits(1_000, 3_000, 40)),
    "neural-network": Opaque(black_boxes.neural_network),
    "boosting": Opaque(black_boxes.boosting),
}


def challenge(name: str, sample: Sample, groups: Groups, tuning: Tuning) -> RuleSet | BlackBox:
    """What the challenger learns. With nothing to learn from, that is never to alert."""
    if not (len(sample.failing) and len(sample.healthy) and sample.columns):
        return RuleSet((), default=0.0)
    if isinstance(challenger := CHALLENGERS[name], Readable):
        return challenger.fit(sample, tuning)
    return challenger.fit(sample, groups)


def shortcuts(name: str, sample: Sample) -> str:
    """How the challenger's limits cut the sample down, in words."""
    challenger, sizes = CHALLENGERS[name], [len(sample.failing), len(sample.healthy)]
    if not (isinstance(challenger, Readable) and challenger.counts_windows):
        positions = sample.failing.values.shape[2]
        sizes = [size * min(positions, most) for size, most in zip(sizes, POSITIONS, strict=True)]
    limits = (
        (challenger.limits.failing, sizes[0], "failing rows"),
        (challenger.limits.healthy, sizes[1], "healthy rows"),
        (challenger.limits.columns, len(sample.columns), "columns"),
    )
    cut = [f"{most:,} of {size:,} {what}" for most, size, what in limits if most < size]
    return f"learnt from {', '.join(cut)}" if cut else ""
