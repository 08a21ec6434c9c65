"""The yardsticks that give no rules: scikit-learn's, scaled, weighted and kept to a fair size."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from rcm.challengers.cuts import Risks
from rcm.challengers.items import cuts_of
from rcm.mining.rules import Values
from rcm.mining.sample import Sample

Rows = NDArray[np.float32]  # row, column
Scorer = Callable[[Rows], Risks]
Weights = NDArray[np.float64]  # those of the failing rows add up to the number of failures
Fitter = Callable[[Rows, NDArray[np.bool_], Weights], Scorer]

_FARTHEST = 8.0  # standard deviations; one wild reading must not swamp a distance
_ROWS_A_PASS = 4_096
_NEIGHBOURS = 15
_CUTS = 48  # of a column for boosting, for each class


@dataclass(frozen=True)
class BlackBox:
    columns: tuple[str, ...]
    scorer: Scorer
    cut: float = np.inf

    def risks(self, columns: Mapping[str, Values]) -> Risks:
        """Lowest where every column is blank."""
        shape = columns[self.columns[0]].shape
        flat = [columns[name].ravel() for name in self.columns]
        risks = np.full(len(flat[0]), -np.inf)
        for first in range(0, len(risks), _ROWS_A_PASS):
            rows = _finite(np.column_stack([each[first : first + _ROWS_A_PASS] for each in flat]))
            if len(known := np.flatnonzero(~np.isnan(rows).all(axis=1))):
                risks[first + known] = self.scorer(rows[known])
        return risks.reshape(shape)

    def holds(self, columns: Mapping[str, Values]) -> NDArray[np.bool_]:
        return self.risks(columns) > self.cut


def black_box(fit: Fitter, sample: Sample) -> BlackBox:
    """From a sample of rows. Columns that never vary in it are left out."""
    sides = (sample.failing, sample.healthy)
    rows = _finite(np.concatenate([side.values[:, :, 0].T for side in sides]))
    sizes = [len(side) for side in sides]
    weights = np.repeat([side.weight for side in sides], sizes)
    varied = np.fmax.reduce(rows) > np.fmin.reduce(rows)
    if not varied.any():
        return BlackBox(sample.failing.names, lambda rows: np.zeros(len(rows)))
    names = tuple(name for name, kept in zip(sample.failing.names, varied, strict=True) if kept)
    return BlackBox(names, fit(rows[:, varied], np.repeat([True, False], sizes), weights))


def _finite(rows: Rows) -> Rows:
    return np.where(np.isinf(rows), np.float32(np.nan), rows)


def _scaled(fit: Fitter) -> Fitter:
    """In standard deviations from the mean, which also stands in for a blank."""

    def fit_scaled(rows: Rows, failed: NDArray[np.bool_], weights: Weights) -> Scorer:
        mean, spread = np.nanmean(rows, 0, np.float64), np.nanstd(rows, 0, np.float64)

        def scale(rows: Rows) -> Rows:
            standard = np.nan_to_num((rows - mean) / spread)
            return standard.clip(-_FARTHEST, _FARTHEST).astype(np.float32)

        scorer = fit(scale(rows), failed, weights)
        return lambda rows: scorer(scale(rows))

    return fit_scaled


@_scaled
def naive_bayes(rows: Rows, failed: NDArray[np.bool_], weights: Weights) -> Scorer:
    # Smoothing keeps a flag that one class never shows from outvoting every other column.
    model = GaussianNB(var_smoothing=0.01).fit(rows, failed, weights)
    # Its probabilities round to 0 and 1; the log of their ratio keeps their order.
    return lambda rows: np.diff(model.predict_joint_log_proba(rows))[:, 0]


@_scaled
def neighbours(rows: Rows, failed: NDArray[np.bool_], weights: Weights) -> Scorer:
    """Class weights would not change the order of its risks, so the cut does their work."""
    count = min(_NEIGHBOURS, len(rows))
    model = KNeighborsClassifier(count, weights="distance", algorithm="brute").fit(rows, failed)
    return lambda rows: model.predict_proba(rows)[:, 1]


@_scaled
def support_vectors(rows: Rows, failed: NDArray[np.bool_], weights: Weights) -> Scorer:
    gamma = 1 / rows.shape[1]
    model = SVC(C=10, gamma=gamma).fit(rows, failed, weights)
    vectors, shares = rows[model.support_], model.dual_coef_[0]
    # Its decision function as one product of matrices, which is many times quicker.
    return lambda rows: rbf_kernel(rows, vectors, gamma) @ shares + model.intercept_[0]


@_scaled
def neural_network(rows: Rows, failed: NDArray[np.bool_], weights: Weights) -> Scorer:
    batch, steps = min(len(rows), 256), np.clip(5 * weights[failed].sum(), 100, 2_000)
    epochs = min(int(steps * batch / len(rows)) + 1, 100)
    model = MLPClassifier(
        (32,),
        alpha=0.01,
        batch_size=batch,
        learning_rate_init=0.01,
        max_iter=epochs,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(rows, failed, weights)
    return lambda rows: model.predict_proba(rows)[:, 1]


def boosting(rows: Rows, failed: NDArray[np.bool_], weights: Weights) -> Scorer:
    """More failures can bear more and larger trees."""
    failures = weights[failed].sum()
    trees = int(np.clip(failures / 2, 30, 100))
    model = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=10 / trees,
        max_leaf_nodes=int(np.clip(failures / 10, 4, 31)),
        min_samples_leaf=10,
        l2_regularization=1.0,
        max_bins=2 * _CUTS + 1,
        early_stopping=False,
        random_state=0,
    )
    # With weights, scikit-learn takes far longer to bin a column than to learn from it.
    cuts = [np.array(cuts_of([each[failed], each[~failed]], _CUTS)) for each in rows.T]

    def binned(rows: Rows) -> Risks:
        bins = [np.searchsorted(own, each) for own, each in zip(cuts, rows.T, strict=True)]
        return np.where(np.isnan(rows), np.nan, np.column_stack(bins))

    model.fit(binned(rows), failed, weights)
    return lambda rows: model.decision_function(binned(rows))
