import os
from datetime import UTC, datetime

import pytest

from rcm.errors import RcmError
from rcm.jobs.demo import demo_workspace
from rcm.jobs.ingest import ingest
from rcm.jobs.init import init
from rcm.jobs.mine import mine
from rcm.jobs.predict import predict
from rcm.jobs.status import status
from rcm.jobs.strategy import strategy

STRATEGIES = {
    "bearing": "on-condition",
    "belt": "on-condition",
    "contactor": "run-to-failure",
    "relief-valve": "failure-finding",
    "seal": "scheduled-discard",
}


@pytest.mark.slow
def test_the_demo_finds_what_was_planted(tmp_path, rcm, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = rcm("demo")
    folder = tmp_path.resolve() / "rcm-demo"
    assert done.out == f"{folder / 'reports' / 'report.html'}\n"
    page = (folder / "reports" / "report.html").read_text(encoding="utf-8")
    decided = rcm("-C", folder, "strategy", "--format", "json").json()
    assert {row["mode"]: row["strategy"] for row in decided} == STRATEGIES
    at_risk = rcm("-C", folder, "predict", "--format", "json").json()
    assert {case["mode"] for case in at_risk} == {"bearing", "belt"}
    assert all(case["asset"] in page for case in at_risk)


@pytest.mark.slow
@pytest.mark.skipif("RCM_SEEDS" not in os.environ, reason="takes minutes; set RCM_SEEDS=20")
def test_each_mode_gets_its_strategy_on_19_seeds_in_20(tmp_path):
    seeds, right = int(os.environ["RCM_SEEDS"]), dict.fromkeys([*STRATEGIES, "at risk"], 0)
    for seed in range(seeds):
        plant, truth = demo_workspace(tmp_path, seed)
        mine(plant)
        for row in strategy(plant).itertuples():
            right[row.mode] += row.strategy == truth.strategies[row.mode]
        right["at risk"] += not predict(plant).empty
    print(right)
    assert min(right.values()) >= 0.95 * seeds


def test_a_second_demo_replaces_the_first_but_none_of_the_users_work(tmp_path):
    demo_workspace(tmp_path, 1)
    (tmp_path / "rcm.toml").write_text('[site]\nname = "Mine"\n', encoding="utf-8")
    (tmp_path / "reports" / "notes.txt").write_text("keep", encoding="utf-8")
    plant, truth = demo_workspace(tmp_path, 2)
    found = status(plant)
    assert (found.failures, found.rejected, found.stale) == (len(truth.failures), 0, {})
    assert found.latest["readings"].date() == datetime.now(UTC).date()
    assert (plant.settings.site.name, (tmp_path / "reports" / "notes.txt").exists()) == (
        "Mine",
        True,
    )

    own = tmp_path / "own.csv"
    own.write_text("asset,time,mode\nK-1,2024-01-31,rotor\n", encoding="utf-8")
    ingest(plant, "failures", own)
    with pytest.raises(RcmError, match=r"data of your own .*own\.csv"):
        demo_workspace(tmp_path, 2)
    assert status(plant).failures == len(truth.failures) + 1


def test_a_folder_or_file_that_is_no_demo_is_left_alone(tmp_path, rcm):
    init(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    for target in (tmp_path, tmp_path / "rcm.toml"):
        refused = rcm("demo", target)
        assert (refused.status, "Name a new folder" in refused.err) == (1, True)
    assert sorted(tmp_path.rglob("*")) == before
