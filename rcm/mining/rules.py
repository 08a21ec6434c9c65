"""Rules as data: thresholds on columns, or on a few columns combined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float32]
Operation = Literal["", "-", "*", "/", "+"]
Operator = Literal[">=", "<="]

_ARITHMETIC = {"-": np.subtract, "*": np.multiply, "/": np.divide}


@dataclass(frozen=True, order=True)
class Term:
    """A column; the difference, product or ratio of two; or one `plus` multiples of others."""

    column: str
    operation: Operation = ""
    other: str = ""
    plus: tuple[tuple[float, str], ...] = ()  # weight and column, for the operation "+"

    @property
    def columns(self) -> tuple[str, ...]:
        if self.operation in _ARITHMETIC:
            return (self.column, self.other)
        return (self.column, *(name for _, name in self.plus))

    def values(self, columns: Mapping[str, Values]) -> Values:
        if self.operation in _ARITHMETIC:
            with np.errstate(all="ignore"):
                return _ARITHMETIC[self.operation](columns[self.column], columns[self.other])
        added = (np.float32(weight) * columns[name] for weight, name in self.plus)
        return reduce(np.add, added, columns[self.column])

    def written(self, parts: Sequence[str], times: str = "*") -> str:
        """As a formula, with one of the `parts` standing for each column."""
        if self.operation in _ARITHMETIC:
            return f" {self.operation.replace('*', times)} ".join(parts)
        text = parts[0]
        for (weight, _), part in zip(self.plus, parts[1:], strict=True):
            factor = "" if abs(weight) == 1 else f"{say_number(abs(weight))} {times} "
            text += f" {'-' if weight < 0 else '+'} {factor}{part}"
        return text


@dataclass(frozen=True, order=True)
class Condition:
    """An item. A flag column holds 1 or 0, so `>= 1` means "is" and `<= 0` means "is not"."""

    term: Term
    operator: Operator
    threshold: float

    @property
    def sign(self) -> int:
        return 1 if self.operator == ">=" else -1

    def holds(self, columns: Mapping[str, Values]) -> NDArray[np.bool_]:
        """Never true of a blank. Compares in single precision, as the search did."""
        values, threshold = self.term.values(columns), np.float32(self.threshold)
        return values >= threshold if self.operator == ">=" else values <= threshold


@dataclass(frozen=True)
class Rule:
    """Holds where all its conditions, of which there is at least one, hold together."""

    conditions: tuple[Condition, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for c in self.conditions for name in c.term.columns))

    def holds(self, columns: Mapping[str, Values]) -> NDArray[np.bool_]:
        return reduce(np.logical_and, (condition.holds(columns) for condition in self.conditions))


def say_number(value: float) -> str:
    """The shortest spelling that gives the same single-precision number back."""
    if value and not 1e-5 <= abs(value) < 1e12:
        return np.format_float_scientific(np.float32(value), trim="-")
    return np.format_float_positional(np.float32(value + 0.0), trim="-")
