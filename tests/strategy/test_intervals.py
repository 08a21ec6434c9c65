import math

import pytest
from pytest import approx

from rcm.strategy.intervals import (
    break_even_ratio,
    cheapest_age,
    cheapest_test_interval,
    checks_for_cost,
    checks_for_risk,
    interval_for_unavailability,
    miss_probability,
    time_in_service,
    unavailability_at,
)


def cost_rate(beta, eta, planned, failure, limit):
    surviving = math.exp(-((limit / eta) ** beta))
    return (planned * surviving + failure * (1 - surviving)) / time_in_service(beta, eta, limit)


@pytest.mark.parametrize(
    ("detection", "tolerable", "checks"),
    [
        (0.9, 1e-3, 3),
        (0.7, 1e-3, 6),
        (0.9, 1e-6, 6),
        (0.5, 0.25, 2),
        (0.95, 0.1, 2),
        (0.7, 0.09, 2),
    ],
)
def test_inspections_for_a_tolerable_miss(detection, tolerable, checks):
    assert checks_for_risk(detection, tolerable) == checks


def test_miss_probability_at_a_random_phase():
    found = [miss_probability(0.9, *pair) for pair in ((60, 30), (46, 30), (60, 90))]
    assert found == approx([0.010, 0.052, 0.400])


def test_the_cheapest_number_of_inspections_is_at_least_two():
    assert checks_for_cost(0.9, 60, 1825, 200, 47000) == 2
    assert checks_for_cost(0.5, 60, 1825, 20, 47000) == 6


@pytest.mark.parametrize(
    ("case", "age", "rate"),
    [
        ((2.5, 1000, 1, 5), 493.047, 0.00346204),
        ((3.062520, 1414.756, 1000, 10000), 546.228, 2.736436),
        ((1.2, 1000, 1, 10), 686.086, 0.01001612),
        ((1.2, 1000, 1, 2), 17461.8, 0.00212618),
    ],
)
def test_the_cheapest_age(case, age, rate):
    assert cheapest_age(*case) == approx(age, 1e-5)
    assert cost_rate(*case, age) == approx(rate, 1e-5)


@pytest.mark.parametrize("case", [(1, 1000, 1, 5), (0.8, 1000, 1, 5), (2.5, 1000, 5, 5)])
def test_there_is_none_without_wear_or_without_a_saving(case):
    assert cheapest_age(*case) is None


def test_at_the_break_even_ratio_the_best_age_saves_just_enough():
    ratio = break_even_ratio(2.5, 1000, 3000)
    best = cost_rate(2.5, 1000, 1, ratio, cheapest_age(2.5, 1000, 1, ratio))
    assert best == approx(0.95 * cost_rate(2.5, 1000, 1, ratio, 1e6), 1e-5)


def test_failure_finding():
    assert interval_for_unavailability(10, 0.01) == approx(0.2)
    assert unavailability_at(10, 0.2) == approx(0.00993367)
    assert unavailability_at(10, 4.64213) == approx(0.2, 1e-5)
    assert cheapest_test_interval(50, 10, 100, 20000) == approx(2.23607, 1e-5)
