import json
from dataclasses import replace

import numpy as np
import pytest

from rcm.jobs.history import load_history
from rcm.jobs.live import decays, live
from rcm.jobs.mine import mine
from rcm.jobs.models import findings_in_force, models_in_force
from rcm.jobs.retrain import retrain
from rcm.jobs.trials import try_rules
from rcm.mining.rules import Condition, Term
from rcm.prediction.results import Backtest, Check, ModeRule
from rcm.signals.signal import Signal
from tests.automation.sites import DAY, MINED, TODAY

RULE = ModeRule("R-1", "bearing", "", (), "symptom", 45, 5, 3, 900, -50.0, 100.0)
BACKTEST = Backtest(30, 27, 4, 0, 0, 20.0, (), 1.0, 1e-9)


def deliver_with_vibration(site, change):
    site.ingest("failures", site.rows("failures"))
    site.ingest("readings", site.rows("readings").assign(vibration=change))


def surges(rows):
    return rows.vibration + 5 * ((rows.time - MINED).dt.days % 40 < 6)


def dead_sensor(rows):
    return np.where(rows.flow > 0, 3.0, 0.0)


def test_a_rule_has_no_record_until_later_data_comes(site, rcm):
    [row] = rcm("-C", site.folder, "live", "--format", "json").json()
    assert (row["failures"], row["asset_years"], row["decayed"]) == (0, 0, False)


def test_a_sound_rule_catches_the_later_failures_and_keeps_its_record_when_found_again(current):
    site = current
    [row] = live(site.plant).itertuples()
    assert row.failures == len(site.rows("failures")) > 5
    assert row.caught >= row.failures - 1
    assert row.asset_years == pytest.approx(12 * 150 / 365, rel=0.01)
    assert (row.since, row.decayed) == (MINED, False)

    mine(site.plant, horizon="7d", step="12h", until=MINED + DAY)
    assert live(site.plant).set_index("rule").since[row.rule] == MINED


def test_a_failure_just_after_the_start_is_caught_by_a_case_from_before_it(current):
    site = current
    plant, failed = site.plant, site.rows("failures").time.min().to_pydatetime()
    model, since = models_in_force(plant)["bearing"], failed - DAY / 1440
    (trial,) = try_rules(plant, load_history(plant, failed), model, [model.finding.rules], since)
    assert (trial.record(since).failures, trial.record(since).caught) == (1, 1)


@pytest.mark.parametrize("kind", ["mean", "change", "level", "drift"])
def test_reading_only_recent_data_changes_no_record(current, kind):
    site = current
    plant, signal = site.plant, Signal(kind, "vibration", 7 * DAY)
    threshold = Condition(Term(signal.name), ">=", {"mean": 3.3, "drift": 0.001}.get(kind, 0.1))
    rule = replace(RULE, checks=(Check(threshold, (signal,), "", "", ""),))
    arguments = (plant, load_history(plant), models_in_force(plant)["bearing"], [[rule]])
    (recent,), (whole,) = (try_rules(*arguments, since) for since in (MINED, site.truth.start))
    records = [trial.record(MINED) for trial in (recent, whole)]
    assert records[0].false_alerts > 3
    assert (records[0].caught, records[0].false_alerts) == (
        records[1].caught,
        records[1].false_alerts,
    )


def test_a_rule_whose_sensor_no_longer_responds_has_decayed(site, rcm):
    deliver_with_vibration(site, dead_sensor)
    shown = rcm("-C", site.folder, "live")
    assert f"It caught 0 of {len(site.rows('failures'))} failures since it was learnt" in shown.err


def test_a_rule_that_floods_has_decayed(site):
    deliver_with_vibration(site, surges)
    [row] = live(site.plant).itertuples()
    assert row.decayed
    assert "unfounded alerts" in row.reason


def test_alerts_that_the_engineer_confirmed_are_not_unfounded(site):
    site.ingest("readings", site.rows("readings").assign(vibration=surges))
    assert live(site.plant).decayed[0]
    for number, asset in enumerate(site.truth.assets.asset):
        key = f"RCM-{number:010}"
        case = {"key": key, "asset": asset, "mode": "bearing", "rule": "R-1", "model": 1}
        body = json.dumps({"keys": [key], "since": MINED.isoformat()})
        site.plant.store.cases.put([case | {"opened": MINED, "closed": TODAY, "body": body}])
        site.plant.store.verdicts.add(key, "confirmed")
    assert not live(site.plant).decayed[0]


def test_luck_alone_rarely_passes_for_decay():
    rng, flagged = np.random.default_rng(0), 0
    for _ in range(400):
        backtest = replace(BACKTEST, caught=rng.binomial(30, 0.9), false_alerts=rng.poisson(4))
        record = Backtest(15, rng.binomial(15, 0.9), rng.poisson(2), 0, 0, 10.0, (), 0, 1)
        flagged += any(decays(RULE, backtest, record, record))
    assert flagged <= 8


def test_one_rule_of_several_answers_only_for_its_own_share():
    record = Backtest(20, 6, 0, 0, 0, 10.0, (), 0, 1)
    assert any(decays(RULE, BACKTEST, record, record))
    assert not any(decays(replace(RULE, caught=15, missed=35), BACKTEST, record, record))


def retrained(site):
    return retrain(site.plant, load_history(site.plant))


def test_rules_change_only_when_a_period_is_set_and_over(site):
    site.catch_up(until=MINED + 20 * DAY)
    assert retrained(site) == {}
    site.configure('[run]\nretrain_every = "30d"')
    assert retrained(site) == {}
    site.catch_up(after=MINED + 20 * DAY)
    assert list(retrained(site)) == ["bearing"]
    assert retrained(site) == {}
    assert len(site.plant.store.models.all()) == 2


def test_a_model_that_backtests_worse_is_stored_and_not_put_in_force(current):
    site, before = current, findings_in_force(current.plant)
    # An export that overwrites the past with a flat line leaves nothing to learn from.
    past = site.rows("readings", after=site.truth.start - DAY, until=MINED)
    site.ingest("readings", past.assign(vibration=dead_sensor))
    site.configure('[run]\nretrain_every = "30d"')
    assert retrained(site)["bearing"].startswith("Kept the model in force")
    assert findings_in_force(site.plant) == before
    assert [model.in_force for model in site.plant.store.models.all()] == [True, False]


def test_a_decayed_model_gives_way_to_one_that_backtests_better(site):
    # The historian moves the sensor, with its history, to another tag.
    site.ingest("failures", site.rows("failures"))
    readings = site.truth.readings
    site.ingest("readings", readings.assign(velocity=readings.vibration, vibration=dead_sensor))
    site.configure('[run]\nretrain_every = "30d"')
    assert retrained(site)["bearing"].startswith("New model in force")
    finding = findings_in_force(site.plant)["bearing"]
    assert (finding.until, "velocity" in finding.rules[0].sources) == (TODAY, True)
