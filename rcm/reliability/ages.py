"""A mode's lives as ages that can be fitted, with what had to be assumed or left out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.durations import DAY, say_duration
from rcm.history.lives import build_lives
from rcm.history.results import Mode
from rcm.records import TICK, Trace, to_ticks
from rcm.reliability.results import ENOUGH_FAILURES, FEWEST_FAILURES
from rcm.reliability.usage import usage_at
from rcm.text import counted

_DAY = DAY // TICK


@dataclass(frozen=True)
class Ages:
    """Stretches of life, each seen from the age `entry` to the age `exit`."""

    entry: NDArray[np.float64]
    exit: NDArray[np.float64]
    failed: NDArray[np.bool_]
    number: NDArray[np.intp]
    unit: str
    units_per_day: float
    parts_per_asset: float
    notes: tuple[str, ...]


def measure_ages(mode: Mode, in_service: pd.Series, meter: Trace | None) -> Ages:
    """`meter` holds the readings of the mode's usage meter for its observed assets."""
    lives = build_lives(mode, in_service)
    parts_per_asset = lives["part"].nunique() / lives["row"].nunique() if len(lives) else 1.0
    notes: list[str] = []
    lives = _dated(lives, notes)
    times = np.stack([to_ticks(lives[name]) for name in ("born", "since", "until")])
    failed = lives["failed"].to_numpy()
    _bring_forward_discoveries(mode, times, failed, notes)

    days = (times - times[0]) / _DAY
    ages, unit, units_per_day = days, "days", 1.0
    if name := mode.settings.age_meter:
        usage = usage_at(meter, lives["row"].to_numpy(), times) if meter else days * np.nan
        read = ~np.isnan(usage[0])
        if (used := (usage[2] - usage[1])[read].sum()) > 0:
            ages, unit = usage - usage[0], name
            units_per_day = float(used / (days[2] - days[1])[read].sum())
            if unread := lives["row"][~read].nunique():
                notes.append(f"Left out: {counted(unread, 'asset')} with no readings of {name}.")
        else:
            notes.append(f"No readings of {name} show any use, so age is calendar time.")
    seen = ages[2] > ages[1]
    return Ages(
        entry=ages[1][seen],
        exit=ages[2][seen],
        failed=failed[seen],
        number=lives["number"].to_numpy()[seen],
        unit=unit,
        units_per_day=units_per_day,
        parts_per_asset=parts_per_asset,
        notes=tuple(notes),
    )


def _dated(lives: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Leave out parts of unknown age if the others can bear a fit; otherwise take them as new."""
    undated = lives["born"].isna()
    if not undated.any():
        return lives
    failures, dated = lives["failed"].sum(), lives["failed"][~undated].sum()
    parts = counted(lives["part"][undated].nunique(), "part")
    remedy = "Give in_service in the register, or log earlier renewals as maintenance."
    if dated >= min(ENOUGH_FAILURES, max(FEWEST_FAILURES, failures * 2 / 3)):
        notes.append(f"Left out until first renewed: {parts} of unknown age. {remedy}")
        return lives[~undated]
    notes.append(f"Taken as new when observation began: {parts} of unknown age. {remedy}")
    first_seen = lives["since"].groupby(lives["part"]).transform("first")
    return lives.assign(born=lives["born"].fillna(first_seen))


def _bring_forward_discoveries(
    mode: Mode, times: NDArray[np.int64], failed: NDArray[np.bool_], notes: list[str]
) -> None:
    """A hidden failure is logged when a test finds it, on average half an interval late."""
    task = mode.settings.current_task
    if not mode.settings.hidden or not failed.any():
        return
    if task is None or task.strategy != "failure-finding" or task.interval is None:
        notes.append("A hidden failure is logged when it is found, so the ages are too high.")
        return
    times[2, failed] -= np.minimum(task.interval // TICK, (times[2] - times[1])[failed]) // 2
    notes.append(
        f"Each hidden failure is dated halfway back through the {say_duration(task.interval)} "
        "between tests."
    )
