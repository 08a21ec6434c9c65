"""One asset's readings, from its timeline."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rcm.simulation.description import AssetType, PlantDescription, Sensor
from rcm.simulation.timeline import Timeline, random_times

Values = NDArray[np.float64]

_DRIFT_DAYS = 30  # between the turns of a sensor's wandering
_NOISE_AT_REST = 0.3


def reading_days(plant: PlantDescription) -> Values:
    """The times of the readings, the last of them as the logs end."""
    step = plant.reading_hours / 24
    return plant.days - step * np.arange(int(plant.days / step + 1e-6), -1, -1, dtype=np.float64)


def draw_readings(
    plant: PlantDescription, kind: AssetType, timeline: Timeline, rng: Generator
) -> dict[str, Values]:
    days = reading_days(plant)
    changes = random_times(kind.load_changes_per_year, plant.days, rng)
    load = rng.uniform(-1, 1, len(changes) + 1)[np.searchsorted(changes, days)]
    # Drawn before any noise, so that they are the same however often the sensors are read.
    levels = [_own_level(sensor, plant.days, days, rng) for sensor in kind.sensors]
    season = np.sin(2 * np.pi * days / 365)
    stopped, hours_stopped, hours_running = _running_state(timeline, days)
    overshoot = np.exp(-hours_running / kind.start_up_hours)

    readings = {}
    for sensor, values in zip(kind.sensors, levels, strict=True):
        values += sensor.season * season + sensor.load * load + sensor.start_up * overshoot
        _add_ramps(values, sensor, timeline, days)
        noise = sensor.noise * rng.standard_normal(len(days))
        if sensor.at_rest is not None:
            left = np.exp(-hours_stopped / sensor.settle_hours) if sensor.settle_hours else 0
            values[stopped] = sensor.at_rest + left * (values[stopped] - sensor.at_rest)
            noise[stopped] *= _NOISE_AT_REST if sensor.at_rest else 0
        values += noise
        if sensor.counter:
            values = np.cumsum(np.maximum(values, 0)) * plant.reading_hours
        readings[sensor.name] = values.round(sensor.decimals)
    return readings


def _own_level(sensor: Sensor, length: float, days: Values, rng: Generator) -> Values:
    turns = np.arange(0, length + _DRIFT_DAYS, _DRIFT_DAYS)
    wandering = rng.normal(0, sensor.drift * np.sqrt(_DRIFT_DAYS / 365), len(turns)).cumsum()
    return np.interp(days, turns, rng.normal(sensor.level, sensor.spread) + wandering)


def _running_state(timeline: Timeline, days: Values) -> tuple[NDArray[np.bool_], Values, Values]:
    """Which readings fall in a stop, the hours into it of those, and the hours since a start."""
    starts, ends = np.array([(-np.inf, -np.inf), *timeline.stops]).T
    latest = np.searchsorted(starts, days, side="right") - 1
    stopped = days < ends[latest]
    hours_stopped = 24 * (days - starts[latest])[stopped]
    return stopped, hours_stopped, np.where(stopped, np.inf, 24 * (days - ends[latest]))


def _add_ramps(values: Values, sensor: Sensor, timeline: Timeline, days: Values) -> None:
    for ramp in timeline.ramps:
        if ramp.sensor == sensor.name:
            during = slice(*np.searchsorted(days, (ramp.start, ramp.end)))
            values[during] += ramp.size * (days[during] - ramp.start) / (ramp.peak - ramp.start)
