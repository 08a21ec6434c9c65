"""Each mode with its rules, in the order and words of the report."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from rcm.durations import say_duration, write_duration
from rcm.history.results import History, Mode
from rcm.prediction.results import Finding, Model, ModeRule, Outcome
from rcm.reliability.results import Life
from rcm.report.chart import Chart
from rcm.report.contents import Contents
from rcm.report.life_chart import weibull_chart
from rcm.report.signal_charts import by_subject, run_up_chart
from rcm.report.warning_charts import backtest_timeline, rule_timeline, warning_chart
from rcm.report.words import number
from rcm.strategy.results import Decision, RuleAction, Strategy
from rcm.text import counted

# A mode that nobody has classed might be any of these, and is ranked with the operational ones.
_GRAVITY = {
    "safety": 0,
    "hidden-safety": 0,
    "environmental": 1,
    "operational": 2,
    None: 2,
    "hidden-economic": 3,
    "non-operational": 4,
}
_LONGEST_TYPE = 16


@dataclass(frozen=True)
class RuleView:
    rule: ModeRule
    finding: Finding
    action: RuleAction | None  # None where the mode could not be analysed
    chosen: Strategy | None  # for the mode
    live: dict[Any, Any] | None  # None for a lead
    zone: str

    @property
    def missed(self) -> list[Outcome]:
        """The failures before which no rule in force held, latest first."""
        in_force = {rule.id for rule in self.finding.rules}
        return [each for each in self.finding.outcomes[::-1] if in_force.isdisjoint(each.rules)]

    def run_ups(self) -> list[tuple[str, Chart]]:
        days, subjects = self.finding.run_up_days, by_subject(self.rule.checks)
        return [
            (each[0].subject, chart) for each in subjects if (chart := run_up_chart(each, days))
        ]

    def timeline(self) -> Chart:
        return rule_timeline(self.finding, self.rule, self.zone)


@dataclass(frozen=True)
class ModeView:
    name: str
    mode: Mode
    noun: str  # for one of its assets, such as "pump"
    life: Life | None
    decision: Decision | None
    problem: str  # why there is no decision
    model: Model | None
    rules: tuple[RuleView, ...]
    leads: tuple[RuleView, ...]
    zone: str

    @property
    def finding(self) -> Finding | None:
        return self.model.finding if self.model else None

    @property
    def gravity(self) -> int:
        """The gravest consequence has the lowest number."""
        return _GRAVITY[self.mode.settings.consequence]

    @property
    def notice(self) -> timedelta:
        """The warning that is needed: for the data to arrive, and the crew to respond."""
        given = self.mode.settings
        return (given.response_time or timedelta(0)) + (given.data_delay or timedelta(0))

    @property
    def record(self) -> str:
        """The backtest in a sentence."""
        backtest = self.finding.backtest if self.finding else None
        if backtest is None:
            return ""
        failures = counted(backtest.failures, "unseen failure")
        alerts = counted(backtest.false_alerts, "false alert").replace(" ", "\u00a0", 1)
        warned = "Warned in time for" if self.notice else "Warned of"
        parts = [
            f"{warned} {backtest.caught_in_time(self.notice):,} of {failures}",
            f"{alerts} in {number(backtest.asset_years, 2)} {self.noun}-years",
        ]
        if (shortest := backtest.warning(0)) is not None:
            need = f", you need {say_duration(self.notice)}" if self.notice else ""
            parts.append(f"shortest warning {say_duration(shortest)}{need}")
        return "; ".join(parts) + "."

    @property
    def remarks(self) -> list[str]:
        """The decision's reasons that its path does not already give."""
        if self.decision is None:
            return []
        said = [self.decision.change_reason, *(step.reason for step in self.decision.path)]
        reasons = self.decision.reasons
        return [each for each in reasons if not any(r and each.endswith(r) for r in said)]

    @property
    def command(self) -> str:
        """What would learn the mode's model again."""
        if (finding := self.finding) is None:
            return ""
        return (
            f"rcm mine --mode={shlex.quote(self.name)} --horizon {write_duration(finding.horizon)} "
            f"--step {write_duration(finding.step)} --until {finding.until.isoformat()}Z"
        )

    def weibull(self) -> Chart | None:
        """None without a fit, or with one too extreme to draw."""
        if self.life is None or self.life.weibull is None:
            return None
        try:
            return weibull_chart(self.life, self.life.weibull, self.decision)
        except (ArithmeticError, ValueError):
            return None

    def warning_charts(self) -> tuple[Chart, Chart] | None:
        """The backtest's warning times and its timeline, for a mode with rules in force."""
        finding = self.finding
        if not (finding and finding.rules and finding.backtest and finding.backtest.warnings):
            return None
        timeline = backtest_timeline(finding, self.notice, self.zone)
        return warning_chart(finding.backtest, self.notice), timeline


def mode_views(contents: Contents) -> list[ModeView]:
    """By consequence, then those that fail most."""
    live = {row["rule"]: row for row in contents.live.to_dict("records")}
    views = [_view(contents, mode, live) for mode in contents.history.modes.values()]
    return sorted(views, key=lambda view: (view.gravity, -len(view.mode.failures), view.name))


def alike(modes: Sequence[ModeView]) -> list[list[ModeView]]:
    """Modes that wait for input for the very same reasons are told once, together."""
    groups: dict[object, list[ModeView]] = {}
    for view in modes:
        decision, key = view.decision, object()
        bare = view.life and not view.life.weibull and not view.rules
        if bare and decision and decision.strategy == "needs-input":
            key = decision.path, decision.reasons, decision.task
        groups.setdefault(key, []).append(view)
    return list(groups.values())


def _view(contents: Contents, mode: Mode, live: dict[str, dict[Any, Any]]) -> ModeView:
    model, decision = contents.models.get(mode.name), contents.decisions.get(mode.name)
    actions = {each.rule.id: each for each in decision.actions} if decision else {}
    chosen, zone, every = decision.strategy if decision else None, contents.zone, []
    if model:
        every = [
            RuleView(rule, model.finding, actions.get(rule.id), chosen, live.get(rule.id), zone)
            for rule in (*model.finding.rules, *model.finding.leads)
        ]
    return ModeView(
        name=mode.name,
        mode=mode,
        noun=_noun(mode, contents.history),
        life=contents.lives.get(mode.name),
        decision=decision,
        problem=contents.unanalysed.get(mode.name, ""),
        model=model,
        rules=tuple(view for view in every if not view.rule.doubt),
        leads=tuple(view for view in every if view.rule.doubt),
        zone=zone,
    )


def _noun(mode: Mode, history: History) -> str:
    """The assets' type, where they share one and it is a word rather than a code."""
    types = history.assets["type"].reindex(mode.observed["asset"]).unique()
    word = str(types[0]) if len(types) == 1 and isinstance(types[0], str) else ""
    return word.lower() if word.isalpha() and 2 < len(word) <= _LONGEST_TYPE else "asset"
