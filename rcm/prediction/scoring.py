"""Scoring cases against failures, one failure at a time.

A failure is caught when a case holds at a snapshot within the horizon before it and since the
previous failure. Any other snapshot at which a case holds is a false alert, counted once a horizon,
so a rule that is always on cannot score well. One whose horizon runs past the data is not judged.
"""

from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np
from scipy.special import bdtrc

from rcm.durations import YEAR
from rcm.prediction.cases import OPEN, Spans
from rcm.prediction.results import Backtest
from rcm.prediction.study import Study
from rcm.records import TICK
from rcm.signals.records import Marks, Ticks

Warnings = dict[tuple[int, int], timedelta]  # by asset and the failure's tick


@dataclass
class _Tally:
    warnings: Warnings = field(default_factory=dict)
    false_alerts: int = 0
    too_early: int = 0
    pre_empted: int = 0
    covered: int = 0  # the ticks at which a failure would have counted as caught


def score(study: Study, spans: Spans, since: int) -> tuple[Backtest, Warnings]:
    """Judges the time after the tick `since`."""
    tally, count = _Tally(), len(study.judged_from)
    failures, planned = study.failures.starts(count), study.planned.starts(count)
    own = Marks(spans.asset, spans.opened).starts(count)
    for asset in np.unique(spans.asset).tolist():
        cases = slice(own[asset], own[asset + 1])
        _score_asset(
            study, tally, asset, since,
            (spans.opened[cases], spans.closed[cases], spans.stopped[cases]),
            study.failures.time[failures[asset] : failures[asset + 1]],
            study.planned.time[planned[asset] : planned[asset + 1]],
        )  # fmt: skip
    judged = study.judged_failures.where(study.judged_failures.time > since)
    keys = zip(judged.asset.tolist(), judged.time.tolist(), strict=True)
    warnings = {key: tally.warnings[key] for key in keys if key in tally.warnings}
    watched = (study.records.last - np.maximum(study.judged_from, since)).clip(0)
    exposure = max(float(watched.sum(dtype=np.float64)), 1.0)
    chance = min(tally.covered / exposure, 1.0)
    backtest = Backtest(
        failures=len(judged),
        caught=len(warnings),
        false_alerts=tally.false_alerts,
        too_early=tally.too_early,
        pre_empted=tally.pre_empted,
        asset_years=exposure / (YEAR // TICK),
        warnings=tuple(warnings.values()),
        chance_caught=chance * len(judged),
        chance_p=float(bdtrc(len(warnings) - 1, len(judged), chance)) if warnings else 1.0,
    )
    return backtest, warnings


def _score_asset(
    study: Study,
    tally: _Tally,
    asset: int,
    since: int,
    cases: tuple[Ticks, Ticks, Ticks],
    failures: Ticks,
    planned: Ticks,
) -> None:
    horizon, step = study.horizon // TICK, study.step // TICK
    opened, closed, stopped = cases
    sizes = (-(-(np.minimum(closed, study.end) - opened) // step)).clip(0)
    case = np.repeat(np.arange(len(sizes)), sizes)
    held = opened[case] + (np.arange(len(case)) - np.repeat(np.cumsum(sizes) - sizes, sizes)) * step
    judged = (held >= max(since, study.judged_from[asset])) & ~np.isin(held, failures)
    held, case = held[judged], case[judged]
    tally.covered += int(np.minimum(np.diff(held, append=study.end), horizon).sum())

    following = np.append(failures, OPEN)[np.searchsorted(failures, held)]
    catches = following <= held + horizon
    times, first = np.unique(following[catches], return_index=True)
    for time, number in zip(times.tolist(), case[catches][first].tolist(), strict=True):
        # An asset that stood still until its failure was logged had failed when it stopped.
        failed = min(time, int(stopped[number])) if closed[number] >= time else time
        tally.warnings[asset, time] = (failed - int(opened[number])) * TICK

    false = np.flatnonzero(~catches & (held <= study.end - horizon))
    alerts, place = held[false], 0
    while place < len(alerts):
        now, row = alerts[place], false[place]
        tally.false_alerts += 1
        if following[row] < OPEN and closed[case[row]] >= following[row]:
            tally.too_early += 1
        elif ((planned > now) & (planned <= now + horizon)).any():
            tally.pre_empted += 1
        place = int(np.searchsorted(alerts, now + horizon))
