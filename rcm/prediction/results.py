"""What mining a mode yields, for the strategy and the report."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

Role = Literal["symptom", "stressor", "age", "context"]
Verdict = Literal["dependable", "no-dependable-rule", "too-few-failures", "no-signals"]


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
    ccr: float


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
