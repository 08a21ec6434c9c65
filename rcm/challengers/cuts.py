"""Choosing the risk above which a learner alerts, from training windows alone."""

import numpy as np
from numpy.typing import NDArray

Risks = NDArray[np.float64]


def best_cut(failing: Risks, healthy: Risks, healthy_weight: float) -> float:
    """Midway between the two risks whose parting gives the best F1.

    Each window is given by its highest risk. To alert on every window is no prediction, so
    where all the risks are equal the cut lies above them.
    """
    levels = np.unique(np.concatenate([failing, healthy]))
    levels = levels[np.isfinite(levels)]
    if len(levels) < 2:
        return np.inf
    caught, false_alerts = (
        len(side) - np.searchsorted(np.sort(side), levels[1:]) for side in (failing, healthy)
    )
    best = int((caught / (caught + len(failing) + false_alerts * healthy_weight)).argmax())
    return float(levels[best] + levels[best + 1]) / 2
