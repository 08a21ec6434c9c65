"""The loops that run over time. Each looks only backwards."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rcm.signals.records import Indices, Ticks

Floats = NDArray[np.float64]

KINDS = ("mean", "highest", "lowest", "spread", "change", "level", "drift", "rise", "usage")
MEAN, SQUARE, HIGH, LOW = range(4)
# A reading goes stale once the next is this many usual gaps overdue.
_STALE_GAPS = 3
_LEAP = 32


@njit(cache=True, nogil=True)
def as_of(
    starts: Indices, times: Ticks, values: Floats, wanted_starts: Indices, wanted: Ticks
) -> Floats:
    """The last value, gaps aside, at or before each wanted time on the same asset."""
    out = np.empty(len(wanted))
    for asset in range(len(starts) - 1):
        reading, end, value = starts[asset], starts[asset + 1], np.nan
        for place in range(wanted_starts[asset], wanted_starts[asset + 1]):
            passed = reading
            while reading + _LEAP < end and times[reading + _LEAP] <= wanted[place]:
                reading += _LEAP
            while reading < end and times[reading] <= wanted[place]:
                reading += 1
            for last in range(reading - 1, passed - 1, -1):
                if not np.isnan(values[last]):
                    value = values[last]
                    break
            out[place] = value
    return out


@njit(cache=True, nogil=True)
def time_running(
    starts: Indices, times: Ticks, values: Floats, sign: float, least: float
) -> Floats:
    """Ticks since the first reading after the last stop: -1 while stopped, inf before any stop.

    An asset runs while `sign * value >= sign * least`. A gap changes nothing.
    """
    out = np.empty(len(times))
    for asset in range(len(starts) - 1):
        stopped, started = False, -np.inf
        for reading in range(starts[asset], starts[asset + 1]):
            if sign * values[reading] < sign * least:
                stopped = True
            elif stopped and not np.isnan(values[reading]):
                stopped, started = False, times[reading]
            out[reading] = -1 if stopped else times[reading] - started
    return out


@njit(cache=True, nogil=True)
def less_effect(values: Floats, places: Floats, effects: Floats) -> Floats:
    """The values less the effect at each place, which is a fractional index into `effects`."""
    out = np.empty(len(values))
    for reading in range(len(values)):
        place = places[reading]
        if np.isnan(place):
            out[reading] = np.nan
            continue
        knot = min(int(place), len(effects) - 2)
        effect = effects[knot] + (place - knot) * (effects[knot + 1] - effects[knot])
        out[reading] = values[reading] - effect
    return out


@njit(cache=True, nogil=True)
def summarise(
    starts: Indices,
    times: Ticks,
    values: Floats,
    idle: NDArray[np.bool_],
    row_starts: Indices,
    row_times: Ticks,
    blank: NDArray[np.bool_],
    step: int,
    usual_gap: int,
    centre: float,
) -> tuple[Floats, NDArray[np.bool_]]:
    """For each row: the mean, mean square, high and low of its readings, and whether it is fresh.

    Values are taken about `centre`, and `idle` readings left out. A step with no reading repeats
    the last one until that goes stale, by the sensor's usual gap or by this asset's own last three.
    """
    out, fresh = np.full((4, len(row_times)), np.nan), np.zeros(len(row_times), np.bool_)
    for asset in range(len(starts) - 1):
        reading, seen, held, last = starts[asset], False, np.nan, 0
        gap1 = gap2 = gap3 = 0
        for row in range(row_starts[asset], row_starts[asset + 1]):
            now = row_times[row]
            count, total, square, high, low = 0, 0.0, 0.0, -np.inf, np.inf
            while reading < starts[asset + 1] and times[reading] <= now:
                value = values[reading] - centre
                if not np.isnan(value):
                    if seen:
                        gap1, gap2, gap3 = times[reading] - last, gap1, gap2
                    seen, last, held = True, times[reading], np.nan if idle[reading] else value
                    if not idle[reading] and last > now - step:
                        count += 1
                        total += value
                        square += value * value
                        high, low = max(high, value), min(low, value)
                reading += 1
            own_gap = max(min(gap1, gap2), min(max(gap1, gap2), gap3))
            fresh[row] = seen and now - last < max(step, _STALE_GAPS * max(own_gap, usual_gap))
            if blank[row]:
                held = np.nan
            elif count:
                out[MEAN, row], out[SQUARE, row] = total / count, square / count
                out[HIGH, row], out[LOW, row] = high, low
            elif fresh[row]:
                out[MEAN, row] = out[HIGH, row] = out[LOW, row] = held
                out[SQUARE, row] = held * held
    return out, fresh


@njit(cache=True, nogil=True)
def _running_totals(
    steps: Floats, life_start: Indices, running: NDArray[np.bool_], settling: int
) -> Floats:
    """Through each row of a life: count, sum, sum of squares, rise, healthy level and steps run.

    The steps run are those since the life's first value, whether or not they had one.
    """
    out = np.empty((len(life_start), 6))
    count = total = square = rise = run = 0.0
    level = previous = np.nan
    for row in range(len(life_start)):
        if life_start[row] == row:
            count = total = square = rise = run = 0.0
            level = previous = np.nan
        if not np.isnan(steps[MEAN, row]):
            count += 1
            total += steps[MEAN, row]
            square += steps[SQUARE, row]
            before = steps[LOW, row] if np.isnan(previous) else previous
            rise += max(steps[HIGH, row] - before, 0.0)
            previous = steps[HIGH, row]
            if count <= settling < 2 * count:
                level = total / count
        out[row, 0], out[row, 1], out[row, 2], out[row, 3] = count, total, square, rise
        run += count > 0 and running[row]
        out[row, 4], out[row, 5] = level, run
    return out


@njit(cache=True, nogil=True, inline="always")
def _over(totals: Floats, column: int, row: int, span: int, first: int) -> float:
    return totals[row, column] - (totals[row - span, column] if row - span >= first else 0.0)


@njit(cache=True, nogil=True, error_model="numpy")
def derive(
    steps: Floats,
    life_start: Indices,
    running: NDArray[np.bool_],
    rows: Indices,
    wanted: Indices,
    settling: int,
    centre: float,
    step_days: float,
) -> NDArray[np.float32]:
    """At `rows`, the value of each wanted (place in KINDS, span in steps)."""
    totals = _running_totals(steps, life_start, running, settling)
    out = np.full((len(wanted), len(rows)), np.nan, np.float32)
    for signal in range(len(wanted)):
        kind, span = wanted[signal, 0], wanted[signal, 1]
        for place in range(len(rows)):
            row = rows[place]
            if row < 0 or np.isnan(steps[MEAN, row]):
                continue
            first = life_start[row]
            # So soon after a renewal, a long span would hold one noisy step and pass for a trend.
            if kind < 7 and 2 * (row - first + 1) < span:
                continue
            count = _over(totals, 0, row, span, first)
            value = _over(totals, 1, row, span, first) / count
            if kind == 0:
                value += centre
            elif kind == 1 or kind == 2:
                sign, value = 1.0 if kind == 1 else -1.0, -np.inf
                for earlier in range(max(row - span + 1, first), row + 1):
                    extreme = sign * steps[kind + 1, earlier]
                    value = extreme if extreme > value else value
                value = sign * value + centre
            elif kind == 3:
                variance = _over(totals, 2, row, span, first) / count - value * value
                # A window that a stop or a renewal has cut short would seem unusually steady.
                value = np.sqrt(max(variance, 0.0)) if 2 * count > span else np.nan
            elif kind == 4 and row - span >= first:
                before = _over(totals, 1, row - span, span, first)
                value -= before / _over(totals, 0, row - span, span, first)
            elif kind == 4:
                value = np.nan
            elif kind == 5:
                value -= totals[row, 4]
            elif kind == 6:
                value = (value - totals[row, 4]) / (max(totals[row, 5], 2 * settling) * step_days)
            else:
                value = _over(totals, 3, row, span if kind == 7 else row + 1, first)
            out[signal, place] = value
    return out
