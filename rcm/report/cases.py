"""The open cases, most pressing first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from rcm.prediction.results import Case, Reading
from rcm.report.chart import Chart
from rcm.report.contents import Contents
from rcm.report.modes import ModeView
from rcm.report.requests import task_for
from rcm.report.signal_charts import trend_chart
from rcm.report.words import number


@dataclass(frozen=True)
class CaseView:
    case: Case
    mode: ModeView
    left: timedelta  # until its act-by date; negative once that has passed
    verdict: str  # the engineer's; empty until given
    note: str

    @property
    def overdue(self) -> bool:
        return self.left < timedelta(0)

    @property
    def task(self) -> str:
        decision = self.mode.decision
        return task_for(self.case.rule, decision) if decision else "Inspect it."

    @property
    def readings(self) -> list[tuple[str, str]]:
        """Each condition, with where the asset stands against it."""
        return [(reading.check.text, _standing(reading)) for reading in self.case.readings]

    def trend(self, reading: Reading) -> Chart:
        return trend_chart(self.case, reading, self.mode.zone)


def case_views(contents: Contents, modes: Sequence[ModeView], at: datetime) -> list[CaseView]:
    """By consequence, then time left. One that was checked and found sound comes last."""
    by_name = {mode.name: mode for mode in modes}
    views = [
        CaseView(
            case, by_name[case.mode], case.act_by - at, *contents.verdicts.get(case.key, _NONE)
        )
        for case in contents.assessment.cases
    ]
    return sorted(views, key=lambda v: (v.verdict == "nothing-found", v.mode.gravity, v.left))


_NONE = ("", "")


def _standing(reading: Reading) -> str:
    """The latest value; and, where that no longer meets the condition, the one that did."""
    latest, check = reading.trend[-1], reading.check
    if check.signals[0].flag:
        return "" if _meets(reading, latest) else "no longer"
    opening = f"was {_said(reading, reading.opening)}"
    if math.isnan(latest):
        return opening
    now = f"now {_said(reading, latest)}"
    return now if _meets(reading, latest) else f"{opening}, {now}"


def _meets(reading: Reading, value: float) -> bool:
    condition = reading.check.condition
    return bool(condition.sign * (np.float32(value) - np.float32(condition.threshold)) >= 0)


def _said(reading: Reading, value: float) -> str:
    """With enough digits that rounding does not carry it across the threshold."""
    side = _meets(reading, value)
    digits = next((n for n in range(3, 6) if _meets(reading, float(f"{value:.{n}g}")) == side), 6)
    return f"{number(value, digits)}\u00a0{reading.check.unit}".rstrip()
