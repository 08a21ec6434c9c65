"""From a vote's score to a probability."""

import math

import numpy as np
from scipy.optimize import brentq, isotonic_regression
from scipy.special import expit

from rcm.mining.points import Floats, Patterns

_STEP = 0.5  # of the score, over which rows are pooled
_TRUSTED_ROWS = 10.0
# The log likelihood that searching wins from noise, as a share of the log of the rules tried.
_LUCK = 0.25
_LEAST_KEPT = 0.5


def calibrate(fitted: Patterns, log_tried: float) -> tuple[list[float], list[float]]:
    """Rising scores, and the log odds at each.

    Points add up, and real rules need not: two that are right nine times in ten are often no
    surer together. The counts correct that where they are large enough to. The log odds are then
    shrunk by the share of the fit that a search among so many rules would have won by luck.
    """
    places = np.unique((fitted.scores / _STEP).round(), return_inverse=True)[1]
    sizes = fitted.failing + fitted.healthy
    rows, failing, expected, total = (
        np.bincount(places, each).astype(float)
        for each in (sizes, fitted.failing, sizes * expit(fitted.scores), sizes * fitted.scores)
    )
    scores = total / rows
    more_failing = np.log((failing + _TRUSTED_ROWS) / (expected + _TRUSTED_ROWS))
    more_healthy = np.log((rows - failing + _TRUSTED_ROWS) / (rows - expected + _TRUSTED_ROWS))
    odds = isotonic_regression(scores + more_failing - more_healthy, weights=rows).x
    share = failing.sum() / rows.sum()
    blind = rows.sum() * (share * math.log(share) + (1 - share) * math.log(1 - share))
    kept = max(1 - _LUCK * log_tried / max(fitted.likelihood - blind, 1), _LEAST_KEPT)
    return scores.tolist(), _centred(kept * odds, rows, failing.sum()).tolist()


def _centred(odds: Floats, rows: Floats, failures: float) -> Floats:
    """Shifted so that they expect as many failures as there were."""
    return odds + brentq(lambda shift: rows @ expit(odds + shift) - failures, -100, 100)
