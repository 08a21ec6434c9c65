import pandas as pd
import pytest

from rcm.challengers.results import NAMES
from rcm.jobs.compare import stored_comparison
from rcm.jobs.ingest import ingest
from rcm.jobs.init import init
from rcm.jobs.plant import open_plant
from rcm.simulation.exports import write_exports
from tests.challengers.samples import hot_under_load, readings
from tests.plants import chance_plant, symptom_plant

QUICK = ("--learner", "tree", "--learner", "naive-bayes")


def workspace(folder, simulation):
    plant = init(folder / "plant")
    for kind, paths in write_exports(simulation, folder / "exports").items():
        ingest(plant, kind, paths)
    return plant.folder


@pytest.fixture(scope="module")
def mined(rcm, tmp_path_factory):
    folder = workspace(tmp_path_factory.mktemp("compare"), symptom_plant(0, assets=12))
    assert rcm("-C", folder, "mine", "--horizon", "9d", "--step", "1d").status == 0
    return folder


@pytest.fixture
def parts(tmp_path):
    columns = readings(0, 600)
    frame = pd.DataFrame(columns).assign(failed=hot_under_load(columns).astype(int))
    frame = frame.rename(columns={"heat": "<b>heat"}).assign(maker=["A", "B", ""] * 200)
    frame.to_csv(tmp_path / "parts.csv", index=False)
    return tmp_path / "parts.csv"


def test_every_learner_runs_on_the_backtest_of_the_model_in_force(rcm, mined):
    rows = {r["learner"]: r for r in rcm("-C", mined, "compare", "--format", "json").json()}
    (backtest,) = rcm("-C", mined, "backtest", "--format", "json").json()
    assert set(rows) == set(NAMES)
    for figure in ("caught", "false_alerts", "f1"):
        assert rows["sparccc"][figure] == backtest[figure]
    for name, row in rows.items():
        assert row["caught"] + row["missed"] == backtest["failures"]
        assert row["f1_low"] <= row["f1"] <= row["f1_high"]
        assert row["f1"] > 0.6, name
    assert rows["ripper"]["conditions"] >= rows["ripper"]["rules"] >= 1
    assert rows["boosting"]["rules"] is None
    assert rows["boosting"]["seconds"] > 0


def test_the_last_comparison_is_kept_for_the_report(rcm, mined, tmp_path):
    printed = rcm("-C", mined, "compare", *QUICK, "--robustness")
    (contest,) = stored_comparison(open_plant(mined)).contests
    assert "9 days ahead" in contest.method
    assert contest.verdict in printed.out
    assert {len(each.damaged_f1) for each in contest.standings} == {4}
    assert any(f1 != each.f1 for each in contest.standings for f1 in each.damaged_f1)
    assert rcm("-C", mined, "report", "--output", tmp_path / "report.html").status == 0
    assert contest.verdict in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_nobody_wins_where_nothing_foretells_a_failure(rcm, tmp_path):
    folder = workspace(tmp_path, chance_plant(0, assets=10))
    assert stored_comparison(open_plant(folder)) is None
    assert "Nobody won" in rcm("-C", folder, "compare", *QUICK).out


def test_too_few_failures_are_a_result_and_none_an_error(rcm, tmp_path):
    folder = workspace(tmp_path, symptom_plant(0, assets=2, years=1))
    outcome = rcm("-C", folder, "compare", "--format", "json", "--output", tmp_path / "page.html")
    assert outcome.json() == []
    assert "Not compared" in outcome.err
    assert "Not compared" in rcm("-C", folder, "compare").out
    outcome = rcm("-C", init(tmp_path / "empty").folder, "compare")
    assert (outcome.status, "no failures" in outcome.err) == (1, True)


def test_a_table_is_judged_as_analyze_judges_it(rcm, parts):
    asked = (parts, "--target", "failed", "--format", "json")
    rows = {row["learner"]: row for row in rcm("compare", *asked, *QUICK, "--robustness").json()}
    assert set(rows) == {"sparccc", "tree", "naive-bayes"}
    analysis = rcm("analyze", *asked, "--output", parts.with_suffix(".html")).json()
    assert rows["sparccc"]["f1"] == pytest.approx(analysis["validation"]["f1"], abs=1e-3)
    tree = rows["tree"]
    assert tree["f1"] > tree["f1_blanked_10"] > tree["f1_blanked_40"]
    assert tree["f1"] >= tree["f1_noise_10"] > tree["f1_noise_40"]


def test_each_class_of_failure_has_its_own_contest(rcm, tmp_path):
    frame = pd.DataFrame(readings(0, 400)).assign(fault="none")
    frame.loc[frame["heat"] > 0.85, "fault"], frame.loc[frame["hum"] < 0.1, "fault"] = "hot", "dead"
    frame.to_csv(tmp_path / "faults.csv", index=False)
    asked = ("--target", "fault", "--learner", "CN2", "--apply", "list", "--format", "json")
    rows = rcm("compare", tmp_path / "faults.csv", *asked).json()
    assert sorted(row["mode"] for row in rows) == ["fault = dead"] * 2 + ["fault = hot"] * 2
    assert min(row["f1"] for row in rows) > 0.8


def test_the_page_shows_the_rules_with_the_users_text_as_text(rcm, parts, tmp_path):
    outcome = rcm("compare", parts, "--target", "failed", *QUICK, "--output", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert outcome.out.strip().splitlines()[-1] in page
    assert "&lt;b&gt;heat" in page
    assert "<b>heat" not in page


def test_the_page_never_replaces_the_table(rcm, parts):
    before = parts.read_bytes()
    outcome = rcm("compare", parts, "--target", "failed", "--output", parts)
    assert (outcome.status, parts.read_bytes()) == (1, before)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ((), 2, "needs --target"),
        (("--target", "failed", "--mode", "seal"), 2, "no --mode"),
        (("--target", "fialed"), 1, "no column 'fialed'"),
        (("--target", "failed", "--learner", "forest"), 1, "Choose among: sparccc, cba"),
        (("--target", "failed", "--min-support", "5"), 1, "such as 0.01"),
        (("--target", "failed", "--split", "luck"), 2, "gain-ratio"),
    ],
)
def test_wrong_use_is_named(rcm, parts, arguments, status, words):
    outcome = rcm("compare", parts, *arguments)
    assert outcome.status == status
    assert words in outcome.err
