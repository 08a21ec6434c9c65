"""`rcm predict`: the assets at risk, now or replayed over the past."""

from collections.abc import Iterator, Mapping
from datetime import datetime

import numpy as np
import pandas as pd

from rcm.errors import RcmError
from rcm.history.results import History
from rcm.jobs.arguments import Time, as_time
from rcm.jobs.history import load_history
from rcm.jobs.models import mined_models, models_in_force
from rcm.jobs.plant import Plant
from rcm.jobs.workers import workers
from rcm.mining.rules import say_number
from rcm.prediction.assessment import assess_mode, case_key, watch_of
from rcm.prediction.cases import OPEN
from rcm.prediction.replay import replay
from rcm.prediction.results import Assessment, BlindSpot, Case, Model
from rcm.prediction.study import Study, study_of
from rcm.progress import progress
from rcm.records import EPOCH, tick_of, time_of

_NOW = ["asset", "mode", "rule", "opened", "act_by", "chance", "why", "key"]
_REPLAYED = ["asset", "mode", "rule", "opened", "closed", "key"]


def assess(plant: Plant, history: History, models: Mapping[str, Model] | None = None) -> Assessment:
    """The open cases at the history's end, soonest act-by date first, and the blind spots."""
    cases: list[Case] = []
    spots: list[BlindSpot] = []
    with workers(plant.settings.mining.scheduler) as pool, progress("Assessing the assets"):
        for study, model in _watched(plant, history, models or models_in_force(plant)):
            found = assess_mode(study, model, pool.map)
            cases += found[0]
            spots += found[1]
    cases.sort(key=lambda case: (case.act_by, case.asset, case.mode))
    return Assessment(history.end or EPOCH, tuple(cases), tuple(spots))


def replay_cases(
    plant: Plant, history: History, since: datetime, models: Mapping[str, Model]
) -> pd.DataFrame:
    """asset, mode, rule, opened, closed, key: the cases that the models raise from `since` on."""
    rows = []
    with workers(plant.settings.mining.scheduler) as pool, progress("Replaying the rules"):
        for study, model in _watched(plant, history, models):
            (spans,) = replay(study, [watch_of(model, tick_of(since))], pool.map)
            assets = study.records.assets
            for asset, rule, opened, closed in np.column_stack(
                [spans.asset, spans.rule, spans.opened, spans.closed]
            ).tolist():
                name, time = assets[asset], time_of(opened)
                ended = None if closed == OPEN else time_of(closed)
                rule_id = model.finding.rules[rule].id
                rows.append(
                    (name, study.mode, rule_id, time, ended, case_key(name, study.mode, time))
                )
    cases = pd.DataFrame(rows, columns=_REPLAYED)
    cases = cases.astype({"opened": "datetime64[us]", "closed": "datetime64[us]"})
    return cases.sort_values(["opened", "asset", "mode"], ignore_index=True)


def predict(plant: Plant, at: Time | None = None, since: Time | None = None) -> pd.DataFrame:
    """The cases open at `at`, by default the data's latest time; or all those from `since` on.

    `attrs["cannot_assess"]` lists the blind spots, and `attrs["outdated"]` any mined modes that the
    logs and settings no longer define.
    """
    models, history = mined_models(plant), load_history(plant, as_time(plant, at))
    if history.end is None:
        raise RcmError(f"There is no data{f' up to {at}' if at else ''} to predict from.")
    spots: tuple[BlindSpot, ...] = ()
    if start := as_time(plant, since):
        rows = replay_cases(plant, history, start, models)
    else:
        assessment = assess(plant, history, models)
        rows = pd.DataFrame(map(_row, assessment.cases), columns=_NOW)
        spots = assessment.blind_spots
    outdated = [mode for mode, m in models.items() if m.finding.rules and mode not in history.modes]
    watched = any(model.finding.rules for model in models.values())
    rows.attrs.update(at=history.end, cannot_assess=spots, outdated=outdated, watched=watched)
    return rows


def study_watched_by(plant: Plant, history: History, model: Model) -> Study:
    finding, source = model.finding, plant.store.readings()
    used = {name for rule in finding.rules for name in rule.sources}
    mode = history.modes[finding.mode]
    return study_of(history, mode, plant.settings, source, finding.horizon, finding.step, used)


def _watched(
    plant: Plant, history: History, models: Mapping[str, Model]
) -> Iterator[tuple[Study, Model]]:
    for mode, model in models.items():
        if model.finding.rules and mode in history.modes:
            yield study_watched_by(plant, history, model), model


def _row(case: Case) -> tuple[object, ...]:
    why = " and ".join(
        reading.check.text
        if reading.check.signals[0].flag
        else f"{reading.check.text} (was {say_number(float(f'{reading.opening:.5g}'))})"
        for reading in case.readings
    )
    return case.asset, case.mode, case.rule, case.opened, case.act_by, case.chance, why, case.key
