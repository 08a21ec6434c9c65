"""Rules of a model in force, tried on the data that came after a given time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime

import numpy as np
import pandas as pd

from rcm.history.results import History
from rcm.jobs.plant import Plant
from rcm.jobs.predict import study_watched_by
from rcm.jobs.workers import workers
from rcm.prediction.cases import Spans, Watch
from rcm.prediction.replay import replay
from rcm.prediction.results import Backtest, Model, ModeRule
from rcm.prediction.scoring import score
from rcm.prediction.study import Study
from rcm.progress import progress
from rcm.records import TICK, tick_of, to_ticks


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
    study = study_watched_by(plant, history, model)
    signals = [signal for rules in sets for rule in rules for signal in rule.signals]
    start = tick_of(since - model.finding.horizon)
    watches = [Watch.of([r.rule for r in rules], signals, model.profile, start) for rules in sets]
    with workers(plant.settings.mining.scheduler) as pool, progress("Replaying the rules"):
        return [Trial(study, spans) for spans in replay(study, watches, pool.map)]
