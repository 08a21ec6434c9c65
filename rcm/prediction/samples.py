"""Each fold's signals at its windows, gathered a batch of assets at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rcm.mining.sample import Column, Sample
from rcm.prediction.folds import Fold
from rcm.prediction.leaks import untrusted_steps
from rcm.prediction.roles import RAISES_CASES
from rcm.prediction.study import Mapper, Study
from rcm.prediction.windows import Windows, every_position
from rcm.signals.records import Indices
from rcm.signals.signal import Signal
from rcm.signals.snapshots import sensors_needed

_FEW_POSITIONS = 8
_MANY_POSITIONS = 32
_TIERS = {"mean": 0, "events": 0, "state": 0, "rise": 0, "age": 0, "category": 0, "attribute": 0}


@dataclass(frozen=True)
class Budget:
    """Past these, windows are sampled. Failures are kept far longer than healthy time."""

    values: int = 8_000_000
    failing: int = 2_000
    least_healthy: int = 3_000


@dataclass(frozen=True)
class Training:
    """A sample, and for the windows in it, failing first: where, when, how old and how full."""

    fold: Fold
    sample: Sample
    windows: Windows
    age: NDArray[np.float32]
    fill: Indices


@dataclass(frozen=True)
class _Draw:
    fold: Fold
    windows: Windows
    positions: Indices
    weight: float


def gather(study: Study, folds: Sequence[Fold], budget: Budget, mapper: Mapper) -> list[Training]:
    draws = [_draw(study, fold, budget) for fold in folds]
    sensors = sorted({name for f in folds for name in sensors_needed(f.signals, f.profile)})
    batches = study.batches(sensors, np.unique(np.concatenate([d.windows.asset for d in draws])))
    fillers = [_Filler(draw) for draw in draws]
    for parts in mapper(partial(_gather_batch, study, draws, sensors), batches):
        for filler, part in zip(fillers, parts, strict=True):
            filler.add(*part)
    return [fillers.pop(0).training(study) for _ in folds]


def _draw(study: Study, fold: Fold, budget: Budget) -> _Draw:
    windows = fold.windows
    positions = every_position(study)[untrusted_steps(study.horizon, study.step) :]
    room = budget.values // max(len(fold.signals), 1)
    count = min(len(positions), _MANY_POSITIONS, max(room // max(len(windows), 1), _FEW_POSITIONS))
    positions = positions[np.linspace(0, len(positions), count, endpoint=False).astype(np.int64)]
    random, chosen, shares = np.random.default_rng(0), [], []
    most_healthy = max(room // count, budget.least_healthy)
    for side, most in ((windows.failing, budget.failing), (~windows.failing, most_healthy)):
        rows = np.flatnonzero(side)
        chosen.append(random.choice(rows, min(most, len(rows)), replace=False))
        shares.append(min(most / max(len(rows), 1), 1))
    return _Draw(
        fold, windows.only(np.sort(np.concatenate(chosen))), positions, shares[0] / shares[1]
    )


def _gather_batch(
    study: Study, draws: Sequence[_Draw], sensors: Sequence[str], assets: Indices
) -> list[tuple[NDArray[np.float32], NDArray[np.float32], Indices]]:
    traces, parts = study.read(assets, sensors), []
    for draw in draws:
        fold = draw.fold
        grid = study.grid(assets, np.minimum(study.records.last[assets], fold.known))
        snapshots = study.snapshots(grid, traces, fold.profile)
        rows = draw.windows.of_batch(assets).rows(grid, draw.positions)
        values = snapshots.values([*fold.signals, Signal("age", "renewal")], rows.ravel())
        values = values.reshape(len(values), *rows.shape)
        # A snapshot shows something if a sensor has a value, or no sensor could have had one.
        sensed = [place for place, signal in enumerate(fold.signals) if signal.from_sensor]
        shown = ~np.isnan(values[-1])
        if sensed and study.by_sensors:
            first = {fold.signals[place].source: place for place in reversed(sensed)}
            shown &= ~np.isnan(values[list(first.values())]).all(axis=0)
        parts.append((values[:-1], np.fmax.reduce(values[-1], axis=1), shown.sum(axis=1)))
    return parts


class _Filler:
    """Puts each batch's windows straight into their place, so that no second copy is made."""

    def __init__(self, draw: _Draw) -> None:
        self._draw, self._done = draw, 0
        failing, signals = draw.windows.failing, len(draw.fold.signals)
        self._sides = [
            np.empty((signals, side.sum(), len(draw.positions)), np.float32)
            for side in (failing, ~failing)
        ]
        self._used = [0, 0]
        self._age, self._fill = np.empty(len(failing), np.float32), np.empty(len(failing), np.int64)

    def add(self, values: NDArray[np.float32], age: NDArray[np.float32], fill: Indices) -> None:
        span = slice(self._done, self._done + len(age))
        self._done, self._age[span], self._fill[span] = span.stop, age, fill
        failing = self._draw.windows.failing[span]
        for number, side in enumerate((failing, ~failing)):
            part, used = values.compress(side & (fill > 0), axis=1), self._used[number]
            self._sides[number][:, used : used + part.shape[1]] = part
            self._used[number] += part.shape[1]

    def training(self, study: Study) -> Training:
        draw, (failing, healthy) = self._draw, self._used
        rows = np.flatnonzero(self._fill)
        rows = rows[np.argsort(~draw.windows.failing[rows], kind="stable")]
        columns = _columns(study, draw.fold)
        sample = Sample.of(
            columns, self._sides[0][:, :failing], self._sides[1][:, :healthy], draw.weight
        )
        sample = replace(sample, screened_share=draw.fold.screened_share)
        return Training(
            draw.fold, sample, draw.windows.only(rows), self._age[rows], self._fill[rows]
        )


def _columns(study: Study, fold: Fold) -> list[Column]:
    roles, spans = study.roles, sorted({s.span for s in fold.signals if s.kind == "mean"})
    paired = {spans[0], spans[len(spans) // 2]} if spans else set()
    columns = []
    for signal in fold.signals:
        corrected = signal.corrected_for == fold.profile.drivers_of(signal.source)
        pairs = signal.kind in ("mean", "level") and signal.span in paired and corrected
        raw = signal.kind in ("mean", "highest", "lowest") and not signal.corrected_for
        columns.append(
            Column(
                signal.name,
                signal.source,
                flag=signal.flag,
                tier=_TIERS.get(signal.kind, 1) + bool(signal.corrected_for),
                family=f"{signal.kind} {signal.span}" if pairs else None,
                leads=roles.of(signal, fold.profile) in RAISES_CASES,
                limits=roles.settings(signal.source).limits if raw else (),
            )
        )
    return columns
