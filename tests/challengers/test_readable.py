from itertools import combinations

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from rcm.challengers.cba import cba, covering, intervals, ranked_rules
from rcm.challengers.cn2 import cn2
from rcm.challengers.items import Items
from rcm.challengers.one_rule import one_rule
from rcm.challengers.ripper import foil_gains, ripper
from rcm.challengers.ruleset import Entry, RuleSet
from rcm.challengers.tree import grown, paths, pruned, split_merits, tree
from rcm.challengers.tuning import Tuning
from rcm.mining.rules import Condition, Rule, Term
from tests.challengers.samples import f1, hot_under_load, readings, said, table, windows


def over(column, threshold):
    return Rule((Condition(Term(column), ">=", threshold),))


def test_a_list_obeys_its_first_rule_and_a_vote_pools_them_all():
    entries = (Entry(over("a", 1), 3, 1), Entry(over("b", 1), 1, 9))
    columns = {"a": np.float32([1, 1, 0, 0, np.nan]), "b": np.float32([0, 1, 1, 0, np.nan])}
    assert RuleSet(entries, 0.6).risks(columns).tolist() == [0.75, 0.75, 0.1, 0.6, 0.6]
    assert RuleSet(entries, 0.6, True).risks(columns).tolist() == [0.75, 4 / 14, 0.1, 0.6, 0.6]


def test_cutting_a_list_drops_only_the_rules_that_change_nothing():
    risks = [(1, 9), (8, 2), (3, 7), (0, 9)]
    rules = RuleSet(tuple(Entry(over("a", 4 - n), *each) for n, each in enumerate(risks)), 0.0)
    columns = {"a": np.arange(5, dtype=np.float32)}
    for cut, kept in ((0.5, 2), (0.2, 3), (0.9, 0)):
        assert len(rules.cut_at(cut).entries) == kept
        assert (rules.cut_at(cut).holds(columns) == (rules.risks(columns) > cut)).all()


def test_items_count_windows_as_the_rules_themselves_do():
    sample = windows(0, 9, 70)
    items = Items.thresholds(sample)
    counts = items.count_each(items.where([30], items.everything))
    for item in range(0, len(items.rules), 7):
        rule = items.rule([30, item])
        assert counts[:, item].tolist() == [
            s.hit(rule).sum() for s in (sample.failing, sample.healthy)
        ]


@pytest.mark.parametrize("split", ["gini", "entropy"])
def test_the_tree_grows_as_scikit_learns_does(split):
    random = np.random.default_rng(1)
    values = random.integers(0, 12, (3, 2000)).astype(np.float32)
    failed = random.random(2000) < (values[0] * values[1] + values[2]) / 140
    columns = dict(zip("abc", values, strict=True))
    items = Items.thresholds(table(failed, **columns))
    rules = RuleSet.of(items, list(paths(grown(items, items.everything, split, 3))), False, True)
    theirs = DecisionTreeClassifier(criterion=split, max_depth=3, min_samples_leaf=2)
    expected = theirs.fit(values.T, failed).predict_proba(values.T)[:, 1]
    assert rules.risks(columns) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("split", "merit"),
    # 9 and 5 split into (6, 1) and (3, 4): equal halves, so the split's own entropy is ln 2.
    [("gini", 0.0918), ("entropy", 0.1052), ("gain-ratio", 0.1518), ("error", 1 / 14)],
)
def test_each_split_has_its_worked_merit(split, merit):
    found = split_merits(np.array([9.0, 5]), np.array([[6.0], [1]]), split, np.array([0]))
    assert found == pytest.approx([merit], abs=1e-4)


def test_pruning_removes_what_only_fits_noise_and_depth_stops_growth():
    columns = readings(0)
    failed = (columns["heat"] > 0.5) ^ (np.random.default_rng(1).random(1500) < 0.1)
    sample = table(failed, **columns)
    items = Items.thresholds(sample)
    root = grown(items, items.everything, "gini", 8)
    assert len(list(paths(root))) > 5 * len(list(paths(pruned(root))))
    assert said(tree(sample, Tuning(max_depth=1))) in ([[("heat", o, 0.5)]] for o in (">=", "<="))


@pytest.mark.parametrize("blanks_fail", [True, False])
def test_the_tree_learns_on_which_side_blanks_belong(blanks_fail):
    heat = np.append(np.arange(100.0), [np.nan] * 20)
    rules = tree(table(np.where(np.isnan(heat), blanks_fail, heat > 60), heat=heat), Tuning())
    assert len(rules.entries) == 1
    assert rules.holds({"heat": np.float32([10, 90, np.nan])}).tolist() == [0, 1, blanks_fail]


