from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from rcm.challengers.black_boxes import support_vectors
from rcm.challengers.cuts import best_cut
from rcm.challengers.roster import CHALLENGERS, challenge, inner_folds, shortcuts
from rcm.challengers.tuning import Tuning
from rcm.challengers.weighing import as_rows, balanced, most_telling
from tests.challengers.samples import f1, hot_under_load, readings, table, windows


def learnt(name, sample, **tuning):
    groups = np.arange(len(sample.failing) + len(sample.healthy))
    return challenge(name, sample, groups, Tuning(**tuning))


@pytest.mark.parametrize("name", CHALLENGERS)
def test_each_finds_a_rare_class_whatever_the_units(name):
    def in_units(columns):
        return columns | {"hum": columns["hum"] * 1e6, "heat": columns["heat"] / 1e3}

    columns, unseen = readings(0), readings(1)
    model = learnt(name, table(columns["heat"] > 0.93, **in_units(columns)))
    assert f1(model.holds(in_units(unseen)), unseen["heat"] > 0.93) > 0.8


@pytest.mark.parametrize("name", CHALLENGERS)
def test_each_learns_from_windows_that_show_a_symptom_only_in_part(name):
    model, unseen = learnt(name, windows(0)), windows(1)
    caught, false = (
        model.holds(s.columns).any(axis=1).sum() for s in (unseen.failing, unseen.healthy)
    )
    assert caught >= 36
    assert false <= 6


@pytest.mark.parametrize("name", CHALLENGERS)
def test_each_bears_blanks_infinities_and_too_little(name):
    columns = readings(0, 400)
    failed = columns["heat"] > 0.7
    columns["load"][::3], columns["hum"][:] = np.nan, np.nan
    columns["load"][1] = np.inf
    assert f1(learnt(name, table(failed, **columns)).holds(columns), failed) > 0.85
    for labels in ([0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 1]):
        for value in (5, np.nan):
            flat = {"heat": np.full(4, value, np.float32)}
            assert not learnt(name, table(labels, **flat)).holds(flat).any()


@pytest.mark.parametrize("split", ["gini", "entropy", "gain-ratio", "error"])
def test_the_tree_finds_a_conjunction_by_any_split(split):
    columns, unseen = readings(0), readings(1)
    sample = table(hot_under_load(columns), **columns)
    model = learnt("tree", sample, split=split)
    assert f1(model.holds(unseen), hot_under_load(unseen)) > 0.93


def test_the_quick_decision_function_is_the_svms_own():
    rows = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    rows, failed = (rows - rows.mean(axis=0)) / rows.std(axis=0), rows[:, 0] > rows[:, 1] ** 2
    expected = SVC(C=10, gamma=1 / 3).fit(rows, failed).decision_function(rows)
    assert support_vectors(rows, failed, np.ones(200))(rows) == pytest.approx(expected, abs=0.02)


def test_the_cut_allows_for_healthy_windows_that_were_not_drawn():
    failing, healthy = np.array([0.9, 0.5]), np.array([0.7, 0.1, 0.1, -np.inf])
    assert best_cut(failing, healthy, 1) == pytest.approx(0.3)
    assert best_cut(failing, healthy, 10) == pytest.approx(0.8)


def test_a_failure_weighs_one_however_many_snapshots_stand_for_it():
    sample = windows(0, failing=10, healthy=250)
    sample = replace(sample, healthy=replace(sample.healthy, weight=4))
    sample.failing.values[:, :, 2:] = np.nan
    rows = balanced(as_rows(sample))
    assert [s.weight * len(s) for s in (rows.failing, rows.healthy)] == pytest.approx([10, 100])
    assert not np.isnan(rows.failing.values).any()


def test_a_large_sample_is_cut_down_and_that_is_said():
    values = np.random.default_rng(0).random((45, 4000))
    sample = table(values[44] > 0.9, **{f"c{n}": each for n, each in enumerate(values)})
    healthy = f"{len(sample.healthy):,}"
    assert (
        shortcuts("svm", sample) == f"learnt from 3,000 of {healthy} healthy rows, 40 of 45 columns"
    )
    assert shortcuts("boosting", sample) == ""
    assert most_telling(sample, 1).failing.names == ("c44",)


def test_inner_folds_keep_an_asset_whole_unless_it_has_every_failure():
    assert inner_folds(np.array([7, 7, 3, 3, 5, 7]), failing=3).tolist() == [0, 0, 1, 1, 0, 0]
    assert inner_folds(np.array([7, 7, 7, 3, 5, 7]), failing=3).tolist() == [0, 1, 0, 1, 0, 1]
