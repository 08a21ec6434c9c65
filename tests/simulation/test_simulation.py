import tomllib
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from rcm.resources import resource
from rcm.simulation.description import AssetType, FailureMode, PlantDescription, read_description
from rcm.simulation.exports import write_exports
from rcm.simulation.plant import simulate
from tests import plants
from tests.plants import END

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@pytest.fixture(scope="module")
def demo():
    return simulate(read_description(resource("data") / "demo" / "plant.toml"), 0, END)


def within(readings, spans, start="start", end="end"):
    """Whether each reading lies in one of its asset's spans."""
    inside = np.zeros(len(readings), dtype=bool)
    for asset, rows in readings.groupby("asset").indices.items():
        times, own = readings.time.to_numpy()[rows, None], spans[spans.asset == asset]
        inside[rows] = ((own[start].to_numpy() < times) & (times < own[end].to_numpy())).any(axis=1)
    return inside


def last_day_before_failure(plant):
    failed = plant.defects.query("outcome == 'failed'")
    return within(plant.readings, failed.assign(start=failed.due - DAY), end="due")


def test_a_seed_gives_the_same_plant_whenever_it_ends():
    first = plants.symptom_plant(1, assets=3)
    later = simulate(first.description, 1, END + 40 * DAY)
    for log in ("readings", "events", "failures", "maintenance"):
        moved = getattr(first, log).assign(time=lambda rows: rows.time + 40 * DAY)
        pd.testing.assert_frame_equal(getattr(later, log), moved)
    assert not first.readings.equals(plants.symptom_plant(2, assets=3).readings)


def test_reading_faster_or_adding_assets_changes_no_failure():
    small = plants.symptom_plant(1, assets=5)
    large = plants.symptom_plant(1, assets=9, reading_hours=0.6)
    pd.testing.assert_frame_equal(large.failures[: len(small.failures)], small.failures)


def test_a_symptom_shows_before_failure_and_only_in_its_sensor():
    plant = plants.symptom_plant(0)
    running = ~within(plant.readings, plant.stops)
    late = plant.readings[last_day_before_failure(plant) & running]
    healthy = plant.readings[~within(plant.readings, plant.defects, "onset", "due") & running]
    assert late.vibration.mean() - healthy.vibration.mean() == pytest.approx(4.7, abs=0.3)
    assert late.temperature.mean() == pytest.approx(healthy.temperature.mean(), abs=1)


def test_a_stop_takes_flow_to_zero_and_cools_the_bearing():
    plant = plants.symptom_plant(0)
    stopped = within(plant.readings, plant.stops)
    cold = within(plant.readings, plant.stops.assign(start=plant.stops.start + 24 * HOUR))
    assert (plant.readings.flow[stopped] == 0).all()
    assert (plant.readings.flow[~stopped] > 50).all()
    assert plant.readings.temperature[cold].between(18, 22).all()
    assert plant.readings.temperature[stopped].max() > 50


def test_a_breakdown_trips_at_once_and_is_logged_hours_later():
    plant = plants.symptom_plant(0)
    trips = plant.events.query("code == 'TRIP'").assign(tripped=lambda rows: rows.time)
    logged = pd.merge_asof(
        plant.failures.sort_values("time"), trips.sort_values("time"), on="time", by="asset"
    )
    delays = logged.time - logged.tripped
    assert delays.between(0 * HOUR, 12 * HOUR).all()
    assert delays.mean() > 3 * HOUR
    assert set(trips.time) <= set(plant.stops.start)


def test_only_two_sensors_together_tell_in_the_two_sensor_plant():
    plant = plants.two_sensor_plant(0)
    readings = plant.readings
    defective = within(readings, plant.defects, "onset", "due")
    shaking, hot = readings.vibration > 6.5, readings.temperature > 74
    assert defective[shaking & hot].mean() > 0.98
    assert max(defective[shaking].mean(), defective[hot].mean()) < 0.35


def test_an_alarm_announces_every_failure_of_the_alarm_only_plant():
    plant = plants.alarm_only_plant(0)
    onsets = plant.defects.query("onset >= @plant.start").onset
    assert plant.readings.empty
    assert len(onsets) > 20
    assert set(onsets) <= set(plant.events.query("code == 'OIL-LOW'").time)


def test_lives_follow_their_weibull_and_planned_renewals_cut_them_short():
    mode = FailureMode("seal", 100, beta=4)
    pumps = AssetType("pump", 40, "P-", modes=(mode,))
    description = PlantDescription((pumps,), 3650, 24, repair_hours=(0, 0))
    lives = simulate(description, 0, END).failures.groupby("asset").time.diff().dropna() / DAY
    assert (lives < 100).mean() == pytest.approx(1 - np.exp(-1), abs=0.03)
    assert (lives < 50).mean() == pytest.approx(1 - np.exp(-1 / 16), abs=0.02)

    renewed = replace(pumps, modes=(replace(mode, renewal_days=50),))
    plant = simulate(replace(description, types=(renewed,)), 0, END)
    assert len(plant.failures) / len(plant.maintenance) == pytest.approx(0.065, abs=0.02)


def test_failure_rates_differ_between_assets_of_the_chance_plant():
    counts = plants.chance_plant(0, assets=60, years=6).failures.asset.value_counts()
    assert counts.var() > 2 * counts.mean()


def test_a_hidden_failure_is_found_at_a_test_and_trips_nothing(demo):
    found = demo.failures.query("mode == 'relief-valve'").merge(demo.assets)
    assert len(found) > 3
    assert ((found.time - found.in_service) % (91 * DAY) == 0 * DAY).all()
    hidden = demo.defects.query("mode == 'relief-valve'")
    assert not set(hidden.due) & set(demo.events.time)


def test_a_counter_rises_only_while_the_asset_runs(demo):
    fans = demo.readings.dropna(subset="run_hours")
    rise = fans.groupby("asset").run_hours.diff().fillna(fans.run_hours)
    assert (rise == np.where(fans.speed > 0, 4, 0)).all()


@pytest.mark.parametrize("seed", range(5))
def test_some_of_the_demo_is_at_risk_on_its_last_day(demo, seed):
    plant = simulate(demo.description, seed, END)
    soon = plant.defects.query("outcome == 'developing' and mode == 'bearing'")
    assert (soon.due < END + 9 * DAY).sum() >= 2
    assert plant.failures.time.max() <= END


def test_exports_hold_the_same_rows_as_the_frames(demo, tmp_path):
    files = write_exports(demo, tmp_path)
    assert [path.name for path in files["readings"]] == ["readings-pump.csv", "readings-fan.csv"]
    for log in ("readings", "events", "failures", "maintenance"):
        rows = pd.concat(pd.read_csv(path, parse_dates=["time"]) for path in files[log])
        pd.testing.assert_frame_equal(
            rows.reset_index(drop=True), getattr(demo, log), check_dtype=False
        )


def test_a_fleet_is_written_with_its_task(tmp_path):
    plants.write_fleet(plants.fleet(assets=2, years=1, sensors=7), tmp_path)
    task = tomllib.loads((tmp_path / "task.toml").read_text(encoding="utf-8"))
    assert (task["split"], task["end"], task["modes"]) == ("2024-09-02", "2025-01-01", ["bearing"])
    assert pd.read_csv(tmp_path / "readings.csv").shape == (2 * (365 * 24 + 1), 2 + 7)
