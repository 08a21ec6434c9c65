"""A plant held in memory, for tests and benchmarks that mine many and need no workspace."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from rcm.durations import parse_duration
from rcm.history.build import build_history
from rcm.prediction.assessment import watch_of
from rcm.prediction.cases import OPEN
from rcm.prediction.modelling import investigate
from rcm.prediction.replay import replay
from rcm.prediction.results import Model, Provenance
from rcm.prediction.study import study_of
from rcm.records import Logs, Trace, tick_of, to_ticks
from rcm.settings import Settings

TIME = "datetime64[us]"
NO_TIME = pd.Series([], dtype=TIME)


@dataclass
class MemoryReadings:
    frame: pd.DataFrame  # asset, time, then the sensors

    def read(self, assets, sensors, since=None, until=None):
        place = pd.Index(assets).get_indexer(self.frame["asset"])
        inside = self.frame["time"].between(since or datetime.min, until or datetime.max)
        rows = self.frame[(place >= 0) & inside].assign(place=place[(place >= 0) & inside])
        rows = rows.sort_values(["place", "time"])
        starts = rows["place"].to_numpy().searchsorted(np.arange(len(assets) + 1))
        times = to_ticks(rows["time"]).copy()
        return {name: Trace(starts, times, *_values(rows[name])) for name in sensors}


def _values(column):
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, copy=True), ()
    codes, states = pd.factorize(column, sort=True)
    return np.where(codes < 0, np.nan, codes), tuple(states)


def _log(frame, **defaults):
    frame = (
        pd.DataFrame({"asset": pd.Series([], dtype="str"), "time": NO_TIME})
        if frame is None
        else frame
    )
    missing = {name: value for name, value in defaults.items() if name not in frame}
    return frame.assign(date_only=False, **missing).astype({"asset": "str", "time": TIME})


def _coverage(readings):
    parts = [pd.DataFrame({"first": NO_TIME, "last": NO_TIME})]
    for sensor in readings.columns.drop(["asset", "time", "date_only"]):
        read = readings.loc[readings[sensor].notna(), ["asset", "time"]].sort_values("time")
        read["gap"] = read.groupby("asset")["time"].diff()
        part = read.groupby("asset", as_index=False).agg(
            first=("time", "min"),
            last=("time", "max"),
            count=("time", "size"),
            rhythm=("gap", "median"),
        )
        is_state = not pd.api.types.is_numeric_dtype(readings[sensor])
        parts.append(part.assign(sensor=sensor, is_state=is_state))
    columns = ["asset", "sensor", "is_state", "first", "last", "count", "rhythm"]
    return pd.concat(parts[1:] or parts, ignore_index=True).reindex(columns=columns)


class MemoryPlant:
    def __init__(
        self, readings=None, events=None, failures=None, maintenance=None, assets=None, **settings
    ):
        readings, self.settings = _log(readings), Settings.model_validate(settings)
        register = pd.DataFrame({"asset": pd.Series([], dtype="str")}) if assets is None else assets
        absent = {"type": "", "in_service": pd.NaT, "out_of_service": pd.NaT}
        register = register.assign(**{k: v for k, v in absent.items() if k not in register})
        text = dict.fromkeys(["key", "id", "type", "status", "text", "mode", "position"], "")
        self.source = MemoryReadings(readings)
        self.logs = Logs(
            assets=register.astype({"asset": "str", "in_service": TIME, "out_of_service": TIME}),
            events=_log(events, code="", end=pd.NaT).astype({"end": TIME}),
            failures=_log(failures, mode="", position="", renews=True, downtime=np.nan),
            maintenance=_log(maintenance, mode="", position=""),
            work_orders=_log(None, **text, cost=np.nan, downtime=np.nan, columns=None),
            coverage=_coverage(readings),
        )

    @classmethod
    def of(cls, simulation, **changes):
        logs = ("readings", "events", "failures", "maintenance", "assets")
        return cls(**{name: getattr(simulation, name) for name in logs} | changes)

    def study(self, mode=None, horizon="14d", step="12h", until=None):
        history = build_history(self.logs, self.settings, until)
        chosen = history.modes[mode] if mode else next(iter(history.modes.values()))
        spans = map(parse_duration, (horizon, step))
        return study_of(history, chosen, self.settings, self.source, *spans), history

    def mine(self, *timing, **named):
        found = investigate(*self.study(*timing, **named), map)
        return Model(*found, Provenance("", (), 0, ""))

    def cases(self, model, since):
        """asset, mode, opened, closed, as `rcm predict --since` gives them."""
        finding = model.finding
        spans = (f"{span.total_seconds():.0f}s" for span in (finding.horizon, finding.step))
        study, _ = self.study(finding.mode, *spans)
        (found,) = replay(study, [watch_of(model, tick_of(since))], map)
        return pd.DataFrame(
            {
                "asset": np.array(study.records.assets)[found.asset],
                "mode": finding.mode,
                "opened": found.opened.astype(TIME),
                "closed": pd.Series(found.closed.astype(TIME)).mask(found.closed == OPEN),
            }
        )
