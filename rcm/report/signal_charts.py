"""One condition's signal against its threshold: before past failures, and on an asset now."""

from collections.abc import Sequence

import numpy as np

from rcm.durations import DAY
from rcm.mining.rules import say_number
from rcm.prediction.results import Case, Check
from rcm.report.chart import Chart, Floats, Layer, Scale, Tick, area, dots, line
from rcm.report.dates import date_ticks, in_days
from rcm.report.warning_charts import span_unit
from rcm.report.words import comparison

_EDGES = np.array([0.0, 1000.0])
_COUNTS = ("events", "orders", "state", "category")


def by_subject(checks: Sequence[Check]) -> list[list[Check]]:
    """The conditions to draw. The two ends of a band share a chart; the register has no trend."""
    subjects: dict[str, list[Check]] = {}
    for check in checks:
        if any(signal.kind not in ("attribute", "category") for signal in check.signals):
            subjects.setdefault(check.subject, []).append(check)
    return list(subjects.values())


def run_up_chart(checks: Sequence[Check], days_before: Sequence[float]) -> Chart | None:
    """For conditions on one subject. None where it was never known before a failure."""
    check = checks[0]
    if not any(check.run_up):
        return None
    low, middle, high = np.array([band or (np.nan,) * 3 for band in check.run_up]).T
    unit, name = span_unit(days_before[0] * DAY)
    before = np.array(days_before) * (DAY / unit)
    x, y = Scale(before[0], 0), _value_scale(checks, np.append(low, high))
    return Chart(
        label=f"{check.subject}: before failures, against healthy time",
        layers=(
            *_healthy(check, y),
            area(x(before), y(low), y(high), "failing", "8 in 10 failures"),
            line(x(before), y(middle), "failing", "Typical failure"),
        ),
        x_ticks=x.ticks(6),
        y_ticks=_value_ticks(check, y),
        x_title=f"{name} before the failure",
        y_marks=_thresholds(checks, y),
    )


def trend_chart(case: Case, checks: Sequence[Check], zone: str) -> Chart:
    check, days = checks[0], in_days(case.trend_times)
    values = np.array(next(each.trend for each in case.readings if each.check is check))
    x, y = Scale.around(days, margin=0.01), _value_scale(checks, values)
    return Chart(
        label=f"{check.subject} on {case.asset}, against its threshold",
        layers=(
            *_healthy(check, y),
            line(x(days), y(values), "failing", "This asset"),
            dots(x(days[-1:]), y(values[-1:]), "failing"),
        ),
        x_ticks=date_ticks(x, zone),
        y_ticks=_value_ticks(check, y),
        x_marks=(x.tick(in_days([case.opened])[0], "Opened"),),
        y_marks=_thresholds(checks, y),
        height=120,
    )


def _value_scale(checks: Sequence[Check], values: Floats) -> Scale:
    levels = [check.condition.threshold for check in checks]
    levels += [*(checks[0].healthy or ()), *((0, 1) if _counts(checks[0]) else ())]
    return Scale.around(np.append(values, levels), upright=True, margin=0.12)


def _counts(check: Check) -> bool:
    return len(check.signals) == 1 and check.signals[0].kind in _COUNTS


def _value_ticks(check: Check, y: Scale) -> tuple[Tick, ...]:
    if check.signals[0].flag:
        return y.tick(0, "no"), y.tick(1, "yes")
    ticks = y.ticks(6, least_step=_counts(check))
    return tuple(tick for tick in ticks if not (_counts(check) and tick.at > y(0) + 1))


def _healthy(check: Check, y: Scale) -> list[Layer]:
    if check.healthy is None:
        return []
    low, _, high = y(check.healthy)
    # A signal that never moves in healthy time still gets a band that can be seen.
    half = max((low - high) / 2, 15)
    middle = np.full(2, (low + high) / 2)
    return [area(_EDGES, middle + half, middle - half, "healthy", "Healthy range")]


def _thresholds(checks: Sequence[Check], y: Scale) -> tuple[Tick, ...]:
    """The upper line of a band has the label for both, since they may lie close together."""
    if checks[0].signals[0].flag:
        return ()
    rising = sorted(checks, key=lambda check: check.condition.threshold)
    label = " and ".join(map(limit, rising))
    return tuple(y.tick(c.condition.threshold, label if c is rising[-1] else "") for c in rising)


def limit(check: Check) -> str:
    condition = check.condition
    return comparison(
        f" {condition.operator} {say_number(condition.threshold)} {check.unit}"
    ).strip()
