import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rcm.reliability.survival import kaplan_meier
from rcm.reliability.weibull import compare_lives, fit_weibull

FAILURES = [410, 620, 790, 880, 1010, 1150, 1290, 1480]
SUSPENSIONS = [300, 500, 700, 900, 1000, 1000, 1200, 1200, 1500, 1500]


def fit(failures, suspensions=()):
    ages = np.array([*failures, *suspensions], float)
    return fit_weibull(0 * ages, ages, np.arange(len(ages)) < len(failures))


def test_the_worked_example_with_profile_likelihood_bounds():
    found = fit(FAILURES, SUSPENSIONS)
    beta, b10 = found.beta, found.b10
    assert (beta.value, found.eta.value, b10.value) == approx((3.062520, 1414.756, 678.513), 1e-6)
    assert (found.log_likelihood, found.mean) == approx((-64.740790, 1264.516), 1e-6)
    assert (beta.low, beta.high) == approx((1.79731, 4.72165), 1e-5)
    assert (b10.low, b10.high) == approx((424.733, 891.901), 1e-4)


def test_the_curve_s_band_agrees_with_the_bounds_on_b10():
    found = fit(FAILURES, SUSPENSIONS)
    curve = found.curve([found.b10.low, found.b10.value, found.b10.high])
    assert [curve["high"][0], curve["failed"][1], curve["low"][2]] == approx([0.1] * 3)


def test_heavy_censoring():
    found = fit(range(1, 6), [6] * 100)
    assert (found.beta.value, found.eta.value) == approx((1.215545, 71.8322), 1e-5)


@pytest.mark.parametrize("scale", [1e-6, 1e12])
def test_the_unit_of_age_does_not_matter(scale):
    found = fit(np.multiply(FAILURES, scale), np.multiply(SUSPENSIONS, scale))
    assert (found.beta.value, found.b10.low / scale) == approx((3.062520, 424.733), 1e-4)


@pytest.mark.parametrize("ages", [[100] * 9, [100] * 5 + [200] * 5, np.linspace(100, 100.1, 9)])
def test_tied_ages_give_no_fit(ages):
    assert fit(ages) is None


def test_late_entry_recovers_the_truth_where_ignoring_it_does_not():
    random = np.random.default_rng(1)
    ages, entry = 100 * random.weibull(2, 8000), random.uniform(0, 120, 8000)
    ages, entry = ages[ages > entry], entry[ages > entry]
    found = fit_weibull(entry, ages, ages > 0)
    assert (found.beta.value, found.eta.value) == approx((2, 100), 0.04)
    assert fit(ages).eta.value > 115


def test_random_lives_seldom_show_wear_out():
    random = np.random.default_rng(2)
    shown = [fit(random.exponential(1, 20)).beta.low > 1 for _ in range(200)]
    assert 0 < np.mean(shown) < 0.12


@pytest.mark.parametrize(("ratio", "differ"), [(1, False), (0.6, True)])
def test_successive_lives(ratio, differ):
    number = np.tile([1, 2, 3], 60)
    ages = np.random.default_rng(3).weibull(3, 180) * number ** np.log2(ratio)
    stretches = 0 * ages, ages, ages > 0
    found = compare_lives(*stretches, number, fit_weibull(*stretches))
    assert (found.differ, found.ratio) == (differ, approx(ratio, 0.08))


def test_kaplan_meier_with_a_tie_a_suspension_and_late_entry():
    entry, exit = np.array([0, 0, 0, 0, 2.5]), np.array([1, 1, 2, 3, 4])
    table = kaplan_meier(entry, exit, np.array([True, True, False, True, False]))
    assert table.to_numpy().tolist() == [[1, 4, 0.5], [3, 2, 0.75]]


@pytest.mark.parametrize("name", ["shockabsorber", "fan", "bearingcage"])
def test_fits_match_meeker_and_escobar(public_data, name):
    rows = pd.read_csv(public_data / "life" / f"{name}.csv")
    rows = rows.loc[rows.index.repeat(rows.get("count", 1))]
    ages, failed = rows.iloc[:, 0], rows["event"] != "Censored"
    found = fit(ages[failed], ages[~failed])
    reference = pd.read_csv(public_data / "life" / "weibull_reference.csv", index_col=0).loc[name]
    expected = reference[["mle_shape", "mle_scale", "loglik"]].tolist()
    assert [found.beta.value, found.eta.value, found.log_likelihood] == approx(expected, 1e-5)
