"""Judging a way of learning on later time: each fold learns afresh and watches until the next."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from rcm.history.results import History
from rcm.prediction.cases import OPEN, Predicate, Spans, Watch
from rcm.prediction.folds import prepare_folds
from rcm.prediction.replay import replay
from rcm.prediction.results import Backtest
from rcm.prediction.samples import Budget, Training, gather
from rcm.prediction.scoring import Warnings, score
from rcm.prediction.sentences import read_alarm, read_running
from rcm.prediction.shortlist import shortlisted
from rcm.prediction.study import Mapper, Study
from rcm.signals.habits import Knowledge
from rcm.signals.profile import Habit


def sensor_kinds(history: History) -> dict[str, bool]:
    """Every sensor in the workspace, and whether it holds states."""
    sensors = history.coverage.drop_duplicates("sensor")
    return dict(zip(sensors["sensor"], sensors["is_state"].astype(bool), strict=True))


def trainings_of(study: Study, history: History, mapper: Mapper) -> list[Training]:
    """What each of the backtest's folds learns from and, last, what the model itself does."""
    mining, roles, sensors = study.settings.mining, study.roles, study.sensors
    running = read_running(mining.running, sensor_kinds(history)) if mining.running else None
    knowledge = Knowledge(
        running if running and running.sensor in sensors else None,
        mining.start_up,
        stressors=frozenset(s for s in sensors if roles.of_sensor(s) in ("stressor", "context")),
        symptoms=frozenset(s for s in sensors if roles.settings(s).role in ("symptom", "ignore")),
        limited=frozenset(s for s in sensors if roles.settings(s).limits),
    )
    folds = prepare_folds(study, knowledge, mapper)
    return gather(study, shortlisted(study, folds, mapper), Budget(), mapper)


def fold_watches(
    trainings: Sequence[Training], rules: Sequence[Sequence[Predicate]]
) -> list[Watch]:
    """For each of the backtest's folds, its rules over its own stretch of later time."""
    folds = [training.fold for training in trainings]
    ends = [*(fold.known for fold in folds[1:]), OPEN]
    return [
        Watch.of(own, fold.signals, fold.profile, fold.known, end)
        for fold, own, end in zip(folds, rules, ends, strict=True)
    ]


def alarm_watch(study: Study, history: History, training: Training, since: int) -> Watch:
    """The site's own alarms, which learn nothing."""
    sensors, codes = sensor_kinds(history), history.events["code"].unique().tolist()
    alarms = [
        read_alarm(text, study.mode, sensors, codes, study.step) for text in study.given.alarms
    ]
    profile = training.fold.profile
    habits = dict.fromkeys(sensors, Habit("gauge", timedelta(0))) | profile.habits
    signals = [signal for _, used in alarms for signal in used]
    return Watch.of([rule for rule, _ in alarms], signals, replace(profile, habits=habits), since)


def run_backtests(
    study: Study, contenders: Sequence[Sequence[Watch]], mapper: Mapper
) -> list[tuple[Backtest, Warnings]]:
    """Each contender's record, from its watches laid end to end."""
    spans = iter(replay(study, [watch for watches in contenders for watch in watches], mapper))
    return [
        score(study, Spans.joined([next(spans) for _ in watches]), watches[0].since)
        for watches in contenders
    ]
