"""Finding the signals that announce a failure that has already happened.

Failures are often logged hours after the machine stopped, so a trip alarm or a fault flag can seem
to come before them.
"""

from collections.abc import Mapping
from datetime import timedelta

import numpy as np
from scipy.special import bdtrc

from rcm.durations import DAY, say_duration
from rcm.records import TICK, Trace
from rcm.signals.kernels import Floats
from rcm.signals.profile import Profile
from rcm.signals.records import Indices, Marks, Ticks
from rcm.signals.traces import by_state, quantiles, spaced
from rcm.text import words_of

_LEAST_FAILURES = 3
_TRIP_WORDS = frozenset({"trip", "tripped", "shutdown", "esd", "estop", "breakdown"})


def _allowance(horizon: timedelta, stops_known: bool, share: float) -> int:
    """How late, in ticks, a failure is taken to be logged: less where its stop would be seen."""
    return (min(DAY / 2, horizon / 8) if stops_known else min(DAY, horizon * share)) // TICK


def untrusted_steps(horizon: timedelta, step: timedelta) -> int:
    """The last steps of every window, which rules are not learnt from.

    They may show a stop that went unrecognised, and would be too late a warning in any case.
    """
    return _allowance(horizon, True, 0) * TICK // step


def _places(starts: Indices, times: Ticks, failures: Marks, offsets: list[int]) -> Indices:
    """For each failure and offset from it, the index of the first later time on its asset."""
    places, own = (
        np.empty((len(failures), len(offsets)), np.int64),
        failures.starts(len(starts) - 1),
    )
    for asset in np.unique(failures.asset):
        wanted = failures.time[own[asset] : own[asset + 1], None] + offsets
        found = np.searchsorted(times[starts[asset] : starts[asset + 1]], wanted, side="right")
        places[own[asset] : own[asset + 1]] = starts[asset] + found
    return places.T


def _reason(count: int, failures: int, allowance: int) -> str:
    return (
        f"shows only at the failure or after it (within {say_duration(allowance * TICK)} of "
        f"{count} of {failures} failures), so it gives no warning"
    )


def late_events(
    events: Mapping[str, Marks],
    failures: Marks,
    assets: int,
    horizon: timedelta,
    known: int,
    stops_known: bool,
) -> dict[str, str]:
    """The codes that come with failures and not ahead of them, each with the reason."""
    allowance, span, late = _allowance(horizon, stops_known, 1 / 2), horizon // TICK, {}
    offsets = [-allowance - 2 * span, -allowance - span, -allowance, allowance]
    for code, marks in events.items():
        marks = marks.where(marks.time <= known)
        if len(marks) >= _LEAST_FAILURES:
            places = _places(marks.starts(assets), marks.time, failures, offsets)
            usual, before, near = (np.diff(places, axis=0) > 0).sum(axis=1)
            with_failures = near >= max(
                _LEAST_FAILURES, len(failures) / 5, 6 * usual * allowance / span
            )
            ahead = before - usual > min(near, len(failures)) / 2
            if with_failures and (not ahead or words_of(code) & _TRIP_WORDS):
                late[code] = _reason(near, len(failures), allowance)
    return late


def late_sensors(
    traces: Mapping[str, Trace],
    profile: Profile,
    failures: Marks,
    any_failures: Marks,
    horizon: timedelta,
) -> dict[str, str]:
    """The sensors that leave their range at failures without having moved beforehand."""
    allowance = _allowance(horizon, profile.running is not None, 1 / 4)
    span, day, late = horizon // TICK, DAY // TICK, {}
    shared: dict[tuple[int, int], tuple[Indices, np.ndarray]] = {}
    for name, habit in profile.habits.items():
        trace, gap = traces[name], habit.gap // TICK
        # A slow sensor's last reading before a failure may be the only warning that it can give.
        # A daily figure, though, may cover the rest of its day, failure and all.
        early = allowance if 2 * gap <= allowance else day if gap >= day else 1
        width = max(2 * allowance, gap)
        if (key := (id(trace.times), gap)) not in shared:
            offsets = [-2 * span - width, -2 * span, -early - width, -early, max(width - early, 0)]
            around = _places(trace.starts, trace.times, any_failures, [-span, span])
            edges = np.zeros(len(trace.times) + 1, np.int64)
            np.add.at(edges, around, [[1], [-1]])
            healthy = spaced(np.flatnonzero(np.cumsum(edges)[:-1] == 0), 20_000)
            shared[key] = _places(trace.starts, trace.times, failures, offsets), healthy
        if count := _late_count(trace, *shared[key]):
            late[name] = _reason(count, len(failures), max(early, allowance))
    return late


def _late_count(trace: Trace, places: Indices, healthy: Indices) -> int:
    """At how many failures the sensor leaves its range; 0 if that is rare or it moved earlier."""
    values = trace.values
    if trace.states:
        usual = values[healthy][~np.isnan(values[healthy])].astype(np.int64)
        shares = np.bincount(usual, minlength=len(trace.states)) / max(len(usual), 1)
        values = by_state(trace, (shares < 0.01).astype(float).tolist())
    usual_values = values[healthy]
    usual_values = usual_values[~np.isnan(usual_values)]
    if not len(usual_values):
        return 0
    tail = 0.01 if trace.states else 0.002
    low, lower, middle, upper, high = quantiles(usual_values, tail, 0.25, 0.5, 0.75, 1 - tail)
    if upper > lower:  # ordinary stops must not widen the range
        low, high = max(low, middle - 4 * (upper - lower)), min(high, middle + 4 * (upper - lower))
    outside = np.flatnonzero((values < low) | (values > high)).searchsorted(places)
    before, near = (np.diff(outside[2:], axis=0) > 0).sum(axis=1)
    if near < max(_LEAST_FAILURES, places.shape[1] / 2) or near < 4 * before:
        return 0
    moves = _means(values, places[2], places[3]) - _means(values, places[0], places[1])
    up, down = (moves > 0).sum(), (moves < 0).sum()
    return 0 if up + down and bdtrc(max(up, down) - 1, up + down, 0.5) < 0.01 else int(near)


def _means(values: Floats, begins: Indices, ends: Indices) -> Floats:
    known = ~np.isnan(values)
    counts, totals = (np.append(0, np.cumsum(v)) for v in (known, np.where(known, values, 0)))
    with np.errstate(invalid="ignore"):
        return ((totals[ends] - totals[begins]) / (counts[ends] - counts[begins])).round(9)
