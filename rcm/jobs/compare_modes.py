"""The learners on one mode's backtest: the same signals, folds and scoring for all."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rcm.challengers.contest import Entrant, Record, Terms, decide, enter, timed
from rcm.challengers.damage import damaged
from rcm.challengers.results import SPARCCC, Contest, Damage
from rcm.challengers.verdict import Units
from rcm.durations import say_duration
from rcm.history.results import History
from rcm.mining.rules import Rule, Values
from rcm.prediction.backtest import fold_watches, trainings_of
from rcm.prediction.cases import Spans, Watch, watch_batch
from rcm.prediction.choice import choose, plan_of
from rcm.prediction.folds import origins_of
from rcm.prediction.samples import Training
from rcm.prediction.scoring import Warnings, score
from rcm.prediction.sentences import check_of
from rcm.prediction.study import Mapper, Study
from rcm.records import TICK, Trace, time_of
from rcm.signals.records import Indices
from rcm.signals.snapshots import Snapshots, sensors_needed
from rcm.text import counted

_VALUES_A_PASS = 30_000_000
_UNITS = 60  # parts of the fleet and its time, whose false alerts are taken as independent


@dataclass(frozen=True)
class _Stage:
    """One fold: what it learnt from, the time that it watches, and what each learner learnt."""

    training: Training
    watch: Watch
    entrants: Mapping[str, Entrant]


@dataclass(frozen=True)
class _Alerts:
    """A learner's alerts, already worked out. To it a stale sensor is just a blank."""

    held: NDArray[np.bool_]
    columns: tuple[str, ...] = ()

    def holds(self, columns: Mapping[str, Values]) -> NDArray[np.bool_]:
        return self.held


def mode_contest(study: Study, history: History, terms: Terms, mapper: Mapper) -> Contest:
    if not (study.sensors or study.records.events or study.records.work):
        return Contest(study.mode, "Not compared: its assets have no readings, events or work.")
    if not origins_of(study):
        failures = counted(len(study.judged_failures), "failure")
        reason = f"{failures} cannot be split into some to learn from and later ones to test on"
        return Contest(study.mode, f"Not compared: {reason}.")
    trainings = trainings_of(study, history, mapper)[:-1]
    watches = fold_watches(trainings, [()] * len(trainings))
    stages = [_stage(study, terms, *each) for each in zip(trainings, watches, strict=True)]
    since = stages[0].watch.since
    clean, *spoilt = (_replay(study, stages, damage) for damage in (None, *terms.damages))
    records = {
        name: _record(study, since, spans, [each[name] for each in spoilt])
        for name, spans in clean.items()
    }
    method = (
        f"{counted(int((study.judged_failures.time > since).sum()), 'failure')} since "
        f"{time_of(since):%Y-%m-%d}, predicted {say_duration(study.horizon)} ahead in "
        f"{counted(len(stages), 'fold')}"
    )
    return decide(study.mode, method, [stage.entrants for stage in stages], records)


def _stage(study: Study, terms: Terms, training: Training, watch: Watch) -> _Stage:
    signals = {signal.name: signal for signal in training.fold.signals}

    def say(rule: Rule) -> str:
        return " and ".join(check_of(c, signals, study.roles).text for c in rule.conditions)

    choice, seconds = timed(choose, plan_of(study), study.horizon // TICK, training)
    rules = [judged.rule for judged in choice.rules]
    ours = Entrant(
        lambda columns: np.any([rule.holds(columns) for rule in rules], axis=0),
        seconds,
        rules,
        [f"{say(rule)}: alert" for rule in rules],
    )
    others = enter(terms, training.sample, training.windows.asset, say)
    return _Stage(training, watch, {SPARCCC: ours, **others})


def _replay(study: Study, stages: Sequence[_Stage], damage: Damage | None) -> dict[str, Spans]:
    """Each learner's cases. A fold's signals are worked out once, for all the learners."""
    folds = [stage.training.fold for stage in stages]
    sensors = sorted({name for f in folds for name in sensors_needed(f.signals, f.profile)})
    gauges = {n for n, habit in folds[-1].profile.habits.items() if habit.kind == "gauge"}
    found: dict[str, list[Spans]] = {name: [] for name in stages[0].entrants}
    for assets in study.batches(sensors):
        traces = study.read(assets, sensors)
        if damage:
            traces = {n: _damaged(t, n, assets, damage, n in gauges) for n, t in traces.items()}
        for stage in stages:
            grid = study.grid(assets, np.minimum(study.watched_to[assets], stage.watch.until))
            snapshots = study.snapshots(grid, traces, stage.watch.profile)
            for name, watch in _watches(stage, snapshots, clean=damage is None).items():
                if watch.rules:
                    found[name].append(watch_batch(study, watch, snapshots, assets)[0])
    return {name: Spans.joined(parts) for name, parts in found.items()}


def _damaged(trace: Trace, sensor: str, assets: Indices, damage: Damage, gauge: bool) -> Trace:
    """Noise goes by each asset's own spread, and is the same however the assets are batched."""
    values = trace.values.copy()
    for asset, (start, end) in zip(assets.tolist(), pairwise(trace.starts), strict=True):
        random = np.random.default_rng([asset, zlib.crc32(sensor.encode(errors="replace"))])
        values[start:end] = damaged(values[start:end], damage, random, gauge)
    return replace(trace, values=values)


def _watches(stage: _Stage, snapshots: Snapshots, clean: bool) -> dict[str, Watch]:
    watch, signals, times = stage.watch, stage.training.fold.signals, snapshots.grid.time
    watched = np.flatnonzero((times >= watch.since) & (times < watch.until) & snapshots.running)
    held = {name: np.zeros(len(times), bool) for name in stage.entrants}
    for rows in np.array_split(watched, len(watched) * len(signals) // _VALUES_A_PASS + 1):
        columns = dict(zip((s.name for s in signals), snapshots.values(signals, rows), strict=True))
        for name, entrant in stage.entrants.items():
            held[name][rows] = entrant.alerts(columns, clean)
    watches = {name: replace(watch, rules=(_Alerts(each),)) for name, each in held.items()}
    # SPARCCC's rules are watched just as in its backtest, so that the two agree to the last case.
    ours = stage.entrants[SPARCCC].rules or ()
    return watches | {SPARCCC: Watch.of(ours, signals, watch.profile, watch.since, watch.until)}


def _record(study: Study, since: int, spans: Spans, spoilt: Sequence[Spans]) -> Record:
    backtest, warnings = score(study, spans, since)
    return Record(
        _units(study, since, spans, warnings),
        backtest.caught,
        backtest.failures - backtest.caught,
        backtest.false_alerts,
        backtest.chance_p,
        tuple(score(study, each, since)[0].f1 for each in spoilt),
    )


def _units(study: Study, since: int, spans: Spans, warnings: Warnings) -> Units:
    """Each failure is a unit. So is each group of assets, or in a small fleet each stretch."""
    failures = study.judged_failures
    keys = zip(failures.asset.tolist(), failures.time.tolist(), strict=True)
    units = [(key in warnings, 0) for key in keys]
    groups = min(len(study.judged_from), _UNITS)
    stretches = _UNITS // groups
    stretch = ((spans.opened - since) / (study.end + 1 - since) * stretches).astype(np.int64)
    owner = spans.asset % groups * stretches + stretch
    for unit in range(groups * stretches):
        own = Spans(*(getattr(spans, field.name)[owner == unit] for field in fields(Spans)))
        units.append((False, score(study, own, since)[0].false_alerts if len(own.asset) else 0))
    return np.array(units, np.int64)
