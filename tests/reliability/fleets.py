"""Fleets whose one mode has Weibull lives, with a scale of 300 days."""

from functools import cache

import numpy as np

from rcm.reliability.life import analyse_life
from tests.history.logs import entry, history_of, read


@cache
def fleet_history(beta, assets=20, days=2000, registered=True, shrink=1.0):
    """Each life of a part is `shrink` times as long as the one before."""
    random, names = np.random.default_rng(0), [f"A{n:02}" for n in range(assets)]
    failures = []
    for name in names:
        lives = 300 * random.weibull(beta, 40) * np.maximum(shrink ** np.arange(40), 0.3)
        failures += [entry(name, time) for time in lives.cumsum() if time < days]
    return history_of(
        "[modes.bearing]",
        assets=[{"asset": name, "in_service": 0} for name in names if registered],
        coverage=[read(name, 0, days) for name in names],
        failures=failures,
    )


@cache
def life_of(*arguments, **keys):
    history = fleet_history(*arguments, **keys)
    return analyse_life(history.modes["bearing"], history)
