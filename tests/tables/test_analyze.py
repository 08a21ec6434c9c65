from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.tables.made import pumps, sensors

TABLE, CAUSES = pumps(800)
FAILED = CAUSES.any(axis=1).astype(int)


@pytest.fixture
def analyze(rcm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *options, target="failed"):
        table.to_csv("runs.csv", index=False)
        return rcm("analyze", "runs.csv", "--target", target, *options)

    return run


def page():
    return Path("runs-rules.html").read_text(encoding="utf-8")


def test_from_a_table_to_rules_strategies_and_a_report(analyze):
    flags = CAUSES.astype(int).add_prefix("mode ")
    outcome = analyze(TABLE.assign(id=TABLE.index, failed=FAILED, **flags), "--format", "json")
    result = outcome.json()
    assert {(tuple(sorted(r["sources"])), r["strategy"]) for r in result["rules"]} == {
        (("Inlet [°C]", "Outlet [°C]"), "on-condition"),
        (("Load",), "redesign"),
        (("Maker", "Seal age"), "scheduled-discard"),
    }
    assert min(result["validation"][name] for name in ("f1", "precision", "recall")) > 0.9
    assert list(result["excluded"]) == ["id", *flags] and result["modes"] == list(flags)
    assert "add --modes" in outcome.err
    assert all(each in page() for each in ("Operating limit", "Replacement limit", "Load ≥"))


def test_each_mode_gets_its_own_rules_on_request(analyze):
    flags = CAUSES[["overload", "worn"]].astype(int)
    table = TABLE.iloc[:, 2:].assign(failed=flags.max(axis=1), **flags)
    rules = analyze(table, "--modes", "--role", "load=symptom", "--format", "json").json()["rules"]
    own = [(r["text"], r["strategy"]) for r in rules if r["mode"] == "overload = yes"]
    assert own == [("Load >= 97", "on-condition")]


def test_several_classes_are_scored_each_by_itself(analyze):
    kinds = np.select([CAUSES["overload"], CAUSES["worn"]], ["overload", "worn"], "none")
    result = analyze(TABLE.iloc[:, 2:].assign(failed=kinds), "--format", "json").json()
    scores = {each["mode"]: each["f1"] for each in result["findings"]}
    assert scores.keys() == {"failed = overload", "failed = worn"} and min(scores.values()) > 0.85
    assert result["validation"]["f1"] == pytest.approx(np.mean(list(scores.values())))


def test_classes_of_like_size_all_get_rules(analyze):
    kinds = pd.cut(TABLE["Load"], [0, 45, 70, 100], labels=["light", "middling", "heavy"])
    outcome = analyze(TABLE[["Load", "Maker"]].assign(failed=kinds))
    assert "Load >= 46 and Load <= 70" in outcome.out and "make likeliest" in outcome.out
    assert "3 of 3 classes have dependable rules" in page()


def test_where_the_table_shows_nothing_it_says_so(analyze):
    labels = FAILED.sample(frac=1, random_state=0).to_numpy(float, copy=True)
    labels[:3] = np.nan
    outcome = analyze(TABLE.assign(failed=labels))
    assert outcome.status == 0 and "No rule for failed = 1" in outcome.out
    assert "Left out 3 rows with no failed." in outcome.out and "No rule for" in page()


def test_a_sensor_that_only_names_the_asset_gives_leads_and_no_rule(analyze):
    random, assets = np.random.default_rng(0), np.arange(1_000) % 20
    table = sensors(1_000, 2).assign(asset=assets, level=random.permutation(20)[assets] + 0.5)
    table["failed"] = random.random(1_000) < np.where(assets == 3, 0.7, 0.01)
    result = analyze(table, "--format", "json").json()
    assert not result["rules"] and result["leads"][0]["sources"] == ["level"]
    assert result["leads"][0]["strategy"] is None and "Leads, not rules" in page()


def test_a_perfect_sensor_is_used_with_a_caution_and_names_stay_text(analyze):
    name = "<script>x</script>"
    outcome = analyze(pd.DataFrame({name: TABLE["Load"], "failed": CAUSES["overload"]}))
    assert f"{name} >= 97" in outcome.out and f"Caution: {name} alone" in outcome.out
    assert "<script" not in page()


@pytest.mark.parametrize(
    ("options", "target", "message"),
    [
        ((), "faild", "Choose among: failed"),
        (("--ignore", "Lode"), "failed", "Choose among: Load"),
        (("--output", "runs.csv"), "failed", "is the table itself"),
        (("--role", "Load=cause"), "failed", "one of symptom, stressor"),
        (("--modes",), "failed", "Leave out --modes"),
        (("--time", "Maker"), "failed", "holds no dates"),
        (("--ignore", "Load", "--ignore", "Maker"), "failed", "no column to learn from"),
    ],
)
def test_mistakes_are_named(analyze, options, target, message):
    outcome = analyze(TABLE[["Load", "Maker"]].assign(failed=FAILED), *options, target=target)
    assert outcome.status == 1 and message in outcome.err


@pytest.mark.slow
def test_the_public_milling_table_needs_no_other_option(rcm, public_data, tmp_path):
    path = public_data / "tables" / "ai4i2020.csv"
    options = ("--output", tmp_path / "page.html", "--format", "json")
    result = rcm("analyze", path, "--target", "Machine failure", *options).json()
    assert set(result["excluded"]) == {"UDI", "Product ID", "TWF", "HDF", "PWF", "OSF", "RNF"}
    assert result["validation"]["f1"] >= 0.89 and len(result["rules"]) <= 8
