"""Each rule's live record: how it has done on the data that came after it was learnt."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import pandas as pd
from scipy.special import bdtrc

from rcm.durations import DAY
from rcm.history.results import History
from rcm.jobs.history import load_history
from rcm.jobs.models import mined_models, models_in_force, read_model
from rcm.jobs.plant import Plant
from rcm.jobs.trials import Trial, try_rules
from rcm.jobs.verdicts import case_log
from rcm.mining.fisher import log_factorial_remainders, log_p
from rcm.prediction.results import Backtest, Model, ModeRule
from rcm.text import counted

# The record is looked at on every run, so the level is strict, and no single mishap is enough.
_DECAY_LEVEL = 0.01
_LEAST_MISHAPS = 3
# Years of good service would hide a recent decline, so this much of the end is also judged alone.
_RECENT = 180 * DAY

_COUNTS = ["failures", "caught", "false_alerts", "too_early", "pre_empted"]
_COLUMNS = [
    *("rule", "mode", "since", *_COUNTS, "asset_years"),
    *("confirmed", "nothing_found", "decayed", "reason"),
]
_UNTRIED = dict.fromkeys(_COUNTS, 0) | {"asset_years": 0.0, "decayed": False, "reason": ""}


def live(plant: Plant) -> pd.DataFrame:
    """The live record of the rules in force."""
    mined_models(plant)
    return live_record(plant, load_history(plant))


def live_record(plant: Plant, history: History) -> pd.DataFrame:
    """A row for each rule in force, judged alone and as a backtest is, from `since` on.

    `confirmed` and `nothing_found` count the verdicts on its cases. Where it has `decayed`,
    `reason` is a sentence that says how.
    """
    learnt, cases = _first_learnt(plant), case_log(plant)
    verdicts = cases.groupby(["rule", "verdict"]).size()
    confirmed = cases[cases["verdict"] == "confirmed"]
    rows = [
        {"rule": rule.id, "mode": mode, "since": learnt[rule.id]}
        | record
        | {"confirmed": verdicts.get((rule.id, "confirmed"), 0)}
        | {"nothing_found": verdicts.get((rule.id, "nothing-found"), 0)}
        for mode, model in models_in_force(plant).items()
        if mode in history.modes and model.finding.rules
        for rule, record in _records(plant, history, model, learnt, confirmed)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"decayed": bool})


def _first_learnt(plant: Plant) -> dict[str, datetime]:
    """A rule that mining finds again carries its record on."""
    learnt: dict[str, datetime] = {}
    for stored in plant.store.models.all():
        finding = read_model(stored.body).finding
        for rule in (*finding.rules, *finding.leads):
            learnt[rule.id] = min(finding.until, learnt.get(rule.id, finding.until))
    return learnt


def _records(
    plant: Plant,
    history: History,
    model: Model,
    learnt: dict[str, datetime],
    confirmed: pd.DataFrame,
) -> Iterator[tuple[ModeRule, dict[str, Any]]]:
    rules, backtest = model.finding.rules, model.finding.backtest
    assert backtest is not None  # rules come into force only through their backtest
    earliest = min(learnt[rule.id] for rule in rules)
    if history.end is None or history.end <= earliest:
        yield from ((rule, _UNTRIED) for rule in rules)
        return
    trials = try_rules(plant, history, model, [[rule] for rule in rules], earliest)
    for rule, trial in zip(rules, trials, strict=True):
        periods = {"since it was learnt": learnt[rule.id]}
        if history.end - _RECENT > learnt[rule.id]:
            periods[f"in the last {_RECENT.days} days"] = history.end - _RECENT
        # A confirmed case was right, whether or not the logs show what was done about it.
        unconfirmed = trial.without(confirmed[confirmed["mode"] == rule.mode])
        reason = next(_reasons(rule, backtest, trial, unconfirmed, periods), "")
        whole = trial.record(learnt[rule.id])
        record = {name: getattr(whole, name) for name in (*_COUNTS, "asset_years")}
        yield rule, record | {"decayed": bool(reason), "reason": reason}


def _reasons(
    rule: ModeRule,
    backtest: Backtest,
    trial: Trial,
    unconfirmed: Trial,
    periods: dict[str, datetime],
) -> Iterator[str]:
    for when, since in periods.items():
        for done, due in decays(rule, backtest, trial.record(since), unconfirmed.record(since)):
            yield f"{done} {when}, {due}."


def decays(
    rule: ModeRule, backtest: Backtest, record: Backtest, unconfirmed: Backtest
) -> Iterator[tuple[str, str]]:
    """Each way in which a record is worse than chance explains: what happened, what was due."""
    # One rule of several is to catch only its own share of what the mode's backtest caught.
    share = rule.caught / max(rule.caught + rule.missed, 1)
    due = min(backtest.caught, round(share * backtest.failures))
    missed = record.failures - record.caught
    table = (due, backtest.failures - due, record.caught, missed)
    remainders = log_factorial_remainders(sum(table))
    if missed >= _LEAST_MISHAPS and log_p(*table, remainders) < math.log(_DECAY_LEVEL):
        yield (
            f"It caught {record.caught} of {counted(record.failures, 'failure')}",
            f"where {due / backtest.failures:.0%} were expected",
        )
    # Given their total, alerts at one rate fall into the two periods in proportion to their length.
    alerts, years = unconfirmed.unfounded, record.asset_years
    total, live_share = alerts + backtest.unfounded, years / (years + backtest.asset_years)
    if alerts >= _LEAST_MISHAPS and bdtrc(alerts - 1, total, live_share) < _DECAY_LEVEL:
        yield (
            f"It raised {counted(alerts, 'unfounded alert')} in {years:.1f} asset-years",
            f"where the backtest had {backtest.unfounded} in {backtest.asset_years:.1f}",
        )
