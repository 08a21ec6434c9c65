"""Each rule's live record: how it has done on the data that came after it was learnt."""

import math
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from rcm.durations import DAY
from rcm.history.results import History
from rcm.jobs.history import load_history
from rcm.jobs.models import mined_models, models_in_force, read_model
from rcm.jobs.plant import Plant
from rcm.jobs.verdicts import case_log
from rcm.jobs.workers import workers
from rcm.mining.fisher import log_factorial_remainders, log_p
from rcm.prediction.cases import Spans, Watch
from rcm.prediction.replay import replay
from rcm.prediction.results import Backtest, Model, ModeRule
from rcm.prediction.scoring import score
from rcm.prediction.study import Study, study_of
from rcm.progress import progress
from rcm.records import TICK, tick_of, to_ticks
from rcm.text import counted

# The record is looked at on every run, so the level is strict.
_DECAY_LEVEL = 0.01
# Years of good service would hide a recent decline, so this much of the end is also judged alone.
_RECENT = 180 * DAY

_COUNTS = ["failures", "caught", "false_alerts", "too_early", "pre_empted"]
_COLUMNS = [
    *("rule", "mode", "since", *_COUNTS, "asset_years"),
    *("confirmed", "nothing_found", "decayed", "reason"),
]


def live(plant: Plant) -> pd.DataFrame:
    """The live record of the rules in force."""
    mined_models(plant)
    return live_record(plant, load_history(plant))


def live_record(plant: Plant, history: History) -> pd.DataFrame:
    """A row for each rule in force, judged alone and as a backtest is, from `since` on.

    `confirmed` and `nothing_found` count the verdicts on its cases. Where it has `decayed`,
    `reason` is a sentence that says how.
    """
    models = {name: m for name, m in models_in_force(plant).items() if name in history.modes}
    learnt, cases = _first_learnt(plant), case_log(plant)
    verdicts = cases.groupby(["rule", "verdict"]).size()
    rows = [
        {"rule": rule.id, "mode": name, "since": learnt[rule.id]}
        | record
        | {"confirmed": verdicts.get((rule.id, "confirmed"), 0)}
        | {"nothing_found": verdicts.get((rule.id, "nothing-found"), 0)}
        for name, model in models.items()
        for rule, record in _records(plant, history, model, learnt, cases)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"decayed": bool})


def study_in_force(plant: Plant, history: History, model: Model) -> Study:
    finding, source = model.finding, plant.store.readings()
    mode = history.modes[finding.mode]
    return study_of(history, mode, plant.settings, source, finding.horizon, finding.step)


def _first_learnt(plant: Plant) -> dict[str, datetime]:
    """A rule that mining finds again carries its record on."""
    learnt: dict[str, datetime] = {}
    for stored in plant.store.models.all():
        finding = read_model(stored.body).finding
        for rule in (*finding.rules, *finding.leads):
            learnt[rule.id] = min(finding.until, learnt.get(rule.id, finding.until))
    return learnt


def _records(
    plant: Plant, history: History, model: Model, learnt: dict[str, datetime], cases: pd.DataFrame
) -> Iterator[tuple[ModeRule, dict[str, Any]]]:
    finding = model.finding
    unused = dict.fromkeys(_COUNTS, 0) | {"asset_years": 0.0, "decayed": False, "reason": ""}
    if all(learnt[rule.id] >= (history.end or finding.until) for rule in finding.rules):
        yield from ((rule, unused) for rule in finding.rules)
        return
    study = study_in_force(plant, history, model)
    watches = [
        Watch.of([rule.rule], rule.signals, model.profile, tick_of(learnt[rule.id]))
        for rule in finding.rules
    ]
    with workers(plant.settings.mining.scheduler) as mapper, progress("Replaying the rules"):
        replayed = replay(study, watches, mapper)
    confirmed = cases[(cases["mode"] == finding.mode) & (cases["verdict"] == "confirmed")]
    assert finding.backtest is not None  # rules come into force only through their backtest
    for rule, watch, spans in zip(finding.rules, watches, replayed, strict=True):
        whole = score(study, spans, watch.since)[0]
        doubted = _without(confirmed, spans, study)
        starts = {"since it was learnt": watch.since}
        if (recently := study.end - _RECENT // TICK) > watch.since:
            starts[f"in the last {_RECENT.days} days"] = recently
        reasons = (
            f"{decay} {when}, {promise}."
            for when, start in starts.items()
            for decay, promise in decays(
                rule,
                finding.backtest,
                score(study, spans, start)[0],
                score(study, doubted, start)[0],
            )
        )
        reason = next(reasons, "")
        record = {name: getattr(whole, name) for name in (*_COUNTS, "asset_years")}
        yield rule, record | {"decayed": bool(reason), "reason": reason}


def _without(confirmed: pd.DataFrame, spans: Spans, study: Study) -> Spans:
    """The spans but for those of confirmed cases, which were right whatever the logs say."""
    keep = np.ones(len(spans.asset), bool)
    assets = pd.Index(study.records.assets).get_indexer(pd.Index(confirmed["asset"]))
    closed = np.where(confirmed["closed"].isna(), study.end, to_ticks(confirmed["closed"]))
    for asset, start, end in zip(assets, to_ticks(confirmed["opened"]), closed, strict=True):
        keep &= ~((spans.asset == asset) & (spans.opened <= end) & (spans.closed > start))
    return Spans(*(getattr(spans, field.name)[keep] for field in fields(Spans)))


def decays(
    rule: ModeRule, backtest: Backtest, record: Backtest, unconfirmed: Backtest
) -> Iterator[tuple[str, str]]:
    """Each way in which a record is worse than chance explains: what happened, what was due."""
    from scipy.special import bdtrc

    # One rule of several is to catch only its own share of what the mode's backtest caught.
    share = rule.caught / max(rule.caught + rule.missed, 1)
    due = min(backtest.caught, round(share * backtest.failures))
    table = (due, backtest.failures - due, record.caught, record.failures - record.caught)
    if log_p(*table, log_factorial_remainders(sum(table))) < math.log(_DECAY_LEVEL):
        yield (
            f"It caught {record.caught} of {counted(record.failures, 'failure')}",
            f"where {due / backtest.failures:.0%} were expected",
        )
    # Given their total, alerts at one rate fall into the two periods in proportion to their length.
    alerts, years = unconfirmed.unfounded, record.asset_years
    live_share = years / (years + backtest.asset_years)
    if alerts and bdtrc(alerts - 1, alerts + backtest.unfounded, live_share) < _DECAY_LEVEL:
        yield (
            f"It raised {counted(alerts, 'unfounded alert')} in {years:.1f} asset-years",
            f"where the backtest had {backtest.unfounded} in {backtest.asset_years:.1f}",
        )
