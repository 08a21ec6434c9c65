"""Making a sample fit for a learner that expects independent rows and classes of like size."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rcm.mining.proposal import merit_alone
from rcm.mining.sample import Sample, Windows

# Successive snapshots are nearly alike, so a few stand for a window. Failing, then healthy.
POSITIONS = (8, 3)


def balanced(sample: Sample) -> Sample:
    """With the classes weighted halfway, on a log scale, from their true ratio to level.

    Left alone, a learner that counts errors ignores a rare class; made level, it floods the crew
    with alerts. The common class is weighted down, so that no evidence is made up.
    """
    sides = (sample.failing, sample.healthy)
    rare = min(sides, key=lambda side: side.weight * len(side))
    scale = min(rare.weight, 1) / math.sqrt(rare.weight / len(rare))
    failing, healthy = (replace(s, weight=scale * math.sqrt(s.weight / len(s))) for s in sides)
    return replace(sample, failing=failing, healthy=healthy)


def as_rows(sample: Sample) -> Sample:
    """Snapshots as rows, each with its window's class and a share of its window's weight."""
    failing, healthy = map(_rows, (sample.failing, sample.healthy), POSITIONS)
    return replace(sample, failing=failing, healthy=healthy)


def _rows(windows: Windows, most: int) -> Windows:
    _, count, positions = windows.values.shape
    if positions == 1:
        return windows
    taken, each, shown = min(most, positions), np.arange(count)[:, None], showing(windows)
    sizes = shown.sum(axis=1, keepdims=True).clip(1)
    # Evenly through each window, from a start that differs between windows.
    ranks = (np.arange(taken) * sizes // taken + each) % sizes
    chosen = np.argsort(~shown, axis=1, kind="stable")[each, ranks]
    values = windows.values.reshape(len(windows.names), -1, 1)
    rows = values.take((each * positions + chosen).ravel(), axis=1)
    return Windows(rows, windows.names, windows.weight / taken)


def showing(windows: Windows) -> NDArray[np.bool_]:
    """For each window and position, whether any column has a value."""
    return ~np.isnan(np.fmax.reduce(windows.values, axis=0))


def thinned(sample: Sample, most_failing: int, most_healthy: int) -> Sample:
    failing, healthy = sample.failing.thinned(most_failing), sample.healthy.thinned(most_healthy)
    return replace(sample, failing=failing, healthy=healthy)


def most_telling(sample: Sample, most: int) -> Sample:
    """With only the columns that say most by themselves."""
    if len(sample.columns) <= most:
        return sample
    best = np.sort(np.argsort(-merit_alone(sample), kind="stable")[:most])
    return sample.only([sample.columns[place].name for place in best])
