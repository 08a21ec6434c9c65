"""From a table of numbers, text and blanks to the columns that rules are made of, and back."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from rcm.mining.binning import entropy_cuts, quantile_cuts
from rcm.mining.cells import holds_numbers, numbers_of, texts_of
from rcm.mining.rules import Condition, Rule, Term, Values, say_number
from rcm.mining.sample import Column, Sample

Bins = Literal["thresholds", "entropy", "quantile"]

MOST_VALUES = 200  # of one text column
_MOST_VALUE_CELLS = 250_000_000  # a gigabyte, for the values of all text columns in all rows
_LEAST_VALUES = 5
_LEAST_ROWS = 3  # with a value, or blank, for that to be an item
_GLIMPSE = 500


@dataclass(frozen=True)
class Feature:
    """One encoded column. All but a "number" hold 1, 0, or NaN where they cannot tell."""

    name: str
    source: str  # the user's column
    kind: Literal["number", "flag", "value", "range", "blank number", "blank text"]
    value: str = ""
    opposite: str = ""  # the other value, where the text has only two
    low: float | None = None  # a range is low <= x < high
    high: float | None = None
    limits: tuple[float, ...] = ()

    @property
    def column(self) -> Column:
        family = "" if self.kind == "number" else None
        return Column(self.name, self.source, family is None, family=family, limits=self.limits)

    @property
    def is_either_or(self) -> bool:
        """Whether its 0 names one thing, as its 1 does."""
        return self.kind == "flag" or bool(self.opposite)

    def say(self, holds: bool) -> str:
        if self.kind == "flag":
            return f"{self.source} is {int(holds)}"
        if self.kind == "range":
            return self._say_range(holds)
        if self.opposite and not holds:
            return f"{self.source} is {self.opposite}"
        return f"{self.source} is {'' if holds else 'not '}{self.value or 'missing'}"

    def _say_range(self, holds: bool) -> str:
        ends = [say_number(end) for end in (self.low, self.high) if end is not None]
        if len(ends) == 1:
            return f"{self.source} {'>=' if holds == (self.high is None) else '<'} {ends[0]}"
        inside = f"{ends[0]} <= {self.source} < {ends[1]}"
        return inside if holds else f"not ({inside})"


@dataclass(frozen=True)
class Encoder:
    """Fitted on training rows. Frames given to it have distinct text as their column names."""

    features: tuple[Feature, ...]
    left_out: tuple[str, ...] = ()

    @classmethod
    def fit(
        cls,
        frame: pd.DataFrame,
        labels: ArrayLike,
        bins: Bins = "thresholds",
        limits: Mapping[str, Sequence[float]] | None = None,
    ) -> "Encoder":
        """With "thresholds" numbers stay numbers; otherwise every feature is 1, 0 or blank."""
        classes = pd.factorize(np.asarray(labels))[0] if bins == "entropy" else np.empty(0, np.intp)
        features: list[Feature] = []
        left_out = []
        text_cells = len(frame) * sum(dtype.kind not in "iufb" for dtype in frame.dtypes)
        most = min(max(_MOST_VALUE_CELLS // max(text_cells, 1), _LEAST_VALUES), MOST_VALUES)
        for source in frame.columns:
            column = frame[source]
            if column.dtype.kind in "mM":
                left_out.append(f"{source}, which holds times")
            elif holds_numbers(column):
                own = tuple(map(float, (limits or {}).get(source, ())))
                features += _number_features(source, numbers_of(column), classes, bins, own)
            else:
                found, omitted = _text_features(source, column, most)
                features += found
                left_out += [f"the {omitted:,} rarest values of {source}"] * bool(omitted)
        return cls(tuple(_named(features, frame.columns)), tuple(left_out))

    @cached_property
    def feature(self) -> Mapping[str, Feature]:
        return {feature.name: feature for feature in self.features}

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(feature.column for feature in self.features)

    def only(self, names: Collection[str]) -> "Encoder":
        """An encoder that reads no more of a table than these features need."""
        return replace(self, features=tuple(f for f in self.features if f.name in names))

    def matrix(self, frame: pd.DataFrame) -> Values:
        """A row for each feature and a column for each of the frame's rows."""
        matrix = np.empty((len(self.features), len(frame)), np.float32)
        rows = iter(matrix)
        with np.errstate(over="ignore"):
            for source, features in groupby(self.features, lambda feature: feature.source):
                for values in _encoded(frame[source], list(features)):
                    next(rows)[:] = values
        return matrix

    def values(self, frame: pd.DataFrame) -> dict[str, Values]:
        """Each feature by name, as `Rule.holds` takes them."""
        return dict(zip(self.feature, self.matrix(frame), strict=True))

    def sample(self, frame: pd.DataFrame, target: NDArray[np.bool_]) -> Sample:
        return sample_of(self.columns, self.matrix(frame), target)

    def sources(self, rule: Rule) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.feature[name].source for name in rule.columns))

    def say(self, rule: Rule) -> str:
        """The rule in the user's column names."""
        return " and ".join(map(self.say_condition, self.as_said(rule)))

    def as_said(self, rule: Rule) -> list[Condition]:
        """The conditions in the table's order, with no difference compared to a negative."""
        order = list(self.feature)
        upright = map(_upright, rule.conditions)
        return sorted(upright, key=lambda c: (order.index(c.term.column), c.term, -c.sign))

    def say_condition(self, condition: Condition) -> str:
        term = condition.term
        if (feature := self.feature[term.column]).kind != "number":
            return feature.say(condition.operator == ">=")
        subject = term.written(term.columns)
        return f"{subject} {condition.operator} {say_number(condition.threshold)}"

    def to_data(self) -> dict[str, Any]:
        """In JSON's types."""
        return asdict(self)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Encoder":
        features = (Feature(**{**f, "limits": tuple(f["limits"])}) for f in data["features"])
        return cls(tuple(features), tuple(data["left_out"]))


