from dataclasses import astuple

import numpy as np
import pandas as pd
from pytest import approx

from rcm.reliability.assets import measure_trends
from rcm.reliability.rates import measure_rates

TIMES = np.array([1200, 2100, 2800, 3300, 3700, 4000, 4250, 4450], float)


def test_mtbf_repair_time_and_availability_with_their_bounds():
    rates = measure_rates(8, 43800 / 24, np.array([2, 3, 4, 4, 6, 8, 12, 33], float))
    assert np.multiply(astuple(rates.mtbf_days), 24) == approx([5475, 3034.365, 11002.751])
    assert astuple(rates.repair_hours) == approx((9, 5.47607, 18.08671), 1e-5)
    assert rates.median_repair_hours == 5
    assert astuple(rates.availability) == approx((0.998359, 0.996179, 0.999296), abs=1e-6)


def test_no_failure_gives_only_a_lower_bound():
    rates = measure_rates(0, 43800, np.array([]))
    assert (rates.mtbf_days, rates.availability) == (None, None)
    assert rates.mtbf_at_least_days == approx(19022.10)


def trend(times, end=4500.0):
    row = np.zeros(len(times), int)
    return measure_trends(pd.Index(["A"]), np.array([end]), row, times).iloc[0]


def test_laplace_and_crow_amsaa():
    found = trend(TIMES)
    assert found[["laplace", "laplace_p"]].tolist() == approx([2.122891, 0.033763], 1e-4)
    crow = found[["crow_beta", "crow_beta_low", "crow_beta_high", "crow_p", "current_mtbf_days"]]
    assert crow.tolist() == approx([2.461260, 1.22473, 4.04512, 0.036544, 228.542], 1e-4)
    assert found["trend"] == "worsening"


def test_the_same_gaps_in_reverse_order():
    found = trend(np.diff(TIMES, prepend=0)[::-1].cumsum())
    assert (found["crow_beta"], found["laplace"]) == approx((0.757451, -1.020621), 1e-5)
    assert found["trend"] == "steady"


def test_a_failure_that_ends_the_observation_is_no_point_in_the_test():
    assert trend(np.append(TIMES, 4500))["laplace"] == approx(2.122891)
