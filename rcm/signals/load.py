"""Finding the load or operating regime that other sensors follow, and removing its effect."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from numba import njit

from rcm.records import TICK, Trace
from rcm.signals.kernels import Floats
from rcm.signals.profile import Driver
from rcm.signals.records import Indices
from rcm.signals.traces import asset_of, by_state, known_at

_MOST_DRIVERS = 2
_MOST_CANDIDATES = 24
_MOST_REGIMES = 12
_PAIRS = 4_000
_FOLLOWS = 0.3  # the share of a sensor's short-term movement that a driver must explain


class _Fit(NamedTuple):
    merit: float
    driver: Driver
    moves: Floats  # for each knot and pair of readings: the change in its weight
    explained: Floats  # for each sensor


def places(driver: Driver, trace: Trace) -> Floats:
    """Where each of the driver's readings lies among its knots, as a fractional index."""
    if driver.states:
        known = {state: float(place) for place, state in enumerate(driver.states)}
        return by_state(trace, [known.get(state, np.nan) for state in trace.states])
    place = np.interp(trace.values, driver.knots, np.arange(len(driver.knots)))
    return place.round() if driver.regimes else place


def find_drivers(
    traces: Mapping[str, Trace],
    horizon: timedelta,
    preferred: Collection[str],
    barred: Collection[str],
) -> tuple[Driver, ...]:
    """Drivers among `traces`, which hold running time only.

    Effects are fitted to changes between nearby readings of one asset. Load moves quickly and wear
    slowly, so neither wear nor the differences between assets are mistaken for load.
    """
    if len(traces) < 2:
        return ()
    reference = max(traces.values(), key=lambda trace: len(trace.times))
    pairs = _nearby_pairs(reference, horizon)
    if pairs.shape[1] < 100:
        return ()
    at = {
        name: Trace(trace.starts, trace.times, known_at(trace, reference, pairs), trace.states)
        for name, trace in traces.items()
    }
    names = [name for name, trace in traces.items() if not trace.states]
    changes = np.nan_to_num([at[name].values[1] - at[name].values[0] for name in names])
    drivers: list[Driver] = []
    while names and len(drivers) < _MOST_DRIVERS:
        taken = {driver.sensor for driver in drivers}
        # A sensor that follows one driver would bring that driver's effect back in.
        following = {name for driver in drivers for name in driver.effects} - set(preferred)
        fits = [
            fit
            for name in _candidates(names, changes, at, preferred)
            if name not in {*taken, *following, *barred}
            if (fit := _fit(name, at[name], changes, names, taken))
        ]
        if not fits:
            break
        # Sensors that follow one load all explain each other; a known stressor is the cause.
        best = max(fits, key=lambda fit: fit.merit * (1.5 if fit.driver.sensor in preferred else 1))
        driver = best.driver
        for sensor, effects in driver.effects.items():
            row = names.index(sensor)
            changes[row] -= np.array(effects) @ best.moves
            changes[row] *= best.explained[row] < 1 - 1e-9
        changes[[name == driver.sensor for name in names]] = 0
        drivers.append(driver)
    return tuple(drivers)


def _nearby_pairs(trace: Trace, horizon: timedelta) -> Indices:
    if len(trace.times) < 2:
        return np.empty((2, 0), np.int64)
    random = np.random.default_rng(0)
    gap = max(np.median(np.abs(np.diff(trace.times[:5_000]))), 1)
    later = random.integers(len(trace.times), size=_PAIRS)
    earlier = later - random.integers(1, max(int(horizon // TICK / gap / 2), 1) + 1, size=_PAIRS)
    return np.stack([earlier, later])[:, earlier >= trace.starts[asset_of(trace)[later]]]


def _candidates(
    names: list[str], changes: Floats, at: Mapping[str, Trace], preferred: Collection[str]
) -> list[str]:
    scaled = changes / np.linalg.norm(changes, axis=-1, keepdims=True).clip(1e-300)
    shared = ((scaled @ scaled.T) ** 2).sum(axis=0)
    linked = [names[place] for place in np.argsort(-shared, kind="stable")[:_MOST_CANDIDATES]]
    named = [name for name, trace in at.items() if trace.states or name in preferred]
    return list(dict.fromkeys(named[:_MOST_CANDIDATES] + linked))


def _fit(
    name: str, trace: Trace, changes: Floats, names: list[str], taken: Collection[str]
) -> _Fit | None:
    """The sensor as a driver of the `changes`, which have a row for each of the `names`."""
    driver = _shaped(name, trace)
    if not 2 <= len(driver.knots) <= _MOST_REGIMES:
        return None
    knots = np.arange(len(driver.knots))[:, None]
    hats = (1 - np.abs(places(driver, trace)[:, None] - knots)).clip(0)  # reading, knot, pair
    moves = np.nan_to_num(hats[1] - hats[0])
    inverse = np.linalg.pinv(np.einsum("kp,jp->kj", moves, moves), rcond=1e-10)
    effects, explained = _regressed(changes, moves, inverse)
    follows = explained >= _FOLLOWS
    follows[[other == name or other in taken for other in names]] = False
    if not follows.any():
        return None
    effects -= effects @ np.nanmean(hats, axis=(0, 2))[:, None]  # keeps each sensor's usual level
    driver.effects.update({names[i]: tuple(effects[i].tolist()) for i in np.flatnonzero(follows)})
    merit = -np.log1p(-explained[follows].clip(max=0.99)).sum()
    return _Fit(float(merit), driver, moves, explained)


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _regressed(changes: Floats, moves: Floats, inverse: Floats) -> tuple[Floats, Floats]:
    """For each row of `changes`: its least-squares effects, and the share that they explain.

    That is judged on absolute errors, so that a few shared excursions do not pass for a dependence.
    """
    effects, explained = np.zeros((len(changes), len(moves))), np.zeros(len(changes))
    for row in range(len(changes)):
        left, before, after = changes[row].copy(), 0.0, 0.0
        for knot in range(len(moves)):
            moment = 0.0
            for pair in range(len(left)):
                moment += moves[knot, pair] * left[pair]
            for other in range(len(moves)):
                effects[row, other] += inverse[other, knot] * moment
        for knot in range(len(moves)):
            effect = effects[row, knot]
            for pair in range(len(left)):
                left[pair] -= effect * moves[knot, pair]
        for pair in range(len(left)):
            before += abs(changes[row, pair])
            after += abs(left[pair])
        explained[row] = 1 - (after / before) ** 2 if before else 0.0
    return effects, explained


def _shaped(name: str, trace: Trace) -> Driver:
    """Regimes where the values fall in tight clusters; else a line that bends at the quartiles."""
    if trace.states:
        return Driver(name, tuple(map(float, range(len(trace.states)))), True, {}, trace.states)
    values = np.sort(trace.values[~np.isnan(trace.values)])
    if not len(values):
        return Driver(name, (), False, {})
    values = values[len(values) // 200 : len(values) - len(values) // 200]
    extent = values[-1] - values[0]
    clusters = np.split(values, np.flatnonzero(np.diff(values) > 0.03 * extent) + 1)
    tight = sum(cluster[-1] - cluster[0] for cluster in clusters) < 0.2 * extent
    if tight and len(clusters) <= _MOST_REGIMES and min(map(len, clusters)) > len(values) / 100:
        return Driver(name, tuple(float(np.median(cluster)) for cluster in clusters), True, {})
    knots = np.unique(np.quantile(values, (0, 0.25, 0.5, 0.75, 1)))
    return Driver(name, tuple(knots.tolist()), False, {})
