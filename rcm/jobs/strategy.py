"""The RCM decision: `rcm strategy`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import pandas as pd

from rcm.durations import DAY
from rcm.history.results import History
from rcm.jobs.history import load_history, only_modes
from rcm.jobs.life import analyse_lives
from rcm.jobs.models import findings_in_force
from rcm.jobs.plant import Plant
from rcm.prediction.results import Finding
from rcm.reliability.results import Life
from rcm.strategy.decide import assets_with_signals, decide, gather_facts
from rcm.strategy.results import Decision

_LEAST_COLUMNS = [
    *("mode", "consequence", "strategy", "interval_days", "change", "provisional"),
    *("rules", "reasons"),
]


def decide_modes(
    plant: Plant,
    history: History,
    lives: Mapping[str, Life] | None = None,
    findings: Mapping[str, Finding] | None = None,
) -> dict[str, Decision]:
    """A decision for each mode. Pass the `lives` and `findings` if they are already at hand."""
    lives = analyse_lives(plant, history) if lives is None else lives
    findings = findings_in_force(plant) if findings is None else findings
    with_signals = assets_with_signals(history)
    return {
        name: decide(
            gather_facts(
                mode, lives[name], findings.get(name), history, plant.settings, with_signals
            )
        )
        for name, mode in history.modes.items()
    }


def strategy(plant: Plant, modes: Sequence[str] = ()) -> pd.DataFrame:
    decisions = decide_modes(plant, only_modes(load_history(plant), modes))
    rows = [_row(decision) for decision in decisions.values()]
    return pd.DataFrame(rows, columns=None if rows else _LEAST_COLUMNS)


def _days(interval: timedelta | None) -> float:
    return interval / DAY if interval else float("nan")


def _row(decision: Decision) -> dict[str, Any]:
    return {
        "mode": decision.mode,
        "consequence": decision.consequence or "unclassified",
        "strategy": decision.strategy,
        "interval_days": _days(decision.interval),
        "change": decision.change,
        "provisional": decision.provisional,
        "rules": [each.rule.id for each in decision.actions if each.in_force],
        "reasons": list(decision.reasons),
        "task": decision.task,
        "yearly_cost": decision.yearly_cost,
        "run_to_failure_cost": decision.run_to_failure_cost,
        "actions": [
            {"rule": a.rule.id, "role": a.rule.role, "strategy": a.strategy, "action": a.action}
            for a in decision.actions
        ],
        "needs": [need.key for need in decision.needs],
        "paste": decision.paste,
    }


def options(plant: Plant, modes: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each kind of task for each mode, with both answers and what they rest on."""
    decisions = decide_modes(plant, only_modes(load_history(plant), modes))
    return pd.DataFrame(
        {
            "mode": decision.mode,
            "option": option.strategy,
            "chosen": option.strategy == decision.strategy,
            "feasible": option.feasible.answer,
            "worth_doing": option.worth.answer,
            "interval_days": _days(option.interval),
            "yearly_cost": option.yearly_cost,
            "run_to_failure_cost": decision.run_to_failure_cost,
            "break_even": option.break_even,
            "feasible_reason": option.feasible.reason,
            "worth_reason": option.worth.reason,
            "inputs": [asdict(each) for each in (*option.feasible.inputs, *option.worth.inputs)],
        }
        for decision in decisions.values()
        for option in decision.options
    )
