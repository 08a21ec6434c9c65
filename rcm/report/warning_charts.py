"""Which failures were seen coming, and how long before."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from rcm.durations import DAY, HOUR, say_duration
from rcm.prediction.results import Backtest, Finding, ModeRule, Outcome
from rcm.report.chart import Chart, Floats, Scale, Tone, area, dots, line
from rcm.report.dates import date_ticks, in_days

_LANE = 26  # pixels
_MOST_STEPS = 120


def span_unit(longest: timedelta) -> tuple[timedelta, str]:
    return (DAY, "Days") if longest >= 3 * DAY else (HOUR, "Hours")


def warning_chart(backtest: Backtest, notice: timedelta) -> Chart:
    """How many of the unseen failures had at least each length of warning."""
    unit, name = span_unit(longest := max(*backtest.warnings, notice))
    lengths = np.sort([warning / unit for warning in backtest.warnings])
    places = np.unique(np.linspace(0, len(lengths) - 1, _MOST_STEPS, dtype=int))
    x, y = Scale(0, 1.08 * (longest / unit) or 1), Scale(1.05 * backtest.failures, 0)
    along = x(np.append(0, np.repeat(lengths[places], 2)))
    warned = y(np.append(np.repeat(len(lengths) - places, 2), 0))
    return Chart(
        label=f"Warning times of the {backtest.caught} of {backtest.failures} failures caught",
        layers=(
            area(along, y(np.zeros(len(along))), warned, "plain"),
            line(along, warned, "plain"),
        ),
        x_ticks=x.ticks(6),
        y_ticks=y.ticks(5, least_step=1),
        x_title=f"{name} of warning",
        x_marks=(x.tick(notice / unit, f"You need {say_duration(notice)}"),) if notice else (),
        height=120,
    )


def backtest_timeline(finding: Finding, notice: timedelta, zone: str) -> Chart:
    def lane(outcome: Outcome) -> str:
        if not outcome.unseen:
            return "Untested"
        if outcome.warning is None:
            return "Missed"
        return "Warned" if outcome.warning >= notice else "Too late"

    tones: dict[str, Tone] = {
        "Untested": "healthy",
        "Warned": "plain",
        "Too late": "failing",
        "Missed": "failing",
    }
    lanes = [lane(outcome) for outcome in finding.outcomes]
    chart, x = _timeline(finding, lanes, tones, zone)
    start = in_days(finding.origins[:1])
    return replace(chart, x_marks=tuple(x.tick(day, "Test begins") for day in start))


def rule_timeline(finding: Finding, rule: ModeRule, zone: str) -> Chart:
    in_force = {each.id for each in finding.rules}
    lanes = [
        "This rule"
        if rule.id in each.rules
        else "Other rule"
        if in_force & {*each.rules}
        else "Missed"
        for each in finding.outcomes
    ]
    tones: dict[str, Tone] = {"This rule": "plain", "Other rule": "healthy", "Missed": "failing"}
    return _timeline(finding, lanes, tones, zone)[0]


def _timeline(
    finding: Finding, lanes: Sequence[str], tones: Mapping[str, Tone], zone: str
) -> tuple[Chart, Scale]:
    """A dot for each failure, in a lane for what came of it. The lane of misses always shows."""
    times = [outcome.time for outcome in finding.outcomes]
    days, lane_of = in_days(times), np.array(lanes)
    x = Scale.around(np.append(days, in_days([finding.until])), margin=0.02)
    shown = [name for name in tones if name in lanes or name == "Missed"]
    y = Scale(-0.5, len(shown) - 0.5)
    layers, ticks = [], []
    for row, name in enumerate(shown):
        along = 4 * np.round(x(days[lane_of == name]) / 4)
        layers.append(dots(along, y(row + _dodges(along)), tones[name]))
        ticks.append(y.tick(row, f"{name}: {len(along):,}"))
    label = f"Every failure, by date: {', '.join(tick.label for tick in ticks)}"
    height = _LANE * len(shown)
    return Chart(label, tuple(layers), date_ticks(x, zone), tuple(ticks), height=height), x


def _dodges(along: Floats) -> Floats:
    """Moves dots that would hide one another a little above and below their lane's middle."""
    crowded = np.diff(along, prepend=-np.inf) < 12
    place = np.arange(len(along))
    rank = place - np.maximum.accumulate(np.where(crowded, 0, place))
    return np.array([0, -0.24, 0.24])[rank % 3]
