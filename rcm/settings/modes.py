"""The [modes.*] tables."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat

from rcm.settings.section import Duration, Name, PositiveDuration, Section, Several, keyword

Scalar = str | int | float | bool
Consequence = Literal[
    "safety", "environmental", "operational", "non-operational", "hidden-safety", "hidden-economic"
]
Task = Literal[
    "on-condition",
    "scheduled-restoration",
    "scheduled-discard",
    "failure-finding",
    "combination",
    "redesign",
    "run-to-failure",
]
Probability = Annotated[float, Field(gt=0, lt=1)]

UNSPECIFIED = "unspecified"  # the mode of a failure whose entry names none


class CurrentTask(Section):
    strategy: Annotated[Task, BeforeValidator(keyword)]
    interval: PositiveDuration | None = None
    statutory: bool = False


class ModeSettings(Section):
    applies_to: dict[str, Scalar | tuple[Scalar, ...]] | None = None
    logged_as: Several[Name] = ()
    function: str | None = None
    effect: str | None = None
    consequence: Annotated[Consequence, BeforeValidator(keyword)] | None = None
    horizon: PositiveDuration | None = None
    step: PositiveDuration | None = None
    response_time: Duration | None = None
    renewal: Annotated[Literal["discard", "restoration"], BeforeValidator(keyword)] | None = None
    cost_failure: NonNegativeFloat | None = None
    cost_planned: NonNegativeFloat | None = None
    cost_inspection: NonNegativeFloat | None = None
    cost_monitoring: NonNegativeFloat | None = None  # for one asset, a year
    current_task: CurrentTask | None = None
    task: str | None = None  # the engineer's wording of what to check or test
    age_meter: Name | None = None  # a sensor that counts use, such as running hours
    pf_interval: PositiveDuration | None = None
    detection_probability: Probability | None = None  # that one inspection finds a defect
    gives_warning: bool | None = None
    check_interval: PositiveDuration | None = None
    data_delay: Duration | None = None
    mtbf: PositiveDuration | None = None
    wears_out: bool | None = None
    useful_life: PositiveDuration | None = None
    testable: bool | None = None
    demand_interval: PositiveDuration | None = None
    tolerable_probability: Probability | None = None
    tolerable_unavailability: Probability | None = None
    alarms: Several[str] = ()

    @property
    def hidden(self) -> bool:
        return self.consequence in ("hidden-safety", "hidden-economic")
