"""The [modes.*] tables."""

from typing import Literal

from pydantic import NonNegativeFloat

from rcm.settings.section import Duration, Name, PositiveDuration, Section, Several

Scalar = str | int | float | bool
Consequence = Literal[
    "safety", "environmental", "operational", "non-operational", "hidden-safety", "hidden-economic"
]


class CurrentTask(Section):
    strategy: str
    interval: PositiveDuration | None = None
    statutory: bool = False


class ModeSettings(Section):
    applies_to: dict[str, Scalar | tuple[Scalar, ...]] | None = None
    logged_as: Several[Name] = ()
    function: str | None = None
    effect: str | None = None
    consequence: Consequence | None = None
    horizon: PositiveDuration | None = None
    step: PositiveDuration | None = None
    response_time: Duration | None = None
    renewal: Literal["discard", "restoration"] | None = None
    cost_failure: NonNegativeFloat | None = None
    cost_planned: NonNegativeFloat | None = None
    cost_inspection: NonNegativeFloat | None = None
    current_task: CurrentTask | None = None
    pf_interval: PositiveDuration | None = None
    check_interval: PositiveDuration | None = None
    data_delay: Duration | None = None
    mtbf: PositiveDuration | None = None
    demand_interval: PositiveDuration | None = None
    tolerable_probability: float | None = None
    tolerable_unavailability: float | None = None
    alarms: tuple[str, ...] = ()
