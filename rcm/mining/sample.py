"""What a learner learns from: failing and healthy windows of named columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rcm.mining.rules import Condition, Rule, Values


@dataclass(frozen=True)
class Column:
    name: str
    source: str  # what it was derived from; the search spreads its effort across sources
    flag: bool = False  # holds only 1, 0 and blanks
    tier: int = 0  # 0 is plainest; a higher tier has to show more to be chosen
    family: str | None = None  # two columns of one family may be subtracted, multiplied or divided
    leads: bool = True  # every rule needs a column that leads; the others only narrow it
    limits: tuple[float, ...] = ()  # thresholds to prefer, where they predict as well


@dataclass(frozen=True)
class Windows:
    """The windows of one class. A table's rows are windows with one position."""

    values: Values  # column, window, position; C order; NaN is a blank
    names: tuple[str, ...]
    weight: float = 1.0  # how many windows each stands for, when they are a sample

    def __len__(self) -> int:
        return self.values.shape[1]

    @cached_property
    def columns(self) -> Mapping[str, Values]:
        return dict(zip(self.names, self.values, strict=True))

    def holds(self, conditions: Sequence[Condition]) -> NDArray[np.bool_]:
        """For each window and position, whether all the conditions hold."""
        if not conditions:
            return np.ones(self.values.shape[1:], bool)
        return Rule(tuple(conditions)).holds(self.columns)

    def hit(self, *rules: Rule) -> NDArray[np.bool_]:
        """For each window, whether any of the rules holds anywhere in it."""
        hit = np.zeros(len(self), bool)
        for rule in rules:
            hit |= rule.holds(self.columns).any(axis=1)
        return hit

    def thinned(self, most: int) -> "Windows":
        if len(self) <= most:
            return self
        chosen = np.sort(np.random.default_rng(0).choice(len(self), most, replace=False))
        return Windows(self.values.take(chosen, axis=1), self.names, self.weight * len(self) / most)


@dataclass(frozen=True)
class Sample:
    columns: tuple[Column, ...]
    failing: Windows
    healthy: Windows
    screened_share: float = 1.0  # of the columns that were looked at, those that are here

    @classmethod
    def of(
        cls, columns: Sequence[Column], failing: Values, healthy: Values, weight: float = 1.0
    ) -> "Sample":
        """`weight` is how many healthy windows each of those given stands for."""
        names = tuple(column.name for column in columns)
        return cls(
            tuple(columns),
            Windows(np.ascontiguousarray(failing, np.float32), names),
            Windows(np.ascontiguousarray(healthy, np.float32), names, weight),
        )

    @cached_property
    def column(self) -> Mapping[str, Column]:
        return {column.name: column for column in self.columns}

    def only(self, names: Sequence[str]) -> "Sample":
        places = [self.failing.names.index(name) for name in names]
        columns = [self.columns[place] for place in places]
        failing, healthy = self.failing.values[places], self.healthy.values[places]
        return Sample.of(columns, failing, healthy, self.healthy.weight)

    def leads(self, conditions: Sequence[Condition]) -> bool:
        return any(self.column[name].leads for c in conditions for name in c.term.columns)
