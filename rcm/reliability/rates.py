"""MTBF, repair time and availability, with the bounds that hold for constant rates."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtri, gammaincinv

from rcm.durations import DAY, HOUR, YEAR
from rcm.reliability.results import CONFIDENCE, Estimate, Rates

TAILS = ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2)


def measure_rates(failures: int, days: float, repair_hours: NDArray[np.float64]) -> Rates:
    """Rates from the failures in `days` of asset time; `repair_hours` are those logged."""
    lower, upper = TAILS
    mtbf = repair = availability = None
    if failures and days > 0:
        bounds = days / gammaincinv([failures + 1, failures], [upper, lower])
        mtbf = Estimate(days / failures, *bounds.tolist())
    if repairs := len(repair_hours):
        total = float(repair_hours.sum())
        repair = Estimate(total / repairs, *(total / gammaincinv(repairs, [upper, lower])).tolist())
    if mtbf and repair:
        odds = repair.value * (HOUR / DAY) / mtbf.value
        spread = fdtri(2 * failures, 2 * repairs, [upper, lower])
        availability = Estimate(1 / (1 + odds), *(1 / (1 + odds * spread)).tolist())
    return Rates(
        failures=failures,
        asset_years=days * (DAY / YEAR),
        mtbf_days=mtbf,
        mtbf_at_least_days=days / float(gammaincinv(failures + 1, CONFIDENCE)),
        repair_hours=repair,
        median_repair_hours=float(np.median(repair_hours)) if repairs else None,
        availability=availability,
    )
