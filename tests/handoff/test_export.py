import csv
import re
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from rcm.jobs.export import alarms, export, requests
from rcm.jobs.history import load_history
from rcm.jobs.models import rules
from rcm.jobs.predict import predict
from rcm.mining.rules import Condition, Term
from rcm.prediction.results import Check, ModeRule
from rcm.report.definitions import _FORMS, expression_of
from rcm.report.requests import as_csv
from rcm.signals.profile import Driver, Profile
from rcm.signals.signal import Kind, Signal
from tests.automation.sites import TODAY, current_site

WEEK = timedelta(days=7)


@pytest.fixture
def site(tmp_path_factory, tmp_path):
    return current_site(tmp_path_factory.getbasetemp()).copy(tmp_path / "site")


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def test_each_open_case_is_one_draft_with_the_same_key_every_time(site, rcm):
    site.configure('[site]\nname = "=Süd"\ntimezone = "Pacific/Honolulu"')
    site.configure('[modes.bearing]\nconsequence = "safety"')
    path = rcm("-C", site.folder, "export", "requests").out.strip()
    drafts, cases = read(path), predict(site.plant)
    assert [(d["key"], d["asset"]) for d in drafts] == list(
        zip(cases.key, cases.asset, strict=True)
    )
    assert {d["asset"] for d in drafts} == site.at_risk
    draft = drafts[0]
    assert draft["title"] == f"{draft['key']} Check bearing"
    assert (draft["site"], draft["priority"], draft["status"]) == ("'=Süd", "high", "draft")
    assert draft["due"] == f"{cases.act_by[0] - timedelta(hours=10):%Y-%m-%d}"
    assert "vibration" in draft["evidence"]
    assert draft["task"].startswith("Take a vibration spectrum")
    assert read(export(site.plant, "requests").path) == drafts


def test_a_request_that_comes_back_as_a_corrective_order_is_no_failure(site):
    drafts, before = requests(site.plant), len(load_history(site.plant).modes["bearing"].failures)
    orders = drafts[["asset", "mode"]].assign(time=TODAY, type="breakdown", text=drafts.title)
    site.ingest("work-orders", orders)
    assert len(load_history(site.plant).modes["bearing"].failures) == before
    site.ingest("work-orders", orders.assign(text="Bearing failed"))
    assert len(load_history(site.plant).modes["bearing"].failures) == before + len(drafts)


def test_every_rule_in_force_has_a_definition(site):
    [definition] = alarms(site.plant).itertuples()
    assert definition.rule == rules(site.plant).id[0]
    assert definition.assets.split("; ") == list(site.truth.assets.asset)
    assert (definition.evaluate_every, definition.clears_after) == ("12h", "2d")
    assert re.fullmatch(r"'(flow|current|vibration)' >= [\d.]+", definition.enabled_while)
    assert "'vibration'" in definition.expression


def rule_of(*checks):
    return ModeRule("R", "m", "", (), "symptom", 1, 0, 0, 1, 0, np.inf, checks=checks)


def check(signals, operator, threshold, operation=""):
    return Check(Condition(Term("a", operation, "b"), operator, threshold), signals, "", "", "")


def test_an_expression_spells_out_corrections_pairs_and_names():
    load = Driver("flow", (80.0, 120.0), False, {"O'clock temp": (-1.5, 2.25)})
    grade = Driver("grade", (0, 1), True, {"O'clock temp": (0, 4)}, ("A", "B"))
    corrected = Signal("mean", "O'clock temp", WEEK, corrected_for=("flow", "grade"))
    pair = (Signal("highest", "out", WEEK / 7), Signal("highest", "in", WEEK / 7))
    rule = rule_of(check((corrected,), ">=", 71.5), check(pair, "<=", 0.4, "/"))
    assert expression_of(rule, Profile(drivers=(load, grade))) == (
        "MEAN('O''clock temp' - CURVE('flow', {80: -1.5, 120: 2.25})"
        " - LOOKUP('grade', {'A': 0, 'B': 4}), 7d) >= 71.5"
        " AND MAX('out', 1d) / MAX('in', 1d) <= 0.4"
    )


def test_an_expression_spells_out_a_sum():
    signals = tuple(Signal("mean", name, WEEK) for name in "abc")
    condition = Condition(Term("a", "+", plus=((0.25, "b"), (-1.0, "c"))), ">=", 3)
    assert expression_of(rule_of(Check(condition, signals, "", "", "")), Profile()) == (
        "MEAN('a', 7d) + 0.25 * MEAN('b', 7d) - MEAN('c', 7d) >= 3"
    )


def test_every_kind_of_signal_has_a_form_that_the_manual_explains(pytestconfig):
    assert set(_FORMS) == set(Kind.__args__)
    manual = (pytestconfig.rootpath / "docs" / "handoff.md").read_text(encoding="utf-8")
    for function in re.findall(r"[A-Z_]+\(", " ".join(_FORMS.values())):
        assert f"`{function}" in manual


def test_no_cell_is_a_formula():
    rows = pd.DataFrame({"asset": ["=1+1", "@x", "+P", "-2", "007"]})
    assert as_csv(rows).decode("utf-8-sig").split() == [
        "asset",
        "'=1+1",
        "'@x",
        "'+P",
        "'-2",
        "007",
    ]


def test_with_no_case_the_file_has_its_header(site):
    site.configure('[signals.vibration]\nrole = "ignore"')
    for what in ("requests", "alarms"):
        written = export(site.plant, what)
        assert (written.rows, written.path.read_text(encoding="utf-8-sig").count("\n")) == (0, 1)


def test_an_output_of_another_kind_is_not_overwritten(site, rcm):
    refused = rcm("-C", site.folder, "export", "alarms", "--output", site.folder / "rcm.toml")
    assert (refused.status, "ends in .csv" in refused.err) == (1, True)


def test_before_mining_the_next_step_is_named(tmp_path, rcm):
    rcm("init", tmp_path)
    assert "rcm mine" in rcm("-C", tmp_path, "export", "requests").err
