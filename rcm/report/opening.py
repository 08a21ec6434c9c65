"""The first screen: how fresh the data is, the verdict, the inputs needed and the blind spots."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from rcm.report.cases import CaseView
from rcm.report.contents import Contents
from rcm.report.modes import ModeView
from rcm.report.words import day, listed
from rcm.report.worksheet import COLUMNS
from rcm.settings.automation import MISSED_READINGS
from rcm.strategy.results import Need
from rcm.text import counted

# The words for the keys of a mode's table in rcm.toml, as the worksheet has them, for a sentence
INPUT_NAMES = {
    column.key: re.sub("^[A-Z](?=[a-z])", lambda first: first[0].lower(), column.heading)
    for column in COLUMNS
}


def is_stale(contents: Contents) -> bool:
    """By the wall clock, allowing for sensors that are seldom read."""
    history = contents.history
    if history.end is None:
        return False
    age, rhythm = contents.now - history.end, history.coverage["rhythm"].min()
    awaited = not pd.isna(rhythm) and age <= MISSED_READINGS * rhythm
    return age > contents.settings.run.stale_after and not awaited


def verdict(contents: Contents, modes: Sequence[ModeView], cases: Sequence[CaseView]) -> str:
    if contents.history.end is None and not modes:
        return "No logs have been loaded yet, so there is nothing to report."
    if not any(len(view.mode.failures) or view.rules for view in modes):
        risk = "No failures are logged yet, so no asset can be judged at risk"
    elif not any(view.finding for view in modes):
        risk = "The logs have not yet been searched for warnings, so no asset is watched"
    elif not any(view.rules for view in modes):
        risk = "The logs show no dependable warning of failure, so no asset is watched"
    else:
        risk = _risk(contents, cases)
    return "; ".join(filter(None, [risk, _plan(modes)])) + "."


def _risk(contents: Contents, cases: Sequence[CaseView]) -> str:
    at_risk = len({view.case.asset for view in cases})
    overdue = len({view.case.asset for view in cases if view.overdue})
    blind = len({spot.asset for spot in contents.assessment.blind_spots})
    end, stale = contents.assessment.at, is_stale(contents)
    verb = (("is", "are"), ("was", "were"))[stale][at_risk > 1]
    risk = f"{counted(at_risk, 'asset')} {verb} at risk"
    if not at_risk:
        risk = f"no watched asset {'showed' if stale else 'shows'} a warning"
    elif overdue:
        risk += (
            " and overdue for action" if overdue == at_risk else f", {overdue:,} of them overdue"
        )
    if blind:
        unseen = f"{blind:,} {'could not' if stale else 'cannot'} be assessed"
        risk += f", {'and' if at_risk else 'but'} {unseen}"
    if stale:
        return f"When the data ended on {day(end, contents.zone)}, {risk}"
    return _sentence(risk)


def _plan(modes: Sequence[ModeView]) -> str:
    decisions = [view.decision for view in modes if view.decision]

    def share(count: int) -> str:
        if count < len(modes):
            return f"{count:,} of the {len(modes):,} failure modes"
        return {1: "the one failure mode", 2: "both failure modes"}.get(
            count, f"all {count:,} failure modes"
        )

    if changed := sum(each.change not in (None, "keep") for each in decisions):
        return f"today’s maintenance should change for {share(changed)}"
    if waiting := sum(each.provisional or each.strategy == "needs-input" for each in decisions):
        return f"your input is needed to settle {share(waiting)}"
    if kept := sum(each.change == "keep" for each in decisions):
        return f"today’s maintenance is right for {share(kept)}"
    return f"a strategy is set for {share(len(decisions))}" if decisions else ""


def needs(modes: Sequence[ModeView]) -> dict[Need, list[str]]:
    """Each input that is wanted, with the modes that want it. The most wanted comes first."""
    wanting: dict[Need, list[str]] = defaultdict(list)
    for view in modes:
        for need in view.decision.needs if view.decision else ():
            wanting[need].append(view.name)
    return dict(sorted(wanting.items(), key=lambda item: -len(item[1])))


def needs_in_brief(modes: Sequence[ModeView]) -> list[tuple[str, str]]:
    """Inputs that are wanted for the same modes go together."""
    together: dict[str, list[str]] = defaultdict(list)
    for need, names in needs(modes).items():
        which = "every mode" if len(names) == len(modes) > 1 else listed(names)
        together[which].append(INPUT_NAMES.get(need.key, need.key))
    return [(_sentence(", ".join(inputs)), which) for which, inputs in together.items()]


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def blind_spots(contents: Contents, modes: Sequence[ModeView]) -> Iterator[tuple[str, str]]:
    """Where silence is no assurance, gravest first: a heading, and what it touches."""
    if is_stale(contents):
        yield f"Nothing is known after {day(contents.assessment.at, contents.zone)}", ""
    if assets := dict.fromkeys(spot.asset for spot in contents.assessment.blind_spots):
        yield f"{counted(len(assets), 'asset')} without fresh readings", listed(assets)
    rules = [view for mode in modes for view in mode.rules]
    if decayed := [view.rule for view in rules if view.live and view.live["decayed"]]:
        named = (f"{rule.id} ({rule.mode})" for rule in decayed)
        yield f"{counted(len(decayed), 'rule')} doing worse than when tested", listed(named)
    if failed := [view.name for view in modes if view.problem]:
        yield f"{counted(len(failed), 'mode')} could not be analysed", listed(failed)
    known = contents.history.modes
    if gone := [
        name for name, m in contents.models.items() if m.finding.rules and name not in known
    ]:
        yield "Rules idle, as their mode is no longer defined", listed(gone)
    if unwatched := [view.name for view in modes if not view.rules]:
        yield f"No rule watches {counted(len(unwatched), 'mode')}", listed(unwatched)
    if rejected := int(contents.stored.ledger["rejected"].sum()):
        yield f"{counted(rejected, 'row')} could not be read", ""
