"""Retraining on the engineer's period, keeping the model in force unless the new is no worse."""

from dataclasses import replace
from typing import Any

from rcm.history.results import History
from rcm.jobs.mine import learn_models
from rcm.jobs.models import models_in_force, read_model, write_model
from rcm.jobs.plant import Plant
from rcm.jobs.trials import try_rules
from rcm.prediction.results import Finding, Model
from rcm.records import EPOCH


def retrain(plant: Plant, history: History) -> dict[str, str]:
    """Learn again each mode that has a period's worth of new data, and say what came of it.

    The period is measured in the data, so a feed that has stopped causes no retraining.
    """
    period = plant.settings.run.retrain_every
    if period is None or history.end is None:
        return {}
    tried = {stored.mode: stored.body for stored in plant.store.models.all()}
    in_force, outcomes = models_in_force(plant), {}
    for mode in history.modes:
        last = read_model(tried[mode]).finding.until if mode in tried else EPOCH
        if history.end - last < period:
            continue
        holder = in_force[mode] if mode in in_force and in_force[mode].finding.rules else None
        # The same horizon and step, or the two backtests could not be compared.
        timing = (holder.finding.horizon, holder.finding.step) if holder else (None, None)
        new = learn_models(plant, [mode], *timing)[mode]
        replaces, outcomes[mode] = _judge(plant, history, holder, new.finding)
        plant.store.models.add(mode, write_model(new), in_force=replaces)
    return outcomes


def _judge(plant: Plant, history: History, holder: Model | None, new: Finding) -> tuple[bool, str]:
    if holder is None:
        return True, f"New model in force. {new.reason}"
    if not (new.rules and new.backtest):
        return False, f"Kept the model in force. {new.reason}"
    standing = _unseen_f1(plant, history, holder)
    replaces = new.backtest.f1 >= standing
    return replaces, (
        f"{'New' if replaces else 'Kept the'} model in force. The new one's backtest has an F1 of "
        f"{new.backtest.f1:.2f}, against {standing:.2f} for the old."
    )


def _unseen_f1(plant: Plant, history: History, model: Model) -> float:
    """Over its backtest and its live time together, so that a decayed model can be unseated."""
    finding = model.finding
    (trial,) = try_rules(plant, history, model, [finding.rules], finding.until)
    records = list(filter(None, (finding.backtest, trial.record(finding.until))))
    totals: dict[str, Any] = {
        name: sum(getattr(record, name) for record in records)
        for name in ("failures", "caught", "false_alerts")
    }
    return replace(records[0], **totals).f1
