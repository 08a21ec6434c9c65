"""Signals at the snapshots of a batch of assets. None uses anything later than its own time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.durations import DAY
from rcm.records import TICK, Trace
from rcm.signals.grid import Grid
from rcm.signals.kernels import KINDS, MEAN, Floats, derive, less_effect, summarise
from rcm.signals.load import places
from rcm.signals.profile import Profile
from rcm.signals.records import Indices, Marks
from rcm.signals.signal import Signal
from rcm.signals.stops import RunningClock
from rcm.signals.traces import aligned, by_state

Flags = NDArray[np.bool_]
# A sensor, the drivers that it is corrected for, and the state that is looked for in it.
Stream = tuple[str, tuple[str, ...], str | None]

_AS_KERNEL = {"state": "highest", "share": "mean"}
# Assets that stand still for more than this, as on day shifts, may never be running at a
# snapshot's own instant. For them it is enough to have run during its step.
_OFTEN_STOPPED = 0.25


def sensors_needed(signals: Iterable[Signal], profile: Profile) -> list[str]:
    names = {name for s in signals if s.from_sensor for name in (s.source, *s.corrected_for)}
    return sorted(names | ({profile.running.sensor} if profile.running else set()))


class Snapshots:
    def __init__(
        self, grid: Grid, traces: Mapping[str, Trace], profile: Profile, settling: int
    ) -> None:
        self.grid, self._traces, self._profile, self._settling = grid, traces, profile, settling
        running = profile.running
        self._clock = RunningClock(running, traces[running.sensor]) if running else None
        self._idle: dict[int, Flags] = {}
        self._last_log: tuple[tuple[str, bool], Marks, Indices] | None = None
        self._places: dict[tuple[str, int], Floats] = {}

    @cached_property
    def running(self) -> Flags:
        """The snapshots at which the asset was in service: not stopped, starting or in repair."""
        grid, running = self.grid, self._profile.running
        if running is None:
            return ~grid.blank
        steps, fresh = self._summary((running.sensor, (), None))
        idle = np.isnan(steps[MEAN])
        if running.stopped_share < _OFTEN_STOPPED:
            idle |= self._idle_at(grid.starts, grid.time)
        return ~grid.blank & ~(idle & fresh)

    def fresh(self, sensor: str) -> Flags:
        """The snapshots at which the sensor's last reading is recent enough to be relied on."""
        return self._summary((sensor, (), None))[1]

    def values(self, signals: Sequence[Signal], rows: Indices) -> NDArray[np.float32]:
        """A row for each signal and a column for each of `rows`; NaN where it cannot be known.

        Row -1 stands for no snapshot.
        """
        if not len(self.grid):
            return np.full((len(signals), len(rows)), np.nan, np.float32)
        out = np.empty((len(signals), len(rows)), np.float32)
        unknown = ~self.running[rows] | (rows < 0)
        shown = np.where(unknown, -1, rows)
        streams: dict[Stream, list[int]] = defaultdict(list)
        for place, signal in enumerate(signals):
            if signal.from_sensor:
                state = signal.detail if signal.kind in _AS_KERNEL else None
                streams[signal.source, signal.corrected_for, state].append(place)
            else:
                out[place] = np.where(unknown, np.nan, self._logged(signal, rows))
        for stream, chosen in streams.items():
            wanted = [
                (KINDS.index(_AS_KERNEL.get(s.kind, s.kind)), self._steps(s.span))
                for s in map(signals.__getitem__, chosen)
            ]
            steps, centre = self._summary(stream)[0], self._profile.habits[stream[0]].centre
            out[chosen] = derive(
                steps, self.grid.life_start, self.running, shown, np.array(wanted),
                self._settling, centre, self.grid.step / (DAY // TICK),
            )  # fmt: skip
        return out

    def days_since(self, marks: Marks, rows: Indices) -> Floats:
        latest = self.grid.latest(marks, rows)
        # In whole steps, or the hour of day at which things get logged would pass for a signal.
        steps = (self.grid.time[rows] - np.append(marks.time, 0)[latest]) // self.grid.step
        days = steps * (self.grid.step / (DAY // TICK))
        return np.where(latest >= 0, days, np.nan)

    def _steps(self, span: timedelta) -> int:
        return max(span // TICK // self.grid.step, 1)

    def _summary(self, stream: Stream) -> tuple[Floats, Flags]:
        sensor, corrected_for, state = stream
        grid, trace, habit = self.grid, self._traces[sensor], self._profile.habits[sensor]
        values = trace.values
        if state is not None:
            values = by_state(
                trace, [float(s.casefold() == state.casefold()) for s in trace.states]
            )
        for driver in self._profile.drivers:
            if driver.sensor in corrected_for:
                if (key := (driver.sensor, id(trace.times))) not in self._places:
                    own = self._traces[driver.sensor]
                    self._places[key] = aligned(places(driver, own), own, trace)
                values = less_effect(values, self._places[key], np.array(driver.effects[sensor]))
        if id(trace.times) not in self._idle:
            self._idle[id(trace.times)] = self._idle_at(trace.starts, trace.times)
        return summarise(
            trace.starts, trace.times, values, self._idle[id(trace.times)],
            grid.starts, grid.time, grid.blank, grid.step, habit.gap // TICK, habit.centre,
        )  # fmt: skip

    def _idle_at(self, starts: Indices, times: Indices) -> Flags:
        return self._clock.idle_at(starts, times) if self._clock else np.zeros(len(times), bool)

    def _logged(self, signal: Signal, rows: Indices) -> Floats | Indices:
        grid, records = self.grid, self.grid.records
        if signal.kind == "age":
            # A part that was there before the logs began is at least as old as they are.
            days = self.days_since(records.renewals, rows)
            logged = (grid.time[rows] - records.first[grid.asset[rows]]) / (DAY // TICK)
            return np.where(np.isnan(days), logged, days)
        if signal.kind in ("attribute", "category"):
            return _attribute(signal, records.attributes)[grid.asset[rows]]
        marks, at = self._log(signal.source, signal.kind in ("events", "since-event"))
        if not signal.span:
            return self.days_since(marks, rows)
        first = np.maximum(rows - self._steps(signal.span) + 1, grid.life_start[rows])
        return at.searchsorted(rows, "right") - at.searchsorted(first)

    def _log(self, name: str, is_event: bool) -> tuple[Marks, Indices]:
        """A code's events, or a kind's work, and the rows of those that fall in one."""
        if self._last_log is None or self._last_log[0] != (name, is_event):
            grid, records = self.grid, self.grid.records
            none = Marks(np.empty(0, np.int64), np.empty(0, np.int64))
            marks = (records.events if is_event else records.work).get(name, none)
            if is_event and len(marks):
                marks = marks.where(~self._idle_at(marks.starts(len(records.first)), marks.time))
            at = grid.row_at(marks)
            within = marks.time > (grid.first[marks.asset] - 1) * grid.step
            within &= at < grid.starts[marks.asset + 1]
            self._last_log = (name, is_event), marks, at[within]
        return self._last_log[1:]


def _attribute(signal: Signal, attributes: pd.DataFrame) -> Floats:
    if signal.source not in attributes:
        return np.full(len(attributes), np.nan)
    values = attributes[signal.source]
    if signal.kind == "attribute":
        return pd.to_numeric(values, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    names = values.to_numpy(object, na_value="").astype(str)
    return np.where(names == "", np.nan, names == signal.detail)
