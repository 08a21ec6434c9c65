"""Which of a target's values are failures."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.errors import RcmError
from rcm.mining.cells import spell, texts_of
from rcm.text import words_of

MOST_CLASSES = 30
LEAST_FAILURES = 2

FAILURE_WORDS = frozenset(
    {
        *("fail", "fails", "failed", "failure", "failures", "fault", "faults", "faulty"),
        *("broken", "breakdown", "defect", "defective", "bad", "nok", "abnormal", "anomaly"),
    }
)
_HEALTHY_WORDS = frozenset({"no", "non", "not", "none", "ok", "normal", "healthy", "good", "pass"})
_YES = frozenset({"1", "true", "yes", "y"})
_EVEN = 0.6  # up to this share of the rows, a "yes" is still the class of interest


def label_rows(column: pd.Series, positive: str | None) -> tuple[NDArray[np.str_], tuple[str, ...]]:
    """Each row's class, "" if it has none, and the classes that are failures."""
    codes, values = texts_of(column)
    labels = np.array([*values, ""])[codes]
    counts = dict(zip(values, np.bincount(codes + 1)[1:].tolist(), strict=True))
    name = str(column.name)
    if _blank_means_healthy(counts, len(labels)):
        labels = np.where(codes < 0, "blank", labels)
        counts["blank"] = int((codes < 0).sum())
    if len(counts) < 2:
        raise RcmError(
            f"Column {name!r} holds {f'only {values[0]!r}' if values else 'nothing'}. "
            "The target needs rows that failed and rows that did not."
        )
    if positive is None and len(counts) > 2:
        return labels, _failure_classes(name, counts)
    chosen = _likely_failure(name, counts) if positive is None else _match(name, counts, positive)
    if counts[chosen] < LEAST_FAILURES:
        raise RcmError(
            f"Only one row has {name} = {chosen}, so nothing can be learnt and then tested. "
            "Add rows, or choose another value with --positive."
        )
    if len(counts) > 2:
        labels = np.where((labels == chosen) | (labels == ""), labels, f"not {chosen}")
    return labels, (chosen,)


def _blank_means_healthy(counts: dict[str, int], rows: int) -> bool:
    """People mark failures with an x or a mode's name, and leave the other rows empty."""
    if len(counts) == 1:
        return sum(counts.values()) < rows
    named = not any(_healthy(value) or not words_of(value) for value in counts)
    return named and 0 < sum(counts.values()) < rows / 2


def _healthy(value: str) -> bool:
    return value.casefold() in ("0", "false", "n", "blank") or bool(
        words_of(value) & _HEALTHY_WORDS
    )


def _likely_failure(name: str, counts: dict[str, int]) -> str:
    rarer, commoner = sorted(counts, key=lambda value: (counts[value], _healthy(value), value))
    said = bool(words_of(commoner) & FAILURE_WORDS) and not _healthy(commoner)
    even = counts[commoner] <= _EVEN * sum(counts.values())
    about_failure = bool(words_of(name) & FAILURE_WORDS) and not _healthy(name)
    affirmed = commoner.casefold() in _YES and (even or about_failure)
    return commoner if said or affirmed else rarer


def _failure_classes(name: str, counts: dict[str, int]) -> tuple[str, ...]:
    if len(counts) > MOST_CLASSES:
        raise RcmError(
            f"Column {name!r} has {len(counts):,} different values, and a target may have "
            f"{MOST_CLASSES}. Choose the column that says whether a row failed, or name the "
            "failure's value with --positive."
        )
    ordered = sorted(counts, key=lambda value: (-counts[value], value))
    commonest = ordered[0]
    healthy = _healthy(commonest) or counts[commonest] > sum(counts.values()) / 2
    return tuple(ordered[healthy:])


def _match(name: str, counts: dict[str, int], positive: str) -> str:
    number = pd.to_numeric(positive, errors="coerce")
    wanted = {positive.strip().casefold(), spell(number)}
    for value in counts:
        if value.casefold() in wanted:
            return value
    common = sorted(counts, key=lambda value: -counts[value])[:10]
    raise RcmError(
        f"No row has {name} = {positive}. Give --positive one of its values: {', '.join(common)}."
    )
