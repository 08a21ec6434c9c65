import runpy
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from rcm.prediction.cases import OPEN, Spans
from rcm.prediction.results import Backtest
from rcm.prediction.scoring import score
from rcm.records import tick_of
from tests.memory import MemoryPlant

START, DAY = pd.Timestamp("2024-01-01"), timedelta(days=1)


def log(days, assets="P"):
    return pd.DataFrame({"asset": assets, "time": START + pd.to_timedelta(days, "D"), "mode": "m"})


def scored(cases, failures, planned=(), stopped=OPEN):
    """Cases are (opened, closed) in days, on one asset watched for 200 days, 10 ahead."""
    readings = log(range(201)).drop(columns="mode").assign(x=1.0)
    plant = MemoryPlant(readings=readings, failures=log(failures), maintenance=log(list(planned)))
    opened, closed = (
        np.array([tick_of(START + day * DAY) for day in days]) for days in zip(*cases, strict=True)
    )
    first = np.zeros(len(cases), np.int64)
    spans = Spans(first, first, opened, closed, first + stopped)
    return score(plant.study(None, "10d", "1d")[0], spans, tick_of(START))[0]


def test_a_warning_is_traced_back_past_the_horizon_and_its_early_alert_shown_apart():
    record = scored([(35, 50)], [50, 120])
    assert (record.failures, record.caught, record.warnings) == (2, 1, (15 * DAY,))
    assert (record.false_alerts, record.too_early, record.unfounded) == (1, 1, 0)


def test_an_alert_that_a_planned_renewal_pre_empted_is_shown_apart():
    record = scored([(20, 24), (70, 72)], [150], planned=[24])
    assert (record.false_alerts, record.pre_empted, record.unfounded) == (2, 1, 1)


def test_a_rule_that_is_always_on_is_no_better_than_chance():
    record = scored([(0, 200)], [50, 120])
    assert (record.caught, record.false_alerts) == (2, 17)
    assert record.chance_p > 0.95


def test_time_spent_stopped_before_the_failure_was_logged_is_no_warning():
    record = scored([(45, 50)], [50], stopped=tick_of(START + 48 * DAY))
    assert record.warnings == (3 * DAY,)


def test_exact_bounds():
    record = Backtest(12, 9, 6, 0, 0, 20.0, (DAY,) * 9, 0, 0)
    assert record.recall_bounds() == pytest.approx((0.47267, 0.92813), rel=1e-4)
    assert record.false_alert_bounds() == pytest.approx((0.13065, 0.59212), rel=1e-4)
    perfect = Backtest(3, 3, 0, 0, 0, 1.0, (DAY,) * 3, 0, 0)
    assert perfect.recall_bounds() == pytest.approx((0.36840, 1), rel=1e-4)
    assert perfect.recall_bounds(response_time=2 * DAY)[0] == 0


@pytest.mark.parametrize("seed", range(10))
def test_counts_agree_with_the_public_yardstick(seed, public_data):
    yardstick = runpy.run_path(str(public_data.parent / "tools" / "score.py"))
    random = np.random.default_rng(seed)
    days = np.sort(random.choice(201, 24, replace=False)).reshape(-1, 2)
    failures = np.sort(random.choice(np.arange(1, 200, 1.5), 8, replace=False))
    times = {name: log(days[:, place])["time"] for place, name in enumerate(("opened", "closed"))}
    task = yardstick["Task"](
        pd.Timedelta("10D"), pd.Timedelta("1D"), START, START + 200 * DAY, ["m"]
    )
    expected = yardstick["score"](
        pd.DataFrame(times).assign(asset="P", mode="m"), log(failures), task
    )
    record = scored(days.tolist(), failures)
    for count in ("failures", "caught", "false_alerts"):
        assert getattr(record, count) == expected[count]
