import numpy as np
import pytest

from rcm.mining.learner import Plan, learn
from rcm.mining.rules import Term
from rcm.mining.sample import Column, Sample


def sample_of(columns, failed, **traits):
    values = np.array(list(columns.values()))[..., None]
    described = [Column(name, name, family="", **traits.get(name, {})) for name in columns]
    return Sample.of(described, values[:, failed], values[:, ~failed])


def noise(seed=0, rows=5_000, names="abcdef"):
    random = np.random.default_rng(seed)
    return {name: random.uniform(10, 20, rows) for name in names}


def shapes(learned):
    return {
        tuple((c.term, c.operator, round(c.threshold, 1)) for c in judged.rule.conditions)
        for judged in learned.rules
    }


def test_planted_rules_come_back_and_nothing_else():
    x = noise()
    failed = ((x["a"] >= 18) & (x["b"] <= 12)) | (x["c"] - x["d"] >= 8)
    assert shapes(learn(sample_of(x, failed), Plan())) == {
        ((Term("a"), ">=", 18), (Term("b"), "<=", 12)),
        ((Term("c", "-", "d"), ">=", 8),),
    }


def test_two_thresholds_make_a_band():
    x = noise()
    learned = learn(sample_of(x, (x["a"] >= 14) & (x["a"] <= 14.5)), Plan())
    assert shapes(learned) == {((Term("a"), "<=", 14.5), (Term("a"), ">=", 14))}


def separated():
    x = noise(names="ab")
    failed = x["b"] >= 19.7
    return {"a": x["a"] + 30 * failed}, failed  # healthy up to 20, failing from 40


def test_a_threshold_is_a_round_number_in_the_middle_of_the_gap():
    (judged,) = learn(sample_of(*separated()), Plan()).rules
    assert judged.rule.conditions[0].threshold == 30


@pytest.mark.parametrize(("limit", "expected"), [(37.1, 37.1), (15, 30)])
def test_an_engineers_limit_is_used_where_it_does_as_well(limit, expected):
    (judged,) = learn(sample_of(*separated(), a={"limits": (limit,)}), Plan()).rules
    assert judged.rule.conditions[0].threshold == expected


def test_the_plainer_of_two_equal_columns_wins():
    x, failed = separated()
    sample = sample_of({"fancy": x["a"], "plain": x["a"]}, failed, fancy={"tier": 1})
    assert [judged.rule.columns for judged in learn(sample, Plan()).rules] == [("plain",)]


def test_a_column_that_does_not_lead_makes_no_rule_alone():
    x = noise()
    assert not learn(sample_of(x, x["a"] >= 19.5, a={"leads": False}), Plan(pairs=False)).rules


def test_cheap_false_alerts_lower_the_threshold():
    x = noise()
    sample = sample_of(x, x["a"] + np.random.default_rng(1).normal(size=5_000) >= 19.5)
    cheap, dear = (
        learn(sample, Plan(max_rules=1, max_length=1, false_alert_cost=cost)).rules[0].table
        for cost in (0.05, 1.0)
    )
    assert cheap.a > dear.a
    assert cheap.b > 3 * dear.b


def test_random_labels_give_no_rule():
    labels = (np.random.default_rng(seed).random(600) < 0.1 for seed in range(1, 41))
    assert sum(bool(learn(sample_of(noise(rows=600), y), Plan()).rules) for y in labels) <= 1


def test_blanks_and_infinities_never_satisfy_their_way_into_a_rule():
    x, failed = separated()
    x["a"][::7], x["blank"] = np.nan, np.full(len(failed), np.nan)
    x["endless"] = np.where(np.arange(len(failed)) % 2, np.inf, -np.inf)
    (judged,) = learn(sample_of(x, failed), Plan()).rules
    assert (judged.table.a, judged.table.b) == ((failed & ~np.isnan(x["a"])).sum(), 0)
