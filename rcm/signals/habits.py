"""Learning a profile from readings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from rcm.records import TICK, Trace
from rcm.signals.kernels import Floats
from rcm.signals.load import find_drivers
from rcm.signals.profile import Habit, Profile, Running
from rcm.signals.records import Marks, Ticks
from rcm.signals.stops import RunningClock, find_running
from rcm.signals.traces import kept, quantiles, spaced
from rcm.text import words_of

_METER_WORDS = frozenset(
    {
        "hours",
        "hrs",
        "runtime",
        "cycles",
        "starts",
        "odometer",
        "km",
        "miles",
        "kwh",
        "mwh",
        "energy",
    }
)
_MOST_STATES = 12
_SAMPLE = 20_000


@dataclass(frozen=True)
class Knowledge:
    """What is known of the sensors before their readings are looked at."""

    running: Running | None = None
    start_up: timedelta | None = None
    stressors: frozenset[str] = frozenset()
    symptoms: frozenset[str] = frozenset()
    limited: frozenset[str] = frozenset()  # those with limits on their value


def fit_profile(
    traces: Mapping[str, Trace], failures: Marks, horizon: timedelta, known: Knowledge
) -> tuple[Profile, dict[str, Trace]]:
    """The profile, and the traces with their stopped and start-up time blanked."""
    running = find_running(traces, failures, known.running, known.start_up)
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
            habits[name] = _habit(name, read, trace, known)
    movers = {n: working[n] for n, habit in habits.items() if habit.kind in ("gauge", "state")}
    drivers = find_drivers(movers, horizon, known.stressors, known.symptoms)
    return Profile(habits, running, drivers), working


def _habit(name: str, trace: Trace, working: Trace, known: Knowledge) -> Habit:
    successive = np.ones(len(trace.times) + 1, bool)
    successive[trace.starts] = False
    successive = successive[1:-1]
    gaps = np.diff(trace.times)[successive]
    gap = _usual_gap(np.sort(spaced(gaps, _SAMPLE)))
    if trace.states:
        counts = np.bincount(working.values[~np.isnan(working.values)].astype(np.int64))
        common = np.argsort(-counts, kind="stable")[: min(_MOST_STATES, (counts > 0).sum())]
        return Habit("state", gap, states=tuple(sorted(trace.states[code] for code in common)))
    changes = np.diff(trace.values)[successive]
    rises, falls = (changes > 0).sum(), (changes < 0).sum()
    if rises >= 10 and trace.values.min() >= 0:
        counts, rare = rises >= 5 * falls, rises < len(changes) / 20
        if counts and name not in known.symptoms and _is_meter(name, changes, gaps):
            return Habit("meter", gap)
        if rare and name not in known.stressors and name not in known.limited:
            # A count of faults may be cleared often, so a fall to zero weighs half.
            cleared = (trace.values[1:][successive][changes < 0] == 0).sum()
            mostly_zero = (working.values == 0).sum() > (working.values > 0).sum()
            if rises >= 5 * (falls - cleared / 2) and mostly_zero and not (changes % 1).any():
                return Habit("tally", gap)
        if counts:
            return Habit("counter", gap)
    return Habit("gauge", gap, float(quantiles(spaced(trace.values, _SAMPLE), 0.5)[0]))


def _is_meter(name: str, changes: Floats, gaps: Ticks) -> bool:
    paces = (changes / gaps)[changes > 0]
    low, high = quantiles(spaced(paces, _SAMPLE), 0.4, 0.9)
    steady = len(paces) > len(changes) / 5 and high < 1.1 * low
    return bool(steady or words_of(name) & _METER_WORDS)


def _usual_gap(gaps: np.ndarray) -> timedelta:
    """Longer than nine in ten of the sorted gaps, and than the one that half the time is spent in.

    A sensor that is stored only when it changes has many short gaps, but is mostly in a long one.
    """
    if not len(gaps):
        return timedelta(0)
    by_time = np.searchsorted(np.cumsum(gaps, dtype=np.float64), gaps.sum(dtype=np.float64) / 2)
    return int(gaps[max(int(0.9 * (len(gaps) - 1)), by_time)]) * TICK
