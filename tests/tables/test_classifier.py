import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn.metrics import f1_score
from sklearn.utils.estimator_checks import check_estimator

from rcm import SparcccClassifier
from rcm.mining.fisher import Table
from rcm.mining.model import ClassRule
from rcm.mining.published import Published
from rcm.mining.rules import Rule
from tests.tables.made import gradual, planted, pumps, sensors

TABLE, CAUSES = pumps()
FAILED = CAUSES.any(axis=1).to_numpy()
NAMES = np.select(list(CAUSES.to_numpy().T), list(CAUSES), "fine")


@pytest.fixture(scope="module")
def listed():
    return SparcccClassifier().fit(TABLE, FAILED)


@pytest.fixture(scope="module")
def voted():
    return SparcccClassifier().fit(*gradual(3_000))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_estimator_checks():
    statuses = [result["status"] for result in check_estimator(SparcccClassifier())]
    assert statuses.count("passed") > 40


def test_exact_causes_come_back_in_the_users_words(listed):
    assert set(listed.rules_["text"]) == {
        "Outlet [°C] - Inlet [°C] >= 15.55",
        "Load >= 97",
        "Seal age >= 350 and Maker is Brio",
    }
    unseen, causes = pumps(seed=1)
    assert f1_score(causes.any(axis=1), listed.predict(unseen)) > 0.98


def test_each_prediction_is_explained_by_a_rule_that_holds(listed):
    frame = TABLE.set_axis(TABLE.index + 1_000)
    why = listed.explain(frame)
    assert why.index.equals(frame.index)
    assert (why["prediction"] == listed.predict(frame)).all()
    assert ((why["rule"] != "") == why["prediction"]).all()
    only_load = (CAUSES["overload"] & (CAUSES.sum(axis=1) == 1)).to_numpy()
    assert set(why["rule"][only_load]) == {"Load >= 97"}


def test_a_vote_is_used_where_it_pays_and_every_alert_has_a_rule(voted):
    assert (voted.rules_["points"] < 0).any()
    unseen, failed = gradual(20_000, seed=5)
    why = voted.explain(unseen)
    assert f1_score(failed, why["prediction"]) > 0.62
    assert (voted.rules_.set_index("id")["points"][why["id"][why["prediction"]]] > 0).all()


def test_a_votes_rules_are_significant_by_their_own_text(voted):
    table, failed = gradual(3_000)
    for rule in voted.rules_.itertuples():
        holds, side = table.eval(rule.text), failed == (rule.points > 0)
        counts = [[(h & s).sum() for s in (side, ~side)] for h in (holds, ~holds)]
        assert np.ravel(counts).tolist() == [
            rule.caught,
            rule.false_alerts,
            rule.missed,
            rule.quiet,
        ]
        assert fisher_exact(counts, "greater").pvalue * math.exp(rule.log_tried) < 0.01
        assert rule.ccr > 1 and len(rule.conditions) <= 3


def test_probabilities_come_true_on_unseen_rows(voted):
    unseen, failed = gradual(20_000, seed=5)
    chances = pd.DataFrame({"said": voted.predict_proba(unseen)[:, 1], "seen": failed})
    bands = chances.groupby(np.digitize(chances["said"], [0.02, 0.1, 0.4, 0.7])).mean()
    assert len(bands) == 5 and (abs(bands["said"] - bands["seen"]) < 0.1).all()


def test_a_large_table_gives_the_planted_rules_at_round_thresholds():
    table, failed = planted(60_000)
    model = SparcccClassifier().fit(table, failed)
    rules = {"s0 >= 11.5 and s1 <= 10", "s2 >= 11.5 and s3 >= 11.5", "s4 <= 7.7"}
    assert set(model.rules_["text"]) == rules
    assert model.predict_proba(table)[model.predict(table), 1].mean() == pytest.approx(
        0.9, abs=0.02
    )


def test_a_large_table_with_very_few_failures():
    table = sensors(100_000, 6)
    failed = table.eval("s0 > 12.5 & s1 < 10").to_numpy()
    model = SparcccClassifier().fit(table, failed)
    assert failed.sum() < 150 and f1_score(failed, model.predict(table)) > 0.95


def test_any_number_of_classes():
    model = SparcccClassifier().fit(TABLE, NAMES)
    assert (model.predict(TABLE) == NAMES).mean() > 0.99
    assert set(model.rules_["label"]) == set(CAUSES)
    assert model.predict_proba(TABLE).sum(axis=1) == pytest.approx(1)


def test_being_blank_can_be_the_rule():
    table = TABLE.assign(Load=TABLE["Load"].mask(CAUSES["hot"]))[["Load", "Maker"]]
    model = SparcccClassifier().fit(table, CAUSES["hot"])
    assert model.rules_["text"].tolist() == ["Load is missing"]


def test_costly_misses_buy_recall_and_predictions_have_the_least_expected_cost(voted):
    table, failed = gradual(3_000)
    careful = SparcccClassifier(costs={True: 30}).fit(table, failed)
    assert careful.predict(table)[failed].mean() > voted.predict(table)[failed].mean() + 0.1
    assert (careful.predict(table) == (careful.predict_proba(table)[:, 1] > 1 / 31)).all()


