"""The Weibull fit, by maximum likelihood with suspensions and late entry.

With r failures, and S(beta) the sum over all stretches of exit^beta - entry^beta, the best scale
is eta^beta = S / r. What remains is concave in beta alone:

    r ln(beta) + (beta - 1) sum(ln t) - r ln(S / r) - r
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import ArrayLike, NDArray
from scipy.special import lambertw

from rcm.reliability.results import CONFIDENCE, FEWEST_FAILURES, Estimate, Succession, Weibull

_FLATTEST, _STEEPEST = 0.02, 100.0  # a best beta beyond these describes the records, not a part
_FEWEST_AGES = 3
_DROP = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) ** 2 / 2  # in log-likelihood, at a bound
_LIVES_DIFFER = 0.01
_STEPS = 2**30


def crossing(is_past: Callable[[float], bool], low: float, high: float) -> float:
    """The least value between two positive ones that `is_past`, to about eight digits."""

    def at(step: int) -> float:
        return low * (high / low) ** (step / _STEPS)

    return at(bisect_left(range(_STEPS), True, key=lambda step: is_past(at(step))))


class _Likelihood:
    """Works in logarithms of age over the oldest age, so that no power overflows."""

    def __init__(self, entry: ArrayLike, exit: ArrayLike, failed: ArrayLike) -> None:
        entry, exit = np.asarray(entry, float), np.asarray(exit, float)
        self.failed, self.late = np.asarray(failed, bool), entry > 0
        self.oldest = float(exit.max())
        self.logs = np.log(np.concatenate([exit, entry[self.late]]) / self.oldest)
        self.signs = np.repeat([1.0, -1.0], [len(exit), self.late.sum()])
        self.failure_logs = self.logs[: len(exit)][self.failed]
        self.failures, self.log_sum = len(self.failure_logs), float(self.failure_logs.sum())

    def terms(self, beta: float) -> NDArray[np.float64]:
        return self.signs * np.exp(beta * self.logs)

    def log_exposure(self, beta: float) -> float:
        return math.log(self.terms(beta).sum())

    def profile(self, beta: NDArray | float, log_exposure: NDArray | float) -> NDArray:
        r = self.failures
        return r * (np.log(beta * r / self.oldest) - log_exposure - 1) + (beta - 1) * self.log_sum

    def at(self, beta: float) -> float:
        return float(self.profile(beta, self.log_exposure(beta)))

    def best_beta(self, terms: Callable[[float], NDArray[np.float64]]) -> float:
        def falls(beta: float) -> bool:
            weights = terms(beta)
            mean_log = (weights * self.logs).sum() / weights.sum()
            return 1 / beta + self.log_sum / self.failures < mean_log

        return crossing(falls, _FLATTEST, _STEEPEST)


def fit_weibull(entry: ArrayLike, exit: ArrayLike, failed: ArrayLike) -> Weibull | None:
    """Fit stretches seen from the age `entry` to `exit`. None when the ages fix no curve."""
    likelihood = _Likelihood(entry, exit, failed)
    if len(np.unique(likelihood.failure_logs.round(9))) < _FEWEST_AGES:
        return None
    beta = likelihood.best_beta(likelihood.terms)
    if not 1.01 * _FLATTEST < beta < 0.99 * _STEEPEST:
        return None
    best = likelihood.at(beta)
    low = crossing(lambda b: likelihood.at(b) >= best - _DROP, _FLATTEST / 2, beta)
    high = crossing(lambda b: likelihood.at(b) < best - _DROP, beta, 10 * _STEEPEST)
    contour = _contour(likelihood, low, high, best - _DROP)
    log_eta = (likelihood.log_exposure(beta) - math.log(likelihood.failures)) / beta
    log_eta += math.log(likelihood.oldest)

    def age_at(log_hazard: float) -> Estimate:
        edge = contour[:, 1] + log_hazard / contour[:, 0]
        logs = np.array([log_eta + log_hazard / beta, edge.min(), edge.max()])
        return Estimate(*np.exp(np.minimum(logs, 700)).tolist())

    return Weibull(
        beta=Estimate(beta, low, high),
        eta=age_at(0),
        b10=age_at(math.log(-math.log(0.9))),
        log_likelihood=best,
        p_no_age_effect=_ratio_test(best - likelihood.at(1)),
        oldest=likelihood.oldest,
        contour=contour,
    )


def _ratio_test(gain: float) -> float:
    """The p of a likelihood-ratio test with one degree of freedom."""
    return math.erfc(math.sqrt(max(gain, 0)))


def _contour(likelihood: _Likelihood, low: float, high: float, level: float) -> NDArray[np.float64]:
    """Points (beta, log eta) where the log-likelihood is `level`.

    At each beta, a rate x times the best one loses r (x - 1 - ln x), which Lambert's W inverts.
    """
    smooth = Chebyshev.interpolate(
        lambda logs: np.array([likelihood.log_exposure(beta) for beta in np.exp(logs)]),
        12,
        (math.log(low), math.log(high)),
    )
    beta = low + (high - low) * (1 - np.cos(np.linspace(0, np.pi, 250))) / 2
    log_exposure = smooth(np.log(beta))
    spare = np.maximum(likelihood.profile(beta, log_exposure) - level, 0) / likelihood.failures
    edges = []
    for branch in (0, -1):
        times = -lambertw(-np.exp(-1 - np.maximum(spare, 1e-14)), branch).real
        log_eta = (log_exposure - np.log(times * likelihood.failures)) / beta
        edges.append(np.column_stack([beta, log_eta + math.log(likelihood.oldest)]))
    return np.concatenate([edges[0], edges[1][::-1]])


def compare_lives(
    entry: ArrayLike, exit: ArrayLike, failed: ArrayLike, number: ArrayLike, fit: Weibull
) -> Succession | None:
    """Test the life's number as a covariate: the hazard is multiplied by number^gamma."""
    likelihood = _Likelihood(entry, exit, failed)
    numbers, group = np.unique(number, return_inverse=True)
    log_number = np.log(numbers)
    at_failure = log_number[group[likelihood.failed]]
    # With fewer, the life's number and the part's age cannot be told apart.
    if min((at_failure == 0).sum(), (at_failure > 0).sum()) < FEWEST_FAILURES:
        return None
    group, mean = np.concatenate([group, group[likelihood.late]]), at_failure.mean()

    def best_factors(terms: NDArray[np.float64]) -> NDArray[np.float64]:
        exposure = np.bincount(group, terms)
        base = crossing(lambda b: exposure * b**log_number @ (log_number - mean) > 0, 1e-9, 1e9)
        return base**log_number

    def weighted(beta: float) -> NDArray[np.float64]:
        terms = likelihood.terms(beta)
        return terms * best_factors(terms)[group]

    beta = likelihood.best_beta(weighted)
    gamma = math.log(best_factors(likelihood.terms(beta))[-1]) / log_number[-1]
    best = likelihood.profile(beta, math.log(weighted(beta).sum())) + gamma * at_failure.sum()
    p = _ratio_test(float(best) - fit.log_likelihood)
    return Succession(ratio=2 ** (-gamma / beta), p=p, differ=p < _LIVES_DIFFER)
