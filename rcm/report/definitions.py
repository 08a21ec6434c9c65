"""Each rule as a definition that can be set up in a historian or an alarm system."""

from collections.abc import Mapping

import pandas as pd

from rcm.durations import write_duration
from rcm.history.results import Mode
from rcm.mining.rules import say_number
from rcm.prediction.cases import CLEARING
from rcm.prediction.results import Check, Model, ModeRule
from rcm.report.requests import priority_of, record_in_words, task_for
from rcm.signals.profile import Driver, Profile, Running
from rcm.signals.signal import Kind, Signal
from rcm.strategy.results import Decision

_COLUMNS = [
    *("rule", "mode", "assets", "text", "expression", "tags", "definitions", "evaluate_every"),
    *("enabled_while", "start_up_delay", "clears_after", "priority", "task", "backtest"),
]
_FORMS: dict[Kind, str] = {
    "mean": "MEAN({x}, {span})",
    "highest": "MAX({x}, {span})",
    "lowest": "MIN({x}, {span})",
    "spread": "STDEV({x}, {span})",
    "change": "CHANGE({x}, {span})",
    "level": "(MEAN({x}, {span}) - BASELINE({x}, {detail}))",
    "drift": "DRIFT({x}, {span}, {detail})",
    "rise": "RISE({x}, {span})",
    "usage": "RISE_SINCE_RENEWAL({x})",
    "state": "WAS({x}, {detail}, {span})",
    "share": "SHARE({x}, {detail}, {span})",
    "events": "EVENTS({x}, {span})",
    "since-event": "DAYS_SINCE_EVENT({x})",
    "orders": "ORDERS({x}, {span})",
    "since-order": "DAYS_SINCE_ORDER({x})",
    "age": "DAYS_SINCE_RENEWAL()",
    "attribute": "ATTRIBUTE({x})",
    "category": "ATTRIBUTE_IS({x}, {detail})",
}


def alarm_definitions(
    models: Mapping[str, Model], modes: Mapping[str, Mode], decisions: Mapping[str, Decision]
) -> pd.DataFrame:
    """A row for each rule in force."""
    rows = [
        _definition(rule, model, modes[name], decisions[name])
        for name, model in models.items()
        if name in modes
        for rule in model.finding.rules
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _definition(rule: ModeRule, model: Model, mode: Mode, decision: Decision) -> dict[str, str]:
    finding, running = model.finding, model.profile.running
    quiet_steps = int(CLEARING * (finding.horizon / finding.step))
    tags = [name for signal in rule.signals for name in (signal.source, *signal.corrected_for)]
    return {
        "rule": rule.id,
        "mode": rule.mode,
        "assets": "; ".join(mode.observed["asset"]),
        "text": rule.text,
        "expression": expression_of(rule, model.profile),
        "tags": "; ".join(dict.fromkeys([*tags, running.sensor] if running else tags)),
        "definitions": "; ".join(f"{check.subject}: {check.definition}" for check in rule.checks),
        "evaluate_every": write_duration(finding.step),
        "enabled_while": _running(running) if running else "",
        "start_up_delay": write_duration(running.start_up) if running else "",
        "clears_after": write_duration((quiet_steps + 1) * finding.step),
        "priority": priority_of(decision),
        "task": task_for(rule.id, decision),
        "backtest": record_in_words(finding),
    }


def expression_of(rule: ModeRule, profile: Profile) -> str:
    return " AND ".join(_condition(check, profile) for check in rule.checks)


def _condition(check: Check, profile: Profile) -> str:
    condition, parts = check.condition, [_signal(signal, profile) for signal in check.signals]
    subject = condition.term.written(parts)
    return f"{subject} {condition.operator} {say_number(condition.threshold)}"


def _signal(signal: Signal, profile: Profile) -> str:
    drivers = [driver for driver in profile.drivers if driver.sensor in signal.corrected_for]
    x = " - ".join([_quoted(signal.source), *(_effect(d, signal.source) for d in drivers)])
    span, detail = write_duration(signal.span), _quoted(signal.detail)
    return _FORMS[signal.kind].format(x=x, span=span, detail=detail)


def _effect(driver: Driver, sensor: str) -> str:
    """The part of a sensor's reading that follows the load or the regime, as a look-up table."""
    places = map(_quoted, driver.states) if driver.states else (f"{k:.6g}" for k in driver.knots)
    points = zip(places, driver.effects[sensor], strict=True)
    table = ", ".join(f"{place}: {effect:.6g}" for place, effect in points)
    return f"{'LOOKUP' if driver.regimes else 'CURVE'}({_quoted(driver.sensor)}, {{{table}}})"


def _running(running: Running) -> str:
    if running.states:
        operator = "IN" if running.operator == "is" else "NOT IN"
        return f"{_quoted(running.sensor)} {operator} ({', '.join(map(_quoted, running.states))})"
    return f"{_quoted(running.sensor)} {running.operator} {say_number(running.threshold)}"


def _quoted(name: str) -> str:
    return "'" + name.replace("'", "''") + "'"
