"""What a simulated plant is made of. A pair of numbers is a range, drawn from evenly."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, with_config

Range = tuple[float, float]


@dataclass(frozen=True)
class Sensor:
    """All sizes are in the sensor's own unit."""

    name: str
    level: float  # of a healthy, running asset at middling load
    noise: float  # standard deviation of one reading
    spread: float = 0  # standard deviation of the level between assets
    drift: float = 0  # standard deviation of a year's wandering
    season: float = 0  # amplitude of the yearly cycle
    load: float = 0  # rise from middling to full load
    at_rest: float | None = None  # where a stop takes it; None if a stop leaves it alone
    settle_hours: float = 0  # time constant of getting there
    start_up: float = 0  # overshoot just after a start
    excursions_per_year: float = 0  # harmless, and shaped like a symptom
    excursion: float = 0  # how far one goes
    excursion_days: Range = (1, 4)
    counter: bool = False  # the reading is the running total of all this, taken as a rate an hour
    decimals: int = 2


@dataclass(frozen=True)
class FailureMode:
    """Lives are Weibull. With no symptom and no alarm, a failure comes unannounced."""

    name: str
    eta_days: float
    beta: float = 1
    rate_spread: float = 0  # standard deviation, between assets, of the log of eta
    symptoms: dict[str, float] = field(default_factory=dict)  # sensor: its shift at failure
    alarm: str | None = None  # a code that repeats through the P-F interval
    pf_days: Range = (8, 16)
    renewal_days: float | None = None  # the age at which the part is renewed by plan
    test_days: float | None = None  # makes it hidden: it stops nothing and only a test finds it
    at_risk: int = 0  # assets made to be between P and F as the logs end
    at_risk_progress: Range = (0.75, 0.9)  # how far along they are
    strategy: str | None = None  # the right answer, for whoever checks one


@dataclass(frozen=True)
class AssetType:
    name: str
    count: int
    prefix: str  # of its tags: "P-" gives P-101, P-102, ...
    sensors: tuple[Sensor, ...] = ()
    modes: tuple[FailureMode, ...] = ()
    attributes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # values drawn from
    load_changes_per_year: float = 100
    stops_per_year: float = 0
    stop_hours: Range = (6, 60)
    start_up_hours: float = 1  # time constant of the overshoot
    nuisance_alarms: dict[str, float] = field(default_factory=dict)  # code: times a year


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class PlantDescription:
    types: tuple[AssetType, ...]
    days: float
    reading_hours: float  # between readings
    logging_delay_hours: Range = (0, 0)  # from a breakdown to the time in the failure log
    repair_hours: Range = (4, 24)  # from then, or from a planned renewal, to the restart
    trip_alarm: str | None = None  # the code raised as an asset breaks down


def read_description(path: Path) -> PlantDescription:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    return TypeAdapter(PlantDescription).validate_python(table)
