"""How the whole way of learning does on rows that it has not seen."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from rcm.mining.classifier import SparcccClassifier
from rcm.mining.points import count
from rcm.prediction.tables.labelled import Flags, Labelled, Rows
from rcm.prediction.tables.results import Band, Score

_BANDS = (0.0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)


@dataclass(frozen=True)
class Unseen:
    """Each tested row's prediction, by a model that had not learnt from it."""

    rows: Rows
    alerts: Flags  # row, class of failure
    chances: NDArray[np.float64]


def fit_rows(table: Labelled, rows: Rows | slice = slice(None)) -> SparcccClassifier:
    labels = table.labels[rows]
    lone = len(table.failures) == 1 and 0 < (labels == table.failures[0]).mean() < 1
    model = SparcccClassifier(positive=table.failures[0] if lone else None)
    return model.fit(table.frame.iloc[rows], labels)


def cross_validate(table: Labelled, tell: Callable[[str], None]) -> Unseen:
    failures, alerts, chances = np.array(table.failures), [], []
    for number, (train, test) in enumerate(table.folds.splits, 1):
        tell(f"fold {number} of {len(table.folds.splits)}")
        model, unseen = fit_rows(table, train), table.frame.iloc[test]
        alerts.append(model.predict(unseen)[:, None] == failures)
        chances.append(model.predict_proba(unseen) @ (model.classes_[:, None] == failures))
    rows = np.concatenate([test for _, test in table.folds.splits])
    return Unseen(rows, np.concatenate(alerts), np.concatenate(chances))


def score(table: Labelled, unseen: Unseen, failure: str) -> Score:
    place = table.failures.index(failure)
    failed, alerts = table.labels[unseen.rows] == failure, unseen.alerts[:, place]
    counts = count(alerts, failed)
    chance_p = math.exp(counts.log_p)
    if table.folds.clusters is not None:
        chance_p = max(chance_p, _clustered_p(alerts, failed, table.folds.clusters[unseen.rows]))
    return Score(counts, chance_p, _bands(unseen.chances[:, place], failed))


def _clustered_p(alerts: Flags, failed: Flags, clusters: Rows) -> float:
    """A t test that alerts go with failures, with each asset or period as one trial."""
    places = np.unique(clusters, return_inverse=True)[1]
    together = np.bincount(places, (alerts - alerts.mean()) * (failed - failed.mean()))
    if len(together) < 2 or together.mean() <= 0:
        return 1.0
    error = together.std(ddof=1) / math.sqrt(len(together))
    return float(stdtr(len(together) - 1, -together.mean() / error)) if error else 0.0


def _bands(chances: NDArray[np.float64], failed: Flags) -> tuple[Band, ...]:
    places = np.searchsorted(_BANDS[1:-1], chances, "right")
    bands = []
    for place in np.unique(places).tolist():
        rows, low, high = places == place, _BANDS[place], _BANDS[place + 1]
        bands.append(Band(low, high, int(rows.sum()), chances[rows].mean(), failed[rows].mean()))
    return tuple(bands)
