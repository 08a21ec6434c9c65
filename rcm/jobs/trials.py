"""Rules of a model in force, tried on the data that came after a given time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from rcm.history.results import History
from rcm.jobs.plant import Plant
from rcm.jobs.workers import workers
from rcm.prediction.cases import Spans, Watch
from rcm.prediction.replay import replay
from rcm.prediction.results import Backtest, Model, ModeRule
from rcm.prediction.scoring import score
from rcm.prediction.study import Study, study_of
from rcm.progress import progress
from rcm.records import TICK, ReadingSource, Trace, tick_of, to_ticks

_OVER_A_WHOLE_LIFE = ("level", "usage", "age")
_READINGS_TO_SETTLE = 12  # from which an asset's rhythm, and whether it runs, can be told


@dataclass(frozen=True)
class Trial:
    study: Study
    spans: Spans

    def record(self, since: datetime) -> Backtest:
        """Scored as a backtest is. A failure just after `since` may be caught from before it."""
        start = tick_of(since)
        record = score(self.study, self.spans, start)[0]
        caught = score(self.study, self.spans, start - self.study.horizon // TICK)[1]
        warnings = tuple(warning for (_, time), warning in caught.items() if time > start)
        return replace(record, caught=len(warnings), warnings=warnings)

    def without(self, cases: pd.DataFrame) -> "Trial":
        """The trial less whatever overlaps these cases: asset, opened, closed."""
        spans, keep = self.spans, np.ones(len(self.spans.asset), bool)
        assets = pd.Index(self.study.records.assets).get_indexer(pd.Index(cases["asset"]))
        closed = np.where(cases["closed"].isna(), self.study.end, to_ticks(cases["closed"]))
        for asset, start, end in zip(assets, to_ticks(cases["opened"]), closed, strict=True):
            keep &= ~((spans.asset == asset) & (spans.opened <= end) & (spans.closed > start))
        return Trial(self.study, Spans(*(getattr(spans, f.name)[keep] for f in fields(Spans))))


def try_rules(
    plant: Plant,
    history: History,
    model: Model,
    sets: Sequence[Sequence[ModeRule]],
    since: datetime,
) -> list[Trial]:
    """A trial of each set of the model's rules, good for a record from `since` or later."""
    finding, source = model.finding, plant.store.readings()
    mode = history.modes[finding.mode]
    study = study_of(history, mode, plant.settings, source, finding.horizon, finding.step)
    signals = [signal for rules in sets for rule in rules for signal in rule.signals]
    start = since - finding.horizon
    watches = [
        Watch.of([rule.rule for rule in rules], signals, model.profile, tick_of(start))
        for rules in sets
    ]
    recent = study
    if not any(signal.kind in _OVER_A_WHOLE_LIFE for signal in signals):
        gap = max((habit.gap for habit in model.profile.habits.values()), default=timedelta(0))
        longest = max(finding.horizon, *(signal.span for signal in signals))
        recent = _from(study, start - 2 * longest - _READINGS_TO_SETTLE * gap)
    with workers(plant.settings.mining.scheduler) as mapper, progress("Replaying the rules"):
        return [Trial(study, spans) for spans in replay(recent, watches, mapper)]


def _from(study: Study, start: datetime) -> Study:
    """The study without what came before `start`, so that a daily run reads only recent data."""
    first = np.maximum(study.records.first, tick_of(start))
    share = np.mean((study.end - first).clip(0) / (study.end - study.records.first).clip(1))
    return replace(
        study,
        records=replace(study.records, first=first),
        coverage=study.coverage.assign(count=study.coverage["count"] * share),  # sizes the batches
        source=_Later(study.source, start),
    )


@dataclass(frozen=True)
class _Later:
    source: ReadingSource
    start: datetime

    def read(
        self,
        assets: Sequence[str],
        sensors: Sequence[str],
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> dict[str, Trace]:
        return self.source.read(assets, sensors, max(since or self.start, self.start), until)
