"""Everything that learning about one mode starts from."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.history.results import History, Mode
from rcm.prediction.roles import Roles
from rcm.records import TICK, ReadingSource, Trace, tick_of, time_of, to_ticks
from rcm.settings import Settings
from rcm.settings.modes import ModeSettings
from rcm.signals.catalogue import settling_steps
from rcm.signals.grid import Grid
from rcm.signals.profile import Profile
from rcm.signals.records import Indices, Marks, Records, Ticks, records_of
from rcm.signals.signal import Signal
from rcm.signals.snapshots import Snapshots

# Like `map`; it may spread the calls over threads or a cluster.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

_VALUES_A_BATCH = 2_500_000
_SNAPSHOTS_A_BATCH = 400_000
_READINGS_TO_SETTLE = 12
_NEVER = 2**62


@dataclass(frozen=True)
class Study:
    """Assets are numbered as in `records`."""

    mode: str
    given: ModeSettings
    settings: Settings
    horizon: timedelta
    step: timedelta
    end: int
    records: Records
    judged_from: Ticks  # for each asset: from when both its failures and its signals were logged
    watched_to: Ticks  # and until when cases may be raised on it
    observed_to: Ticks  # or by a rule that uses no sensor, and so cannot go stale
    by_sensors: bool  # whether only the time with readings is learnt from
    failures: Marks
    excluded: NDArray[np.bool_]  # of `failures`, by the engineer
    planned: Marks
    any_failures: Marks  # of every mode
    coverage: pd.DataFrame  # with `number`, the asset's
    source: ReadingSource
    needed_from: Ticks  # for each asset: nothing earlier is read or worked out

    @property
    def roles(self) -> Roles:
        return Roles(self.settings.signals)

    @property
    def sensors(self) -> list[str]:
        return sorted(self.coverage["sensor"].unique().tolist())

    @property
    def logged(self) -> NDArray[np.bool_]:
        """Which failures fell while their asset's signals were being logged."""
        step, asset, time = self.step // TICK, self.failures.asset, self.failures.time
        return (time > -(-self.judged_from[asset] // step) * step) & (
            time <= self.records.last[asset]
        )

    @property
    def judged_failures(self) -> Marks:
        return self.failures.where(self.logged & ~self.excluded)

    def once_read(self, sensors: Collection[str]) -> "Study":
        """The study of only the time since each asset has had all these sensors."""
        judged_from = self.judged_from
        for sensor in sensors:
            own = self.coverage[self.coverage["sensor"] == sensor]
            judged_from = np.maximum(judged_from, _first_read(own, len(judged_from)))
        return replace(self, judged_from=judged_from)

    def sizes(self, sensors: Sequence[str]) -> NDArray[np.float64]:
        """How many readings of these sensors each asset has."""
        read = self.coverage[self.coverage["sensor"].isin(sensors)]
        sizes = np.bincount(read["number"], read["count"], len(self.judged_from))
        return sizes.astype(np.float64)

    def batches(self, sensors: Sequence[str], assets: Indices | None = None) -> list[Indices]:
        """The assets in runs small enough to work on at once."""
        if assets is None:
            assets = np.arange(len(self.judged_from))
        needed, whole = ((self.end - t).clip(1) for t in (self.needed_from, self.records.first))
        values, snapshots = self.sizes(sensors) * needed / whole, needed / (self.step // TICK)
        load = np.maximum(values / _VALUES_A_BATCH, snapshots / _SNAPSHOTS_A_BATCH)
        batch = (np.cumsum(load[assets]) - load[assets]).astype(np.int64)
        return np.split(assets, np.flatnonzero(np.diff(batch)) + 1) if len(assets) else []

    def read(self, assets: Indices, sensors: Sequence[str]) -> dict[str, Trace]:
        if not sensors:
            return {}
        names = self.records.attributes.index[assets].tolist()
        since = min(int(self.needed_from[assets].min()), self.end) - self.step // TICK
        return self.source.read(names, sensors, time_of(since), time_of(self.end))

    def grid(self, assets: Indices, last: Ticks | None = None) -> Grid:
        records = self.records.take(assets)
        records = records if last is None else replace(records, last=last)
        return Grid(records, self.step, self.needed_from[assets])

    def recent(self, since: int, signals: Sequence[Signal]) -> "Study":
        """The study with only as much of the past as these signals need from the tick `since`."""
        rhythms = self.coverage["rhythm"].dropna().to_numpy("timedelta64[us]").view(np.int64)
        # An asset's own rhythm, and whether it is running, go by its last few readings.
        margin = _READINGS_TO_SETTLE * int(rhythms.max(initial=0)) + self.horizon // TICK
        first = np.full(len(self.needed_from), since - 2 * max(s.span for s in signals) // TICK)
        if any(signal.kind in ("level", "drift", "usage") for signal in signals):
            breaks = self.records.breaks.where(self.records.breaks.time <= since)
            first = self.records.first.copy()
            np.maximum.at(first, breaks.asset, breaks.time)
        return replace(self, needed_from=np.maximum(first - margin, self.records.first))

    def snapshots(self, grid: Grid, traces: dict[str, Trace], profile: Profile) -> Snapshots:
        return Snapshots(grid, traces, profile, settling_steps(self.step, self.horizon))


def study_of(
    history: History,
    mode: Mode,
    settings: Settings,
    source: ReadingSource,
    horizon: timedelta,
    step: timedelta,
    sources: Collection[str] | None = None,
) -> Study:
    """`sources` names the only event codes and kinds of work that will be looked at."""
    assets = pd.Index(mode.observed["asset"])
    coverage = history.coverage.assign(
        number=assets.get_indexer(pd.Index(history.coverage["asset"]))
    )
    coverage = coverage[(coverage["number"] >= 0) & (coverage["count"] > 0)]
    start, end = to_ticks(mode.observed["start"]), to_ticks(mode.observed["end"])
    failures = Marks.of(mode.failures, assets).distinct()
    read, alarms = (
        _first_read(coverage, len(assets)),
        np.maximum(start, _logs_began(history, assets)),
    )
    # Sensors that were fitted late do not cut short a much longer record of alarms.
    with_sensors, with_alarms = ((failures.time > t[failures.asset]).sum() for t in (read, alarms))
    by_sensors = bool(len(coverage) and 3 * with_sensors >= with_alarms)
    first = np.where(by_sensors & (read < _NEVER), read, np.minimum(read, alarms))
    now, last_read = tick_of(history.end) if history.end else 0, np.zeros(len(assets), np.int64)
    np.maximum.at(last_read, coverage["number"].to_numpy(), to_ticks(coverage["last"]))
    last = np.where(by_sensors & (read < _NEVER), np.minimum(end, last_read + horizon // TICK), end)
    retired = to_ticks(history.out_of_service.reindex(assets).fillna(time_of(now)))
    excluded = Marks.of(mode.failures[mode.failures["excluded"]], assets)
    every = pd.concat([each.failures for each in history.modes.values()])
    return Study(
        mode=mode.name,
        given=mode.settings,
        settings=settings,
        horizon=horizon,
        step=step,
        end=now,
        records=records_of(history, mode, first, last, sources),
        judged_from=np.maximum(read if by_sensors else first, start),
        # Readings that stop leave an asset to go stale, which takes no hindsight.
        watched_to=np.minimum(np.where(read < _NEVER, now, end), retired),
        observed_to=end,
        by_sensors=by_sensors,
        failures=failures,
        excluded=pd.MultiIndex.from_arrays([failures.asset, failures.time]).isin(
            list(zip(excluded.asset, excluded.time, strict=True))
        ),
        planned=Marks.of(mode.renewals[mode.renewals["planned"]], assets),
        any_failures=Marks.of(every, assets),
        coverage=coverage,
        source=source,
        needed_from=first,
    )


def _first_read(coverage: pd.DataFrame, assets: int) -> Ticks:
    first = np.full(assets, _NEVER)
    np.minimum.at(first, coverage["number"].to_numpy(), to_ticks(coverage["first"]))
    return first


def _logs_began(history: History, assets: pd.Index) -> int:
    """The first event or other work on any of the assets."""
    logs = [log["time"][log["asset"].isin(assets)] for log in (history.events, history.work)]
    return min((int(to_ticks(times).min()) for times in logs if len(times)), default=_NEVER)
