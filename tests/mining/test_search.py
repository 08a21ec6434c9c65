import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcm import mine_rules
from rcm.mining import search
from rcm.mining.bitsets import ItemBits, pack
from rcm.mining.fisher import Table
from tests.mining.twin import brute_force

searches = st.sampled_from(["simple", "aggressive", "support"])
alphas = st.sampled_from([0.001, 0.05, 0.5, 1.0])


@st.composite
def tables(draw, positions=1):
    """Items that lean towards the target, with a duplicate, a constant, an empty and a pure one."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    size = draw(st.sampled_from([1, 6, 63, 64, 65, 127, 128, 129, 300]))
    target = random.random(size) < draw(st.sampled_from([0.0, 0.1, 0.3, 0.5, 1.0]))
    rates = np.where(target, random.uniform(0.4, 1, (5, 1)), random.uniform(0, 0.6, (5, 1)))
    items = random.random((5, size, positions)) < rates[..., None]
    odd = [items[0], items[1] | True, items[1] & False, items[2] & target[:, None]]
    return random.permutation(np.concatenate([items, odd])), target


@settings(max_examples=150)
@given(tables(), alphas, st.integers(1, 4), searches, st.sampled_from([1, 5]))
def test_finds_exactly_what_brute_force_does(table, alpha, length, how, support):
    items, target = table
    found = mine_rules(pd.DataFrame(items[..., 0].T), target, alpha, length, how, support)
    counts = dict(zip(found["items"], zip(found["a"], found["b"], strict=True), strict=True))
    assert len(counts) == len(found)
    assert counts == brute_force(items, target, alpha, length, how, support)


@given(tables(positions=3), alphas, searches)
def test_a_window_is_hit_once_and_only_where_its_items_hold_together(table, alpha, how):
    items, target = table
    sides = (pack(items[:, side].transpose(0, 2, 1)) for side in (target, ~target))
    found = search.find_rules(
        ItemBits(*sides, int(target.sum()), int((~target).sum())), alpha, 3, how
    )
    counts = {
        tuple(rule): tuple(count)
        for level in found.levels
        for rule, count in zip(level.items.tolist(), level.counts.tolist(), strict=True)
    }
    assert counts == brute_force(items, target, alpha, 3, how)


def test_each_rule_comes_with_its_names_table_and_statistics():
    hot = np.repeat([True, True, False, False], [30, 70, 10, 890])
    failed = np.repeat([True, False, True, False], [30, 70, 10, 890])
    rules = mine_rules(pd.DataFrame({"cold": ~hot, "hot": hot}), failed)
    table = Table(30, 70, 10, 890)
    expected = {"items": ("hot",), **vars(table), "log_p": table.log_p, "ccr": table.ccr}
    assert rules.to_dict("records") == [expected]


def test_a_p_equal_to_alpha_is_not_significant():
    column = [True] * 3 + [False] * 3  # p is 1/20
    assert mine_rules(pd.DataFrame({"x": column}), column, alpha=0.05).empty
    assert len(mine_rules(pd.DataFrame({"x": column}), column, alpha=0.051)) == 1


def test_a_table_without_items_or_rows_has_no_rules():
    assert mine_rules(pd.DataFrame(index=range(3)), [True, False, True]).empty
    assert mine_rules(pd.DataFrame({"x": np.array([], bool)}), np.array([], bool)).empty


def test_a_search_that_would_explode_keeps_the_best_and_says_what_it_left_out(monkeypatch):
    random = np.random.default_rng(0)
    target = random.random(2_000) < 0.2
    items = pd.DataFrame(random.random((2_000, 40)) < np.where(target, 0.9, 0.4)[:, None])
    complete = mine_rules(items, target)
    monkeypatch.setattr(search, "MOST_CANDIDATES", 1_000)
    with pytest.warns(UserWarning, match="left out longer rules built on"):
        bounded = mine_rules(items, target)
    assert bounded.attrs["candidates"] <= 40 + 2 * 1_000 < complete.attrs["candidates"]
    assert set(bounded["items"]) < set(complete["items"])
    assert bounded["items"][0] == complete["items"][0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"items": pd.DataFrame({"x": [0.5, 1]})}, "'x' must hold only true and false"),
        ({"items": pd.DataFrame({"x": pd.array([True, None])})}, "'x' must hold only"),
        ({"target": ["yes", "no"]}, "target must hold only"),
        ({"target": [True]}, "2 rows"),
        ({"alpha": 0}, "alpha"),
        ({"search": "quick"}, "simple, aggressive, support"),
    ],
)
def test_bad_arguments_are_named(change, message):
    arguments = {"items": pd.DataFrame({"x": [True, False]}), "target": [True, False]} | change
    with pytest.raises(ValueError, match=message):
        mine_rules(**arguments)
