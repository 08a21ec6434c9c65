"""What happens to one asset: lives, stops, alarms and excursions.

Times are days since the logs began. Nothing here depends on how often sensors are read, so a
plant read ten times faster has the same failures.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from rcm.simulation.description import AssetType, FailureMode, PlantDescription

_YEARS_IN_SERVICE = (1, 6)  # before the logs begin, so that parts start at all ages
_ALARM_REPEATS = 4
_STEADY_DAYS = 5  # an asset planted at risk runs through the last days, to be seen at risk


@dataclass(frozen=True)
class Life:
    """One part, from fitting to renewal."""

    mode: FailureMode
    fitted: float
    onset: float  # P: the defect begins to show
    due: float  # F: it fails, unless renewed first
    ended: float  # the failure or the planned renewal
    logged: float
    restart: float

    @property
    def failed(self) -> bool:
        return self.ended == self.due

    @property
    def stops_asset(self) -> bool:
        return self.mode.test_days is None


@dataclass(frozen=True)
class Ramp:
    """A sensor's shift, growing evenly from nothing at `start` to `size` at `peak`."""

    sensor: str
    start: float
    peak: float
    end: float
    size: float


@dataclass(frozen=True)
class Timeline:
    in_service: float
    lives: list[Life]
    stops: list[tuple[float, float]]  # in order, none overlapping
    alarms: list[tuple[float, str]]
    ramps: list[Ramp]


def draw_timeline(
    plant: PlantDescription, kind: AssetType, at_risk_of: Collection[str], rng: Generator
) -> Timeline:
    in_service = -float(round(365 * rng.uniform(*_YEARS_IN_SERVICE)))
    lives: list[Life] = []
    for mode in kind.modes:
        drawn = _lives(plant, mode, in_service, rng)
        lives += _ending_at_risk(drawn, plant.days, rng) if mode.name in at_risk_of else drawn
    lives = [life for life in lives if life.logged > 0]
    last_stop = plant.days - _STEADY_DAYS if at_risk_of else math.inf
    symptoms = [
        Ramp(sensor, life.onset, life.due, life.ended, size)
        for life in lives
        for sensor, size in life.mode.symptoms.items()
    ]
    return Timeline(
        in_service,
        lives,
        _stops(plant, kind, lives, last_stop, rng),
        _alarms(plant, kind, lives, rng),
        symptoms + _excursions(plant, kind, rng),
    )


def random_times(per_year: float, days: float, rng: Generator) -> list[float]:
    return np.sort(rng.uniform(0, days, rng.poisson(per_year * days / 365))).tolist()


def _lives(plant: PlantDescription, mode: FailureMode, fitted: float, rng: Generator) -> list[Life]:
    eta = mode.eta_days * math.exp(mode.rate_spread * rng.standard_normal())
    first_test = fitted
    lives = []
    while True:
        due = fitted + eta * rng.weibull(mode.beta)
        onset = max(fitted, due - rng.uniform(*mode.pf_days))
        planned = fitted + (mode.renewal_days or math.inf) * rng.uniform(0.9, 1.1)
        ended = min(due, planned)
        if mode.test_days and ended == due:
            tests = math.ceil((due - first_test) / mode.test_days)
            logged = first_test + tests * mode.test_days
        else:
            logged = ended + (ended == due) * rng.uniform(*plant.logging_delay_hours) / 24
        restart = logged + rng.uniform(*plant.repair_hours) / 24
        lives.append(Life(mode, fitted, onset, due, ended, logged, restart))
        if restart > plant.days:
            return lives
        fitted = restart


def _ending_at_risk(lives: list[Life], days: float, rng: Generator) -> list[Life]:
    """The same lives, but for the last, which is between P and F as the logs end."""
    interval = rng.uniform(*lives[0].mode.pf_days)
    due = days + (1 - rng.uniform(*lives[0].mode.at_risk_progress)) * interval
    *earlier, last = [lives[0], *(life for life in lives[1:] if life.fitted <= due - interval)]
    return [
        *earlier,
        replace(last, onset=due - interval, due=due, ended=due, logged=due, restart=due),
    ]


def _stops(
    plant: PlantDescription, kind: AssetType, lives: list[Life], last_stop: float, rng: Generator
) -> list[tuple[float, float]]:
    repairs = [(life.ended, life.restart) for life in lives if life.stops_asset]
    idle = [
        (start, start + rng.uniform(*kind.stop_hours) / 24)
        for start in random_times(kind.stops_per_year, plant.days, rng)
    ]
    # An asset that broke down was running at the time.
    idle = [
        (start, end)
        for start, end in idle
        if end < last_stop and not any(start <= broke <= end for broke, _ in repairs)
    ]
    merged: list[tuple[float, float]] = []
    for start, end in sorted(repairs + idle):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start <= plant.days:
            merged.append((start, end))
    return merged


def _alarms(
    plant: PlantDescription, kind: AssetType, lives: list[Life], rng: Generator
) -> list[tuple[float, str]]:
    alarms = [
        (time, code)
        for code, per_year in kind.nuisance_alarms.items()
        for time in random_times(per_year, plant.days, rng)
    ]
    for life in lives:
        if code := life.mode.alarm:
            repeats = rng.uniform(life.onset, life.due, rng.poisson(_ALARM_REPEATS))
            alarms += [(time, code) for time in (life.onset, *repeats) if time < life.ended]
        if plant.trip_alarm and life.failed and life.stops_asset:
            alarms.append((life.ended, plant.trip_alarm))
    return sorted(alarm for alarm in alarms if 0 <= alarm[0] <= plant.days)


def _excursions(plant: PlantDescription, kind: AssetType, rng: Generator) -> list[Ramp]:
    """One at a time, so that two sensors rising together is never harmless by construction."""
    drawn = [
        (start, start + rng.uniform(*sensor.excursion_days), sensor)
        for sensor in kind.sensors
        for start in random_times(sensor.excursions_per_year, plant.days, rng)
    ]
    ramps: list[Ramp] = []
    for start, end, sensor in sorted(drawn, key=lambda excursion: excursion[0]):
        if not ramps or start > ramps[-1].end:
            ramps.append(Ramp(sensor.name, start, end, end, sensor.excursion))
    return ramps
