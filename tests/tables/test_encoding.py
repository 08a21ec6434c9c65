import json

import numpy as np
import pandas as pd
import pytest

from rcm.mining.binning import entropy_cuts, quantile_cuts
from rcm.mining.encoding import MOST_VALUES, Encoder
from rcm.mining.rules import Condition, Rule, Term


def fitted(frame, **settings):
    return Encoder.fit(frame, np.arange(len(frame)) % 2, **settings)


def test_numbers_text_and_blanks_become_named_columns():
    frame = pd.DataFrame(
        {
            "load": [1.5, 2, None, 4] * 3,
            "kind": ["a", "b", "c", None] * 3,
            "on": [True, False, True, True] * 3,
            "alarm": [0, 1, 0, 0] * 3,
        }
    )
    values = fitted(frame).values(frame[:4])
    expected = {
        "load": [1.5, 2, np.nan, 4],
        "load is missing": [0, 0, 1, 0],
        "kind is a": [1, 0, 0, np.nan],
        "kind is b": [0, 1, 0, np.nan],
        "kind is c": [0, 0, 1, np.nan],
        "kind is missing": [0, 0, 0, 1],
        "on is True": [1, 0, 1, 1],
        "alarm": [0, 1, 0, 0],
    }
    np.testing.assert_equal(values, expected)


def test_a_new_value_is_neither_of_two_known_ones():
    encoder = fitted(pd.DataFrame({"side": ["left", "right"] * 3}))
    values = encoder.values(pd.DataFrame({"side": ["left", "top"]}))
    left = Rule((Condition(Term("side is right"), "<=", 0),))
    assert encoder.say(left) == "side is left"
    assert left.holds(values).tolist() == [True, False]


def test_a_few_words_among_numbers_are_blanks():
    frame = pd.DataFrame({"flow": [*map(str, range(50)), "Bad"]})
    np.testing.assert_equal(fitted(frame).values(frame), {"flow": [*range(50), np.nan]})


def test_a_difference_is_said_without_a_negative_threshold():
    encoder = fitted(pd.DataFrame({"air": [2.0, 3], "oil": [9.0, 8]}))
    assert encoder.say(Rule((Condition(Term("air", "-", "oil"), ">=", -8.65),))) == (
        "oil - air <= 8.65"
    )


def test_an_items_name_never_hides_a_column():
    frame = pd.DataFrame({"a": list("xyz") * 3, "a is x": np.arange(9.0)})
    assert list(fitted(frame).values(frame)) == ["a is x'", "a is y", "a is z", "a is x"]


def test_values_past_the_limit_are_reported():
    encoder = fitted(pd.DataFrame({"code": [f"c{n}" for n in range(MOST_VALUES + 7)] * 3}))
    assert len(encoder.features) == MOST_VALUES
    assert encoder.left_out == ("the 7 rarest values of code",)


def test_bins_take_in_the_engineers_limits_and_survive_json():
    frame = pd.DataFrame({"x": np.arange(100.0)})
    encoder = fitted(frame, bins="quantile", limits={"x": [7.1]})
    assert list(encoder.feature) == [
        *("x < 7.1", "7.1 <= x < 20", "20 <= x < 40", "40 <= x < 60", "60 <= x < 80", "x >= 80")
    ]
    assert encoder.matrix(frame).sum(axis=1).tolist() == [8, 12, 20, 20, 20, 20]
    assert Encoder.from_data(json.loads(json.dumps(encoder.to_data()))) == encoder


@pytest.mark.parametrize(("values", "cuts"), [([0] * 90 + [5] * 10, [2]), ([3] * 9, []), ([], [])])
def test_quantile_cuts_of_tied_values(values, cuts):
    assert quantile_cuts(np.array(values, np.float32)) == pytest.approx(cuts, abs=1)


def test_entropy_cuts_find_a_band_and_leave_noise_whole():
    values = np.arange(300, dtype=np.float32)
    assert entropy_cuts(values, ((values >= 100) & (values < 170)).astype(int)) == [100, 170]
    assert entropy_cuts(values, np.random.default_rng(0).integers(0, 2, 300)) == []
