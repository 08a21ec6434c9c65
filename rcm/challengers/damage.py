"""Blanking readings and adding noise to them, to see how a learner's F1 holds up."""

import numpy as np
from numpy.typing import NDArray

from rcm.challengers.results import Damage

Floats = NDArray[np.float64]


def damaged(values: Floats, damage: Damage, random: np.random.Generator, measured: bool) -> Floats:
    """Only what is `measured` gets noise: states, codes and counts have none."""
    known = values[np.isfinite(values)]
    if measured and damage.noise and len(known):
        values = values + random.normal(0, damage.noise * known.std(), len(values))
    return np.where(random.random(len(values)) < damage.blanked, np.nan, values)
