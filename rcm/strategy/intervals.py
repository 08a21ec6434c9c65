"""The formulas for intervals. Each works in any one unit of time."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammainc

from rcm.reliability.weibull import crossing

LEAST_SAVING = 0.05  # an age limit that saves less than this share is not worth its risks
FEWEST_CHECKS = 2  # within the usable warning: the half rule
_MOST_CHECKS = 1000


def checks_for_risk(detection: float, tolerable_miss: float) -> int:
    """How many inspections must fall in the usable warning for all to miss this seldom."""
    exact = math.log(tolerable_miss) / math.log1p(-detection)
    return max(FEWEST_CHECKS, math.ceil(round(exact, 9)))


def checks_for_cost(
    detection: float, warning: float, mtbf: float, inspection: float, saving: float
) -> int:
    """The cheapest number of inspections in the usable warning, where a find brings `saving`."""
    return min(
        range(FEWEST_CHECKS, _MOST_CHECKS),
        key=lambda n: inspection * n / warning + saving * (1 - detection) ** n / mtbf,
    )


def miss_probability(detection: float, warning: float, interval: float) -> float:
    """The chance that every inspection misses a defect that begins at a random time."""
    whole, part = divmod(warning / interval, 1)
    return (1 - detection) ** whole * (1 - part * detection)


def time_in_service(beta: float, eta: float, limit: ArrayLike) -> NDArray[np.float64]:
    """The mean life of a part that is renewed at `limit` unless it fails first."""
    return eta * math.gamma(1 + 1 / beta) * gammainc(1 / beta, (np.asarray(limit) / eta) ** beta)


def cheapest_age(beta: float, eta: float, planned: float, failure: float) -> float | None:
    """The age limit with the least cost a unit of time; None where there is no such age."""
    if beta <= 1 or failure <= planned:
        return None

    def too_old(age: float) -> bool:
        hazard, failed = beta / eta * (age / eta) ** (beta - 1), -math.expm1(-((age / eta) ** beta))
        gain = hazard * time_in_service(beta, eta, age) - failed
        return bool(gain >= planned / (failure - planned))

    return crossing(too_old, eta / 1e6, eta * 100)


def break_even_ratio(beta: float, eta: float, oldest: float) -> float | None:
    """The least cost_failure / cost_planned at which some limit up to `oldest` saves enough."""
    limits = np.geomspace(oldest / 1000, oldest, 2000)
    surviving = np.exp(-((limits / eta) ** beta))
    served = time_in_service(beta, eta, limits) / (eta * math.gamma(1 + 1 / beta))
    room = (1 - LEAST_SAVING) * served - (1 - surviving)
    return float((surviving[room > 0] / room[room > 0]).min()) if (room > 0).any() else None


def interval_for_unavailability(mtbf: float, unavailability: float) -> float:
    """The failure-finding interval, 2 U M, which errs on the short side."""
    return 2 * unavailability * mtbf


def unavailability_at(mtbf: float, interval: float) -> float:
    """The share of time that a device tested at this interval spends failed."""
    return 1 + math.expm1(-interval / mtbf) * mtbf / interval


def cheapest_test_interval(mtbf: float, demand: float, test: float, failure: float) -> float:
    return math.sqrt(2 * mtbf * demand * test / failure)