@pytest.mark.parametrize("method", ["auto", "vote"])
def test_an_engineers_limit_is_taken_only_where_it_does_as_well(method):
    def rule(limit):
        model = SparcccClassifier(method=method, limits={"Load": limit})
        return model.fit(TABLE, CAUSES["overload"]).rules_["text"].tolist()

    assert rule(96.25) == ["Load >= 96.25"]
    assert rule([80]) == ["Load >= 97"]


@pytest.mark.parametrize(("bins", "cut"), [("entropy", 97), ("quantile", 85)])
def test_bins_are_a_setting(bins, cut):
    model = SparcccClassifier(bins=bins).fit(TABLE, CAUSES["overload"])
    name, sign, number = model.rules_["text"][0].split()
    assert (name, sign, float(number)) == ("Load", ">=", pytest.approx(cut, abs=2))


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 4])
def test_shuffled_labels_keep_no_rule(classes):
    table, random = sensors(400, 6), np.random.default_rng(0)
    fits = (SparcccClassifier().fit(table, random.integers(0, classes, 400)) for _ in range(40))
    assert sum(len(model.rules_) > 0 for model in fits) <= 1


def test_a_very_wide_table_says_what_it_left_out():
    table = sensors(300, 1_500)
    model = SparcccClassifier(method="vote").fit(table, table["s900"] > 11)
    assert model.rules_["sources"].tolist() == [("s900",)]
    assert "all but the 200 most telling of 1,500 columns and flags" in model.left_out_


def test_the_published_form_ranks_by_strength_and_covers_every_row():
    model = SparcccClassifier(method="published", alpha=0.05, bins="entropy").fit(TABLE, FAILED)
    rules = model.rules_
    assert rules["points"].is_monotonic_decreasing and set(rules["label"]) == {False, True}
    assert (rules["log_p"] < math.log(0.05)).all() and (rules["ccr"] > 1).all()
    strongest = model.explain(TABLE).query("id != ''")
    assert (strongest["id"] == strongest["holding"].str[0]).mean() > 0.99
    assert model.predict(TABLE)[CAUSES["overload"]].all()


@pytest.mark.parametrize(
    ("holding", "label"),
    [([0, 1, 2], 1), ([0, 1, 3], 0), ([0, 1, 4], 1), ([3, 4], 0), ([], 2)],
    ids=["majority", "tie", "tie the other way", "strongest", "default"],
)
def test_the_strongest_rules_vote_and_a_tie_goes_to_the_next(holding, label):
    strengths = [(0, 9.0), (1, 9.0), (1, 9.0), (0, 5.0), (1, 4.0)]
    rules = tuple(ClassRule(Rule(()), *each, Table(1, 0, 0, 1), 0.0) for each in strengths)
    model = Published(rules, 2, [[1 / 3] * 3] * 6)
    assert model.decide(np.isin(np.arange(5), holding)[None]).labels.tolist() == [label]


@pytest.mark.parametrize(
    "settings", [{}, {"costs": {"hot": 5}, "bins": "quantile"}, {"method": "published"}]
)
def test_json_gives_the_same_model_back(settings):
    model = SparcccClassifier(max_length=2, **settings).fit(TABLE, NAMES)
    again = SparcccClassifier.from_json(model.to_json())
    assert again.get_params() == model.get_params()
    assert (again.predict_proba(TABLE) == model.predict_proba(TABLE)).all()
    assert again.explain(TABLE).equals(model.explain(TABLE))


def test_a_model_saved_by_the_first_release_still_opens():
    text = Path(__file__).with_name("model-1.json").read_text(encoding="utf-8")
    assert (SparcccClassifier.from_json(text).predict(TABLE) == CAUSES["worn"]).all()
    with pytest.raises(ValueError, match="later release"):
        SparcccClassifier.from_json(json.dumps({"format": 2}))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"alpha": 0}, "alpha must be above 0"),
        ({"max_rules": 1.5}, "whole number"),
        ({"bins": "equal"}, "one of thresholds, entropy, quantile"),
        ({"costs": {"broken": 2}}, "'broken' is not one of the classes"),
        ({"costs": {True: -1}}, "costs above 0"),
        ({"limits": {"Maker": 1}}, "no such column of numbers"),
        ({"method": "published", "costs": "equal"}, "takes no costs"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        SparcccClassifier(**settings).fit(TABLE, FAILED)


def test_blank_labels_and_other_columns_are_refused(listed):
    with pytest.raises(ValueError, match="1 labels are blank"):
        SparcccClassifier().fit(TABLE[:3], ["a", None, "b"])
    with pytest.raises(ValueError, match="Load"):
        listed.predict(TABLE.drop(columns="Load"))


@pytest.mark.parametrize("method", ["auto", "vote", "published"])
@pytest.mark.parametrize(
    "cells", [[np.nan] * 4, [1.5] * 4, ["a"] * 4, [np.inf, -np.inf, 1e300, 2], list("abcd")]
)
def test_a_column_that_says_nothing_gives_the_commonest_class(method, cells):
    table = pd.DataFrame({"x": cells * 10})
    model = SparcccClassifier(method=method).fit(table, [1] * 4 + [0] * 36)
    assert model.rules_.empty and not model.predict(table).any()
    assert model.predict_proba(table)[:, 1] == pytest.approx(0.1)
