"""Rolling origins, and what each fold may know before it learns: its profile and its signals."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rcm.prediction.leaks import late_events, late_sensors
from rcm.prediction.study import Mapper, Study
from rcm.prediction.windows import Windows, cut_windows
from rcm.records import TICK
from rcm.signals.catalogue import logged_signals, sensor_signals
from rcm.signals.habits import Knowledge, fit_profile
from rcm.signals.profile import Profile
from rcm.signals.records import Indices
from rcm.signals.signal import Signal

FOLDS = 3
LEAST_TO_LEARN = 4  # failures, in the first fold
_IGNORED = "its role in rcm.toml is ignore"
_FIRST_SHARE = 0.4
_PROFILE_VALUES = 1_500_000
_PROFILE_ASSETS = 6


@dataclass(frozen=True)
class Fold:
    """Learns from what is known by the tick `known`; the backtest's folds are judged after it."""

    known: int
    windows: Windows
    profile: Profile
    signals: tuple[Signal, ...]
    set_aside: dict[str, str]
    screened_share: float = 1.0  # of the signals on offer, those that are in `signals`


def origins_of(study: Study) -> list[int]:
    """Ticks that share the later failures out among the folds; none if there are too few."""
    times, step = np.sort(study.judged_failures.time), study.step // TICK
    first = max(LEAST_TO_LEARN, round(_FIRST_SHARE * len(times)))
    if first >= len(times):
        return []
    counts = np.linspace(first, len(times), FOLDS, endpoint=False).round().astype(np.int64)
    origins = np.unique(-(-(times[counts - 1] + study.horizon // TICK) // step) * step)
    return origins[origins < times[-1]].tolist()


def prepare_folds(study: Study, knowledge: Knowledge, mapper: Mapper) -> list[Fold]:
    """A fold for each origin, and last one that knows everything."""
    running = knowledge.running.sensor if knowledge.running else None
    sensors = [s for s in study.sensors if s == running or not study.roles.ignored(s)]
    fold = partial(_fold, study, knowledge, _profiled_assets(study, sensors), sensors)
    return list(mapper(fold, [*origins_of(study), study.end]))


def _profiled_assets(study: Study, sensors: list[str]) -> Indices:
    """Enough assets to learn the sensors' habits from; those that failed early come first."""
    count = len(study.judged_from)
    first_failure = np.full(count, study.end + 1)
    np.minimum.at(first_failure, study.judged_failures.asset, study.judged_failures.time)
    order = np.argsort(first_failure, kind="stable")
    spent = np.cumsum(study.sizes(sensors)[order])
    taken = max(
        (spent <= _PROFILE_VALUES).sum(), (spent[:_PROFILE_ASSETS] <= 20 * _PROFILE_VALUES).sum(), 1
    )
    chosen, coverage = order[:taken], study.coverage
    seen = coverage.loc[coverage["number"].isin(chosen), "sensor"]
    others = coverage[~coverage["sensor"].isin(seen)].drop_duplicates("sensor")["number"]
    return np.union1d(chosen, others.to_numpy(np.int64))


def _fold(
    study: Study, knowledge: Knowledge, assets: Indices, sensors: list[str], known: int
) -> Fold:
    traces = replace(study, end=known).read(assets, sensors)
    count, roles, records = len(study.judged_from), study.roles, study.records
    numbers = np.full(count, -1)
    numbers[assets] = np.arange(len(assets))
    failures, every = (
        m.where(m.time <= known) for m in (study.judged_failures, study.any_failures)
    )
    own = failures.renumbered(numbers)
    profile, working = fit_profile(traces, own, study.horizon, knowledge)
    sensed = [
        s
        for name in profile.habits
        for s in sensor_signals(name, profile, study.step, study.horizon)
    ]
    logged = logged_signals(records, study.step, study.horizon, known)
    late_logs = [
        late_events(log, failures, count, study.horizon, known, profile.running is not None)
        for log in (records.events, records.work)
    ]
    late_read = late_sensors(working, profile, own, every.renumbered(numbers), study.horizon)
    set_aside = {name: _IGNORED for name in study.sensors if roles.ignored(name)}
    offered = {}
    for signals, late in ((sensed, late_read), (logged, late_logs[0] | late_logs[1])):
        for signal in signals:
            if roles.ignored(signal.source):
                set_aside[signal.source] = _IGNORED
            elif signal.source in late and roles.settings(signal.source).role is None:
                set_aside[signal.source] = late[signal.source]
            else:
                offered[signal.name] = signal
    windows = cut_windows(study, known, gap=known < study.end)
    return Fold(known, windows, profile, tuple(offered.values()), set_aside)
