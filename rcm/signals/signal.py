"""What a signal is, and how it reads."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from rcm.durations import say_duration

Kind = Literal[
    "mean", "highest", "lowest", "spread", "change", "level", "drift", "rise", "usage", "state",
    "share", "events", "since-event", "orders", "since-order", "age", "attribute", "category",
]  # fmt: skip

# For each kind: its name, then its definition for someone who will build it in a historian.
_WORDS: dict[Kind, tuple[str, str]] = {
    "mean": ("{x}, mean over {span}", "the mean of {x} over the last {span}"),
    "highest": ("{x}, highest in {span}", "the highest reading of {x} in the last {span}"),
    "lowest": ("{x}, lowest in {span}", "the lowest reading of {x} in the last {span}"),
    "spread": (
        "{x}, spread over {span}",
        "the standard deviation of {x} over the last {span}",
    ),
    "change": (
        "{x}, change over {span}",
        "the mean of {x} over the last {span}, less its mean over the {span} before that",
    ),
    "level": (
        "{x}, mean over {span} less its own healthy level",
        "the mean of {x} over the last {span}, less its mean on this asset over the first "
        "{detail} of running after the last renewal or repair",
    ),
    "drift": (
        "{x}, daily drift of its mean over {span}",
        "the mean of {x} over the last {span}, less its mean on this asset over the first "
        "{detail} of running after the last renewal or repair, divided by the days of running "
        "since the first of those readings (at least twice {detail})",
    ),
    "rise": ("{x}, rise over {span}", "the sum of the increases of {x} in the last {span}"),
    "usage": ("{x}, rise since renewal", "the sum of the increases of {x} since the last renewal"),
    "state": ("{x} is {detail}", "1 if {x} was {detail} at any time in the last {span}, else 0"),
    "share": (
        "{x}, share of {span} as {detail}",
        "the share of the last {span} in which {x} was {detail}",
    ),
    "events": ("{x}, count in {span}", "the number of {x} events in the last {span}"),
    "since-event": ("days since {x}", "the days since the last {x} event"),
    "orders": ("{x} work, count in {span}", "the number of {x} work orders in the last {span}"),
    "since-order": ("days since {x} work", "the days since the last {x} work order"),
    "age": ("days since renewal", "the days since this mode's part was last renewed"),
    "attribute": ("the asset's {x}", "{x} in the asset register"),
    "category": ("{x} is {detail}", "1 if {x} in the asset register is {detail}, else 0"),
}
_LOGGED = {"events", "since-event", "orders", "since-order", "age", "attribute", "category"}


@dataclass(frozen=True)
class Signal:
    """A number that each snapshot has, worked out from nothing later than the snapshot."""

    kind: Kind
    source: str  # the sensor, event code, kind of work or attribute
    span: timedelta = timedelta(0)
    detail: str = ""  # the state or category; for a level, how long it takes to learn
    corrected_for: tuple[str, ...] = ()  # sensors whose effect on the source is removed first

    @property
    def name(self) -> str:
        return self._worded(0)

    @property
    def definition(self) -> str:
        return self._worded(1)

    @property
    def subject(self) -> str:
        drivers = " and ".join(self.corrected_for)
        return f"{self.source} (corrected for {drivers})" if drivers else self.source

    @property
    def from_sensor(self) -> bool:
        return self.kind not in _LOGGED

    @property
    def flag(self) -> bool:
        return self.kind in ("state", "category")

    def _worded(self, form: int) -> str:
        span = say_duration(self.span)
        return _WORDS[self.kind][form].format(x=self.subject, span=span, detail=self.detail)
