"""The assets at risk now, and those that cannot be assessed."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd

from rcm.mining.rules import Values
from rcm.prediction.cases import OPEN, Watch, watch_batch
from rcm.prediction.results import BlindSpot, Case, Finding, Model, Reading
from rcm.prediction.study import Mapper, Study
from rcm.records import time_of
from rcm.signals.grid import Grid
from rcm.signals.records import Indices
from rcm.signals.snapshots import Snapshots

_SHORT_END = 0.1
_TREND_POINTS = 120


def case_key(asset: str, mode: str, opened: datetime) -> str:
    text = f"{asset}\n{mode}\n{opened.isoformat()}"
    return "RCM-" + hashlib.sha256(text.encode()).hexdigest()[:10].upper()


def watch_of(model: Model, since: int = -OPEN) -> Watch:
    rules = model.finding.rules
    signals = [signal for rule in rules for signal in rule.signals]
    return Watch.of([rule.rule for rule in rules], signals, model.profile, since)


def assess_mode(study: Study, model: Model, mapper: Mapper) -> tuple[list[Case], list[BlindSpot]]:
    watch = watch_of(model)
    in_service = np.flatnonzero(study.watched_to == study.end)
    work = partial(_assess_batch, study, model.finding, watch)
    parts = list(mapper(work, study.batches(watch.sensors, in_service)))
    return [case for part in parts for case in part[0]], [
        spot for part in parts for spot in part[1]
    ]


def _assess_batch(
    study: Study, finding: Finding, watch: Watch, assets: Indices
) -> tuple[list[Case], list[BlindSpot]]:
    # Nothing looks back across a failure or renewal, so only the current part's life is read.
    grid, since = study.current_lives(assets)
    snapshots = study.snapshots(grid, study.read(assets, watch.sensors, since), watch.profile)
    spans, columns = watch_batch(study, watch, snapshots, assets)
    cases = [
        _case(study, finding, grid, columns, int(np.searchsorted(assets, asset)), rule, opened)
        for asset, rule, opened in np.stack([spans.asset, spans.rule, spans.opened], axis=1)[
            spans.closed == OPEN
        ].tolist()
    ]
    at_risk = {case.asset for case in cases}
    spots = _blind_spots(study, watch, snapshots)
    return cases, [spot for spot in spots if spot.asset not in at_risk]


def _case(
    study: Study,
    finding: Finding,
    grid: Grid,
    columns: Mapping[str, Values],
    number: int,
    place: int,
    opened: int,
) -> Case:
    rule, backtest, asset = finding.rules[place], finding.backtest, grid.records.assets[number]
    assert backtest is not None  # rules come into force only through their backtest
    first, last = int(grid.starts[number]), int(grid.starts[number + 1]) - 1
    opening = last - (int(grid.time[last]) - opened) // grid.step
    first = max(first, opening - max(3 * (study.horizon // study.step), 14))
    rows = np.unique(np.append(np.linspace(first, last, _TREND_POINTS).astype(np.int64), opening))
    recent = {name: values[np.append(rows, opening)] for name, values in columns.items()}
    readings = []
    for check in rule.checks:
        *trend, value = (float(f"{v:.6g}") for v in check.condition.term.values(recent))
        readings.append(Reading(check, value, tuple(trend)))
    return Case(
        key=case_key(asset, study.mode, time_of(opened)),
        asset=asset,
        mode=study.mode,
        rule=rule.id,
        opened=time_of(opened),
        readings=tuple(readings),
        trend_times=tuple(map(time_of, grid.time[rows])),
        chance=(backtest.caught + 0.5) / (backtest.caught + backtest.false_alerts + 1),
        act_by=time_of(opened) + (backtest.warning(_SHORT_END) or study.step),
    )


def _blind_spots(study: Study, watch: Watch, snapshots: Snapshots) -> list[BlindSpot]:
    grid = snapshots.grid
    last = np.where(np.diff(grid.starts) > 0, grid.starts[1:] - 1, -1)
    sensors = sorted({name for rule in watch.rules for name in watch.sensors_of(rule)})
    fresh = {name: np.append(snapshots.fresh(name), False)[last] for name in sensors}
    read = study.coverage[study.coverage["sensor"].isin(sensors)]
    latest = dict(zip(zip(read["asset"], read["sensor"], strict=True), read["last"], strict=True))
    spots = []
    for number, asset in enumerate(grid.records.assets):
        if stale := tuple(name for name in sensors if not fresh[name][number]):
            times = [latest.get((asset, name)) for name in stale]
            oldest = None if None in times else pd.Series(times).min().to_pydatetime()
            spots.append(BlindSpot(asset, study.mode, stale, oldest))
    return spots
