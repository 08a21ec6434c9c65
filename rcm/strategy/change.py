"""The decision against the task that is done today."""

from datetime import timedelta

from rcm.durations import say_duration
from rcm.strategy.facts import Facts
from rcm.strategy.results import Change, Strategy

_SAME = 0.1  # intervals this close are not worth changing a schedule for


def compare_with_current(
    facts: Facts, strategy: Strategy, interval: timedelta | None, proven: bool
) -> tuple[Change | None, str]:
    """`proven`: the strategy's worth is known. Nothing is relaxed for safety until it is."""
    current = facts.settings.current_task
    if current is None:
        return None, ""
    name = current.strategy
    if strategy == "needs-input":
        return "keep", f"Keep to {name} until the decision is settled."
    may_relax = proven or not facts.harms
    if strategy == name:
        return _retime(facts, interval, may_relax)
    if name == "run-to-failure":
        return "replace", f"Replace run-to-failure with {strategy}."
    if current.statutory:
        addition = "" if strategy == "run-to-failure" else f", and add {strategy}"
        return "keep", f"Keep the {name} task, which is statutory{addition}."
    if strategy == "run-to-failure":
        return "drop", f"Drop the {name} task: no task is shown to pay.{_caution(facts, name)}"
    if not may_relax:
        return "keep", f"Keep the {name} task until {strategy} is shown to be safe enough."
    until = ", but only once the change has been made" if strategy == "redesign" else ""
    return "replace", f"Replace the {name} task with {strategy}{until}."


def _retime(facts: Facts, interval: timedelta | None, may_relax: bool) -> tuple[Change, str]:
    current = facts.settings.current_task
    if current is None or current.interval is None or interval is None:
        return "keep", "Keep it: this is the strategy that is followed today."
    today, due = say_duration(current.interval), say_duration(interval)
    # An interval set by a tolerable risk leaves no slack.
    limited = facts.harms or facts.tolerable_unavailability is not None
    if current.interval > interval * (1 if limited else 1 + _SAME):
        return "shorten", f"Shorten today's interval from {today} to {due}."
    if current.statutory:
        return "keep", f"Keep today's {today}: the task is statutory, so it is not stretched."
    if current.interval >= interval * (1 - _SAME):
        return "keep", f"Keep today's {today}, which is close to the {due} found here."
    if not may_relax:
        return "keep", f"Keep today's {today} until {due} is shown to be safe enough."
    return "stretch", f"Stretch today's interval from {today} to {due}."


def _caution(facts: Facts, name: str) -> str:
    if not name.startswith("scheduled") or facts.life.pattern == "wear-out":
        return ""
    return " The logs say nothing of ages beyond today's limit, so try it on a few assets first."
