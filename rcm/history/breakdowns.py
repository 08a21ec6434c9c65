"""Entries in the logs to breakdowns and renewals, each counted once."""

from dataclasses import dataclass
from itertools import pairwise
from math import isnan

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.durations import DAY, HOUR
from rcm.history.names import spelled, unify
from rcm.records import TICK, to_ticks
from rcm.settings.history import HistorySettings

_DAY, _HOUR = DAY // TICK, HOUR // TICK


@dataclass(slots=True)
class _Job:
    """A breakdown or a planned renewal, with the entries gathered for it so far."""

    head: int  # the entry that gives its time
    time: int
    date_only: bool
    position: int  # 0 when none is named
    failed: bool
    renews: bool
    down_until: float  # NaN when no downtime is given
    cost: float
    from_order: bool
    repaired: bool = False  # the maintenance log's entry for it has been met


def settle(entries: pd.DataFrame, settings: HistorySettings) -> tuple[pd.DataFrame, NDArray]:
    """One row for each job, by mode, asset and time; and for each entry, the row of its job.

    `entries` has the numbers `scope` and `row` for the mode and the asset. A job that is not
    `failed` is a renewal alone, and `planned` unless it followed a failure.
    """
    time, date_only = to_ticks(entries["time"]), entries["date_only"].to_numpy()
    failed, from_order = entries["failed"].to_numpy(), entries["order"].to_numpy() >= 0
    numbers, positions = unify(pd.concat([pd.Series([""], dtype="str"), entries["position"]]))
    position = numbers[1:]
    part = entries["scope"].to_numpy() * (entries["row"].max() + 1) + entries["row"].to_numpy()
    down_until = time + entries["downtime"].to_numpy() * _HOUR
    renews, cost = entries["renews"].to_numpy().copy(), entries["cost"].to_numpy().copy()

    # A renewal known only by its date comes after any failure on that date.
    sort_time = time + (date_only & ~failed) * (_DAY - 1)
    order = np.lexsort((from_order, ~failed, sort_time, part))
    head, planned = np.arange(len(entries)), ~failed
    joiner = _Joiner(settings)
    fields = (head.copy(), time, date_only, position, failed, renews, down_until, cost, from_order)
    for crowd in _crowds(order, part, sort_time, down_until - time, joiner.reach, fields):
        jobs: list[_Job] = []
        members = []
        for entry in crowd:
            own = entry.head
            job = joiner.join(jobs, entry)
            planned[own] &= not entry.repaired
            members.append((own, job))
        for own, job in members:
            head[own] = at = job.head
            position[at], renews[at], cost[at] = job.position, job.renews, job.cost
            down_until[at] = job.down_until

    kept = np.flatnonzero(head == np.arange(len(entries)))
    kept = kept[np.lexsort((position[kept], time[kept], part[kept]))]
    rank = np.empty(len(entries), np.intp)
    rank[kept] = np.arange(len(kept))
    settled = entries.iloc[kept].reset_index(drop=True)
    return settled.assign(
        position=spelled(positions, position[kept]),
        renews=renews[kept],
        planned=planned[kept],
        downtime=(down_until - time)[kept] / _HOUR,
        cost=cost[kept],
    ), rank[head]


def _crowds(
    order: NDArray, part: NDArray, time: NDArray, down: NDArray, reach: int, fields: tuple
) -> list[list[_Job]]:
    """The runs of entries close enough to be one job. Most entries stand alone, and are spared."""
    part, time = part[order], time[order]
    until = pd.Series(time + np.nan_to_num(down[order]) + reach).groupby(part).cummax().to_numpy()
    follows = np.zeros(len(order), bool)
    follows[1:] = (part[1:] == part[:-1]) & (time[1:] <= until[:-1])
    crowded = follows | np.roll(follows, -1)
    rows = zip(*(field[order[crowded]].tolist() for field in fields), strict=True)
    entries = [_Job(*row) for row in rows]
    cuts = [*np.flatnonzero(~follows[crowded]).tolist(), len(entries)]
    return [entries[start:end] for start, end in pairwise(cuts)]


class _Joiner:
    """Decides whether an entry repeats an earlier job on the same asset and mode."""

    def __init__(self, settings: HistorySettings) -> None:
        self.same_breakdown = settings.same_breakdown // TICK
        self.repair_within = settings.repair_within // TICK
        self.reach = max(self.same_breakdown, self.repair_within) + 2 * _DAY

    def join(self, jobs: list[_Job], entry: _Job) -> _Job:
        """The job that `entry` belongs to, which is added to `jobs` if it is new."""
        jobs[:] = [job for job in jobs if entry.time <= _over(job) + self.reach]
        alike = [job for job in reversed(jobs) if job.position == entry.position]
        vague = [job for job in reversed(jobs) if bool(job.position) != bool(entry.position)]
        for job in alike + vague:
            if job.failed and not entry.failed and self._repairs(job, entry):
                job.repaired |= not entry.from_order
                if job.renews:
                    return _absorb(job, entry)
                entry.repaired = True  # the new part went in only now
                break
            if self._repeats(job, entry):
                return _absorb(job, entry)
        jobs.append(entry)
        return entry

    def _repairs(self, failure: _Job, entry: _Job) -> bool:
        if failure.repaired and not entry.from_order:
            return entry.time == failure.time
        return entry.time <= _over(failure) + self.repair_within

    def _repeats(self, job: _Job, entry: _Job) -> bool:
        if job.failed != entry.failed:
            return False
        if job.from_order or entry.from_order:
            return entry.time <= max(job.time + self.same_breakdown, _over(job))
        same_day = job.date_only != entry.date_only and abs(entry.time - job.time) < _DAY
        return entry.time == job.time or entry.time < _over(job) or (same_day and job.date_only)


def _over(job: _Job) -> float:
    """When the asset was back in service, as far as is known."""
    return job.down_until if job.down_until > job.time else job.time


def _absorb(job: _Job, entry: _Job) -> _Job:
    if job.failed == entry.failed:
        if job.from_order == entry.from_order:
            job.renews |= entry.renews
        # The failure log knows better than a work order, and a time of day better than a date.
        finer = job.date_only and not entry.date_only and entry.time - job.time < _DAY
        if job.from_order > entry.from_order or (finer and job.from_order == entry.from_order):
            if job.from_order > entry.from_order:
                job.renews = entry.renews
            job.down_until += entry.time - job.time
            job.head, job.time = entry.head, entry.time
            job.date_only, job.from_order = entry.date_only, entry.from_order
    job.position = job.position or entry.position
    if isnan(job.down_until) or entry.down_until > job.down_until:
        job.down_until = entry.down_until
    if not isnan(entry.cost):
        job.cost = entry.cost + (0 if isnan(job.cost) else job.cost)
    return job
