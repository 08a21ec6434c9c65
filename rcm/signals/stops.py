"""Recognising when an asset is stopped or starting up, so that neither counts as a symptom."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from rcm.durations import HOUR
from rcm.records import TICK, Trace
from rcm.signals.kernels import Floats, as_of, time_running
from rcm.signals.profile import Running
from rcm.signals.records import Indices, Ticks
from rcm.signals.traces import by_state, known_at, spaced

_STOPPED_WORDS = frozenset(
    {
        *("stop", "stopped", "off", "idle", "standby", "down", "shutdown", "shut down", "offline"),
        *("tripped", "trip", "not running", "maintenance", "repair", "broken", "failed"),
        *("starting", "startup", "start-up", "recovering"),
    }
)
_AT_REST = 0.15  # of a sensor's running level: a reading below it is near zero
_LEAST_STOPS = 3
_LEAST_STARTS = 5
_LONGEST_START_UP = 12 * HOUR
_WITNESSES = 30
_CANDIDATES = 12
_SAMPLE = 5_000


class RunningClock:
    """For any time on a batch of assets: the ticks since the last start, or -1 while stopped."""

    def __init__(self, running: Running, trace: Trace) -> None:
        if running.states:
            named, wanted = {s.casefold() for s in running.states}, running.operator == "is"
            values = by_state(
                trace, [float((s.casefold() in named) == wanted) for s in trace.states]
            )
            self.elapsed = time_running(trace.starts, trace.times, values, 1.0, 0.5)
        else:
            sign = 1.0 if running.operator == ">=" else -1.0
            threshold = float(running.threshold)
            self.elapsed = time_running(trace.starts, trace.times, trace.values, sign, threshold)
        self.trace, self._start_up = trace, running.start_up // TICK

    def at(self, starts: Indices, times: Ticks) -> Floats:
        if times is self.trace.times:
            return self.elapsed
        return as_of(self.trace.starts, self.trace.times, self.elapsed, starts, times)

    def idle_at(self, starts: Indices, times: Ticks) -> NDArray[np.bool_]:
        """Whether the asset was stopped or starting up at each of the times."""
        return self.at(starts, times) < self._start_up


def find_running(
    traces: Mapping[str, Trace], supplied: Running | None, start_up: timedelta | None
) -> Running | None:
    """The condition that tells running from stopped, if the assets ever stop."""
    running = supplied or _named_state(traces) or _falls_to_zero(traces)
    if running is None or np.isnan(traces[running.sensor].values).all():
        return None
    clock = RunningClock(running, traces[running.sensor])
    return replace(
        running,
        start_up=_start_up(clock, traces) if start_up is None else start_up,
        stopped_share=float((clock.elapsed < 0).mean()),
    )


def _named_state(traces: Mapping[str, Trace]) -> Running | None:
    """A state sensor that says so, unless the others carry on, as they do when a heater is off."""
    for name, trace in traces.items():
        present = np.unique(trace.values[~np.isnan(trace.values)]) if trace.states else ()
        states = [trace.states[int(code)] for code in present]
        stopped = tuple(sorted(s for s in states if s.casefold() in _STOPPED_WORDS))
        if stopped and len(stopped) < len(states):
            running = Running(name, "is not", states=stopped)
            says_running = any(state.casefold().startswith("run") for state in states)
            if says_running or _fall_together(running, traces) > 0:
                return running
    return None


def _falls_to_zero(traces: Mapping[str, Trace]) -> Running | None:
    """A sensor that is either near zero or well clear of it, and that takes others down with it."""
    gaps = [gap for name, trace in traces.items() if (gap := _gap_above_zero(name, trace))]
    found: list[tuple[int, Running]] = []
    for _, believed_alone, running in sorted(gaps, key=lambda gap: gap[0])[:_CANDIDATES]:
        witnesses = _fall_together(running, traces)
        if witnesses > 0 or (witnesses == 0 and believed_alone):
            found.append((witnesses, running))
    return max(found, key=lambda each: each[0])[1] if found else None


def _gap_above_zero(name: str, trace: Trace) -> tuple[float, bool, Running] | None:
    """How blurred the gap is, whether it needs no witness, and a condition that lies in it."""
    some = spaced(trace.values, _SAMPLE)
    some = some[~np.isnan(some)]
    if trace.states or not len(some) or (top := np.quantile(some, 0.97)) <= 0:
        return None
    level = float(np.median(some[some > _AT_REST * top]))
    values = trace.values
    at_rest, moving = (values <= _AT_REST * level).sum(), (values > _AT_REST * level).sum()
    if at_rest < _LEAST_STOPS or (some < -_AT_REST * level).any():
        return None
    between = ((values > _AT_REST * level / 2) & (values < 2 * _AT_REST * level)).sum()
    running = Running(name, ">=", float(f"{1.5 * _AT_REST * level:.1g}"))
    # A zero that is never returned to is a count of faults.
    stops = np.diff((RunningClock(running, trace).elapsed < 0).astype(np.int8)) == 1
    stops = np.setdiff1d(np.flatnonzero(stops) + 1, trace.starts)
    if between > min(at_rest, moving) / 4 or len(stops) < _LEAST_STOPS:
        return None
    return between / at_rest, 2 * at_rest < moving and len(np.unique(some)) > 2, running


def _witnesses(traces: Mapping[str, Trace], but: str = "") -> list[Trace]:
    return [t for name, t in traces.items() if name != but and not t.states][:_WITNESSES]


def _some(clock: RunningClock, other: Trace, chosen: Indices) -> Floats:
    """What another sensor read at some of the clock's own readings."""
    values = known_at(other, clock.trace, spaced(chosen, _SAMPLE))
    return values[~np.isnan(values)]


def _fall_together(running: Running, traces: Mapping[str, Trace]) -> int:
    """How many more sensors fall than rise when the condition says stopped."""
    clock, balance = RunningClock(running, traces[running.sensor]), 0
    sides = [
        spaced(np.flatnonzero(side), _SAMPLE) for side in (clock.elapsed < 0, clock.elapsed >= 0)
    ]
    for other in _witnesses(traces, but=running.sensor):
        during, otherwise = (_some(clock, other, side) for side in sides)
        if len(during) and len(otherwise):
            (low, high), typical = np.quantile(otherwise, (0.1, 0.9)), np.median(during)
            balance += int(typical < low) - int(typical > high)
    return balance


def _start_up(clock: RunningClock, traces: Mapping[str, Trace]) -> timedelta:
    """How long after a start any sensor is still typically away from where it settles."""
    elapsed, times, longest = clock.elapsed, clock.trace.times, _LONGEST_START_UP // TICK
    starts = np.flatnonzero(elapsed == 0)
    if (
        len(starts) < _LEAST_STARTS
        or (gap := np.median(times[starts] - times[starts - 1])) > longest
    ):
        return timedelta(0)
    edges = np.unique([0, *np.minimum(gap * 2.0 ** np.arange(20), longest)])
    early = np.flatnonzero((elapsed >= 0) & (elapsed < longest))
    stages = [early[np.digitize(elapsed[early], edges) == n] for n in range(1, len(edges))]
    later, unsettled = spaced(np.flatnonzero(elapsed >= longest), _SAMPLE), 0.0
    for other in _witnesses(traces):
        if not len(settled := _some(clock, other, later)):
            continue
        low, high = np.quantile(settled, (0.25, 0.75))
        for stage, edge in zip(stages, edges[1:], strict=True):
            values = _some(clock, other, stage)
            if len(values) < _LEAST_STARTS or low <= np.median(values) <= high:
                break
            unsettled = max(unsettled, edge)
    return int(unsettled) * TICK
