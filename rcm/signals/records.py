"""What the logs hold on one mode's assets, as plain arrays."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.history.results import History, Mode
from rcm.records import to_ticks

Ticks = NDArray[np.int64]
Indices = NDArray[np.int64]

_TICKS_AN_HOUR = 3_600_000_000


@dataclass(frozen=True)
class Marks:
    """Times on numbered assets, sorted by asset and then time."""

    asset: Indices
    time: Ticks

    def __len__(self) -> int:
        return len(self.time)

    @classmethod
    def of(cls, log: pd.DataFrame, assets: pd.Index, column: str = "time") -> "Marks":
        number = assets.get_indexer(pd.Index(log["asset"])).astype(np.int64)
        return cls.sorted(number[number >= 0], to_ticks(log[column])[number >= 0])

    @classmethod
    def sorted(cls, asset: Indices, time: Ticks) -> "Marks":
        order = np.lexsort((time, asset))
        return cls(asset[order], time[order])

    def where(self, keep: NDArray[np.bool_] | slice) -> "Marks":
        return Marks(self.asset[keep], self.time[keep])

    def renumbered(self, numbers: Indices) -> "Marks":
        """With asset `i` called `numbers[i]`, or left out where that is -1."""
        asset = numbers[self.asset]
        return Marks(asset[asset >= 0], self.time[asset >= 0])

    def starts(self, assets: int) -> Indices:
        return np.searchsorted(self.asset, np.arange(assets + 1))

    def distinct(self) -> "Marks":
        new = np.ones(len(self), bool)
        new[1:] = (np.diff(self.asset) != 0) | (np.diff(self.time) != 0)
        return self.where(new)

    def __add__(self, other: "Marks") -> "Marks":
        return Marks.sorted(np.append(self.asset, other.asset), np.append(self.time, other.time))


@dataclass(frozen=True)
class Records:
    """Assets are numbered by their place in `attributes`."""

    attributes: pd.DataFrame  # indexed by asset
    first: Ticks  # each asset's first snapshot is at or after this
    last: Ticks  # and its last at or before this
    breaks: Marks  # this mode's failures and renewals; no signal looks back across one
    renewals: Marks  # with entry into service
    down_from: Marks  # repairs, of any mode
    down_to: Marks
    events: dict[str, Marks]
    work: dict[str, Marks]

    @property
    def assets(self) -> list[str]:
        return self.attributes.index.tolist()

    def take(self, chosen: Indices) -> "Records":
        """The records of the `chosen` assets, which are in rising order."""
        numbers = np.full(len(self.first), -1)
        numbers[chosen] = np.arange(len(chosen))
        ends = np.array([chosen.min(initial=len(numbers)), chosen.max(initial=-1) + 1])

        def taken(marks: Marks) -> Marks:
            # Cut first, so that a batch costs what its own marks do and not what the fleet's do.
            return marks.where(slice(*marks.asset.searchsorted(ends))).renumbered(numbers)

        marks = (self.breaks, self.renewals, self.down_from, self.down_to)
        breaks, renewals, down_from, down_to = map(taken, marks)
        events, work = (
            {name: taken(each) for name, each in log.items()} for log in (self.events, self.work)
        )
        attributes, first, last = (
            self.attributes.iloc[chosen],
            self.first[chosen],
            self.last[chosen],
        )
        return Records(attributes, first, last, breaks, renewals, down_from, down_to, events, work)


def records_of(
    history: History, mode: Mode, first: Ticks, last: Ticks, sources: Collection[str] | None
) -> Records:
    assets = pd.Index(mode.observed["asset"])
    renewals = Marks.of(mode.renewals, assets)
    in_service = history.in_service.rename("time").rename_axis("asset").reset_index()
    repairs = pd.concat([each.failures for each in history.modes.values()])
    repairs = repairs[repairs["downtime"] > 0]
    hours = pd.to_timedelta((repairs["downtime"] * _TICKS_AN_HOUR).round(), unit="us")
    return Records(
        attributes=history.assets.loc[assets],
        first=first,
        last=last,
        breaks=(renewals + Marks.of(mode.failures, assets)).distinct(),
        renewals=renewals + Marks.of(in_service, assets),
        down_from=Marks.of(repairs, assets),
        down_to=Marks.of(repairs.assign(time=repairs["time"] + hours), assets),
        events=_by_name(history.events, "code", assets, sources),
        work=_by_name(history.work, "kind", assets, sources),
    )


def _by_name(
    log: pd.DataFrame, column: str, assets: pd.Index, wanted: Collection[str] | None
) -> dict[str, Marks]:
    if wanted is not None:
        log = log[log[column].isin(wanted)]
    asset = assets.get_indexer(pd.Index(log["asset"])).astype(np.int64)
    codes, names = pd.factorize(log[column], sort=True)
    rows = np.flatnonzero((asset >= 0) & (codes >= 0))
    time = to_ticks(log["time"])
    rows = rows[np.lexsort((time[rows], asset[rows], codes[rows]))]
    parts = np.split(rows, np.searchsorted(codes[rows], np.arange(1, len(names))))
    return {
        str(name): Marks(asset[part], time[part])
        for name, part in zip(names, parts, strict=False)
        if len(part)
    }
