"""The Kaplan-Meier estimate, which assumes no shape, to hold the Weibull curve against."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def kaplan_meier(entry: NDArray, exit: NDArray, failed: NDArray[np.bool_]) -> pd.DataFrame:
    """age, at_risk, failed. A part is at risk at the ages above its entry, up to its exit."""
    ages, failures = np.unique(exit[failed], return_counts=True)
    at_risk = np.searchsorted(np.sort(entry), ages) - np.searchsorted(np.sort(exit), ages)
    share = 1 - np.cumprod(1 - failures / at_risk)
    return pd.DataFrame({"age": ages, "at_risk": at_risk, "failed": share})
