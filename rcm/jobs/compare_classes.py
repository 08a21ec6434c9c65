"""The learners on one class of a labelled table: the same columns and folds for all."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.challengers.contest import Record, Terms, decide, enter
from rcm.challengers.damage import damaged
from rcm.challengers.results import Contest, Damage
from rcm.mining.cells import numbers_of
from rcm.mining.encoding import Encoder
from rcm.mining.fisher import Table
from rcm.mining.learner import Plan, learn
from rcm.mining.rules import Rule
from rcm.mining.sample import Sample
from rcm.prediction.tables.labelled import Labelled
from rcm.text import counted

Flags = NDArray[np.bool_]


def class_contest(table: Labelled, failure: str, terms: Terms) -> Contest:
    """The class `failure` against all the others."""
    name, failed, splits = (
        f"{table.target} = {failure}",
        table.labels == failure,
        table.folds.splits,
    )
    tested = np.concatenate([test for _, test in splits])
    if not failed[tested].any():
        return Contest(name, "Not compared: none of its rows falls in a fold that is tested.")
    clusters = np.arange(len(failed)) if table.folds.clusters is None else table.folds.clusters
    folds, alerts = [], {learner: list[Flags]() for learner in terms.learners}
    for train, test in splits:
        seen, unseen = table.frame.iloc[train], table.frame.iloc[test]
        encoder = Encoder.fit(seen, failed[train])
        sample = encoder.sample(seen, failed[train])
        groups = clusters[train][np.argsort(~failed[train], kind="stable")]
        folds.append(enter(terms, sample, groups, partial(_ours, sample)))
        held = {learner: np.empty((len(terms.damages) + 1, len(test)), bool) for learner in alerts}
        for place, damage in enumerate((None, *terms.damages)):
            columns = encoder.values(_damaged(unseen, encoder, damage) if damage else unseen)
            for learner, entrant in folds[-1].items():
                held[learner][place] = entrant.alerts(columns, len(test), timed=damage is None)
        for learner in alerts:
            alerts[learner].append(held[learner])
    records = {
        learner: _record(np.hstack(parts), failed[tested], clusters[tested])
        for learner, parts in alerts.items()
    }
    method = f"{failed[tested].sum():,} of {counted(len(tested), 'row')}, in {table.folds.method}"
    return decide(name, method, folds, records, encoder.say)


def _ours(sample: Sample) -> list[Rule]:
    return [judged.rule for judged in learn(sample, Plan()).rules]


def _damaged(frame: pd.DataFrame, encoder: Encoder, damage: Damage) -> pd.DataFrame:
    random = np.random.default_rng(0)
    measured = {feature.source for feature in encoder.features if feature.kind == "number"}
    columns: Mapping[str, object] = {
        name: damaged(numbers_of(frame[name]).astype(np.float64), damage, random, measured=True)
        if name in measured
        else frame[name].mask(random.random(len(frame)) < damage.blanked)
        for name in frame.columns
    }
    return pd.DataFrame(columns, index=frame.index)


def _record(alerts: Flags, failed: Flags, clusters: NDArray[np.intp]) -> Record:
    """`alerts` has a row for the clean table, then one for each damage."""
    caught, false_alerts = alerts & failed, alerts & ~failed
    a, b, failures = caught.sum(axis=1), false_alerts.sum(axis=1), int(failed.sum())
    table = Table(int(a[0]), int(b[0]), failures - int(a[0]), int((~failed).sum() - b[0]))
    units = np.column_stack([np.bincount(clusters, each[0]) for each in (caught, false_alerts)])
    damaged_f1 = tuple((2 * a / (a + b + failures))[1:].tolist())
    return Record(
        units.astype(np.int64), table.a, table.c, table.b, np.exp(table.log_p), damaged_f1
    )
