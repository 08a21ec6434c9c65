from datetime import timedelta

import numpy as np
import pytest

from rcm.records import Trace
from rcm.signals.habits import Knowledge, fit_profile
from rcm.signals.records import Marks

SIZE = 4_000
TIMES = np.arange(SIZE) * 3_600_000_000
STARTS = np.array([0, SIZE // 2, SIZE])
STOPPED = np.arange(SIZE) % 200 >= 190


def noise(seed, spread=1.0):
    return np.random.default_rng(seed).normal(0, spread, SIZE)


def profile_of(known=None, failed=(), **sensors):
    failed = np.array(failed, np.int64)
    failures = Marks(failed // (SIZE // 2), TIMES[failed])
    traces = {
        name: Trace(STARTS, TIMES, *(values if isinstance(values, tuple) else (values * 1.0,)))
        for name, values in sensors.items()
    }
    return fit_profile(traces, failures, timedelta(days=7), known or Knowledge())[0]


def test_a_stop_is_found_with_its_start_up():
    surge = 30 * (np.arange(SIZE) % 200 < 2)
    profile = profile_of(
        flow=(100 + noise(0)) * ~STOPPED, current=(50 + noise(1) + surge) * ~STOPPED
    )
    assert profile.running.operator == ">="
    assert profile.running.stopped_share == pytest.approx(0.05)
    assert profile.running.start_up == timedelta(hours=2)


def test_a_state_that_says_stopped_is_believed():
    profile = profile_of(state=(STOPPED * 1.0, ("Running", "Stopped")), x=noise(0))
    assert profile.running.text == "state is not Stopped"


@pytest.mark.parametrize(
    "sensors",
    [
        {"altitude": 30 * ~STOPPED + noise(0, 0.01), "pressure": 5 + 9 * STOPPED + noise(1, 0.1)},
        {"outside": 10 + noise(0, 8), "x": noise(1)},
        {"heater": (STOPPED * 1.0, ("on", "off")), "x": noise(1)},
        {"fault": STOPPED, "x": noise(1)},
    ],
)
def test_other_zeros_are_no_stops(sensors):
    assert profile_of(**sensors).running is None


def test_load_is_found_but_wear_that_sensors_share_is_not():
    load, wear = 60 + noise(0, 10), np.tile(np.linspace(0, 20, SIZE // 2), 2)
    profile = profile_of(
        Knowledge(stressors=frozenset({"load"})),
        load=load,
        heat=0.5 * load + wear + noise(1),
        rattle=50 + wear + noise(2),
    )
    (driver,) = profile.drivers
    assert (driver.sensor, driver.regimes, list(driver.effects)) == ("load", False, ["heat"])
    slope = np.polyfit(driver.knots, driver.effects["heat"], 1)[0]
    assert slope == pytest.approx(0.5, rel=0.05)


def test_regimes_are_found_whatever_their_order():
    regime = np.random.default_rng(0).integers(3, size=SIZE)
    offsets = np.array([0, 40, -15])
    profile = profile_of(
        gear=10 + 10 * regime + noise(1, 0.01), x=200 + offsets[regime] + noise(2, 4)
    )
    (driver,) = profile.drivers
    assert (driver.sensor, driver.regimes) == ("gear", True)
    np.testing.assert_allclose(np.diff(driver.effects["x"]), np.diff(offsets), atol=0.5)


RARE = np.cumsum(noise(0) > 2)
FAULTS = np.where(RARE % 15 > 10, RARE % 15 - 10, 0)  # four faults, then cleared for long
STAGES = np.repeat(np.tile([0, 500, 1000, 1500], SIZE // 100), 25)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (np.arange(SIZE), "meter"),
        (np.cumsum(np.exp(noise(0))), "counter"),
        (20 + RARE % 30, "counter"),  # wear in whole units, whose value matters
        (FAULTS, "tally"),
        (STAGES, "gauge"),
        (noise(1), "gauge"),
    ],
)
def test_meters_counters_and_tallies_are_told_from_gauges(values, kind):
    assert profile_of(x=values).habits["x"].kind == kind


@pytest.mark.parametrize("given", ["stressors", "limited"])
def test_a_count_whose_value_the_engineer_cares_about_is_no_tally(given):
    assert profile_of(Knowledge(**{given: frozenset("x")}), x=FAULTS).habits["x"].kind != "tally"
