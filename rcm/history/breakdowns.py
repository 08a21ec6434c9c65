"""Entries in the logs to breakdowns and renewals, each counted once."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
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
_LOOK_BACK = 32  # jobs; it keeps a log of very many failures a day from taking quadratic time

Columns = dict[str, NDArray]  # the fields of `_Job`, for every entry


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
    # For a failure: its entry in the maintenance log has been met. For a renewal: it is a repair.
    repaired: bool

    @property
    def over(self) -> float:
        """When the asset was back in service, as far as is known."""
        return self.down_until if self.down_until > self.time else self.time


def settle(entries: pd.DataFrame, settings: HistorySettings) -> tuple[pd.DataFrame, NDArray]:
    """One row for each job, by mode, asset and time; and for each entry, the row of its job.

    `entries` has the numbers `scope` and `row` for the mode and the asset. A job that is not
    `failed` is a renewal alone, and `planned` unless it followed a failure.
    """
    numbers, positions = unify(pd.concat([pd.Series([""], dtype="str"), entries["position"]]))
    time, row = to_ticks(entries["time"]), entries["row"].to_numpy()
    plain = ("date_only", "failed", "renews", "cost")
    columns: Columns = {name: entries[name].to_numpy(copy=True) for name in plain} | {
        "head": np.arange(len(entries)),
        "time": time,
        "position": numbers[1:],
        "down_until": time + entries["downtime"].to_numpy() * _HOUR,
        "from_order": entries["order"].to_numpy() >= 0,
        "repaired": np.zeros(len(entries), bool),
    }
    part = entries["scope"].to_numpy() * (row.max(initial=0) + 1) + row
    _Joiner(settings).gather(columns, part)

    head = columns["head"]
    kept = np.flatnonzero(head == np.arange(len(entries)))
    kept = kept[np.lexsort((columns["position"][kept], time[kept], part[kept]))]
    rank = np.empty(len(entries), np.intp)
    rank[kept] = np.arange(len(kept))
    jobs = entries.iloc[kept].reset_index(drop=True)
    return jobs.assign(
        position=spelled(positions, columns["position"][kept]),
        renews=columns["renews"][kept],
        planned=~(columns["failed"] | columns["repaired"])[kept],
        downtime=(columns["down_until"] - time)[kept] / _HOUR,
        cost=columns["cost"][kept],
    ), rank[head[head]]


class _Joiner:
    """Decides whether an entry repeats an earlier job on the same asset and mode."""

    def __init__(self, settings: HistorySettings) -> None:
        self.same_breakdown = settings.same_breakdown // TICK
        self.repair_within = settings.repair_within // TICK
        self.reach = max(self.same_breakdown, self.repair_within) + 2 * _DAY

    def gather(self, columns: Columns, part: NDArray) -> None:
        """Point each entry's `head` at its job, and give that entry the job's totals."""
        failed = columns["failed"]
        # A renewal known only by its date comes after any failure on that date.
        when = columns["time"] + (columns["date_only"] & ~failed) * (_DAY - 1)
        order = np.lexsort((columns["from_order"], ~failed, when, part))
        order = self._without_plain_repairs(columns, part, order)
        for crowd in self._crowds(columns, part, when, order):
            jobs: list[_Job] = []
            for own, job in [(entry.head, self._join(jobs, entry)) for entry in crowd]:
                columns["head"][own] = job.head
                for name in ("position", "renews", "cost", "down_until", "repaired"):
                    columns[name][job.head] = getattr(job, name)

    def _without_plain_repairs(self, columns: Columns, part: NDArray, order: NDArray) -> NDArray:
        """Settle the commonest case all at once: a failure, then its maintenance entry."""
        before, after = order[:-1], order[1:]
        logged, failed, time = ~columns["from_order"], columns["failed"], columns["time"]
        pair = (logged & failed & columns["renews"])[before] & (logged & ~failed)[after]
        pair &= (part[before] == part[after]) & (time[after] - time[before] <= self.repair_within)
        pair &= columns["position"][before] == columns["position"][after]
        columns["head"][after[pair]], columns["repaired"][before[pair]] = before[pair], True
        return np.delete(order, np.flatnonzero(pair) + 1)

    def _crowds(
        self, columns: Columns, part: NDArray, when: NDArray, order: NDArray
    ) -> Iterator[list[_Job]]:
        """The runs of entries close enough to be one job. Most stand alone, and are spared."""
        part, when = part[order], when[order]
        until = pd.Series(np.fmax(when, columns["down_until"][order])).groupby(part).cummax()
        follows = np.zeros(len(order), bool)
        follows[1:] = (part[1:] == part[:-1]) & (when[1:] <= until.to_numpy()[:-1] + self.reach)
        crowded = follows | np.roll(follows, -1)
        values = (columns[field.name][order[crowded]].tolist() for field in fields(_Job))
        entries = [_Job(*row) for row in zip(*values, strict=True)]
        for start, end in pairwise([*np.flatnonzero(~follows[crowded]).tolist(), len(entries)]):
            yield entries[start:end]

    def _join(self, jobs: list[_Job], entry: _Job) -> _Job:
        """The job that `entry` belongs to, which is added to `jobs` if it is new."""
        recent = jobs[: -_LOOK_BACK - 1 : -1]
        alike = [job for job in recent if job.position == entry.position]
        vague = [job for job in recent if bool(job.position) != bool(entry.position)]
        for job in alike + vague:
            if job.failed and not entry.failed and self._repairs(job, entry):
                job.repaired |= not entry.from_order
                if job.renews:
                    return _absorb(job, entry)
                entry.repaired = True  # the new part went in only now
                break
            if job.failed == entry.failed and self._repeats(job, entry):
                return _absorb(job, entry)
        jobs.append(entry)
        return entry

    def _repairs(self, failure: _Job, entry: _Job) -> bool:
        if failure.repaired and not entry.from_order:
            return entry.time == failure.time
        return entry.time <= failure.over + self.repair_within

    def _repeats(self, job: _Job, entry: _Job) -> bool:
        if job.from_order or entry.from_order:
            return entry.time <= max(job.time + self.same_breakdown, job.over)
        return entry.time == job.time or entry.time < job.over or _dates(job, entry)


def _dates(job: _Job, entry: _Job) -> bool:
    """Whether one of the two gives only the date on which the other happened."""
    day, moment = (job, entry) if job.date_only else (entry, job)
    return day.date_only and not moment.date_only and 0 <= moment.time - day.time < _DAY


def _absorb(job: _Job, entry: _Job) -> _Job:
    if job.failed == entry.failed:
        # A log knows better than a work order, and a time of day better than a date.
        peers = job.from_order == entry.from_order
        job.repaired |= entry.repaired
        if peers:
            job.renews |= entry.renews
        elif job.from_order:
            job.renews = entry.renews
        if (job.date_only and _dates(job, entry)) if peers else job.from_order:
            job.down_until += entry.time - job.time
            job.head, job.time = entry.head, entry.time
            job.date_only, job.from_order = entry.date_only, entry.from_order
    job.position = job.position or entry.position
    if isnan(job.down_until) or entry.down_until > job.down_until:
        job.down_until = entry.down_until
    if not isnan(entry.cost):
        job.cost = entry.cost + (0 if isnan(job.cost) else job.cost)
    return job
