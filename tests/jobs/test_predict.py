import io
from datetime import timedelta

import pandas as pd

from tests import plants

SAME = ["asset", "mode", "rule", "opened", "key"]


def ingest(plant, kind, **columns):
    pd.DataFrame(columns).to_csv(plant.path / "new.csv", index=False)
    plant.ingest(kind, plant.path / "new.csv")


def in_order(cases):
    return cases[SAME].sort_values("key").to_numpy().tolist()


def test_a_case_says_why_how_likely_and_by_when(plant):
    case = plant.predict().iloc[0]
    assert case["why"].startswith(plant.rules()["text"][0] + " (was ")
    assert 0.7 < case["chance"] < 1
    assert timedelta(days=1) < case["act_by"] - case["opened"] < timedelta(days=12)


def test_the_cases_open_at_any_time_are_those_of_the_replay(plant):
    replayed = plant.predict(since="2023-01-01")
    assert in_order(plant.predict()) == in_order(replayed[replayed["closed"].isna()]) != []
    for time in replayed["opened"].iloc[[3, 12]] + timedelta(days=1):
        then = replayed[(replayed["opened"] <= time) & ~(replayed["closed"] <= time)]
        assert in_order(plant.predict(at=time)) == in_order(then) != []


def test_a_replay_prints_nothing_but_its_rows(plant, rcm):
    outcome = rcm("-C", plant.path, "predict", "--since", "2024-07-01", "--format", "csv")
    cases = pd.read_csv(io.StringIO(outcome.out))
    assert list(cases)[:5] == ["asset", "mode", "rule", "opened", "closed"]
    assert cases["opened"].min() >= "2024-07-01T00:00:00Z"


def test_a_renewal_closes_the_case(plant):
    case, time = plant.predict().iloc[0], plants.END - timedelta(hours=1)
    ingest(plant, "maintenance", asset=[case["asset"]], time=[time], mode=["bearing"])
    assert case["key"] not in plant.predict()["key"].tolist()
    assert plant.predict(since="2024-01-01").set_index("key").loc[case["key"], "closed"] == time


def test_stale_readings_mean_cannot_assess_and_close_the_case(plant, rcm):
    case = plant.predict().iloc[0]
    times = pd.date_range(plants.END, periods=13, freq="6h")[1:]
    ingest(plant, "readings", asset=case["asset"], time=times, flow=120.0)
    now = plant.predict()
    assert now.empty
    assert len(now.attrs["cannot_assess"]) == 14
    assert "Cannot assess 14 assets" in rcm("-C", plant.path, "predict").err
    closed = plant.predict(since="2024-01-01").set_index("key").loc[case["key"], "closed"]
    assert plants.END < closed <= plants.END + timedelta(days=1)


def test_a_rule_whose_signal_is_reclassed_as_age_raises_no_cases(plant):
    (plant.path / "rcm.toml").write_text('[signals.vibration]\nrole = "age"\n', encoding="utf-8")
    assert plant.predict().empty
    assert plant.rules(leads=True)["role"].tolist() == ["age"]
