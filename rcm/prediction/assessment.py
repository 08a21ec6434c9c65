"""The assets at risk now, and those that cannot be assessed."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd

from rcm.mining.rules import Values
from rcm.prediction.cases import OPEN, Watch, watch_batch
from rcm.prediction.results import SHORT_END, BlindSpot, Case, Finding, Model, Reading
from rcm.prediction.study import Mapper, Study
from rcm.records import TICK, time_of
from rcm.signals.grid import Grid
from rcm.signals.records import Indices
from rcm.signals.snapshots import Snapshots

_TREND_POINTS = 120


def case_key(asset: str, mode: str, opened: datetime) -> str:
    text = f"{asset}\n{mode}\n{opened.isoformat()}"
    return "RCM-" + hashlib.sha256(text.encode()).hexdigest()[:10].upper()


def watch_of(model: Model, since: int) -> Watch:
    rules = model.finding.rules
    signals = [signal for rule in rules for signal in rule.signals]
    return Watch.of([rule.rule for rule in rules], signals, model.profile, since)


def assess_mode(study: Study, model: Model, mapper: Mapper) -> tuple[list[Case], list[BlindSpot]]:
    """Reads only recent readings, but for the assets whose case may have opened before them."""
    cases: list[Case] = []
    spots: list[BlindSpot] = []
    assets = np.flatnonzero(study.watched_to == study.end)
    recent = study.end - 2 * _lead_in(study) * (study.step // TICK)
    for since in (recent, int(study.records.first.min(initial=recent)) - 1):
        watch = watch_of(model, since)
        part = study.recent(since, watch.signals)
        work = partial(_assess_batch, part, model.finding, watch)
        found = list(mapper(work, part.batches(watch.sensors, assets)))
        cases += [case for each in found for case in each[0]]
        spots += [spot for each in found for spot in each[1]]
        assets = np.concatenate([assets[:0], *(each[2] for each in found)])
    return cases, sorted(spots, key=lambda spot: spot.asset)


def _lead_in(study: Study) -> int:
    """The steps before a case's opening that its trend shows."""
    return max(3 * (study.horizon // study.step), 14)


def _assess_batch(
    study: Study, finding: Finding, watch: Watch, assets: Indices
) -> tuple[list[Case], list[BlindSpot], Indices]:
    """The cases, the blind spots, and the assets that need a longer look back to tell."""
    grid = study.grid(assets, study.watched_to[assets])
    snapshots = study.snapshots(grid, study.read(assets, watch.sensors), watch.profile)
    spans, columns = watch_batch(study, watch, snapshots, assets)
    still_open = np.stack([np.searchsorted(assets, spans.asset), spans.rule, spans.opened], axis=1)
    still_open = still_open[spans.closed == OPEN]
    # An earlier case has surely cleared after a horizon of running in which it was not carried on.
    sure_from = watch.since + _lead_in(study) * grid.step
    ran = snapshots.running & (grid.time >= watch.since) & (grid.time < sure_from)
    unsure = np.bincount(grid.asset[ran], minlength=len(assets)) < study.horizon // study.step
    unsure[still_open[still_open[:, 2] < sure_from, 0]] = True
    unsure &= grid.records.first < watch.since
    cases = [
        _case(study, finding, grid, columns, *c) for c in still_open.tolist() if not unsure[c[0]]
    ]
    settled = {*(case.asset for case in cases), *np.array(grid.records.assets)[unsure]}
    spots = [spot for spot in _blind_spots(study, watch, snapshots) if spot.asset not in settled]
    return cases, spots, assets[unsure]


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
    first = max(first, opening - _lead_in(study))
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
        act_by=time_of(opened) + (backtest.warning(SHORT_END) or study.step),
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
