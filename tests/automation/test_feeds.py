from datetime import datetime, timedelta
from types import SimpleNamespace

import pandas as pd

from rcm.automation.feeds import stale_events, stale_readings

NOW, DAY, HOUR = datetime(2025, 3, 1), timedelta(days=1), timedelta(hours=1)


def stale(*sensors, watched=(), retired=None):
    """Each sensor is (asset, name, time since its last reading, rhythm)."""
    coverage = pd.DataFrame(sensors, columns=["asset", "sensor", "age", "rhythm"])
    coverage = coverage.assign(last=NOW - coverage.age, count=9).astype({"rhythm": "m8[us]"})
    assets = pd.DataFrame({"asset": [retired], "out_of_service": NOW - DAY})
    logs = SimpleNamespace(coverage=coverage, assets=assets)
    return {feed.name: feed.message for feed in stale_readings(logs, watched, NOW, 2 * DAY)}


def test_a_daily_export_and_a_monthly_round_are_fresh():
    assert stale(("A", "flow", 30 * HOUR, HOUR / 60), ("B", "oil", 50 * DAY, 30 * DAY)) == {}


def test_when_everything_stops_that_is_one_feed():
    found = stale(("A", "flow", 3 * DAY, HOUR), ("B", "flow", 4 * DAY, None))
    assert list(found) == ["readings"]
    assert found["readings"].startswith("The readings end at 2025-02-26T00:00Z, 3 days ago.")


def test_one_silent_asset_is_stale_until_it_is_out_of_service():
    sensors = (("A", "flow", HOUR, HOUR), ("B", "flow", 9 * DAY, HOUR))
    assert list(stale(*sensors)) == ["readings of B"]
    assert stale(*sensors, retired="B") == {}


def test_one_silent_sensor_matters_if_a_rule_uses_it():
    sensors = (("A", "flow", HOUR, HOUR), ("A", "vibration", 9 * DAY, HOUR))
    assert stale(*sensors) == {}
    assert "check vibration" in stale(*sensors, watched={"vibration"})["readings of A"]


def test_events_are_stale_after_twice_their_longest_silence():
    times = pd.Series([NOW - days * DAY for days in (16, 11, 10, 9)])
    logs = SimpleNamespace(events=pd.DataFrame({"time": times}))
    assert stale_events(logs, NOW, 2 * DAY) == []
    assert [feed.name for feed in stale_events(logs, NOW + 2 * DAY, 2 * DAY)] == ["events"]
