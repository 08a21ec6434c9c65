"""Rules as data: thresholds on columns, or on two columns combined."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float32]
Operation = Literal["", "-", "*", "/"]
Operator = Literal[">=", "<="]

_ARITHMETIC = {"-": np.subtract, "*": np.multiply, "/": np.divide}


@dataclass(frozen=True, order=True)
class Term:
    """A column, or the difference, product or ratio of two."""

    column: str
    operation: Operation = ""
    other: str = ""

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column, self.other) if self.operation else (self.column,)

    def values(self, columns: Mapping[str, Values]) -> Values:
        if not self.operation:
            return columns[self.column]
        with np.errstate(all="ignore"):
            return _ARITHMETIC[self.operation](columns[self.column], columns[self.other])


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
