"""Rules in the engineer's words, and the engineer's own conditions read back."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from difflib import get_close_matches

from rcm.durations import parse_duration, say_duration
from rcm.errors import RcmError
from rcm.mining.rules import Condition, Rule, Term, say_number
from rcm.prediction.results import Check
from rcm.prediction.roles import Roles
from rcm.settings.section import fold
from rcm.signals.profile import Running
from rcm.signals.signal import Signal

_IN_THE_SENSORS_UNIT = {"mean", "highest", "lowest", "spread", "change", "level", "rise", "usage"}
_NUMBER = r"[-+]?\d*\.?\d+(?:e[-+]?\d+)?"
_SPAN = r"\d+(?:\.\d+)? ?[a-z]+"
_COMPARISON = re.compile(
    rf"(?P<name>.+?)(?:, (?P<kind>mean|highest|lowest) (?:over|in) (?P<span>{_SPAN}))?"
    rf" ?(?P<operator>>=?|<=?) ?(?P<number>{_NUMBER})",
    re.IGNORECASE,
)
_STATE = re.compile(r"(?P<name>.+?) is (?P<negated>not )?(?P<states>.+)", re.IGNORECASE)
_EVENT = re.compile(rf"(?P<name>.+?)(?: in the last (?P<span>{_SPAN}))?", re.IGNORECASE)


def check_of(condition: Condition, signals: Mapping[str, Signal], roles: Roles) -> Check:
    term = condition.term
    used = tuple(signals[name] for name in term.columns)
    subject, definition, unit = used[0].name, used[0].definition, ""
    if len(used) > 1:
        definition = term.written([f"({signal.definition})" for signal in used], "×")
        forms = {signal.name.removeprefix(f"{signal.subject}, ") for signal in used}
        if len(forms) == 1:
            subject = f"{term.written([s.subject for s in used], '×')}, each as {forms.pop()}"
        else:
            subject = term.written([f"({signal.name})" for signal in used], "×")
    elif used[0].kind in _IN_THE_SENSORS_UNIT:
        unit = roles.settings(used[0].source).unit or ""
    text = _special_text(condition, used[0]) or (
        f"{subject} {condition.operator} {say_number(condition.threshold)} {unit}".rstrip()
    )
    return Check(condition, used, text, subject, definition, unit)


def _special_text(condition: Condition, signal: Signal) -> str:
    at_least, count = condition.operator == ">=", condition.threshold
    if signal.flag:
        return f"{signal.source} is {'' if at_least else 'not '}{signal.detail}"
    if signal.kind not in ("events", "orders"):
        return ""
    name = signal.source + (" work" if signal.kind == "orders" else "")
    last = f"in the last {say_duration(signal.span)}"
    if at_least:
        return f"{name} {last}" if count <= 1 else f"{name} at least {count:g} times {last}"
    return f"no {name} {last}" if count < 1 else f"{name} at most {count:g} times {last}"


def read_running(text: str, sensors: Mapping[str, bool]) -> Running:
    """The `running` setting. `sensors` says which are states."""
    place = f"rcm.toml: mining.running = {text!r}"
    match = _COMPARISON.fullmatch(text.strip()) or _STATE.fullmatch(text.strip())
    if match is None or match.groupdict().get("kind"):
        raise RcmError(f'{place} is not a condition. Write it as "speed >= 100" or "state is on".')
    sensor = _known(match["name"], list(sensors), place)
    if sensors[sensor] != (match.re is _STATE):
        form = f"{sensor} is running" if sensors[sensor] else f"{sensor} >= 1"
        raise RcmError(f'{place} does not suit what {sensor} holds. Write it as "{form}".')
    if match.re is _STATE:
        states = tuple(state.strip() for state in match["states"].split(" or "))
        return Running(sensor, "is not" if match["negated"] else "is", 0, states, supplied=True)
    condition = _compared(sensor, match)
    return Running(sensor, condition.operator, condition.threshold, supplied=True)


def read_alarm(
    text: str, mode: str, sensors: Mapping[str, bool], codes: Sequence[str], step: timedelta
) -> tuple[Rule, list[Signal]]:
    """One of the site's own alarms, such as "vibration >= 7.1 and E42 in the last 24 h"."""
    place = f"rcm.toml: the alarm {text!r} of mode {mode}"
    conditions, signals = [], []
    for part in re.split(r"\s+and\s+", text.strip()):
        if match := _COMPARISON.fullmatch(part):
            sensor = _known(match["name"], [s for s in sensors if not sensors[s]], place)
            kind = (match["kind"] or ("highest" if ">" in match["operator"] else "lowest")).lower()
            signal = Signal(kind, sensor, _span(match["span"], step))  # type: ignore[arg-type]
            conditions.append(_compared(signal.name, match))
        elif match := _STATE.fullmatch(part):
            sensor = _known(match["name"], [s for s in sensors if sensors[s]], place)
            signal, negated = Signal("state", sensor, step, match["states"]), match["negated"]
            conditions.append(Condition(Term(signal.name), "<=" if negated else ">=", 0.5))
        elif match := _EVENT.fullmatch(part):
            signal = Signal(
                "events", _known(match["name"], codes, place), _span(match["span"], step)
            )
            conditions.append(Condition(Term(signal.name), ">=", 1))
        else:
            raise RcmError(f'{place} is empty. Write it as "vibration >= 7.1".')
        signals.append(signal)
    return Rule(tuple(conditions)), signals


def _compared(column: str, match: re.Match[str]) -> Condition:
    number, above = float(match["number"]), ">" in match["operator"]
    if "=" not in match["operator"]:
        number += (1 if above else -1) * max(abs(number) * 2e-7, 1e-30)
    return Condition(Term(column), ">=" if above else "<=", number)


def _span(text: str | None, step: timedelta) -> timedelta:
    return parse_duration(re.sub("days?$", "d", text)) if text else step


def _known(name: str, names: Sequence[str], place: str) -> str:
    spelled = {fold(each): each for each in names}
    if fold(name) in spelled:
        return spelled[fold(name)]
    close = get_close_matches(fold(name), spelled, 1)
    hint = f"Did you mean {spelled[close[0]]!r}?" if close else "Use a name from the logs."
    raise RcmError(f"{place} names {name.strip()!r}, which is not logged in that form. {hint}")
