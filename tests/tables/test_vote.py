import numpy as np
import pytest
from scipy.special import logit, xlogy

from rcm.mining.histogram import BLANK, EDGES, best_additions, bin_values, gain
from rcm.mining.points import Patterns, group_rows


def test_binning_agrees_with_searchsorted():
    edges = np.full(EDGES, np.nan, np.float32)
    edges[:40] = np.arange(40)
    values = np.array([-np.inf, -1, 0, 0.5, 17, 39, 40, np.inf, np.nan], np.float32)
    bin_values(values, edges, bins := np.empty(len(values), np.uint8))
    assert bins.tolist() == [*np.searchsorted(edges[:40], values[:-1], "right"), BLANK]


@pytest.mark.parametrize(
    ("a", "b", "p"), [(30, 0, 0.01), (5, 95, 0.3), (40, 60, 0.1), (0, 50, 0.2)]
)
def test_gain_is_the_likelihood_ratio_when_rows_share_a_probability(a, b, p):
    exact = xlogy(a, a / (a + b) / p) + xlogy(b, b / (a + b) / (1 - p))
    assert gain(a * (1 - p), b * p, (a + b) * p * (1 - p)) == pytest.approx(exact, abs=1e-5)


def test_the_kernel_finds_what_trying_every_cut_finds():
    random = np.random.default_rng(0)
    bins = random.integers(0, BLANK + 1, (3, 600)).astype(np.uint8)
    failing, p = random.random(600) < bins[0] / 100, random.uniform(0.1, 0.5, 600)
    residuals, rows = np.stack([abs(failing - p), p * (1 - p)]), np.arange(0, 600, 2)
    gains, cuts = best_additions(bins, rows, failing, residuals, np.float64(1e12))
    expected = np.zeros_like(gains)
    found = np.zeros_like(gains)
    for term, direction, edge in np.ndindex(3, 2, EDGES):
        own = bins[term, rows]
        held = rows[own <= edge if direction else (own > edge) & (own != BLANK)]
        under, over = (residuals[0, held][failing[held] == side].sum() for side in (True, False))
        at, won = (int(under < over), term, direction), gain(under, over, residuals[1, held].sum())
        expected[at] = max(expected[at], won)
        found[at] += won * (cuts[at] == edge)
    np.testing.assert_allclose(gains, expected, atol=1e-6)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("rules", [0, 3, 16, 70])
def test_patterns_give_back_every_row(rules):
    hits = np.random.default_rng(0).random((rules, 500)) < 0.03
    held, places = group_rows(list(hits), 500)
    assert (held[places] == hits.T).all()
    assert len(held) == len({tuple(row) for row in hits.T})


def patterns(failing, healthy):
    held = np.array([[False], [True]])
    return Patterns(held, np.array(failing), np.array(healthy), np.arange(2), np.empty(0))


def test_with_many_rows_scores_are_the_log_odds():
    assert patterns([1e3, 9e3], [99e3, 1e3]).scores == pytest.approx(logit([0.01, 0.9]), abs=0.01)


def test_failure_is_never_likely_where_no_rule_holds():
    assert patterns([900.0, 10.0], [100.0, 9e3]).scores[0] == pytest.approx(logit(0.3))