def test_a_path_loses_the_condition_that_it_does_not_need():
    a, b, c, d = np.random.default_rng(0).integers(0, 2, (4, 800))
    failed = (a & b | c & d).astype(bool)
    columns = {"a": a, "b": b, "c": c, "d": d}
    sample = table(failed, "abcd", **columns)
    items, rules = Items.thresholds(sample), tree(sample, Tuning())
    whole = list(paths(grown(items, items.everything, Tuning.split, 8)))
    assert sum(map(len, said(rules))) < sum(map(len, whole))
    assert (rules.holds(columns) == failed).all()


def test_foil_gain_of_a_worked_case():
    gains = foil_gains(np.array([100.0, 400]), np.array([[4.0, 30, 100, 0], [1, 10, 90, 5]]))
    assert gains == pytest.approx([8, 57.2, 139.6, 0], abs=0.05)


def test_ripper_finds_both_causes_and_nothing_in_noise():
    columns = readings(0)
    rules = ripper(table(hot_under_load(columns) | (columns["hum"] < 0.1), **columns), Tuning())
    assert sorted(map(sorted, said(rules))) == [
        [("heat", ">=", 0.7), ("load", ">=", 0.6)],
        [("hum", "<=", 0.1)],
    ]
    assert not ripper(table(readings(1)["hum"] < 0.2, **columns), Tuning()).entries


def test_cn2_has_rules_for_both_classes_and_votes_unless_told():
    columns, unseen = readings(0), readings(1)
    sample = table(hot_under_load(columns), **columns)
    voted, listed = cn2(sample, Tuning()), cn2(sample, Tuning(apply="list"))
    assert (voted.by_vote, listed.by_vote) == (True, False)
    assert {entry.risk > 0.5 for entry in voted.entries} == {True, False}
    assert min(f1(each.holds(unseen), hot_under_load(unseen)) for each in (voted, listed)) > 0.93


def test_1r_takes_the_intervals_of_one_column_or_the_values_of_one_category():
    columns = readings(0)
    rules = one_rule(table(abs(columns["load"] - 0.5) < 0.2, **columns), Tuning())
    assert said(rules) == [
        [("load", "<=", 0.3)],
        [("load", ">=", 0.3), ("load", "<=", 0.7)],
        [("load", ">=", 0.7)],
    ]
    maker = np.arange(1500) % 4
    flags = {f"maker_{n}": maker == n for n in range(4)}
    rules = one_rule(table(maker < 2, flags, **columns, **flags), Tuning())
    assert [entry.risk for entry in rules.entries] == [1, 1, 0, 0]


def test_cbas_ranges_hold_each_value_exactly_once():
    age = np.arange(300) % 30 / 2
    sample = table((age >= 5) & (age < 10), age=age)
    held = [rule.holds({"age": age.astype(np.float32)}) for rule in intervals(sample)]
    assert len(held) == 3
    assert (np.sum(held, axis=0) == 1).all()


@pytest.mark.parametrize("seed", range(4))
def test_cba_agrees_with_a_plain_reading_of_the_algorithm(seed):
    random = np.random.default_rng(seed)
    values = random.random((6, 200)) < 0.5
    failed = (values[0] & values[1] | values[2]) ^ (random.random(200) < 0.15)
    columns = dict(zip("abcdef", values, strict=True))
    sample, tuning = (
        table(failed, "abcdef", **columns),
        Tuning(min_support=0.05, min_confidence=0.7),
    )
    items = Items(sample, list(intervals(sample)))
    ranked = ranked_rules(items, tuning)
    rules = [
        (tuple(dict.fromkeys(r)), s)
        for r, s in zip(ranked.items.tolist(), ranked.sides, strict=True)
    ]

    def rank(rule, side):
        held = items.rule(rule).holds(columns)
        right = (held & (failed != side)).sum()
        return right / max(held.sum(), 1), right, -len(rule)

    every = [(r, s) for n in (1, 2, 3) for r in combinations(range(12), n) for s in (0, 1)]
    assert set(rules) == {r for r in every if rank(*r)[0] >= 0.7 and rank(*r)[1] >= 10}
    assert rules == sorted(rules, key=lambda each: rank(*each), reverse=True)

    left, kept, errors, totals = np.ones(200, bool), [], 0, [min(failed.sum(), (~failed).sum())]
    for rule, side in rules:
        if ((taken := items.rule(rule).holds(columns) & left) & (failed != side)).any():
            kept, left, errors = (
                [*kept, rule],
                left & ~taken,
                errors + (taken & (failed == side)).sum(),
            )
            totals.append(errors + min((left & failed).sum(), (left & ~failed).sum()))
    assert [tuple(dict.fromkeys(r)) for r in covering(items, ranked)] == kept[: np.argmin(totals)]
    assert (cba(sample, tuning).holds(columns) != failed).sum() == min(totals)
