import re
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcm.report.chart import Scale, line
from rcm.report.dates import date_ticks, in_days
from rcm.report.life_chart import weibull_chart
from rcm.report.signal_charts import by_subject, run_up_chart, trend_chart
from rcm.report.spread import spread_chart
from rcm.report.warning_charts import backtest_timeline, warning_chart


def points(layer):
    return np.array(re.findall(r"(\d+),(\d+)", layer.path), float)


def layer_of(chart, legend):
    return next(layer for layer in chart.layers if layer.legend == legend)


def read_off(ticks, place):
    """The value at a place, as a reader would take it from the axis."""
    values = [float(tick.label.replace("−", "-").replace(",", "")) for tick in ticks]
    return np.polyval(np.polyfit([tick.at for tick in ticks], values, 1), place)


@given(st.lists(st.floats(width=32), max_size=5))
def test_any_values_get_an_axis_with_distinct_labels(values):
    ticks = Scale.around(values).ticks()
    assert 1 <= len(ticks) == len({tick.label for tick in ticks}) <= 6
    assert all(0 <= tick.at <= 1000 for tick in ticks)


def test_close_values_far_from_zero_keep_their_digits():
    labels = [tick.label for tick in Scale(12_000_001, 12_000_004).ticks(3)]
    assert labels == ["12,000,001", "12,000,002", "12,000,003", "12,000,004"]


def test_a_line_breaks_at_a_gap_and_keeps_a_lone_point():
    layer = line(np.arange(4.0), np.array([5, 6, np.nan, 7]), "plain")
    assert layer.path == "M0,5 1,6h0M3,7h0"


@given(st.datetimes(datetime(1950, 1, 1), datetime(2100, 1, 1)), st.floats(-1.5, 4.5))
def test_any_period_gets_a_few_dates(start, log_days):
    scale = Scale(*in_days([start, start + timedelta(days=10**log_days)]))
    assert 1 <= len(date_ticks(scale, "America/Santiago")) <= 6


def test_dates_are_marked_at_the_sites_midnight():
    scale = Scale(*in_days([datetime(2024, 3, 1, 15), datetime(2024, 3, 5, 15)]))
    marked = [(tick.at, tick.label) for tick in date_ticks(scale, "Asia/Tokyo")]
    assert marked == [(250 * day, f"{day + 2} Mar") for day in range(5)]


def test_the_spread_puts_each_side_where_its_values_lie():
    chart = spread_chart("torque", [10] * 50 + [np.nan], [30] * 5, {"limit": 20})
    for name, value in (("Healthy", 10), ("Failing", 30)):
        x, y = points(layer_of(chart, name)).T
        assert read_off(chart.x_ticks, x[y == y.min()].mean()) == pytest.approx(value, abs=0.5)
    assert read_off(chart.x_ticks, chart.x_marks[0].at) == pytest.approx(20, abs=0.01)


def test_the_run_up_reads_back_as_the_findings_figures(contents):
    finding = contents.models["bearing"].finding
    check = finding.rules[0].checks[0]
    chart = run_up_chart([check], finding.run_up_days)
    x, y = points(layer_of(chart, "Typical failure")).T
    medians = [band[1] for band in check.run_up]
    assert read_off(chart.y_ticks, y) == pytest.approx(medians, abs=np.ptp(medians) / 100)
    assert read_off(chart.x_ticks, x) == pytest.approx(finding.run_up_days, abs=0.05)
    threshold = read_off(chart.y_ticks, chart.y_marks[0].at)
    assert threshold == pytest.approx(check.condition.threshold, rel=0.01)


def test_the_two_ends_of_a_band_share_a_chart(contents):
    finding = contents.models["bearing"].finding
    check = replace(finding.rules[0].checks[0], unit="")
    low, high = (
        replace(check, condition=replace(check.condition, operator=sign, threshold=limit))
        for sign, limit in ((">=", 4), ("<=", 9))
    )
    (band,) = by_subject([high, low])
    marks = run_up_chart(band, finding.run_up_days).y_marks
    assert [mark.label.split() for mark in marks] == [[], ["≥", "4", "and", "≤", "9"]]


def test_a_cases_trend_is_past_the_threshold_where_it_opened(contents):
    case = contents.assessment.cases[0]
    check = case.readings[0].check
    chart = trend_chart(case, [check], "UTC")
    x, y = points(layer_of(chart, "This asset")).T
    opening = int(np.abs(x - chart.x_marks[0].at).argmin())
    assert check.condition.sign * (chart.y_marks[0].at - y[opening]) >= -1
    assert read_off(chart.y_ticks, y[-1]) == pytest.approx(case.readings[0].trend[-1], rel=0.01)


def test_the_warning_curve_counts_those_with_at_least_so_much(contents):
    warnings = tuple(timedelta(days=days) for days in (8, 2, 4))
    backtest = replace(contents.models["bearing"].finding.backtest, failures=4, warnings=warnings)
    chart = warning_chart(backtest, timedelta(days=3))
    x, y = points(chart.layers[1]).T
    steps = np.round([read_off(chart.x_ticks, x), read_off(chart.y_ticks, y)], 1).T.tolist()
    assert steps == [[0, 3], [2, 3], [2, 2], [4, 2], [4, 1], [8, 1], [8, 0]]
    assert read_off(chart.x_ticks, chart.x_marks[0].at) == pytest.approx(3, abs=0.01)


def test_the_timeline_has_a_lane_for_each_fate(contents):
    finding = contents.models["bearing"].finding
    fates = [(False, None), (True, 5), (True, 2), (True, 1), (True, None)]
    outcomes = tuple(
        replace(outcome, unseen=unseen, warning=days and timedelta(days=days))
        for outcome, (unseen, days) in zip(finding.outcomes[::5], fates, strict=False)
    )
    chart = backtest_timeline(replace(finding, outcomes=outcomes), timedelta(days=2), "UTC")
    labels = [tick.label for tick in chart.y_ticks]
    assert labels == ["Untested: 1", "Warned: 2", "Too late: 1", "Missed: 1"]
    assert [len(points(layer)) for layer in chart.layers] == [1, 2, 1, 1]


def test_the_weibull_fit_is_straight_and_passes_a_tenth_at_b10(contents):
    life = contents.lives["bearing"]
    chart = weibull_chart(life, life.weibull, None)
    x, y = points(layer_of(chart, "Weibull fit")).T
    straight = np.polyfit(y, x, 1)
    assert np.polyval(straight, y) == pytest.approx(x, abs=3)
    tenth = np.polyval(straight, next(tick.at for tick in chart.y_ticks if tick.label == "10%"))
    ages = [(tick.at, np.log(float(tick.label.replace(",", "")))) for tick in chart.x_ticks]
    age = np.exp(np.polyval(np.polyfit(*zip(*ages, strict=True), 1), tenth))
    assert age == pytest.approx(life.weibull.b10.value, rel=0.02)
