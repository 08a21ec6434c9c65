import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from rcm.mining.fisher import Table
from tests.mining.twin import exact_p

cells = st.integers(0, 400)


@pytest.mark.parametrize(
    ("table", "interest", "p", "ccr"),
    [
        (Table(100, 20, 20, 10), 1.041667, 0.04118143, 1.25),
        (Table(100, 20, 20, 200), 2.361111, 1.0714322e-44, 9.166667),
    ],
)
def test_worked_tables(table, interest, p, ccr):
    assert table.interest == pytest.approx(interest, rel=1e-6)
    assert math.exp(table.log_p) == pytest.approx(p, rel=1e-6, abs=0)
    assert table.ccr == pytest.approx(ccr, rel=1e-6)


def test_the_table_is_not_transposed():
    assert Table(30, 70, 10, 890).interest == pytest.approx(7.5)
    assert Table(30, 70, 10, 890).ccr == pytest.approx(10.285714)


@given(cells, cells, cells, cells)
def test_log_p_is_exact_even_when_p_is_nearly_one(a, b, c, d):
    p = exact_p(a, b, c, d)
    exact = math.log1p(float(p - 1)) if p > 0.5 else math.log(p.numerator) - math.log(p.denominator)
    assert Table(a, b, c, d).log_p == pytest.approx(exact, rel=1e-11, abs=1e-300)


@pytest.mark.parametrize(
    "cells",
    [
        (2, 40, 3, 788),
        (60, 5_000, 1_940, 193_000),
        (5_100, 495_000, 4_900, 495_000),
        (9, 0, 991, 10**6),
    ],
)
def test_log_p_agrees_with_scipy(cells):
    p = fisher_exact([cells[:2], cells[2:]], alternative="greater").pvalue
    assert Table(*cells).log_p == pytest.approx(math.log(p), rel=1e-9)


def test_log_p_is_finite_far_below_the_smallest_float():
    assert Table(5_000, 0, 0, 95_000).log_p == pytest.approx(-math.log(math.comb(100_000, 5_000)))


def test_a_pure_rule_has_infinite_ccr_but_can_still_be_ranked():
    assert Table(8, 0, 2, 90).ccr == math.inf
    assert Table(8, 1, 2, 89).strength < Table(8, 0, 2, 90).strength < Table(9, 0, 1, 90).strength


@given(st.integers(5, 50), st.integers(200, 2_000), st.data())
def test_confidence_prefers_the_majority_where_ccr_prefers_the_minority(rare, common, data):
    a = data.draw(st.integers(1, rare))
    b = data.draw(st.integers(a + 1, (a * common - 1) // rare))  # so that rare/common < a/b < 1
    minority, majority = Table(a, b, rare - a, common - b), Table(b, a, common - b, rare - a)
    assert majority.confidence > minority.confidence
    assert minority.ccr > 1 > majority.ccr
