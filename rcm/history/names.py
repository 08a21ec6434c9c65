"""Names that differ only in letter case or stray spaces are one name."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.settings.section import fold

TRUE, FALSE = ("true", "yes", "y", "x", "1"), ("false", "no", "n", "0")


def unify(names: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """A number for each row's name, and for each number the spelling that comes first."""
    codes, spellings = pd.factorize(names)
    first: dict[str, tuple[int, str]] = {}
    numbers = [
        first.setdefault(fold(spelling), (len(first), " ".join(spelling.split())))[0]
        for spelling in spellings.tolist()
    ]
    return np.array(numbers, np.intp)[codes], [spelling for _, spelling in first.values()]


def for_each(values: pd.Series, function: Callable[[Any], Any], dtype: type = object) -> NDArray:
    """`function` of each row's value, worked out once for each distinct value."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return np.array([function(value) for value in distinct.tolist()], dtype)[codes]


def is_one_of(values: pd.Series, choices: Iterable[object]) -> NDArray[np.bool_]:
    """Compare a column with values from rcm.toml, where 3, 3.0 and "3" are the same."""

    def written(value: object) -> str:
        return fold(str(value)).removesuffix(".0")

    wanted: set[str] = set()
    for choice in choices:
        wanted.update(TRUE if choice is True else FALSE if choice is False else [written(choice)])
    return for_each(values, lambda value: written(value) in wanted, bool)


def spelled(names: list[str] | pd.Index, numbers: NDArray[np.intp]) -> pd.Series:
    """The text column that `numbers` stand for."""
    return pd.Series(pd.Index(names, dtype="str").take(numbers))
