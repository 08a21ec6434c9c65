"""From rules that hold to cases: at most one open for an asset, and steady while it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import reduce
from typing import Protocol

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rcm.mining.rules import Values
from rcm.prediction.study import Study
from rcm.signals.profile import Profile
from rcm.signals.records import Indices, Ticks
from rcm.signals.signal import Signal
from rcm.signals.snapshots import Flags, Snapshots, sensors_needed

OPEN = np.iinfo(np.int64).max
# A case clears once its rules have not held for this share of a horizon of running time.
CLEARING = 0.25


class Predicate(Protocol):
    """A rule, or any other learner's way of saying that a snapshot is at risk."""

    @property
    def columns(self) -> tuple[str, ...]: ...

    def holds(self, columns: Mapping[str, Values]) -> NDArray[np.bool_]: ...


@dataclass(frozen=True)
class Watch:
    """Rules that are applied to the snapshots from the tick `since` up to but not at `until`."""

    rules: tuple[Predicate, ...]
    signals: tuple[Signal, ...]
    profile: Profile
    since: int
    until: int = OPEN

    @classmethod
    def of(
        cls,
        rules: Sequence[Predicate],
        signals: Sequence[Signal],
        profile: Profile,
        since: int,
        until: int = OPEN,
    ) -> "Watch":
        names = {name for rule in rules for name in rule.columns}
        used = {signal.name: signal for signal in signals if signal.name in names}
        return cls(tuple(rules), tuple(used.values()), profile, since, until)

    @property
    def sensors(self) -> list[str]:
        return sensors_needed(self.signals, self.profile) if self.rules else []

    def sensors_of(self, rule: Predicate) -> set[str]:
        used = (s for s in self.signals if s.from_sensor and s.name in rule.columns)
        return {name for signal in used for name in (signal.source, *signal.corrected_for)}


@dataclass(frozen=True)
class Spans:
    """Cases as arrays, sorted by asset and then time."""

    asset: Indices
    rule: Indices  # the place of the rule that opened it
    opened: Ticks
    closed: Ticks  # OPEN while it is
    stopped: Ticks  # from when the asset had stood still at the close; OPEN if it was running

    @classmethod
    def joined(cls, parts: Sequence["Spans"]) -> "Spans":
        empty = np.empty(0, np.int64)
        whole = [np.concatenate([empty, *(getattr(p, f.name) for p in parts)]) for f in fields(cls)]
        order = np.lexsort((whole[2], whole[0]))
        return cls(*(array[order] for array in whole))


def watch_batch(
    study: Study, watch: Watch, snapshots: Snapshots, assets: Indices
) -> tuple[Spans, Mapping[str, Values]]:
    """The cases on a batch of assets, and the watched signals at every row of its grid."""
    grid = snapshots.grid
    names = (signal.name for signal in watch.signals)
    columns = dict(zip(names, snapshots.values(watch.signals, np.arange(len(grid))), strict=True))
    observed = grid.time <= study.observed_to[assets][grid.asset]
    fresh = {name: snapshots.fresh(name) for rule in watch.rules for name in watch.sensors_of(rule)}
    assessable = np.array(
        [
            reduce(np.logical_and, map(fresh.__getitem__, used)) if used else observed
            for used in map(watch.sensors_of, watch.rules)
        ]
    )
    watched = (grid.time >= watch.since) & (grid.time < watch.until) & snapshots.running
    holds = np.array([rule.holds(columns) for rule in watch.rules]) & assessable & watched
    breaks = grid.records.breaks
    found = _follow(
        holds, assessable, snapshots.running, grid.starts, grid.time,
        breaks.starts(len(assets)), breaks.time, int(CLEARING * (study.horizon / study.step)),
    )  # fmt: skip
    asset, rule, opened, closed, stopped = found.T
    left = np.where(study.watched_to < study.end, study.watched_to, OPEN)[assets[asset]]
    closed = np.minimum(np.minimum(closed, left), watch.until)
    return Spans(assets[asset], rule, opened, closed, stopped), columns


@njit(cache=True, nogil=True)
def _follow(
    holds: Flags,
    assessable: Flags,
    running: Flags,
    starts: Indices,
    times: Ticks,
    break_starts: Indices,
    break_times: Ticks,
    patience: int,
) -> Indices:
    """A row (asset, rule, opened, closed, stopped) for each case."""
    cases, count = np.empty((holds.sum() + 1, 5), np.int64), 0
    for asset in range(len(starts) - 1):
        following, holding, quiet = break_starts[asset], -1, 0
        for row in range(starts[asset], starts[asset + 1]):
            while following < break_starts[asset + 1] and break_times[following] <= times[row]:
                if holding >= 0:
                    cases[count - 1, 3], holding = break_times[following], -1
                following += 1
            rule = 0
            while rule < len(holds) and not holds[rule, row]:
                rule += 1
            if rule < len(holds):
                if holding < 0:
                    cases[count, 0], cases[count, 1], cases[count, 2] = asset, rule, times[row]
                    cases[count, 3] = OPEN
                    count += 1
                holding, quiet, cases[count - 1, 4] = rule, 0, OPEN
            elif holding >= 0:
                quiet += running[row]
                cases[count - 1, 4] = OPEN if running[row] else min(cases[count - 1, 4], times[row])
                if quiet > patience or not assessable[holding, row]:
                    cases[count - 1, 3], holding = times[row], -1
        # A failure or renewal since the last snapshot closes the case too.
        if holding >= 0 and following < break_starts[asset + 1]:
            cases[count - 1, 3] = break_times[following]
    return cases[:count]
