"""The whole procedure, on simulated plants whose truth is known."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from rcm.errors import RcmError
from rcm.prediction import shortlist, study
from tests import plants
from tests.memory import MemoryPlant

SPLIT = plants.END - timedelta(days=200)


@pytest.fixture(scope="module")
def simulation():
    return plants.symptom_plant(1)


@pytest.fixture(scope="module")
def model(simulation):
    return MemoryPlant.of(simulation).mine(until=SPLIT)


def sources(finding):
    return {source for rule in finding.rules for source in rule.sources}


def up_to(simulation, time):
    logs = ("readings", "events", "failures", "maintenance")
    return {name: (log := getattr(simulation, name))[log["time"] <= time] for name in logs}


def test_the_symptom_is_found_and_not_the_stop_or_the_trip(model):
    finding = model.finding
    assert (finding.verdict, sources(finding)) == ("dependable", {"vibration"})
    assert "only at the failure" in finding.set_aside["TRIP"]
    assert finding.backtest.f1 > 0.85
    assert finding.backtest.chance_caught < finding.backtest.caught / 4
    assert sum(o.warning is not None for o in finding.outcomes) == finding.backtest.caught


def test_a_model_learns_from_nothing_later_than_its_time(simulation, model):
    assert MemoryPlant.of(simulation, **up_to(simulation, SPLIT)).mine() == model


@pytest.mark.parametrize("days", [50, 130])
def test_changing_or_deleting_later_data_changes_no_earlier_case(simulation, model, days):
    time, readings = SPLIT + timedelta(days=days), simulation.readings.copy()
    readings.loc[readings["time"] > time, ["vibration", "current", "flow"]] *= 3

    def known(**changes):
        cases = MemoryPlant.of(simulation, **changes).cases(model, SPLIT)
        cases = cases[cases["opened"] <= time].reset_index(drop=True)
        return cases.assign(closed=cases["closed"].where(cases["closed"] <= time))

    assert len(known())
    pd.testing.assert_frame_equal(known(readings=readings), known())
    pd.testing.assert_frame_equal(known(**up_to(simulation, time)), known())


def test_a_failure_has_one_steady_case_which_it_closes(simulation, model):
    cases = MemoryPlant.of(simulation).cases(model, SPLIT).dropna()
    failures = simulation.failures[simulation.failures["time"] > SPLIT + timedelta(days=14)]
    closed = failures.merge(cases, left_on=["asset", "time"], right_on=["asset", "closed"])
    assert len(closed) >= 0.9 * len(failures)
    assert len(cases) <= len(failures) + 3


def test_sampling_ten_times_faster_adds_no_evidence():
    simulation = plants.symptom_plant(2, assets=10, reading_hours=12)
    readings = simulation.readings
    repeated = pd.concat(
        readings.assign(time=readings["time"] - n * timedelta(hours=1.2)) for n in range(10)
    )
    slow = MemoryPlant.of(simulation).mine().finding.rules[0]
    fast = MemoryPlant.of(simulation, readings=repeated).mine(None, "14d", "3h").finding.rules[0]
    assert fast.caught + fast.missed == slow.caught + slow.missed
    assert fast.quiet == pytest.approx(slow.quiet, rel=0.02)
    assert fast.log_p > 1.15 * slow.log_p


def test_one_bad_asset_makes_no_fleet_rule():
    bad = plants.symptom_plant(3, assets=1, years=30)
    calm = plants.symptom_plant(4, assets=6, years=4, symptoms={})
    logs = {
        name: pd.concat([getattr(calm, name), getattr(bad, name).assign(asset="bad")])
        for name in ("readings", "failures")
    }
    alone = MemoryPlant.of(bad).mine(None, "14d", "1d").finding
    among_others = MemoryPlant(**logs).mine(None, "14d", "1d").finding
    assert alone.rules
    assert not among_others.rules
    assert among_others.leads[0].doubt == "it rests on one asset"


@pytest.mark.parametrize("seed", [4, 9])
def test_chance_failures_give_no_rule_though_assets_differ(seed):
    finding = MemoryPlant.of(plants.chance_plant(seed)).mine().finding
    assert (finding.verdict, finding.rules) == ("no-dependable-rule", ())
    assert "could change that" in finding.reason


def test_silent_wear_gives_an_age_lead_and_no_cases():
    finding = MemoryPlant.of(plants.symptom_plant(0, assets=40, symptoms={}, beta=6)).mine().finding
    assert not finding.rules
    assert finding.leads[-1].role == "age"


def test_a_two_sensor_symptom_is_recovered():
    finding = MemoryPlant.of(plants.two_sensor_plant(0)).mine().finding
    assert sources(finding) == {"vibration", "temperature"}


def test_alarms_alone_are_enough():
    finding = MemoryPlant.of(plants.alarm_only_plant(0)).mine().finding
    assert (sources(finding), list(finding.set_aside)) == ({"OIL-LOW"}, ["TRIP"])


def test_a_flag_that_is_raised_at_the_failure_is_set_aside():
    simulation = plants.symptom_plant(5, reading_hours=2, symptoms={})
    readings = simulation.readings[["asset", "time", "temperature"]].assign(flag=0.0)
    for failure in simulation.failures.itertuples():
        hours = (readings["time"] - failure.time) / timedelta(hours=1)
        readings.loc[(readings["asset"] == failure.asset) & hours.between(-8, 20), "flag"] = 1
    finding = MemoryPlant(readings, failures=simulation.failures).mine(None, "7d", "6h").finding
    assert "flag" in finding.set_aside
    assert not finding.rules


def test_failures_from_before_the_sensors_are_not_missed(simulation):
    start = plants.END - timedelta(days=500)
    readings = simulation.readings[simulation.readings["time"] >= start]
    finding = MemoryPlant.of(simulation, readings=readings).mine().finding
    assert finding.unlogged_failures == (simulation.failures["time"] <= start).sum() > 0
    assert finding.rules[0].caught + finding.rules[0].missed <= finding.failures


def test_few_failures_say_so(simulation):
    finding = MemoryPlant.of(simulation, failures=simulation.failures.head(3)).mine().finding
    assert finding.verdict == "too-few-failures"
    assert "Ingest a longer history" in finding.reason


def test_the_engineers_settings_are_obeyed(simulation):
    plant = MemoryPlant.of(
        simulation,
        mining={"running": "Flow > 50"},
        signals={"VIBRATION": {"role": "ignore"}},
        modes={plants.MODE: {"alarms": ["vibration, mean over 24 h >= 5", "comms and flow > 999"]}},
    )
    model = plant.mine()
    assert (model.profile.running.sensor, model.profile.running.supplied) == ("flow", True)
    assert not model.finding.rules
    assert model.finding.site_alarms.f1 > 0.8


@pytest.mark.parametrize(
    ("running", "message"),
    [
        ("flwo >= 1", "Did you mean 'flow'"),
        ("flow", "not a condition"),
        ("flow is on", "flow >= 1"),
    ],
)
def test_a_bad_running_condition_is_explained(simulation, running, message):
    with pytest.raises(RcmError, match=message):
        MemoryPlant.of(simulation, mining={"running": running}).mine()


def test_batches_do_not_change_the_result(simulation, model, monkeypatch):
    monkeypatch.setattr(study, "_VALUES_A_BATCH", 50_000)
    assert MemoryPlant.of(simulation).mine(until=SPLIT) == model


def test_a_wide_plant_is_screened_and_pays_for_it(simulation, monkeypatch):
    random, size = np.random.default_rng(0), len(simulation.readings)
    readings = simulation.readings.assign(**{f"s{n}": random.normal(size=size) for n in range(6)})
    monkeypatch.setattr(shortlist, "MOST_SIGNALS", 40)
    finding = MemoryPlant.of(simulation, readings=readings).mine().finding
    assert sources(finding) == {"vibration"}
    assert "after screening" in finding.left_out[0]
    assert finding.rules[0].log_tried > np.log(2 * 2 * 30 * 40)
