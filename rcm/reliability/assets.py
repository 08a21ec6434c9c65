"""Each asset on its own: whether its failures are coming faster, and whether it has too many."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc, gammainc, gammaincinv, ndtr

from rcm.reliability.rates import TAILS

_FEWEST_FOR_A_TREND = 4
_FALSE_FLAG = 0.05  # the chance of wrongly flagging any asset in a fleet


def measure_trends(
    assets: pd.Index, days: NDArray[np.float64], row: NDArray[np.intp], at: NDArray[np.float64]
) -> pd.DataFrame:
    """Laplace and Crow-AMSAA tests. Asset `row[i]` failed on day `at[i]` of its `days`.

    A failure that ends the observation only marks its end, and is no point in the tests.
    """
    failures = np.bincount(row, minlength=len(assets))
    inside = (at > 0) & (at < days[row])
    row, share = row[inside], at[inside] / days[row[inside]]
    count = np.bincount(row, minlength=len(assets))
    tested = count >= _FEWEST_FOR_A_TREND
    n = count[tested]
    laplace = (np.bincount(row, share, len(assets))[tested] / n - 0.5) * np.sqrt(12 * n)
    log_sum = np.bincount(row, -np.log(share), len(assets))[tested]
    laplace_p, below = 2 * ndtr(-np.abs(laplace)), gammainc(n, log_sum)
    moving = laplace_p * len(n) < _FALSE_FLAG
    return pd.DataFrame(
        {
            "asset": assets[tested],
            "failures": failures[tested],
            "laplace": laplace,
            "laplace_p": laplace_p,
            "crow_beta": n / log_sum,
            "crow_beta_low": gammaincinv(n, TAILS[0]) / log_sum,
            "crow_beta_high": gammaincinv(n, TAILS[1]) / log_sum,
            "crow_p": 2 * np.minimum(below, 1 - below),
            "current_mtbf_days": days[tested] * log_sum / n**2,
            "trend": np.select([~moving, laplace > 0], ["steady", "worsening"], "improving"),
        }
    )


def rank_actors(
    assets: pd.Index, days: NDArray[np.float64], row: NDArray[np.intp], failures: pd.DataFrame
) -> pd.DataFrame:
    """The assets that failed, against their share of the fleet's time. Some must come top by
    chance, so only a count that chance would rarely give to any of them marks a bad actor."""
    count = np.bincount(row, minlength=len(assets))
    hit = count > 0
    share = days[hit] / days.sum() if days.any() else np.ones(hit.sum())
    p = np.where(share > 0, bdtrc(count[hit] - 1, len(row), share), 1)

    def total(column: str) -> NDArray[np.float64]:
        values = failures[column].to_numpy()
        known = np.bincount(row, ~np.isnan(values), len(assets)) > 0
        return np.where(known, np.bincount(row, np.nan_to_num(values), len(assets)), np.nan)[hit]

    actors = pd.DataFrame(
        {
            "asset": assets[hit],
            "failures": count[hit],
            "expected": share * len(row),
            "downtime_hours": total("downtime"),
            "cost": total("cost"),
            "p": p,
            "bad_actor": p * len(assets) < _FALSE_FLAG,
        }
    )
    return actors.iloc[np.lexsort((-count[hit], p))].reset_index(drop=True)
