"""Chart geometry, which the `chart` macro draws.

Places are in thousandths of the plot's width and height from its top left, so that a chart fills
any width while its text and strokes keep their size.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rcm.report.words import number

Floats = NDArray[np.float64]
Shape = Literal["line", "area", "dots"]
Tone = Literal["healthy", "failing", "plain"]

_SIDE = 1000


@dataclass(frozen=True)
class Tick:
    at: float
    label: str


@dataclass(frozen=True)
class Layer:
    shape: Shape
    tone: Tone
    path: str
    legend: str = ""


@dataclass(frozen=True)
class Chart:
    label: str  # what it shows, for those who cannot see it
    layers: tuple[Layer, ...]
    x_ticks: tuple[Tick, ...]
    y_ticks: tuple[Tick, ...]
    x_title: str = ""
    x_marks: tuple[Tick, ...] = ()  # labelled lines across the plot, such as a threshold
    y_marks: tuple[Tick, ...] = ()
    height: int = 150  # pixels


@dataclass(frozen=True)
class Scale:
    """From values to places. `start` lies at the left, or at the top."""

    start: float
    end: float
    warp: Callable[[Floats], Floats] = np.positive

    @classmethod
    def around(cls, values: ArrayLike, upright: bool = False, margin: float = 0.06) -> "Scale":
        """A scale that holds every finite value. An upright one rises up the page."""
        finite = np.asarray(values, float)[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        room = margin * (high - low) if high > low else 0.1 * abs(high) or 1.0
        return cls(high + room, low - room) if upright else cls(low - room, high + room)

    def __call__(self, values: ArrayLike) -> Floats:
        with np.errstate(all="ignore"):
            start, end = self.warp(np.array([self.start, self.end], float))
            places = _SIDE * (self.warp(np.asarray(values, float)) - start) / (end - start)
        return np.clip(places, 0, _SIDE)

    def tick(self, value: float, label: str) -> Tick:
        return Tick(round(float(self(value)), 1), label)

    def holds(self, value: float) -> bool:
        return min(self.start, self.end) <= value <= max(self.start, self.end)

    def ticks(
        self, most: int = 5, say: Callable[[float], str] | None = None, least_step: float = 0
    ) -> tuple[Tick, ...]:
        """At round values."""
        low, high = sorted((self.start, self.end))
        rough = max((high - low) / most, least_step)
        power = 10.0 ** math.floor(math.log10(rough))
        step = power * next(each for each in (1, 2, 5, 10) if each * power >= rough)
        values = (n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1))
        return tuple(self.tick(value, (say or axis_number)(value)) for value in values)


def axis_number(value: float) -> str:
    """A round number is shortened, as in 250k. Any other keeps the digits that set it apart."""
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 1e4) and float(f"{value:.4g}") == value:
            return number(value / size, 4) + letter
    return number(value, 9)


def line(x: Floats, y: Floats, tone: Tone, legend: str = "") -> Layer:
    """Broken where a value is not known. A lone point still shows."""
    runs = (_points(x[run], y[run]) for run in _known_runs(y))
    return Layer("line", tone, "".join(f"M{' '.join(run)}h0" for run in runs), legend)


def area(x: Floats, low: Floats, high: Floats, tone: Tone, legend: str = "") -> Layer:
    outlines = (
        _points(np.append(x[run], x[run][::-1]), np.append(low[run], high[run][::-1]))
        for run in _known_runs(low + high)
    )
    return Layer("area", tone, "".join(f"M{' '.join(each)}z" for each in outlines), legend)


def dots(x: Floats, y: Floats, tone: Tone, legend: str = "") -> Layer:
    """Points that fall on one another are drawn once, which bounds the size of the page."""
    known = np.isfinite(x + y)
    points = dict.fromkeys(_points(x[known], y[known]))
    return Layer("dots", tone, "".join(f"M{point}h0" for point in points), legend)


def _points(x: Floats, y: Floats) -> Iterable[str]:
    return (f"{a:.0f},{b:.0f}" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def _known_runs(values: Floats) -> list[slice]:
    edges = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2).tolist()]
