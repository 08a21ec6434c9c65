"""Everything that learning about one mode starts from."""

from collections.abc import Callable, Iterable, Sequence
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
from rcm.signals.snapshots import Snapshots

# Like `map`; it may spread the calls over threads or a cluster.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

_VALUES_A_BATCH = 2_500_000
_SNAPSHOTS_A_BATCH = 400_000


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
    by_sensors: bool  # whether only the time with readings is learnt from
    failures: Marks
    excluded: NDArray[np.bool_]  # of `failures`, by the engineer
    planned: Marks
    any_failures: Marks  # of every mode
    coverage: pd.DataFrame  # with `number`, the asset's
    source: ReadingSource

    @property
    def roles(self) -> Roles:
        return Roles(self.settings.signals)

    @property
    def sensors(self) -> list[str]:
        return sorted(self.coverage["sensor"].unique().tolist())

    @property
    def logged(self) -> NDArray[np.bool_]:
        """Which failures have a snapshot before them."""
        step = self.step // TICK
        return self.failures.time > -(-self.judged_from[self.failures.asset] // step) * step

    @property
    def judged_failures(self) -> Marks:
        return self.failures.where(self.logged & ~self.excluded)

    def sizes(self, sensors: Sequence[str]) -> NDArray[np.float64]:
        """How many readings of these sensors each asset has."""
        read = self.coverage[self.coverage["sensor"].isin(sensors)]
        sizes = np.bincount(read["number"], read["count"], len(self.judged_from))
        return sizes.astype(np.float64)

    def batches(self, sensors: Sequence[str], assets: Indices | None = None) -> list[Indices]:
        """The assets in runs small enough to work on at once."""
        if assets is None:
            assets = np.arange(len(self.judged_from))
        snapshots = (self.end - self.records.first).clip(0) / (self.step // TICK)
        load = np.maximum(self.sizes(sensors) / _VALUES_A_BATCH, snapshots / _SNAPSHOTS_A_BATCH)
        batch = (np.cumsum(load[assets]) - load[assets]).astype(np.int64)
        return np.split(assets, np.flatnonzero(np.diff(batch)) + 1) if len(assets) else []

    def read(
        self, assets: Indices, sensors: Sequence[str], since: int | None = None
    ) -> dict[str, Trace]:
        if not sensors:
            return {}
        names = self.records.attributes.index[assets].tolist()
        return self.source.read(
            names, sensors, time_of(since) if since else None, time_of(self.end)
        )

    def grid(self, assets: Indices, last: Ticks | None = None) -> Grid:
        records = self.records.take(assets)
        return Grid(records if last is None else replace(records, last=last), self.step)

    def current_lives(self, assets: Indices) -> tuple[Grid, int]:
        """A grid from each asset's last break, and the tick from which it needs readings."""
        records = self.records.take(assets)
        first = records.first.copy()
        np.maximum.at(first, records.breaks.asset, records.breaks.time)
        first = np.minimum(first, self.end - self.step // TICK)
        # An asset's own rhythm, and whether it was stopped, go by its last few readings.
        rhythms = self.coverage["rhythm"].dropna().to_numpy("timedelta64[us]").view(np.int64)
        margin = 2 * self.horizon + 12 * int(rhythms.max(initial=0)) * TICK
        grid = Grid(
            replace(records, last=self.watched_to[assets]), self.step, first - margin // TICK
        )
        return grid, int(first.min()) - 2 * (margin // TICK)

    def snapshots(self, grid: Grid, traces: dict[str, Trace], profile: Profile) -> Snapshots:
        return Snapshots(grid, traces, profile, settling_steps(self.step, self.horizon))


def study_of(
    history: History,
    mode: Mode,
    settings: Settings,
    source: ReadingSource,
    horizon: timedelta,
    step: timedelta,
) -> Study:
    assets = pd.Index(mode.observed["asset"])
    coverage = history.coverage.assign(
        number=assets.get_indexer(pd.Index(history.coverage["asset"]))
    )
    coverage = coverage[(coverage["number"] >= 0) & (coverage["count"] > 0)]
    start, end = to_ticks(mode.observed["start"]), to_ticks(mode.observed["end"])
    failures = Marks.of(mode.failures, assets).distinct()
    first, by_sensors = _first_logged(history, assets, coverage, start, failures)
    now, last_read = tick_of(history.end) if history.end else 0, np.zeros(len(assets), np.int64)
    np.maximum.at(last_read, coverage["number"].to_numpy(), to_ticks(coverage["last"]))
    excluded = Marks.of(mode.failures[mode.failures["excluded"]], assets)
    every = pd.concat([each.failures for each in history.modes.values()])
    return Study(
        mode=mode.name,
        given=mode.settings,
        settings=settings,
        horizon=horizon,
        step=step,
        end=now,
        records=records_of(history, mode, first, end),
        judged_from=np.maximum(first, start),
        # Readings that stop leave an asset to go stale, which takes no hindsight. One that is still
        # read after its observed time ends was taken out of service.
        watched_to=np.where((last_read > 0) & (last_read <= end), now, end),
        by_sensors=by_sensors,
        failures=failures,
        excluded=pd.MultiIndex.from_arrays([failures.asset, failures.time]).isin(
            list(zip(excluded.asset, excluded.time, strict=True))
        ),
        planned=Marks.of(mode.renewals[mode.renewals["planned"]], assets),
        any_failures=Marks.of(every, assets),
        coverage=coverage,
        source=source,
    )


def _first_logged(
    history: History, assets: pd.Index, coverage: pd.DataFrame, start: Ticks, failures: Marks
) -> tuple[Ticks, bool]:
    """From when each asset has signals: its first reading, or else the start of the event log.

    Sensors that were fitted late do not cut short a much longer record of alarms.
    """
    never = np.iinfo(np.int64).max // 2
    read = np.full(len(assets), never)
    np.minimum.at(read, coverage["number"].to_numpy(), to_ticks(coverage["first"]))
    logs = [log["time"][log["asset"].isin(assets)] for log in (history.events, history.work)]
    began = min((to_ticks(times).min() for times in logs if len(times)), default=never)
    alarms = np.maximum(start, began)
    with_sensors, with_alarms = ((failures.time > t[failures.asset]).sum() for t in (read, alarms))
    by_sensors = bool(len(coverage) and 3 * with_sensors >= with_alarms)
    return read if by_sensors else np.minimum(read, alarms), by_sensors
