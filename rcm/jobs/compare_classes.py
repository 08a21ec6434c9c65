"""The learners on a labelled table: the same columns and folds for all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rcm.challengers.contest import Entrant, Record, Terms, decide, enter, timed
from rcm.challengers.damage import damaged
from rcm.challengers.results import SPARCCC, Contest, Damage
from rcm.mining.cells import numbers_of
from rcm.mining.classifier import SparcccClassifier
from rcm.mining.encoding import Encoder
from rcm.prediction.tables.labelled import Flags, Labelled, Rows
from rcm.prediction.tables.validation import Unseen, fit_rows, score
from rcm.text import counted

Fitted = tuple[SparcccClassifier, float]  # with the seconds that it took


def fit_folds(table: Labelled) -> list[Fitted]:
    """SPARCCC learns all the classes at once, as it does for `rcm analyze`."""
    return [timed(fit_rows, table, train) for train, _ in table.folds.splits]


def class_contest(table: Labelled, ours: Sequence[Fitted], failure: str, terms: Terms) -> Contest:
    """The class `failure` against all the others."""
    name, failed = f"{table.target} = {failure}", table.labels == failure
    tested = np.concatenate([test for _, test in table.folds.splits])
    if not failed[tested].any():
        return Contest(name, "Not compared: none of its rows falls in a fold that is tested.")
    clusters = np.arange(len(failed)) if table.folds.clusters is None else table.folds.clusters
    folds, alerts = [], []
    for (train, test), fitted in zip(table.folds.splits, ours, strict=True):
        seen = table.frame.iloc[train]
        encoder = Encoder.fit(seen, failed[train])
        groups = clusters[train][np.argsort(~failed[train], kind="stable")]
        others = enter(terms, encoder.sample(seen, failed[train]), groups, encoder.say)
        folds.append({SPARCCC: _entrant(*fitted, failure), **others})
        alerts.append(_alerts(folds[-1], table.frame.iloc[test], encoder, terms.damages))
    alone = replace(table, failures=(failure,))
    records = {
        learner: _record(alone, tested, clusters, np.hstack([each[learner] for each in alerts]))
        for learner in folds[0]
    }
    sizes = f"{counted(failed[tested].sum(), 'failure')} in {counted(len(tested), 'row')}"
    return decide(name, f"{sizes}, by {table.folds.method}", folds, records)


def _entrant(model: SparcccClassifier, seconds: float, failure: str) -> Entrant:
    own = [each for each in model.model_.rules if model.classes_[each.label] == failure]
    texts = [f"{model.encoder_.say(each.rule)}: {each.points:+.1f} points" for each in own]
    return Entrant(
        lambda frame: model.predict(frame) == failure, seconds, [each.rule for each in own], texts
    )


def _alerts(
    entrants: Mapping[str, Entrant],
    unseen: pd.DataFrame,
    encoder: Encoder,
    damages: Sequence[Damage],
) -> dict[str, Flags]:
    """For each learner, a row for the clean table and then one for each damage."""
    alerts = {name: np.empty((len(damages) + 1, len(unseen)), bool) for name in entrants}
    for place, damage in enumerate((None, *damages)):
        frame = _damaged(unseen, encoder, damage) if damage else unseen
        columns = encoder.values(frame)
        for name, entrant in entrants.items():
            alerts[name][place] = entrant.alerts(frame if name == SPARCCC else columns, not damage)
    return alerts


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


def _record(table: Labelled, tested: Rows, clusters: Rows, alerts: Flags) -> Record:
    (failure,) = table.failures
    clean, *spoilt = (
        score(table, Unseen(tested, each[:, None], each[:, None].astype(np.float64)), failure)
        for each in alerts
    )
    failed, counts = table.labels[tested] == failure, clean.table
    units = [np.bincount(clusters[tested], alerts[0] & side) for side in (failed, ~failed)]
    return Record(
        np.column_stack(units).astype(np.int64),
        counts.a,
        counts.c,
        counts.b,
        clean.chance_p,
        tuple(each.f1 for each in spoilt),
    )
