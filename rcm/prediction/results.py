"""What mining a mode yields, for the strategy and the report."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, ClassVar, Literal

from rcm.mining.rules import Condition, Rule
from rcm.signals.profile import Profile
from rcm.signals.signal import Signal

Role = Literal["symptom", "stressor", "age", "context"]
Verdict = Literal["dependable", "no-dependable-rule", "too-few-failures", "no-signals"]
Band = tuple[float, float, float]  # the 10th, 50th and 90th percentiles

CONFIDENCE = 0.9  # of the two-sided bounds
SHORT_END = 0.1  # plan on the warning that nine in ten caught failures gave


@dataclass(frozen=True)
class Check:
    """One condition of a rule, in the engineer's words."""

    condition: Condition
    signals: tuple[Signal, ...]  # one, or those that are combined
    text: str
    subject: str  # what is compared with the threshold
    definition: str  # how to work the subject out
    unit: str = ""
    healthy: Band | None = None  # the subject in healthy time
    run_up: tuple[Band | None, ...] = ()  # and at `run_up_days` before the failures it caught


@dataclass(frozen=True)
class ModeRule:
    """A rule with its counts on the training windows."""

    id: str
    mode: str
    text: str
    sources: tuple[str, ...]  # the sensors, codes and attributes that it uses
    role: Role
    caught: int
    missed: int
    false_alerts: int
    quiet: int
    log_p: float
    ccr: float  # infinite when there was no false alert
    interest: float = 0.0
    strength: float = 0.0
    log_tried: float = 0.0  # p times exp(log_tried) is p corrected for the search
    checks: tuple[Check, ...] = ()
    doubt: str = ""  # for a lead: why it raises no cases

    @property
    def rule(self) -> Rule:
        return Rule(tuple(check.condition for check in self.checks))

    @property
    def signals(self) -> tuple[Signal, ...]:
        return tuple(dict.fromkeys(signal for check in self.checks for signal in check.signals))


@dataclass(frozen=True)
class Backtest:
    """How a way of raising cases did on time that it had not seen."""

    failures: int
    caught: int  # a case held within the horizon before the failure
    false_alerts: int  # all of them, counted once a horizon
    too_early: int  # of the false alerts: the case stayed open until its failure came
    pre_empted: int  # of the false alerts: a planned renewal came within the horizon
    asset_years: float
    warnings: tuple[timedelta, ...]  # for each failure caught, traced back past the horizon
    chance_caught: float  # failures that random alerts at the same rate would catch
    chance_p: float  # the probability that such alerts would catch as many as were caught

    def caught_in_time(self, response_time: timedelta) -> int:
        return sum(warning >= response_time for warning in self.warnings)

    @property
    def f1(self) -> float:
        return 2 * self.caught / max(self.failures + self.caught + self.false_alerts, 1)

    @property
    def unfounded(self) -> int:
        """The false alerts that neither a failure nor a planned renewal followed."""
        return self.false_alerts - self.too_early - self.pre_empted

    def warning(self, share: float) -> timedelta | None:
        """The warning time that all but this share of the caught failures had at least."""
        ordered = sorted(self.warnings)
        return ordered[int(share * (len(ordered) - 1))] if ordered else None

    def recall_bounds(self, response_time: timedelta = timedelta(0)) -> tuple[float, float]:
        """Exact (Clopper-Pearson) bounds on the share of failures caught in time."""
        from scipy.special import betaincinv

        hits, tail = self.caught_in_time(response_time), (1 - CONFIDENCE) / 2
        misses = self.failures - hits
        low = betaincinv(hits, misses + 1, tail) if hits else 0.0
        return float(low), float(betaincinv(hits + 1, misses, 1 - tail) if misses else 1.0)

    def false_alert_bounds(self) -> tuple[float, float]:
        """Exact Poisson bounds on the false alerts per asset-year."""
        from scipy.special import gammaincinv

        count, tail = self.false_alerts, (1 - CONFIDENCE) / 2
        low, high = gammaincinv(count, tail) if count else 0.0, gammaincinv(count + 1, 1 - tail)
        return float(low / self.asset_years), float(high / self.asset_years)


@dataclass(frozen=True)
class Outcome:
    """One failure, and whether it was seen coming."""

    asset: str
    time: datetime
    rules: tuple[str, ...]  # the ids of those that hit its training window
    unseen: bool  # it fell in the backtest's time
    warning: timedelta | None  # in the backtest; None if it was missed there, or not unseen


@dataclass(frozen=True)
class Finding:
    """What the logs show about predicting one mode."""

    mode: str
    verdict: Verdict
    reason: str  # the verdict in a sentence or two, with what would change it
    horizon: timedelta
    step: timedelta
    until: datetime
    failures: int  # those with logs before them to learn from
    rules: tuple[ModeRule, ...] = ()  # in force; empty unless the verdict is "dependable"
    leads: tuple[ModeRule, ...] = ()  # near misses, and rules of age or context; raise no cases
    backtest: Backtest | None = None
    single_threshold: Backtest | None = None  # the best one-condition rule, on the same folds
    site_alarms: Backtest | None = None  # the alarms supplied in rcm.toml, on the same time
    single_threshold_text: str = ""  # that rule, as the last fold learnt it
    origins: tuple[datetime, ...] = ()  # where each of the backtest's folds begins
    timing: str = ""  # how the horizon and step were chosen, if they were not given
    unlogged_failures: int = 0  # from before their asset's sensors or alarms were logged
    set_aside: dict[str, str] = field(default_factory=dict)  # source to reason
    left_out: tuple[str, ...] = ()  # what the search skipped in order to stay within bounds
    outcomes: tuple[Outcome, ...] = ()
    run_up_days: tuple[float, ...] = ()  # before the failure, falling


@dataclass(frozen=True)
class Provenance:
    """What would reproduce a model."""

    version: str
    ingests: tuple[int, ...]  # the ledger's numbers
    assets: int
    settings: str  # the tables of rcm.toml that bear on it, as JSON


@dataclass(frozen=True)
class Model:
    finding: Finding
    profile: Profile
    provenance: Provenance
    format: int = 2  # 2 added sums, drifts and tallies to 1

    # A rule with no false alert has an infinite CCR, which JSON has no number for.
    __pydantic_config__: ClassVar[Any] = {"ser_json_inf_nan": "strings"}


@dataclass(frozen=True)
class Reading:
    """One of a rule's conditions on one asset."""

    check: Check
    opening: float  # its subject when the case opened
    trend: tuple[float, ...]  # and at the case's `trend_times`; NaN where it was not known


@dataclass(frozen=True)
class Case:
    """An asset at risk of a mode."""

    key: str  # the same for as long as the case lasts
    asset: str
    mode: str
    rule: str
    opened: datetime
    readings: tuple[Reading, ...]
    trend_times: tuple[datetime, ...]
    chance: float  # of failure within the horizon, going by the backtest
    act_by: datetime  # the opening plus the short end of the backtest's warning times


@dataclass(frozen=True)
class BlindSpot:
    """An asset that cannot be assessed for a mode, which is not to say that it is healthy."""

    asset: str
    mode: str
    sensors: tuple[str, ...]  # those that are stale
    last_reading: datetime | None  # the oldest of their last readings; None if one never reported


@dataclass(frozen=True)
class Assessment:
    at: datetime
    cases: tuple[Case, ...]  # the open ones
    blind_spots: tuple[BlindSpot, ...]
