"""Small plants, each built around one way of being fooled."""

import numpy as np
import pandas as pd
import pytest

from tests.memory import MemoryPlant

START, HOUR = pd.Timestamp("2023-01-01"), pd.Timedelta(hours=1)
HOURS = np.arange(0, 24 * 400, 4)


class Fleet:
    """Readings every 4 h. `left` is the hours until each asset next fails."""

    def __init__(self, assets=12, rate=lambda asset: 1 / 3_000, late=0):
        self.random = np.random.default_rng(0)
        self.asset, self.hours = np.repeat(np.arange(assets), len(HOURS)), np.tile(HOURS, assets)
        chance = 4 * np.concatenate([np.broadcast_to(rate(a), len(HOURS)) for a in range(assets)])
        rows = np.flatnonzero(self.random.random(len(chance)) < chance)
        following = np.append(rows, -1)[np.searchsorted(rows, np.arange(len(chance)))]
        same = (following >= 0) & (self.asset[following] == self.asset)
        self.left = np.where(same, self.hours[following] + 1 - self.hours, np.inf)
        self.failures = self.log(rows, 1).assign(mode="m")
        # Where failures are logged late, the machine has stood for 4 to `late` hours by then.
        self.stood = self.left <= self.random.uniform(4, max(late, 4), len(chance))[following]

    def log(self, rows, later=0):
        times = START + (self.hours[rows] + later) * HOUR
        return pd.DataFrame({"asset": self.asset[rows].astype(str), "time": times})

    def noise(self, level, spread=1.0):
        return self.random.normal(level, spread, len(self.left))

    def ramp(self):
        return self.noise(3, 0.2) + 5 * (1 - self.left / 96).clip(0)

    def readings(self, **sensors):
        return self.log(slice(None)).assign(**sensors)

    def mine(self, readings=None, step="8h", **logs):
        self.plant = MemoryPlant(readings, failures=self.failures, **logs)
        self.model = self.plant.mine(None, "7d", step)
        return {source for rule in self.model.finding.rules for source in rule.sources}


def test_an_alarm_that_comes_with_the_symptom_is_no_running_condition():
    fleet = Fleet()
    vibration = fleet.ramp()
    assert fleet.mine(fleet.readings(vibration=vibration, high=(vibration > 5) * 1.0))
    assert fleet.model.profile.running is None


@pytest.mark.parametrize(
    "sensors",
    [
        lambda f: {"flow": f.random.uniform(10, 100, len(f.left)) * ~f.stood},
        lambda f: {"flow": f.noise(80) * ~f.stood, "heat": f.noise(50) + 20 * f.stood},
        lambda f: {"x": ~f.stood * 1.0},
        lambda f: {"status": np.where(f.stood, "FAULT", "OK")},
    ],
    ids=["flow varies", "heat rises", "a flag", "a state"],
)
def test_a_machine_that_has_already_stopped_is_no_rule(sensors):
    fleet = Fleet(late=24)
    assert not fleet.mine(fleet.readings(other=fleet.noise(5), **sensors(fleet)))


def test_an_alarm_at_the_stop_is_no_rule_without_sensors_either():
    fleet = Fleet(late=24)
    events = fleet.log(fleet.stood & ~np.roll(fleet.stood, 1)).assign(code="E9")
    assert not fleet.mine(events=events)
    assert list(fleet.model.finding.set_aside) == ["E9"]


def test_a_daily_figure_that_covers_its_own_failure_is_no_rule():
    fleet = Fleet()
    readings = fleet.readings(x=fleet.noise(3, 0.2) + 5 * (fleet.left < 24))
    assert not fleet.mine(readings[fleet.hours % 24 == 0], step="1d")


def test_hot_assets_that_always_fail_more_often_give_no_rule():
    fleet = Fleet(30, rate=lambda asset: 1 / 800 if asset < 8 else 1 / 20_000)
    assert not fleet.mine(fleet.readings(heat=fleet.noise(50) + 10 * (fleet.asset < 8)))
    assert "assets that fail more often" in fleet.model.finding.leads[0].doubt


def test_a_season_for_failures_gives_no_rule():
    summer = np.sin(2 * np.pi * HOURS / 4_000) > 0.7
    fleet = Fleet(30, rate=lambda _: np.where(summer, 1 / 700, 1 / 30_000))
    assert not fleet.mine(fleet.readings(heat=fleet.noise(50) + 10 * np.tile(summer, 30)))
    assert "times when failures are more common" in fleet.model.finding.leads[0].doubt


def test_an_alarm_rule_watches_the_assets_that_have_no_sensors():
    fleet = Fleet(20)
    readings, events = fleet.readings(x=fleet.noise(5)), fleet.log(fleet.left == 73)
    assert fleet.mine(readings[fleet.asset < 12], events=events.assign(code="LUBE")) == {"LUBE"}
    assert fleet.plant.cases(fleet.model, START)["asset"].astype(int).max() >= 12


def test_a_count_that_speeds_up_is_a_symptom_and_not_an_hour_meter():
    fleet = Fleet()
    errors = fleet.random.poisson(np.where(fleet.left < 72, 30, 1)).cumsum()
    assert fleet.mine(fleet.readings(errors=errors * 1.0)) == {"errors"}


@pytest.mark.parametrize("read", [HOURS < 7_000, HOURS > 4_500], ids=["ends early", "fitted late"])
def test_failures_that_the_sensor_could_not_see_are_not_missed(read):
    fleet = Fleet(20)
    readings = fleet.readings(vibration=np.where(np.tile(read, 20), fleet.ramp(), np.nan))
    other = {} if read[0] else {"other": fleet.noise(5)}
    assert fleet.mine(readings.assign(**other)) == {"vibration"}
    assert fleet.model.finding.backtest.f1 > 0.85
    assert fleet.model.finding.unlogged_failures > 5


def test_leaving_service_closes_a_case():
    fleet = Fleet()
    left = fleet.failures.iloc[-1]["time"] - 13 * HOUR
    assets = pd.DataFrame({"asset": ["11"], "out_of_service": [left]})
    fleet.failures = fleet.failures.iloc[:-1]
    assert fleet.mine(fleet.readings(vibration=fleet.ramp()), assets=assets)
    assert fleet.plant.cases(fleet.model, START).query("asset == '11'")["closed"].max() == left
