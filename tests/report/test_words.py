import math
from datetime import datetime, timedelta

import pytest

from rcm.report import words


@pytest.mark.parametrize(
    ("value", "said"),
    [
        (0.012345, "0.0123"),
        (48.24, "48.2"),
        (99.96, "100"),
        (1234567, "1,234,567"),
        (-3.5, "−3.5"),
        (-0.0, "0"),
        (math.inf, "∞"),
        (math.nan, "–"),
    ],
)
def test_a_number_keeps_three_digits_and_all_its_units(value, said):
    assert words.number(value) == said


@pytest.mark.parametrize(
    ("share", "said"),
    [(0, "0%"), (1e-6, "under 0.01%"), (0.004, "0.4%"), (0.996, "over 99%"), (1 - 1e-15, "100%")],
)
def test_a_share_is_never_rounded_to_all_or_nothing(share, said):
    assert words.percent(share) == said


@pytest.mark.parametrize(
    ("log_p", "said"),
    [
        (math.log(0.04118), "0.041"),
        (math.log(1.0714e-44), "1.1 × 10⁻⁴⁴"),
        (math.log(9.99e-8), "1.0 × 10⁻⁷"),
        (math.log(2) - 1000 * math.log(10), "2.0 × 10⁻¹⁰⁰⁰"),
        (3.0, "1"),
    ],
)
def test_p_is_said_even_below_what_a_float_holds(log_p, said):
    assert words.p_value(log_p) == said


def test_a_long_list_counts_its_rest():
    assert [words.listed("abcde"[:n]) for n in range(6)] == [
        *("", "a", "a and b", "a, b and c", "a, b, c and d", "a, b, c and 2 more")
    ]


def test_prose_sets_commands_as_code_and_escapes_the_rest():
    assert words.prose("<b> run `rcm <mine>`") == "&lt;b&gt; run <code>rcm &lt;mine&gt;</code>"


def test_names_that_differ_only_in_signs_get_their_own_anchors():
    assert len({words.anchor(name, "mode") for name in ("a/b", "a b", "A b", "泵", "阀")}) == 5


def test_time_left_is_rounded_down():
    spans = (timedelta(days=4.9), timedelta(hours=47.9), timedelta(minutes=59))
    said = [words.whole_duration(span).replace("\u00a0", " ") for span in spans]
    assert said == ["4 days", "47 h", "under 1 h"]


def test_a_moment_follows_the_sites_summer_time():
    said = words.moment(datetime(2024, 6, 30, 22, 30), "Europe/Madrid")
    assert said.replace("\u00a0", " ") == "Mon 1 Jul 2024, 00:30"
