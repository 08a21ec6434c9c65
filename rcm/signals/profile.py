"""How a mode's assets usually behave, as learnt from their readings. It is part of a model."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal


@dataclass(frozen=True)
class Running:
    """The condition under which an asset runs. A state sensor is tested against `states`."""

    sensor: str
    operator: Literal[">=", "<=", "is", "is not"]
    threshold: float = 0.0
    states: tuple[str, ...] = ()
    supplied: bool = False
    start_up: timedelta = timedelta(0)  # readings this soon after a start are left out too
    stopped_share: float = 0.0

    @property
    def text(self) -> str:
        value = " or ".join(self.states) if self.states else f"{self.threshold:g}"
        return f"{self.sensor} {self.operator} {value}"


@dataclass(frozen=True)
class Driver:
    """A sensor that others follow, such as the load or the operating regime."""

    sensor: str
    knots: tuple[float, ...]  # the regimes' centres, or the bends of a piecewise straight line
    regimes: bool
    effects: dict[str, tuple[float, ...]]  # for each sensor that follows: its offset at each knot
    states: tuple[str, ...] = ()  # the regimes' names, when the driver is a state sensor


@dataclass(frozen=True)
class Habit:
    """A sensor's nature.

    Of those that mostly rise, a meter counts use, such as hours; a tally counts something rare,
    such as faults, and is mostly zero; and a counter is any other.
    """

    kind: Literal["gauge", "counter", "tally", "meter", "state"]
    gap: timedelta  # a long but still usual time between readings
    centre: float = 0.0
    states: tuple[str, ...] = ()


@dataclass(frozen=True)
class Profile:
    habits: dict[str, Habit] = field(default_factory=dict)
    running: Running | None = None
    drivers: tuple[Driver, ...] = ()

    def drivers_of(self, sensor: str) -> tuple[str, ...]:
        return tuple(driver.sensor for driver in self.drivers if sensor in driver.effects)
