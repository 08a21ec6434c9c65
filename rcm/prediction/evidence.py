"""What a model's rules show on all its training windows, and in the run-up to failures."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rcm.durations import DAY
from rcm.mining.fisher import Table
from rcm.mining.judge import Judged
from rcm.mining.rules import Rule, Values
from rcm.prediction.cases import Watch
from rcm.prediction.results import Band, ModeRule
from rcm.prediction.roles import strongest
from rcm.prediction.samples import Training
from rcm.prediction.sentences import check_of
from rcm.prediction.study import Mapper, Study
from rcm.prediction.windows import Windows, every_position
from rcm.signals.records import Indices
from rcm.signals.traces import spaced

_RUN_UP_POINTS = 30


@dataclass(frozen=True)
class Evidence:
    rules: list[ModeRule]
    hits: dict[tuple[int, int], tuple[str, ...]]  # by a failure's asset and tick: the rules' ids
    run_up_days: tuple[float, ...]


def weigh(study: Study, training: Training, found: Sequence[Judged], mapper: Mapper) -> Evidence:
    """Counts at every snapshot, whatever was sampled to find the rules."""
    fold, longest = training.fold, max(2 * study.horizon // study.step, 7)
    run_up = np.unique(np.linspace(0, longest, _RUN_UP_POINTS).round().astype(np.int64))[::-1]
    if not found:
        return Evidence([], {}, ())
    watch = Watch.of([judged.rule for judged in found], fold.signals, fold.profile, 0)
    work = partial(_weigh_batch, study, watch, fold.windows, run_up)
    parts = list(mapper(work, study.batches(watch.sensors)))
    hits, shown = (np.concatenate([part[place] for part in parts], axis=-1) for place in (0, 1))
    before = {name: np.concatenate([part[2][name] for part in parts]) for name in parts[0][2]}
    failing, rules = fold.windows.failing, []
    for judged, hit in zip(found, hits, strict=True):
        a, b = int((hit & failing).sum()), int((hit & ~failing).sum())
        table = Table(a, b, int(failing.sum()) - a, int((~failing & (shown | hit)).sum()) - b)
        own = {name: values[hit[failing]] for name, values in before.items()}
        rules.append(_described(study, training, replace(judged, table=table), own))
    keys = zip(
        fold.windows.asset[failing].tolist(), fold.windows.end[failing].tolist(), strict=True
    )
    ids = [tuple(r.id for r, h in zip(rules, hit, strict=True) if h) for hit in hits.T[failing]]
    days = (run_up + 1) * (study.step / DAY)
    return Evidence(rules, dict(zip(keys, ids, strict=True)), tuple(days.tolist()))


def _weigh_batch(
    study: Study, watch: Watch, windows: Windows, run_up: Indices, assets: Indices
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], dict[str, Values]]:
    grid, windows = study.grid(assets), windows.of_batch(assets)
    snapshots = study.snapshots(grid, study.read(assets, watch.sensors), watch.profile)
    # Row -1, which stands for no snapshot, is blank.
    values = snapshots.values(watch.signals, np.append(np.arange(len(grid)), -1))
    columns = {signal.name: row for signal, row in zip(watch.signals, values, strict=True)}
    rows = windows.rows(grid, every_position(study))
    hits = np.array([rule.holds(columns)[rows].any(axis=1) for rule in watch.rules])
    shown = np.isfinite(np.fmax.reduce(values))[rows].sum(axis=1) > 0
    last = rows[windows.failing, :1]
    life = np.append(grid.life_start, len(grid))[last]
    before = np.where(last - run_up >= life, last - run_up, -1)
    return hits, shown, {name: row[before] for name, row in columns.items()}


def _described(
    study: Study, training: Training, judged: Judged, before: Mapping[str, Values]
) -> ModeRule:
    fold, table, roles = training.fold, judged.table, study.roles
    signals = {signal.name: signal for signal in fold.signals}
    checks = [
        replace(
            check_of(condition, signals, roles),
            healthy=_band(condition.term.values(training.sample.healthy.columns).ravel()),
            run_up=tuple(map(_band, condition.term.values(before).T)),
        )
        for condition in judged.rule.conditions
    ]
    checks.sort(key=lambda check: (not check.signals[0].from_sensor, not check.signals[0].span))
    used = [signal for check in checks for signal in check.signals]
    return ModeRule(
        id=rule_id(study.mode, judged.rule),
        mode=study.mode,
        text=" and ".join(check.text for check in checks),
        sources=tuple(dict.fromkeys(n for s in used for n in (s.source, *s.corrected_for))),
        role=strongest(roles.of(signal, fold.profile) for signal in used),
        caught=table.a,
        missed=table.c,
        false_alerts=table.b,
        quiet=table.d,
        log_p=table.log_p,
        ccr=table.ccr,
        interest=table.interest,
        strength=table.strength,
        log_tried=judged.log_tried,
        checks=tuple(checks),
    )


def rule_id(mode: str, rule: Rule) -> str:
    parts = [mode] + [
        f"{c.term.column}{c.term.operation}{c.term.other}{c.term.plus or ''}"
        f"{c.operator}{c.threshold:.7g}"
        for c in sorted(rule.conditions)
    ]
    return "R-" + hashlib.sha256("\n".join(parts).encode()).hexdigest()[:6].upper()


def _band(values: Values) -> Band | None:
    values = spaced(values[np.isfinite(values)], 20_000)
    if not len(values):
        return None
    low, middle, high = (float(f"{value:.6g}") for value in np.quantile(values, (0.1, 0.5, 0.9)))
    return low, middle, high
