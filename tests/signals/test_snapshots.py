from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcm.signals.profile import Habit, Profile, Running
from rcm.signals.signal import Signal
from tests.memory import MemoryPlant

HOUR = timedelta(hours=1)
START = pd.Timestamp("2024-01-01")
GAUGE = Habit("gauge", HOUR, centre=5.0)


def at(*hours):
    return START + pd.to_timedelta(np.array(hours, float), unit="h")


def signals_of(signals, profile, step="6h", **logs):
    """A frame with a row for each snapshot of the one asset, indexed by hour."""
    plant = MemoryPlant(**{k: v.assign(asset="P") for k, v in logs.items()}, modes={"m": {}})
    study, _ = plant.study("m", "1d", step)
    one = np.arange(1)
    grid = study.grid(one, study.watched_to)
    snapshots = study.snapshots(grid, study.read(one, study.sensors), profile)
    hours = (grid.time.astype("datetime64[us]") - START.to_datetime64()) / np.timedelta64(1, "h")
    return pd.DataFrame(snapshots.values(signals, np.arange(len(grid))).T, index=hours)


def hourly(**sensors):
    frame = pd.DataFrame(sensors)
    return frame.assign(time=at(*range(1, len(frame) + 1)))


@given(st.integers(0, 1000))
def test_window_signals_agree_with_pandas(seed):
    x = pd.Series(np.random.default_rng(seed).normal(5, 2, 120), index=range(1, 121))
    kinds = ("mean", "highest", "lowest", "spread", "change", "level")
    wanted = [Signal(kind, "x", 12 * HOUR) for kind in kinds]
    found = signals_of(wanted, Profile({"x": GAUGE}), readings=hourly(x=x.to_numpy()))
    window = x.rolling(12)
    mean = window.mean()
    expected = [mean, window.max(), window.min(), window.std(ddof=0), mean.diff(12)]
    expected.append(mean - x.iloc[:60].mean())  # the first ten steps give the healthy level
    later = np.arange(60, 121, 6)
    np.testing.assert_allclose(found.loc[later], pd.concat(expected, axis=1).loc[later], atol=1e-5)


def test_nothing_looks_back_across_a_renewal_and_the_healthy_level_is_learnt_again():
    readings = hourly(x=[9.0] * 100 + [2.0] * 100 + [3.0] * 16)
    maintenance = pd.DataFrame({"time": at(100), "mode": "m"})
    wanted = [Signal("mean", "x", 12 * HOUR), Signal("level", "x", 6 * HOUR), Signal("age", "")]
    found = signals_of(wanted, Profile({"x": GAUGE}), readings=readings, maintenance=maintenance)
    assert found.loc[102].isna().all()
    assert found.loc[108, 0] == 2
    assert found.loc[216].tolist() == [3, 1, 4.75]


def test_a_drift_is_the_move_from_the_healthy_level_per_day_of_running():
    readings = hourly(x=[5.0] * 60 + [8.0] * 180)
    wanted = [Signal("drift", "x", 12 * HOUR)]
    found = signals_of(wanted, Profile({"x": GAUGE}), readings=readings)[0]
    assert found.loc[[72, 120, 240]].tolist() == pytest.approx([3 / 5, 3 / 5, 3 / 10])


def test_an_outage_does_not_inflate_a_drift():
    readings = hourly(x=[5.0] * 60 + [np.nan] * 120 + [8.0] * 60)
    wanted = [Signal("drift", "x", 12 * HOUR)]
    found = signals_of(wanted, Profile({"x": GAUGE}), readings=readings)[0]
    assert found.loc[240] == pytest.approx(3 / 10)


def test_a_counter_rises_through_a_reset():
    readings = hourly(x=[7.0] * 12 + [9] * 6 + [0] * 6 + [4] * 6)
    wanted = [Signal("rise", "x", 12 * HOUR), Signal("usage", "x")]
    found = signals_of(wanted, Profile({"x": Habit("counter", HOUR)}), readings=readings)
    assert found.T.to_numpy().tolist() == [[0, 0, 2, 2, 4], [0, 0, 2, 2, 6]]


def test_stopped_and_start_up_readings_and_their_alarms_are_left_out():
    readings = hourly(
        speed=[9.0] * 8 + [0] * 6 + [9] * 10, x=[5.0] * 8 + [0] * 6 + [50] * 2 + [5] * 8
    )
    events = pd.DataFrame({"time": at(3, 10), "code": "E"})
    profile = Profile({"x": GAUGE, "speed": GAUGE}, Running("speed", ">=", 1, start_up=2 * HOUR))
    wanted = [Signal(k, "x", 12 * HOUR) for k in ("lowest", "highest")] + [
        Signal("events", "E", 24 * HOUR)
    ]
    found = signals_of(wanted, profile, readings=readings, events=events)
    assert found.loc[12].isna().all()
    assert found.loc[18].tolist() == [5, 5, 1]


def test_time_under_repair_for_any_mode_has_no_signals():
    failures = pd.DataFrame({"time": at(13), "mode": "other", "downtime": 10.0})
    wanted, logs = [Signal("mean", "x", 6 * HOUR)], {"readings": hourly(x=[5.0] * 36)}
    found = signals_of(wanted, Profile({"x": GAUGE}), failures=failures, **logs)
    assert found.index[found[0].isna()].tolist() == [18, 24]


@pytest.mark.parametrize(("gap", "last_known"), [(1, 5), (720, 5 * 720 + 3 * 720 - 6)])
def test_a_reading_goes_stale_by_its_own_rhythm(gap, last_known):
    readings = pd.DataFrame({"time": at(*range(gap, 6 * gap, gap)), "x": 5.0})
    events = pd.DataFrame({"time": at(10_000), "code": "E"})
    profile = Profile({"x": GAUGE})
    found = signals_of([Signal("mean", "x", 6 * HOUR)], profile, readings=readings, events=events)
    assert found[0].last_valid_index() == max(last_known, 6)


def test_states_and_events():
    readings = hourly(valve=["shut"] * 9 + ["open"] * 3 + ["shut"] * 12)
    events = pd.DataFrame({"time": at(6, 8), "code": "E"})
    wanted = [
        Signal("state", "valve", 6 * HOUR, "open"),
        Signal("share", "valve", 12 * HOUR, "open"),
        Signal("events", "E", 12 * HOUR),
        Signal("since-event", "E"),
    ]
    found = signals_of(
        wanted, Profile({"valve": Habit("state", HOUR)}), readings=readings, events=events
    )
    expected = [[0, 1, 0, 0], [0, 0.25, 0.25, 0], [1, 2, 1, 0], [0, 0, 0.25, 0.5]]
    assert found.T.to_numpy().tolist() == expected
