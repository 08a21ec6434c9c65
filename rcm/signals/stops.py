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
from rcm.signals.traces import aligned, by_state, spaced

_STOPPED_WORDS = frozenset(
    {
        *("stop", "stopped", "off", "idle", "standby", "down", "shutdown", "shut down", "offline"),
        *("tripped", "trip", "not running", "maintenance", "repair", "broken", "failed"),
        *("starting", "startup", "start-up", "recovering"),
    }
)
_AT_REST = 0.15  # of a sensor's running level: a reading below it is near zero
_LEAST_STOPPED_READINGS = 3
_LONGEST_START_UP = 12 * HOUR
_WITNESSES = 30
_SAMPLE = 20_000


def since_start(running: Running, trace: Trace) -> Floats:
    """For each reading of the running condition's sensor: ticks since it started, -1 if stopped."""
    if running.states:
        named = {state.casefold() for state in running.states}
        wanted = running.operator == "is"
        flags = by_state(trace, [float((s.casefold() in named) == wanted) for s in trace.states])
    else:
        sign = 1 if running.operator == ">=" else -1
        flags = np.where(
            np.isnan(trace.values), np.nan, sign * trace.values >= sign * running.threshold
        )
    return time_running(trace.starts, trace.times, flags)


def idle_at(
    running: Running, trace: Trace, starts: NDArray[np.int64], times: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether the asset was stopped or starting up at each of the times."""
    elapsed = since_start(running, trace)
    if times is not trace.times:
        elapsed = as_of(trace.starts, trace.times, elapsed, starts, times)
    return elapsed < running.start_up // TICK


def find_running(
    traces: Mapping[str, Trace], supplied: Running | None, start_up: timedelta | None
) -> Running | None:
    """The condition that tells running from stopped, if the assets ever stop."""
    running = supplied or _named_state(traces) or _falls_to_zero(traces)
    if running is None or np.isnan(traces[running.sensor].values).all():
        return None
    elapsed = since_start(running, traces[running.sensor])
    return replace(
        running,
        start_up=_start_up(elapsed, traces[running.sensor], traces)
        if start_up is None
        else start_up,
        stopped_share=float((elapsed < 0).sum() / max(len(elapsed), 1)),
    )


def _named_state(traces: Mapping[str, Trace]) -> Running | None:
    """A state sensor that says so, unless the others carry on, as they do when a heater is off."""
    for name, trace in traces.items():
        stopped = tuple(sorted(s for s in trace.states if s.casefold() in _STOPPED_WORDS))
        if stopped and len(stopped) < len(trace.states):
            running = Running(name, "is not", states=stopped)
            says_running = any(state.casefold().startswith("run") for state in trace.states)
            if says_running or _fall_together(running, traces) > 0:
                return running
    return None


def _falls_to_zero(traces: Mapping[str, Trace]) -> Running | None:
    """A sensor that is either near zero or well clear of it, and that takes others down with it."""
    found: list[tuple[int, float, int, Running]] = []
    for name, trace in traces.items():
        values = trace.values[~np.isnan(trace.values)]
        if trace.states or not len(values) or values.max() <= 0:
            continue
        top = np.quantile(spaced(values, _SAMPLE), 0.97)
        at_rest = np.abs(values) <= _AT_REST * top
        if at_rest.sum() < _LEAST_STOPPED_READINGS or top <= 0 or values.min() < -_AT_REST * top:
            continue
        level = float(np.median(spaced(values[~at_rest], _SAMPLE)))
        between = ((values > _AT_REST * level / 2) & (values < 2 * _AT_REST * level)).sum()
        if between > 0.25 * min(at_rest.sum(), (~at_rest).sum()):
            continue
        running = Running(name, ">=", float(f"{1.5 * _AT_REST * level:.1g}"))
        # Zero that is never returned to is a count of faults. A lone sensor has no witness.
        stops = np.diff((trace.values < running.threshold).astype(np.int8)) == 1
        stops[trace.starts[1:-1][trace.starts[1:-1] <= len(stops)] - 1] = False
        witnesses = _fall_together(running, traces)
        two_valued = len(np.unique(spaced(values, _SAMPLE))) <= 2
        rare = at_rest.mean() < 0.3 and not two_valued
        if stops.sum() >= _LEAST_STOPPED_READINGS and (witnesses > 0 or (witnesses == 0 and rare)):
            found.append((witnesses, -between / at_rest.sum(), -len(found), running))
    return max(found)[-1] if found else None


def _witnesses(traces: Mapping[str, Trace], but: str = "") -> list[Trace]:
    return [trace for name, trace in traces.items() if name != but and not trace.states][
        :_WITNESSES
    ]


def _fall_together(running: Running, traces: Mapping[str, Trace]) -> int:
    """How many more sensors fall than rise when the condition says stopped."""
    trace, balance = traces[running.sensor], 0
    elapsed = since_start(running, trace)
    for other in _witnesses(traces, but=running.sensor):
        stopped, known = aligned(elapsed, trace, other) < 0, ~np.isnan(other.values)
        during, otherwise = other.values[stopped & known], other.values[~stopped & known]
        if len(during) and len(otherwise):
            low, high = np.quantile(spaced(otherwise, _SAMPLE), (0.1, 0.9))
            typical = np.median(spaced(during, _SAMPLE))
            balance += int(typical < low) - int(typical > high)
    return balance


def _start_up(elapsed: Floats, trace: Trace, traces: Mapping[str, Trace]) -> timedelta:
    """How long after a start any sensor is still typically away from where it settles."""
    starts = np.flatnonzero(elapsed == 0)
    if len(starts) < 5:
        return timedelta(0)
    gap = float(np.median(trace.times[starts] - trace.times[starts - 1]))
    longest, unsettled = _LONGEST_START_UP // TICK, 0.0
    edges = np.unique([0, *np.minimum(gap * 2.0 ** np.arange(20), longest)])
    for other in _witnesses(traces) if gap <= longest else []:
        age, known = aligned(elapsed, trace, other), ~np.isnan(other.values)
        settled = spaced(other.values[(age >= longest) & known], _SAMPLE)
        if not len(settled):
            continue
        low, high = np.quantile(settled, (0.25, 0.75))
        early = (age >= 0) & (age < longest) & known
        stage, values = np.digitize(age[early], edges), other.values[early]
        for number, edge in enumerate(edges[1:], 1):
            if (stage == number).sum() < 5 or low <= np.median(values[stage == number]) <= high:
                break
            unsettled = max(unsettled, edge)
    return int(unsettled) * TICK
