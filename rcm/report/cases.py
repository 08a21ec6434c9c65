"""The open cases, most pressing first."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from rcm.prediction.results import Case, Reading
from rcm.report.chart import Chart
from rcm.report.contents import Contents
from rcm.report.modes import ModeView
from rcm.report.requests import task_for
from rcm.report.signal_charts import by_subject, limit, trend_chart
from rcm.report.words import number

_UNJUDGED = ("", "")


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
    def readings(self) -> list[tuple[str, str, str]]:
        """For each condition: what is measured, where the asset stands, and the threshold."""
        return [_standing(reading) for reading in self.case.readings]

    def trends(self) -> Iterator[tuple[str, Chart]]:
        for checks in by_subject([reading.check for reading in self.case.readings]):
            yield checks[0].subject, trend_chart(self.case, checks, self.mode.zone)


def case_views(contents: Contents, modes: Sequence[ModeView], at: datetime) -> list[CaseView]:
    """By consequence, then time left. One that was checked and found sound comes last."""
    by_name = {mode.name: mode for mode in modes}
    views = [
        CaseView(
            case, by_name[case.mode], case.act_by - at, *contents.verdicts.get(case.key, _UNJUDGED)
        )
        for case in contents.assessment.cases
    ]
    return sorted(views, key=lambda v: (v.verdict == "nothing-found", v.mode.gravity, v.left))


def _standing(reading: Reading) -> tuple[str, str, str]:
    """The latest value; and, where that no longer meets the condition, the one that did."""
    latest, check = reading.trend[-1], reading.check
    if check.signals[0].flag:
        return check.text, "yes" if _meets(reading, latest) else "when it opened", ""
    value = _said(reading, latest)
    if not _meets(reading, latest):
        value = f"was {_said(reading, reading.opening)}" + (
            "" if math.isnan(latest) else f", now {value}"
        )
    return check.subject, value, limit(check)


def _meets(reading: Reading, value: float) -> bool:
    condition = reading.check.condition
    return bool(condition.sign * (np.float32(value) - np.float32(condition.threshold)) >= 0)


def _said(reading: Reading, value: float) -> str:
    """With enough digits that rounding does not carry it across the threshold."""
    side = _meets(reading, value)
    digits = next((n for n in range(3, 6) if _meets(reading, float(f"{value:.{n}g}")) == side), 6)
    return f"{number(value, digits)}\u00a0{reading.check.unit}".rstrip()
