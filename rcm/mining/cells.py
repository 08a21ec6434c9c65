"""Reading a table's columns as numbers or as text, whatever their dtypes."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# A sensor's column is still numbers when a few cells say "Bad" or "I/O Timeout".
_NUMERIC_SHARE = 0.9
_MOST_CODES = 20


def holds_numbers(column: pd.Series) -> bool:
    """Numerals written as text are numbers too, unless they are few enough to be codes."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    if column.dtype.kind in "iuf":
        return True
    if pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float"):
        return True
    codes, texts = texts_of(column)
    numeric = ~np.isnan(_parsed(texts))
    return numeric.sum() > _MOST_CODES and numeric[codes[codes >= 0]].mean() >= _NUMERIC_SHARE


def numbers_of(column: pd.Series) -> NDArray[np.number]:
    """NaN for a blank, and for text that is no number."""
    if column.dtype.kind in "iufb":
        plain = isinstance(column.dtype, np.dtype)
        return column.to_numpy() if plain else column.to_numpy(np.float64, na_value=np.nan)
    codes, texts = texts_of(column)
    return np.append(_parsed(texts), np.nan)[codes]


def texts_of(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """The distinct texts, and each row's place among them; -1 for a blank."""
    codes, values = pd.factorize(column)
    spelt = [spell(value) or None for value in values]
    merged, texts = pd.factorize(np.array(spelt, object))
    return np.append(merged, -1)[codes], list(texts)


def spell(value: object) -> str:
    """One spelling for 3 and 3.0, since a single blank turns whole numbers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def _parsed(texts: list[str]) -> NDArray[np.float64]:
    return pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").to_numpy(np.float64)
