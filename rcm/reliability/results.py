"""What the life analysis of a mode yields. Bounds are two-sided at `CONFIDENCE` unless said."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

CONFIDENCE = 0.9
FEWEST_FAILURES = 5  # below this, nothing is fitted
ENOUGH_FAILURES = 10  # below this, a fit is indicative only

Pattern = Literal["wear-out", "early-life", "no-age-effect", "too-few-failures"]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Weibull:
    """R(t) = exp(-(t / eta) ^ beta), with likelihood-ratio bounds. Ages are in `Life.unit`."""

    beta: Estimate
    eta: Estimate
    b10: Estimate  # the age by which a tenth have failed
    log_likelihood: float
    p_no_age_effect: float  # of the likelihood-ratio test of beta = 1
    oldest: float  # the greatest age seen; beyond it the curve is extrapolated
    # Rows of (beta, log eta) round the edge of the confidence region
    contour: NDArray[np.float64]

    @property
    def mean(self) -> float:
        return self.eta.value * math.gamma(1 + 1 / self.beta.value)

    def failed_by(self, ages: ArrayLike) -> NDArray[np.float64]:
        """The share of parts that fail by each age."""
        return -np.expm1(-((np.asarray(ages, float) / self.eta.value) ** self.beta.value))

    def bounds(self, ages: ArrayLike) -> NDArray[np.float64]:
        """Two rows: the lower and upper bounds on the share that fail by each age."""
        beta, log_eta = self.contour.T
        log_hazard = beta * (np.log(np.asarray(ages, float))[:, None] - log_eta)
        edges = np.stack([log_hazard.min(axis=1), log_hazard.max(axis=1)])
        return -np.expm1(-np.exp(np.minimum(edges, 10)))

    def curve(self, ages: ArrayLike | None = None) -> pd.DataFrame:
        """age, failed, low, high: the share failed with its bounds, by default up to `oldest`."""
        at = np.linspace(0, self.oldest, 101)[1:] if ages is None else np.asarray(ages, float)
        low, high = self.bounds(at)
        return pd.DataFrame({"age": at, "failed": self.failed_by(at), "low": low, "high": high})


@dataclass(frozen=True)
class Succession:
    """Whether the successive lives of a part differ."""

    ratio: float  # the second life's length over the first's
    p: float
    differ: bool


@dataclass(frozen=True)
class Rates:
    """How often an asset fails and for how long, in calendar time."""

    failures: int
    asset_years: float
    mtbf_days: Estimate | None  # None with no failure
    mtbf_at_least_days: float  # the one-sided lower bound, which exists even with no failure
    repair_hours: Estimate | None  # the mean of the logged downtime; None when none is logged
    median_repair_hours: float | None
    availability: Estimate | None


@dataclass(frozen=True)
class Life:
    """The life analysis of one mode."""

    mode: str
    pattern: Pattern
    reason: str  # the pattern in a sentence or two
    notes: tuple[str, ...]  # what was assumed or left out
    guessed: bool  # the mode was guessed from keywords, so it has rates but no fit
    mixed: bool  # the log names no mode, so several may be pooled
    failures: int  # without the excluded
    excluded: int
    fitted_failures: int  # those at a known age
    suspensions: int
    assets: int  # in service at the end of the data
    parts_per_asset: float  # more than 1 where there are positions, such as left and right
    unit: str  # of ages: "days", or the usage meter's name
    units_per_day: float  # 1 for calendar time, else the fleet's mean use
    weibull: Weibull | None
    kaplan_meier: pd.DataFrame  # age, at_risk, failed: the share failed, at each age of failure
    succession: Succession | None  # None without enough failures in both first and later lives
    rates: Rates
    # asset, failures, laplace, laplace_p, crow_beta, crow_beta_low, crow_beta_high, crow_p,
    # current_mtbf_days, trend (worsening, improving, steady): assets with enough failures
    trends: pd.DataFrame
    # asset, failures, expected, downtime_hours, cost, p, bad_actor: assets that failed, worst first
    actors: pd.DataFrame

    @property
    def indicative(self) -> bool:
        """The fit rests on so few failures that it is only a pointer."""
        return self.weibull is not None and self.fitted_failures < ENOUGH_FAILURES
