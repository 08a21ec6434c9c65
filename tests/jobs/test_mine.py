import json
import math
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from rcm import RcmError, Workspace, __version__
from rcm.jobs.models import models_in_force, read_model, write_model
from rcm.jobs.plant import open_plant


def test_the_same_data_gives_the_same_rules_and_no_model_is_lost(plant):
    before = plant.rules()
    plant.mine(horizon="14d", step="12h")
    pd.testing.assert_frame_equal(plant.rules(), before)
    plant.mine("BEARING", "7d", "1d", until="2024-06-01")
    assert plant.models()["in_force"].tolist() == [False, False, True]
    assert plant.models(use=1)["in_force"].tolist() == [True, False, False]
    pd.testing.assert_frame_equal(plant.rules(), before)


def test_rules_and_backtest_hold_the_promised_columns(plant, rcm):
    (rule,) = rcm("-C", plant.path, "rules", "--format", "json").json()
    assert (rule["mode"], rule["sources"], rule["role"]) == ("bearing", ["vibration"], "symptom")
    assert rule["text"].startswith("vibration, ")
    assert rule["caught"] > 5 * (rule["missed"] + rule["false_alerts"])
    assert rule["log_p"] < -50
    (record,) = rcm("-C", plant.path, "backtest", "--format", "json").json()
    assert record["failures"] == record["caught"] + record["missed"] < rule["caught"]
    assert record["recall_low"] < record["caught"] / record["failures"] <= record["recall_high"]
    assert "at the same alert rate" in rcm("-C", plant.path, "backtest").out


def test_timing_that_is_not_given_is_chosen_and_said(plant, rcm):
    out = rcm("-C", plant.path, "mine").out
    assert "bearing: 1 rule in force" in out
    assert "Chose a horizon of " in out
    assert "step of " in out


def test_a_model_records_its_data_settings_and_version(plant):
    (plant.path / "rcm.toml").write_text("[mining]\nmax_rules = 2\n", encoding="utf-8")
    plant.mine(horizon="14d", step="1d")
    model = plant.models().iloc[-1]
    assert (model["version"], json.loads(model["settings"])) == (
        __version__,
        {"mining": {"max_rules": 2}},
    )
    assert list(model["ingests"]) == plant.ledger()["number"].tolist()


def test_a_model_is_plain_json_even_with_an_infinite_ccr(plant):
    model = models_in_force(open_plant(plant.path))["bearing"]
    rules = (replace(model.finding.rules[0], ccr=math.inf),)
    model = replace(model, finding=replace(model.finding, rules=rules))
    json.loads(write_model(model), parse_constant=pytest.fail)
    assert read_model(write_model(model)) == model


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--mode", "baering"), "Did you mean 'bearing'?"),
        (("--horizon", "soon"), "such as 30min, 6h or 7d"),
        (("--horizon", "0d"), "between 1s and 10y"),
        (("--horizon", "1d", "--step", "2d"), "Give a shorter --step"),
        (("--horizon", "1d", "--step", "1s"), "Give a longer --step"),
        (("--until", "03/04/2024"), "Write it as 2024-03-31"),
        (("--until", "1999-01-01"), "no failures up to 1999-01-01"),
    ],
)
def test_a_bad_option_is_explained_and_stores_nothing(plant, rcm, arguments, message):
    outcome = rcm("-C", plant.path, "mine", *arguments)
    assert (outcome.status, len(plant.models())) == (
        2 if arguments[1] in ("soon", "03/04/2024") else 1,
        1,
    )
    assert message in outcome.err


def test_a_misspelt_signal_is_not_quietly_mined(plant):
    (plant.path / "rcm.toml").write_text('[signals.vibraton]\nrole = "ignore"\n', encoding="utf-8")
    with pytest.raises(RcmError, match="Did you mean 'vibration'"):
        plant.mine()


def test_each_missing_step_is_named(tmp_path):
    with pytest.raises(RcmError, match="rcm init"):
        Workspace(tmp_path)
    plant = Workspace.init(tmp_path)
    with pytest.raises(RcmError, match="rcm ingest failures"):
        plant.mine()
    with pytest.raises(RcmError, match="rcm mine"):
        plant.predict()
    (tmp_path / "f.csv").write_text("asset,time,mode\nP,2024-01-13,seal\n", encoding="utf-8")
    plant.ingest("failures", tmp_path / "f.csv")
    assert plant.mine()["verdict"].tolist() == ["no-signals"]
    assert plant.rules().empty
    assert plant.predict().empty
    assert plant.backtest()["failures"].tolist() == [0]


def cut_to(old, new):
    """The new data, less the fields that the old lacks."""
    if isinstance(old, dict):
        return {key: cut_to(old[key], new[key]) for key in old}
    return [cut_to(*pair) for pair in zip(old, new, strict=True)] if isinstance(old, list) else new


def test_a_model_of_a_later_format_is_refused(plant):
    body = json.loads(write_model(models_in_force(open_plant(plant.path))["bearing"]))
    open_plant(plant.path).store.models.add("bearing", json.dumps(body | {"format": 3}))
    with pytest.raises(RcmError, match="Upgrade rcm"):
        plant.predict()


def test_a_model_stored_by_the_first_release_opens_whole_and_predicts(plant):
    body = Path(__file__).with_name("model-0.1.json").read_text(encoding="utf-8")
    stored = json.loads(body)
    assert cut_to(stored, json.loads(write_model(read_model(body)))) == stored
    open_plant(plant.path).store.models.add("bearing", body)
    assert set(plant.predict()["rule"]) == {stored["finding"]["rules"][0]["id"]}
