"""Checking what is given to the classifier, as scikit-learn's conventions ask."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from rcm.mining.cells import holds_numbers


def checked_frame(model: BaseEstimator, table: Any, fitting: bool) -> pd.DataFrame:
    """The table with text for its column names: x0, x1 and so on where it has none."""
    if not isinstance(table, pd.DataFrame):
        # Numpy would turn a list's numbers into text if one cell were text.
        cells = np.array(table, object) if isinstance(table, list | tuple) else table
        array = check_array(cells, dtype=None, ensure_all_finite=False, estimator=model)
        validate_data(model, table, reset=fitting, skip_check_array=True)
        frame = pd.DataFrame(array, copy=False)
    else:
        frame = table
        if frame.columns.has_duplicates:
            twice = frame.columns[frame.columns.duplicated()][0]
            raise ValueError(f"The table has two columns named {twice!r}. Rename or drop one.")
        if frame.empty:
            raise ValueError(f"The table is empty: its shape is {frame.shape}.")
        validate_data(model, frame, reset=fitting, skip_check_array=True)
    numbered = [f"x{place}" for place in range(frame.shape[1])]
    return frame.set_axis(getattr(model, "feature_names_in_", numbered), axis=1)


def checked_labels(labels: ArrayLike | None, rows: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The classes in order, and each row's place among them."""
    if labels is None:
        raise ValueError("SparcccClassifier requires y to be passed, but the target y is None.")
    if blanks := int(pd.isna(np.asarray(labels)).sum()):
        raise ValueError(f"y contains NaN: {blanks:,} labels are blank. Leave those rows out.")
    values = column_or_1d(labels, warn=True)
    if len(values) != rows:
        raise ValueError(f"The table has {rows:,} rows, but there are {len(values):,} labels.")
    places, distinct = pd.factorize(values, sort=True)
    # Only the distinct labels need checking. Repeats keep them from looking like measurements.
    check_classification_targets(np.repeat(distinct, 3))
    return distinct.astype(values.dtype), places


def checked_costs(costs: Any, classes: list[Any]) -> list[float] | None:
    if costs is None:
        return None
    given = {} if costs == "equal" else costs
    if not isinstance(given, Mapping) or not all(0 < cost < np.inf for cost in given.values()):
        raise ValueError(
            f'costs must be "equal", or map classes to costs above 0, such as '
            f"{{{classes[-1]!r}: 20}}; not {costs!r}."
        )
    by_place = {place_of(label, classes): float(cost) for label, cost in given.items()}
    return [by_place.get(place, 1.0) for place in range(len(classes))]


def place_of(label: Any, classes: list[Any]) -> int:
    if label not in classes:
        raise ValueError(f"{label!r} is not one of the classes, which are {classes}.")
    return classes.index(label)


def checked_limits(limits: Mapping[str, Any] | None, frame: pd.DataFrame) -> dict[str, list[float]]:
    checked = {}
    for name, own in (limits or {}).items():
        if name not in frame.columns or not holds_numbers(frame[name]):
            raise ValueError(f"limits names {name!r}, but the table has no such column of numbers.")
        checked[name] = np.ravel(own).astype(float).tolist()
    return checked
