"""Learning a profile from readings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from rcm.records import TICK, Trace
from rcm.signals.load import find_drivers
from rcm.signals.profile import Habit, Profile, Running
from rcm.signals.stops import RunningClock, find_running
from rcm.signals.traces import kept, spaced

_MOST_STATES = 12
_SAMPLE = 20_000


@dataclass(frozen=True)
class Knowledge:
    """What is known of the sensors before their readings are looked at."""

    running: Running | None = None
    start_up: timedelta | None = None
    stressors: frozenset[str] = frozenset()
    symptoms: frozenset[str] = frozenset()


def fit_profile(
    traces: Mapping[str, Trace], horizon: timedelta, known: Knowledge
) -> tuple[Profile, dict[str, Trace]]:
    """The profile, and the traces with their stopped and start-up time blanked."""
    running = find_running(traces, known.running, known.start_up)
    clock = RunningClock(running, traces[running.sensor]) if running else None
    working, habits = {}, {}
    idle: dict[int, np.ndarray] = {}
    for name, trace in traces.items():
        read = kept(trace, ~np.isnan(trace.values))
        if clock:
            if id(trace.times) not in idle:
                idle[id(trace.times)] = clock.idle_at(trace.starts, trace.times)
            trace = replace(trace, values=np.where(idle[id(trace.times)], np.nan, trace.values))
        working[name] = trace
        if len(read.times):
            habits[name] = _habit(read, trace)
    movers = {n: working[n] for n, habit in habits.items() if habit.kind in ("gauge", "state")}
    drivers = find_drivers(movers, horizon, known.stressors, known.symptoms)
    return Profile(habits, running, drivers), working


def _habit(trace: Trace, working: Trace) -> Habit:
    successive = np.ones(len(trace.times) + 1, bool)
    successive[trace.starts] = False
    successive = successive[1:-1]
    gaps = spaced(np.diff(trace.times)[successive], _SAMPLE)
    gap = int(np.quantile(gaps, 0.9, method="lower")) * TICK if len(gaps) else timedelta(0)
    if trace.states:
        counts = np.bincount(working.values[~np.isnan(working.values)].astype(np.int64))
        common = np.argsort(-counts, kind="stable")[: min(_MOST_STATES, (counts > 0).sum())]
        return Habit("state", gap, states=tuple(sorted(trace.states[code] for code in common)))
    changes = np.diff(trace.values)[successive]
    rises, falls = (changes > 0).sum(), (changes < 0).sum()
    if rises >= 10 and rises >= 5 * falls and trace.values.min() >= 0:
        return Habit("meter" if rises > len(changes) / 5 else "counter", gap)
    return Habit("gauge", gap, float(np.median(spaced(trace.values, _SAMPLE))))
