"""Columns that no rule should use: identifiers, and those that give the target away."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rcm.mining.cells import spell
from rcm.mining.fisher import Table
from rcm.prediction.tables.labelled import Flags
from rcm.prediction.tables.target import FAILURE_WORDS
from rcm.text import words_of

_ID_WORDS = frozenset({"id", "uid", "udi", "uuid", "guid", "serial", "key", "row", "unnamed"})
NUMBERING_WORDS = _ID_WORDS | {"no", "nr", "num", "number", "index"}
_OUTCOME_WORDS = FAILURE_WORDS | {
    *("rul", "remaining", "ttf", "downtime", "outage", "repair", "repaired", "cost", "cause"),
    *("label", "target", "outcome", "result", "class", "scrap", "rework", "replaced"),
}
# Counts of, and time since, earlier failures are known beforehand.
_PAST_WORDS = frozenset({"since", "previous", "prev", "prior", "past", "last", "history"})
_NEARLY_ALL = 0.95
_MOST = 0.8
_FEW_VALUES = 30
_BEYOND_CHANCE = math.log(1e-6)


def uninformative(column: pd.Series) -> str | None:
    """Why the column says nothing about a machine, whatever the target."""
    known = column.dropna()
    if not len(known):
        return "It is empty."
    distinct, words = known.nunique(), words_of(str(column.name))
    if distinct == 1:
        return "It has one value throughout." if len(known) == len(column) else None
    if column.dtype.kind not in "iuf":
        if distinct > max(len(known) / 2, _FEW_VALUES) or distinct == len(column):
            return "It is an identifier or free text: most rows have a value of their own."
        return None
    if (known % 1).any():
        return None
    steps = np.diff(known.to_numpy())
    if distinct == len(column) > _FEW_VALUES and (steps == 1).mean() > _MOST:
        return "It is an identifier: it numbers the rows."
    unique = distinct > _NEARLY_ALL * len(column)
    if words & (NUMBERING_WORDS if unique else _ID_WORDS) and distinct > _FEW_VALUES:
        return "It is an identifier, by its name, and not a measurement."
    return None


def gives_away(column: pd.Series, failed: Flags) -> str | None:
    """Why the column seems to have been filled in from the outcome.

    A measurement that tells failures apart by a threshold is what the analysis looks for, so
    that alone is no reason, unless its name too says that it is an outcome.
    """
    words = words_of(str(column.name))
    named = bool(words & _OUTCOME_WORDS) and not words & _PAST_WORDS
    codes, values = pd.factorize(column, use_na_sentinel=False)
    usual = int(np.bincount(codes[~failed]).argmax())
    unusual = _table(codes != usual, failed)
    blank = bool(pd.isna(values[usual]))
    if _only_failures(unusual, named) and (
        named or blank or len(values) == 2 or values[usual] == 0 or _covers(unusual)
    ):
        resting = "filled in" if blank else f"not {spell(values[usual])}"
        return f"It gives the target away: {_counts(unusual, f'where it is {resting}')}."
    missing = _table(column.isna().to_numpy(), failed)
    if _only_failures(missing, named) and _covers(missing):
        return f"It gives the target away: {_counts(missing, 'where it is blank')}."
    if len(values) <= _FEW_VALUES and (named or column.dtype.kind not in "iuf"):
        telling = np.bincount(codes, failed) > np.bincount(codes) / 2
        if _only_failures(table := _table(telling[codes], failed), named) and _covers(table):
            return f"It gives the target away: {_counts(table, 'with certain of its values')}."
    if named and column.dtype.kind in "iuf" and separates(column, failed, _MOST):
        return "It gives the target away: it is named as an outcome, and alone tells the failures."
    return None


def separates(column: pd.Series, failed: Flags, f1: float) -> bool:
    """Whether one threshold on the column reaches this F1."""
    known = column.notna().to_numpy()
    _, places = np.unique(column.to_numpy()[known], return_inverse=True)
    counts = np.stack([np.bincount(places, failed[known]), np.bincount(places)])
    caught, raised = np.hstack([counts.cumsum(axis=1), counts[:, ::-1].cumsum(axis=1)])
    best = int((caught / (raised + failed.sum())).argmax())
    a, b = int(caught[best]), int(raised[best] - caught[best])
    table = Table(a, b, int(failed.sum()) - a, int((~failed).sum()) - b)
    return 2 * a >= f1 * (2 * a + b + table.c) and table.log_p < _BEYOND_CHANCE


def mode_flags(frame: pd.DataFrame, failed: Flags, given_away: Sequence[str]) -> list[str]:
    """The columns that mark single failure modes, in the table's order.

    A mode too rare to show by its counts is known by standing beside the others, named like them.
    """
    rare = [
        name
        for name in frame.columns
        if frame[name].nunique() <= 2 and marked(frame[name]).sum() < _NEARLY_ALL * failed.sum()
    ]
    modes = [name for name in rare if name in given_away]
    if len(modes) < 2:
        return []
    places = {name: place for place, name in enumerate(frame.columns)}
    for name in [*rare, *reversed(rare)]:
        beside = any(abs(places[name] - places[mode]) == 1 for mode in modes)
        if name not in modes and beside and all(_alike(name, mode) for mode in modes):
            modes.append(name)
    return sorted(modes, key=places.__getitem__)


def marked(column: pd.Series) -> Flags:
    """The rows that differ from the column's commonest value."""
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    return codes != np.bincount(codes).argmax()


def _alike(one: str, other: str) -> bool:
    if re.fullmatch("[A-Z]{2,5}", one) and re.fullmatch("[A-Z]{2,5}", other):
        return len(one) == len(other) and (one[0] == other[0] or one[-1] == other[-1])
    return min(len(one), len(other)) > 4 and (one[:4] == other[:4] or one[-4:] == other[-4:])


def _table(hit: Flags, failed: Flags) -> Table:
    d, c, b, a = np.bincount(2 * hit + failed, minlength=4).tolist()
    return Table(a, b, c, d)


def _only_failures(table: Table, named: bool) -> bool:
    return table.confidence >= (_MOST if named else _NEARLY_ALL) and table.log_p < _BEYOND_CHANCE


def _covers(table: Table) -> bool:
    return table.a >= _NEARLY_ALL * (table.a + table.c)


def _counts(table: Table, where: str) -> str:
    rows = table.a + table.b
    return f"{f'{table.a:,} of the' if table.b else 'all'} {rows:,} rows {where} are failures"
