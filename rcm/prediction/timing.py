"""Choosing the horizon and the step where the engineer has not."""

from datetime import timedelta

import numpy as np
import pandas as pd

from rcm.durations import DAY, HOUR, say_duration
from rcm.errors import RcmError
from rcm.history.results import History, Mode
from rcm.prediction.results import Finding
from rcm.signals.catalogue import ROUND_SPANS

_LONGEST_UNASKED = 30 * DAY
_STEPS_A_HORIZON = 30
_MOST_SNAPSHOTS_AN_ASSET = 5_000_000


def round_up(span: timedelta) -> timedelta:
    return next((each for each in ROUND_SPANS if each >= 0.95 * span), ROUND_SPANS[-1])


def choose_timing(
    history: History, mode: Mode, horizon: timedelta | None, step: timedelta | None
) -> tuple[timedelta, timedelta, str]:
    """The horizon, the step, and a sentence on whichever of them was chosen here."""
    rhythm, said = _rhythm(history, mode), []
    if horizon is None:
        horizon, why = _horizon(mode, rhythm, step)
        said.append(f"a horizon of {say_duration(horizon)}, {why}")
    if step is None:
        fine = horizon / _STEPS_A_HORIZON
        step = min(round_up(max(fine, rhythm)), horizon)
        why = f", as readings come every {say_duration(rhythm)}" if rhythm >= fine else ""
        said.append(f"a step of {say_duration(step)}{why}")
    if step > horizon:
        raise RcmError(
            f"The step for {mode.name} ({say_duration(step)}) is longer than its horizon "
            f"({say_duration(horizon)}), so failures would fall between snapshots. "
            "Give a shorter --step or a longer --horizon."
        )
    longest = (mode.observed["end"] - mode.observed["start"]).max()
    if len(mode.observed) and longest / step > _MOST_SNAPSHOTS_AN_ASSET:
        raise RcmError(
            f"A step of {say_duration(step)} gives an asset over {_MOST_SNAPSHOTS_AN_ASSET:,} "
            f"snapshots for {mode.name}. Give a longer --step or --horizon."
        )
    return horizon, step, f"Chose {', and '.join(said)}." if said else ""


def _rhythm(history: History, mode: Mode) -> timedelta:
    """The time between readings of the faster sensors; zero if there are none."""
    coverage = history.coverage
    rhythms = coverage.loc[coverage["asset"].isin(mode.observed["asset"]), "rhythm"].dropna()
    if rhythms.empty:
        return timedelta(0)
    return pd.Timedelta(rhythms.quantile(0.25, interpolation="lower")).to_pytimedelta()


def _horizon(mode: Mode, rhythm: timedelta, step: timedelta | None) -> tuple[timedelta, str]:
    given = mode.settings
    floors = [
        (step or timedelta(0), "which is the step"),
        (round_up(3 * rhythm), "to span a few readings"),
        (round_up(2 * (given.response_time or timedelta(0))), "to leave time to respond"),
    ]
    if given.pf_interval:
        return max([(given.pf_interval, "the P-F interval supplied"), *floors])
    if mode.failures.empty:
        return max([(7 * DAY, "for want of failures to go by"), *floors])
    failures = mode.failures.merge(mode.observed, on="asset")
    since = failures.groupby("asset")["time"].shift().fillna(failures["start"])
    life = max((failures["time"] - since).median().to_pytimedelta(), HOUR)
    nearest = min(ROUND_SPANS, key=lambda span: abs(np.log(span / (life / 20))))
    why = f"as the parts that failed had typically been watched for {say_duration(life)}"
    return max([(min(nearest, _LONGEST_UNASKED), why), *floors])


def longer_horizon(finding: Finding) -> tuple[timedelta, str] | None:
    """A horizon that covers the warnings, and why, where many came earlier than the one tried."""
    backtest = finding.backtest
    if not (finding.rules and backtest and backtest.too_early > backtest.caught / 5):
        return None
    horizon = round_up(backtest.warning(0.9) or finding.horizon)
    said = f"Chose a horizon of {say_duration(horizon)}, as warnings come that early."
    return (horizon, said) if horizon > finding.horizon else None
