import pandas as pd
import pytest

from rcm.jobs.cases import track_cases
from rcm.jobs.history import load_history
from rcm.jobs.mine import mine
from rcm.jobs.predict import predict
from rcm.jobs.verdicts import case_log, cases, record_verdict
from tests.automation.sites import DAY, TODAY


@pytest.fixture
def site(current):
    return current


def test_the_open_cases_are_the_assets_that_are_failing(site, rcm):
    listed = rcm("-C", site.folder, "cases", "--format", "json").json()
    assert {case["asset"] for case in listed} == site.at_risk
    assert {case["key"] for case in listed} == set(predict(site.plant).key)


def test_a_verdict_is_given_by_key_or_asset_and_the_latest_stands(site, rcm):
    case = cases(site.plant).iloc[0]
    assert rcm("-C", site.folder, "verdict", case.key.lower(), "deferred").status == 0
    arguments = ("verdict", case.asset, "nothing-found", "--note", "=dry, 3 µm", "--format", "json")
    [given] = rcm("-C", site.folder, *arguments).json()
    assert (given["key"], given["verdict"], given["note"]) == (
        case.key,
        "nothing-found",
        "=dry, 3 µm",
    )
    assert list(cases(site.plant).verdict[:2]) == ["nothing-found", ""]
    assert list(site.plant.store.verdicts.all().verdict) == ["deferred", "nothing-found"]


def test_a_mistyped_key_gets_the_nearest(site, rcm):
    key = cases(site.plant).key[0]
    refused = rcm("-C", site.folder, "verdict", key[:-1], "confirmed")
    assert (refused.status, f"Did you mean {key}?" in refused.err) == (1, True)


def test_a_case_keeps_its_key_and_verdict_under_a_model_that_dates_it_differently(site):
    before = cases(site.plant)
    record_verdict(site.plant, before.key[0], "confirmed", "pitted")
    mine(site.plant, horizon="7d", step="7h")
    redated = predict(site.plant).set_index("asset").key
    assert set(redated).isdisjoint(before.key)

    after = cases(site.plant, closed=True)
    assert list(after.key) == list(before.key)
    assert (after.verdict[0], after.note[0], after.closed.isna().all()) == (
        "confirmed",
        "pitted",
        True,
    )
    assert record_verdict(site.plant, redated[before.asset[1]], "deferred").key[0] == before.key[1]


def test_a_renewal_logged_late_closes_the_case_when_it_was_done(site):
    case = cases(site.plant).iloc[0]
    record_verdict(site.plant, case.key, "confirmed")
    done = TODAY - DAY / 24
    site.ingest(
        "maintenance", pd.DataFrame({"asset": [case.asset], "time": done, "mode": "bearing"})
    )
    assert case.key not in set(cases(site.plant).key)
    kept = case_log(site.plant).set_index("key").loc[case.key]
    assert (kept.closed, kept.verdict) == (done, "confirmed")


def test_cases_close_when_their_rule_leaves_force(site):
    keys = set(cases(site.plant).key)
    site.configure('[signals.vibration]\nrole = "ignore"')
    assert track_cases(site.plant, load_history(site.plant)).cases == ()
    assert case_log(site.plant).set_index("key").closed.to_dict() == dict.fromkeys(keys, TODAY)
