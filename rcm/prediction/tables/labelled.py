"""A table that is ready to learn from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Folds:
    """Rows to learn from and rows to test on. No row is tested twice; by time, some never are."""

    splits: tuple[tuple[Rows, Rows], ...]
    method: str  # in words
    # Rows that share a number here, such as one asset's, are not independent trials.
    clusters: Rows | None = None


@dataclass(frozen=True)
class Labelled:
    target: str
    frame: pd.DataFrame  # the columns that rules may use, for the rows that have a label
    labels: NDArray[np.str_]
    # The classes to be found and scored. With one, `labels` holds it and just one other.
    failures: tuple[str, ...]
    excluded: Mapping[str, str]  # column to reason
    modes: Mapping[str, Flags]  # excluded columns that flag single failure modes, and their rows
    folds: Folds
    unlabelled: int  # rows left out for having no label
