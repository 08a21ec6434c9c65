"""The report on one labelled table."""

from collections.abc import Sequence

from rcm.mining.rules import say_number
from rcm.prediction.tables.results import Finding, Spread, Study
from rcm.report.chart import Chart
from rcm.report.page import render
from rcm.report.spread import spread_chart
from rcm.strategy.roles import action_for


def table_page(name: str, study: Study, by_mode: Sequence[Finding]) -> bytes:
    findings = [*study.findings, *by_mode]
    return render(
        "table.html", name=name, study=study, findings=findings, action_for=action_for, drawn=_chart
    )


def _chart(spread: Spread) -> Chart:
    condition = spread.condition
    label = f"{'≥' if condition.sign > 0 else '≤'} {say_number(condition.threshold)}"
    marks = {label: condition.threshold}
    return spread_chart(spread.subject, spread.healthy, spread.failing, marks, ("Others", "Failed"))
