"""A simulated plant: its logs as tidy frames, and the truth behind them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from rcm.simulation.description import AssetType, PlantDescription
from rcm.simulation.sensors import draw_readings, reading_days
from rcm.simulation.timeline import Life, Timeline, draw_timeline

_FIRST_TAG = 101


@dataclass(frozen=True)
class SimulatedAsset:
    name: str
    kind: AssetType
    attributes: dict[str, str]
    timeline: Timeline
    readings_seed: int


@dataclass(frozen=True)
class Simulation:
    """Each frame is made when first asked for, so a fleet's readings need never all be held."""

    description: PlantDescription
    end: datetime
    members: tuple[SimulatedAsset, ...]

    @property
    def start(self) -> datetime:
        return self.end - timedelta(days=self.description.days)

    @cached_property
    def assets(self) -> pd.DataFrame:
        """asset, type, in_service, then the attributes."""
        rows = pd.DataFrame(
            {"asset": a.name, "type": a.kind.name} | a.attributes for a in self.members
        )
        rows.insert(2, "in_service", self._times([a.timeline.in_service for a in self.members]))
        return rows

    @cached_property
    def readings(self) -> pd.DataFrame:
        """asset, time, then a column for each sensor."""
        return pd.concat(map(self.readings_of, self.members), ignore_index=True)

    def readings_of(self, asset: SimulatedAsset) -> pd.DataFrame:
        rng = np.random.default_rng(asset.readings_seed)
        values = draw_readings(self.description, asset.kind, asset.timeline, rng)
        times = self._reading_times if values else self._reading_times[:0]
        return pd.DataFrame({"asset": asset.name, "time": times} | values)

    @cached_property
    def events(self) -> pd.DataFrame:
        """asset, time, code."""
        rows = ((a.name, *alarm) for a in self.members for alarm in a.timeline.alarms)
        return self._frame(rows, ("asset", "time", "code"), times=["time"])

    @cached_property
    def failures(self) -> pd.DataFrame:
        """asset, time (as logged, so perhaps late), mode, downtime (hours)."""
        rows = (
            (asset, life.logged, life.mode.name, _downtime_hours(life))
            for asset, life in self._lives()
            if life.failed and life.logged <= self.description.days
        )
        return self._frame(rows, ("asset", "time", "mode", "downtime"), times=["time"])

    @cached_property
    def maintenance(self) -> pd.DataFrame:
        """asset, time, mode: planned renewals, and the fitting of the parts first observed."""
        rows = []
        for asset in self.members:
            seen = set()
            for life in asset.timeline.lives:
                if life.mode.name not in seen:
                    seen.add(life.mode.name)
                    rows.append((asset.name, min(life.fitted, 0), life.mode.name))
                if not life.failed and life.logged <= self.description.days:
                    rows.append((asset.name, life.logged, life.mode.name))
        return self._frame(rows, ("asset", "time", "mode"), times=["time"])

    @cached_property
    def defects(self) -> pd.DataFrame:
        """The truth: asset, mode, onset (P), due (F), outcome (failed, renewed or developing)."""
        days = self.description.days
        rows = (
            (asset, life.onset, life.due, life.mode.name, _outcome(life, days))
            for asset, life in self._lives()
            if life.onset <= min(life.ended, days)
        )
        columns = ("asset", "onset", "due", "mode", "outcome")
        return self._frame(rows, columns, times=["onset", "due"])

    @cached_property
    def stops(self) -> pd.DataFrame:
        """The truth: asset, start, end of each time that it stood, for repair or not."""
        rows = ((a.name, *stop) for a in self.members for stop in a.timeline.stops)
        return self._frame(rows, ("asset", "start", "end"), times=["start", "end"])

    @property
    def strategies(self) -> dict[str, str]:
        """The truth: the right strategy, for each mode whose description gives one."""
        kinds = self.description.types
        return {mode.name: mode.strategy for kind in kinds for mode in kind.modes if mode.strategy}

    @cached_property
    def _reading_times(self) -> NDArray[np.datetime64]:
        return self._times(reading_days(self.description))

    def _lives(self) -> Iterator[tuple[str, Life]]:
        return ((asset.name, life) for asset in self.members for life in asset.timeline.lives)

    def _times(self, days: ArrayLike) -> NDArray[np.datetime64]:
        seconds = np.rint(np.asarray(days, dtype=np.float64) * 86_400).astype("timedelta64[s]")
        return np.datetime64(self.start, "us") + seconds

    def _frame(
        self, rows: Iterable[tuple[Any, ...]], columns: Sequence[str], times: list[str]
    ) -> pd.DataFrame:
        frame = pd.DataFrame(list(rows), columns=list(columns))
        frame = frame.assign(**{name: self._times(frame[name]) for name in times})
        return frame.sort_values(["asset", times[0]], kind="stable", ignore_index=True)


def simulate(description: PlantDescription, seed: int, end: datetime) -> Simulation:
    """The plant whose logs stop at `end`. Another `end` only moves every time by as much."""
    members = []
    for number, kind in enumerate(description.types):
        chooser = np.random.default_rng([seed, number])
        at_risk = {m.name: chooser.choice(kind.count, m.at_risk, replace=False) for m in kind.modes}
        for index in range(kind.count):
            # A stream for each asset: it stays the same when the fleet around it grows.
            rng = np.random.default_rng([seed, number, index + 1])
            at_risk_of = [mode for mode, chosen in at_risk.items() if index in chosen]
            members.append(
                SimulatedAsset(
                    f"{kind.prefix}{_FIRST_TAG + index}",
                    kind,
                    {name: str(rng.choice(values)) for name, values in kind.attributes.items()},
                    draw_timeline(description, kind, at_risk_of, rng),
                    int(rng.integers(2**63)),
                )
            )
    return Simulation(description, end, tuple(members))


def _downtime_hours(life: Life) -> float:
    return round(24 * (life.restart - (life.ended if life.stops_asset else life.logged)), 1)


def _outcome(life: Life, days: float) -> str:
    if life.ended > days:
        return "developing"
    return "failed" if life.failed else "renewed"