def sample_of(columns: Sequence[Column], matrix: Values, target: NDArray[np.bool_]) -> Sample:
    failing, healthy = (matrix.compress(rows, axis=1)[:, :, None] for rows in (target, ~target))
    return Sample.of(columns, failing, healthy)


def _upright(condition: Condition) -> Condition:
    """`b - a <= 8` in place of `a - b >= -8`."""
    term = condition.term
    if term.operation != "-" or condition.threshold >= 0:
        return condition
    turned = Term(term.other, "-", term.column)
    return Condition(turned, "<=" if condition.sign > 0 else ">=", -condition.threshold)


def _number_features(
    source: str,
    values: NDArray[np.number],
    classes: NDArray[np.intp],
    bins: Bins,
    limits: tuple[float, ...],
) -> list[Feature]:
    blanks = int(np.count_nonzero(np.isnan(values)))
    missing = [Feature("", source, "blank number")] * (_LEAST_ROWS <= blanks < len(values))
    if blanks == len(values):
        return []
    if _only_ones_and_zeros(values[:_GLIMPSE]) and _only_ones_and_zeros(values):
        return [Feature(source, source, "flag"), *missing]
    if bins == "thresholds":
        return [Feature(source, source, "number", limits=limits), *missing]
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    cuts = entropy_cuts(single, classes) if bins == "entropy" else quantile_cuts(single)
    ends = [None, *sorted({*cuts, *limits}), None]
    spans = list(pairwise(ends)) if len(ends) > 2 else []
    return [*(Feature("", source, "range", low=low, high=high) for low, high in spans), *missing]


def _only_ones_and_zeros(values: NDArray[np.number]) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def _text_features(source: str, column: pd.Series, most: int) -> tuple[list[Feature], int]:
    """Also the number of values that were common enough but are past the limit."""
    codes, texts = texts_of(column)
    blanks, *counts = np.bincount(codes + 1, minlength=len(texts) + 1).tolist()
    missing = [Feature("", source, "blank text")] * (_LEAST_ROWS <= blanks < len(codes))
    if len(texts) == 2:
        opposite, value = sorted(texts)
        return [Feature("", source, "value", value, opposite), *missing], 0
    common = sorted((-n, text) for n, text in zip(counts, texts, strict=True) if n >= _LEAST_ROWS)
    kept = sorted(text for _, text in common[:most]) if len(texts) > 1 else []
    omitted = max(len(common) - most, 0)
    return [*(Feature("", source, "value", text) for text in kept), *missing], omitted


def _named(features: Sequence[Feature], sources: Collection[str]) -> Iterator[Feature]:
    taken = set(sources)
    for feature in features:
        name = feature.name
        if not name:
            name = feature.say(True)
            while name in taken:
                name += "'"
        taken.add(name)
        yield replace(feature, name=name)


def _encoded(column: pd.Series, features: Sequence[Feature]) -> Iterator[NDArray[Any]]:
    if features[0].kind in ("value", "blank text"):
        codes, texts = texts_of(column)
        spelt = np.array(texts, object)
        for feature in features:
            if feature.kind == "blank text":
                yield codes < 0
                continue
            otherwise = np.where(spelt == feature.opposite, 0, np.nan) if feature.opposite else 0
            yield np.append(np.where(spelt == feature.value, 1, otherwise), np.nan)[codes]
        return
    values = numbers_of(column)
    for feature in features:
        if feature.kind == "range":
            single = values.astype(np.float32)
            inside = np.ones(len(single), bool) if feature.low is None else single >= feature.low
            inside &= True if feature.high is None else single < feature.high
            yield np.where(np.isnan(single), np.nan, inside)
        else:
            yield np.isnan(values) if feature.kind == "blank number" else values
