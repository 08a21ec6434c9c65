"""Small logs for tests, with times given as days since the start of 2020."""

import tomllib
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from rcm.history.build import build_history
from rcm.records import Logs
from rcm.settings import Settings

START = datetime(2020, 1, 1)
_TIME = "datetime64[us]"
_STAMP = {"asset": "", "time": _TIME, "date_only": False}
_PART = {"mode": "", "position": ""}
_COLUMNS = {
    "assets": {"asset": "", "type": "", "in_service": _TIME, "out_of_service": _TIME},
    "events": {**_STAMP, "code": "", "end": _TIME},
    "failures": {**_STAMP, **_PART, "renews": True, "downtime": np.nan},
    "maintenance": {**_STAMP, **_PART},
    "work_orders": {
        **_STAMP,
        **_PART,
        **dict.fromkeys(("key", "id", "type", "status", "text"), ""),
        "cost": np.nan,
        "downtime": np.nan,
        "columns": None,
    },
    "coverage": {"asset": "", "sensor": "speed", "is_state": False, "first": _TIME, "last": _TIME},
}


def day(number):
    return START + timedelta(days=float(number))


def days(times):
    return [round((time - START) / timedelta(days=1), 6) for time in times]


def entry(asset, time, mode="bearing", **more):
    return {"asset": asset, "time": time, "mode": mode, **more}


def order(asset, time, text, type="CM", **more):
    return {"asset": asset, "time": time, "text": text, "type": type, **more}


def read(asset, first, last):
    return {"asset": asset, "first": first, "last": last}


def _frame(kind, rows):
    frame = pd.DataFrame(list(rows))
    for name, default in _COLUMNS[kind].items():
        values = frame.get(name, pd.Series(np.nan, frame.index))
        if default is _TIME:
            ticks = pd.to_timedelta(values.astype(float), unit="D").dt.round("s")
            frame[name] = (START + ticks).astype(_TIME)
        elif default is None:
            frame[name] = pd.Series(
                [v if isinstance(v, dict) else {} for v in values], dtype=object
            )
        else:
            frame[name] = values.astype(object).fillna(default).astype(type(default))
    return frame


def make_logs(**rows):
    frames = {kind: _frame(kind, rows.get(kind, ())) for kind in _COLUMNS}
    frames["coverage"] = frames["coverage"].assign(count=1, rhythm=pd.Timedelta(days=1))
    orders = frames["work_orders"]
    orders["key"] = orders["key"].mask(orders["key"] == "", orders.index.astype(str))
    return Logs(**frames)


def settings_of(toml=""):
    return Settings.model_validate(tomllib.loads(toml))


def history_of(toml="", until=None, **rows):
    return build_history(make_logs(**rows), settings_of(toml), until and day(until))
