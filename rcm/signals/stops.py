"""Recognising when an asset is stopped or starting up, so that neither counts as a symptom."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from rcm.durations import HOUR
from rcm.records import TICK, Trace
from rcm.signals.kernels import Floats, as_of, time_running
from rcm.signals.profile import Running
from rcm.signals.records import Indices, Marks, Ticks
from rcm.signals.traces import by_state, known_at, quantiles, spaced
from rcm.text import words_of

_STOPPED_WORDS = frozenset(
    {
        *("stop", "stopped", "off", "idle", "standby", "down", "shutdown", "shut down", "offline"),
        *("tripped", "trip", "not running", "maintenance", "repair", "broken", "failed"),
        *("starting", "startup", "start-up", "recovering", "fault", "faulted"),
    }
)
_RUNNING_WORDS = frozenset({"run", "running", "operating", "online"})
_DRIVE_WORDS = frozenset({"speed", "rpm", "flow", "current", "amps", "power", "kw", "load"})
_AT_REST = (0.15, 0.04)  # of a sensor's running level: a reading below it may be near zero
_LATEST_LOGGING = 36 * HOUR  # a stop this long before a failure may be that failure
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
    traces: Mapping[str, Trace],
    failures: Marks,
    supplied: Running | None,
    start_up: timedelta | None,
) -> Running | None:
    """The condition that tells running from stopped, if the assets ever stop."""
    running = supplied or _best([*_named_states(traces), *_zeros(traces)], traces, failures)
    if running is None or np.isnan(traces[running.sensor].values).all():
        return None
    clock = RunningClock(running, traces[running.sensor])
    return replace(
        running,
        start_up=_start_up(clock, traces) if start_up is None else start_up,
        stopped_share=float((clock.elapsed < 0).mean()),
    )


@dataclass(frozen=True)
class _Candidate:
    running: Running
    says_so: bool  # its name, or a state's, is about running
    gauge: bool = False  # it has more than two values


def _named_states(traces: Mapping[str, Trace]) -> Iterator[_Candidate]:
    for name, trace in traces.items():
        present = np.unique(trace.values[~np.isnan(trace.values)]) if trace.states else ()
        states = [trace.states[int(code)] for code in present]
        stopped = tuple(sorted(s for s in states if s.casefold() in _STOPPED_WORDS))
        if stopped and len(stopped) < len(states):
            says_so = any(words_of(text) & _RUNNING_WORDS for text in (name, *states))
            yield _Candidate(Running(name, "is not", states=stopped), says_so)


def _zeros(traces: Mapping[str, Trace]) -> list[_Candidate]:
    """The sensors that are either near zero or well clear of it, sharpest first."""
    found = []
    for name, trace in traces.items():
        some = spaced(trace.values, _SAMPLE)
        some = some[~np.isnan(some)]
        if trace.states or not len(some) or (top := quantiles(some, 0.97)[0]) <= 0:
            continue
        level = float(quantiles(some[some > _AT_REST[0] * top], 0.5)[0])
        for near in (share * level for share in _AT_REST if some.min() >= -share * level):
            values = trace.values
            at_rest, moving = (values <= near).sum(), (values > near).sum()
            between = ((values > near / 2) & (values < 2 * near)).sum()
            if at_rest >= _LEAST_STOPS and between <= min(at_rest, moving) / 4:
                running, gauge = (
                    Running(name, ">=", float(f"{1.5 * near:.1g}")),
                    len(np.unique(some)) > 2,
                )
                says_so = not gauge and bool(words_of(name) & _RUNNING_WORDS)
                found.append((between / at_rest, _Candidate(running, says_so, gauge)))
                break
    return [candidate for _, candidate in sorted(found, key=lambda each: each[0])[:_CANDIDATES]]


def _best(
    candidates: list[_Candidate], traces: Mapping[str, Trace], failures: Marks
) -> Running | None:
    believed = [
        ((each.says_so, support), each.running)
        for each in candidates
        if (support := _support(each, traces, failures)) is not None
    ]
    return max(believed, key=lambda each: each[0])[1] if believed else None


def _support(candidate: _Candidate, traces: Mapping[str, Trace], failures: Marks) -> int | None:
    """How many more sensors fall than rise with it; None if it does not mark stops after all."""
    clock = RunningClock(candidate.running, traces[candidate.running.sensor])
    trace, stopped = clock.trace, clock.elapsed < 0
    stops = np.setdiff1d(np.flatnonzero(stopped[1:] & ~stopped[:-1]) + 1, trace.starts)
    balance, collapsed = _fall_together(clock, _witnesses(traces, but=candidate.running.sensor))
    if candidate.says_so:
        return balance
    if len(stops) < _LEAST_STOPS:  # A zero that is never returned to is a count of faults.
        return None
    starts, late = failures.starts(len(trace.starts) - 1), _LATEST_LOGGING // TICK
    before, then, after = (clock.at(starts, failures.time + t) < 0 for t in (-late, 0, late))
    if stopped.mean() > 1 / 2:
        # Mostly zero is a standby machine, or else an alarm or a leak that comes before failures.
        named = bool(words_of(candidate.running.sensor) & _DRIVE_WORDS)
        ends_in_failure = (~before & after).sum() > len(stops) / 3
        return balance if collapsed + named >= 2 and not ends_in_failure else None
    stops_at_failures = (~before & then).sum() >= max(_LEAST_STOPS, len(failures) / 2)
    alone = balance == 0 and candidate.gauge and stopped.mean() < 1 / 3
    return balance if balance > 0 or alone or stops_at_failures else None


def _witnesses(traces: Mapping[str, Trace], but: str = "") -> list[Trace]:
    return [t for name, t in traces.items() if name != but and not t.states][:_WITNESSES]


def _some(clock: RunningClock, other: Trace, chosen: Indices) -> Floats:
    """What another sensor read at some of the clock's own readings."""
    values = known_at(other, clock.trace, spaced(chosen, _SAMPLE))
    return values[~np.isnan(values)]


def _fall_together(clock: RunningClock, witnesses: list[Trace]) -> tuple[int, int]:
    """While the clock says stopped: how many more sensors fall than rise, and how many collapse."""
    stopped, balance, collapsed = clock.elapsed < 0, 0, 0
    sides = [spaced(np.flatnonzero(side), _SAMPLE) for side in (stopped, ~stopped)]
    for other in witnesses:
        during, otherwise = (_some(clock, other, side) for side in sides)
        if len(during) and len(otherwise):
            (low, high), (typical,) = quantiles(otherwise, 0.1, 0.9), quantiles(during, 0.5)
            balance += int(typical < low) - int(typical > high)
            collapsed += int(abs(typical) < 2 * _AT_REST[0] * low)
    return balance, collapsed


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
        low, high = quantiles(settled, 0.25, 0.75)
        for stage, edge in zip(stages, edges[1:], strict=True):
            values = _some(clock, other, stage)
            if len(values) < _LEAST_STARTS or low <= np.median(values) <= high:
                break
            unsettled = max(unsettled, edge)
    return int(unsettled) * TICK
