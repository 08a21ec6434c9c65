"""What is known of a mode, and where each figure came from."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from rcm.durations import DAY, YEAR, say_duration
from rcm.prediction.results import Finding
from rcm.reliability.results import FEWEST_FAILURES, Life
from rcm.settings.modes import ModeSettings
from rcm.settings.vocabulary import Vocabulary
from rcm.strategy.results import Input, Origin

DAYS_A_YEAR = YEAR / DAY
_LONGEST_YEARS = 100_000.0
# Beyond this, a protective device is failed so much of the time that the formulas lose meaning.
_MOST_UNAVAILABLE = 0.2


def in_years(years: float) -> timedelta:
    return min(years, _LONGEST_YEARS) * YEAR


@dataclass(frozen=True)
class Mtbf:
    """How long one part lasts when left to fail."""

    years: float | None  # None when it has never failed
    cautious_years: float | None  # for judging risk: the lower bound, where it is measured
    origin: Origin
    firm: bool

    def as_input(self, cautious: bool = False) -> Input:
        years = self.cautious_years if cautious else self.years
        if years is None:
            return Input("mtbf", "", "missing")
        bound = "at least " if cautious and years != self.years else ""
        name = "mtbf" if self.origin == "supplied" else "mean life if left to fail"
        return Input(name, bound + say_duration(in_years(years)), self.origin)


@dataclass(frozen=True)
class Facts:
    settings: ModeSettings
    life: Life
    finding: Finding | None
    has_signals: bool  # readings, events or other work are logged for the mode's assets
    rhythm: timedelta | None  # how often the slowest sensor in the rules is read
    vocabulary: Vocabulary
    has_table: bool  # of its own, in rcm.toml

    @property
    def harms(self) -> bool:
        """Whether risk decides, which cost cannot overrule."""
        return self.settings.consequence in ("safety", "environmental", "hidden-safety")

    @property
    def assets(self) -> int:
        return self.life.assets or 1

    @cached_property
    def mtbf(self) -> Mtbf:
        life, rates = self.life, self.life.rates
        scale = life.parts_per_asset / DAYS_A_YEAR
        measured, enough = rates.mtbf_days, rates.failures >= FEWEST_FAILURES and not life.guessed
        if self.settings.mtbf and not enough:
            years = self.settings.mtbf / YEAR
            # Even a few failures can show that the engineer's figure is too hopeful.
            if life.guessed or measured is None or years <= measured.high * scale:
                return Mtbf(years, years, "supplied", firm=True)
        if life.weibull and life.pattern == "wear-out":
            # Planned renewals have kept the logged rate below the part's own.
            years = life.weibull.mean / life.units_per_day / DAYS_A_YEAR
            margin = rates.mtbf_at_least_days / measured.value if measured else 1
            return Mtbf(years, years * margin, "measured", firm=not life.indicative)
        least = rates.mtbf_at_least_days * scale or None
        mean = measured.value * scale if measured else None
        return Mtbf(mean, least, "measured" if least else "missing", firm=enough)

    @property
    def tolerable_unavailability(self) -> float | None:
        """The tighter of the figure given and that which the tolerable multiple failure implies."""
        settings = self.settings
        limits = [settings.tolerable_unavailability]
        if settings.tolerable_probability and settings.demand_interval:
            implied = settings.tolerable_probability * (settings.demand_interval / YEAR)
            limits.append(min(implied, _MOST_UNAVAILABLE))
        return min(filter(None, limits), default=None)

    def given(self, *keys: str) -> tuple[Input, ...]:
        """Keys of the mode's table, each as supplied or missing."""
        values = {key: getattr(self.settings, key) for key in keys}
        return tuple(
            Input(key, "", "missing") if value is None else Input(key, _said(value), "supplied")
            for key, value in values.items()
        )

    def lacking(self, *keys: str) -> tuple[str, ...]:
        return tuple(key for key in keys if getattr(self.settings, key) is None)


def _said(value: object) -> str:
    if isinstance(value, timedelta):
        return say_duration(value)
    return f"{value:,.10g}" if isinstance(value, float) else str(value).lower()
