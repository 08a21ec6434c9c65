"""Reading one labelled table and screening it, for `rcm analyze` and `rcm compare`."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from rcm.errors import RcmError
from rcm.ingest.table import read_table
from rcm.ingest.vocabulary import name_key
from rcm.prediction.tables.folds import make_folds
from rcm.prediction.tables.labelled import Labelled
from rcm.prediction.tables.screening import gives_away, mode_flags, uninformative
from rcm.prediction.tables.target import label_rows


def load_table(
    path: Path, target: str, positive: str | None = None, ignore: Sequence[str] = ()
) -> Labelled:
    frame = read_table(path)
    target = _column(frame, target, path)
    excluded = {_column(frame, name, path): "It was named with --ignore." for name in ignore}
    labels, failures = label_rows(frame.pop(target), positive)
    unlabelled = int((labels == "").sum())
    frame, labels = frame[labels != ""].reset_index(drop=True), labels[labels != ""]
    failed = np.isin(labels, failures)
    for name in frame.columns.difference(list(excluded), sort=False):
        if reason := uninformative(frame[name]):
            excluded[name] = reason
    leaks = {}
    for name in frame.columns.difference(list(excluded), sort=False):
        if not failed.all() and (reason := gives_away(frame[name], failed)):
            leaks[name] = reason
    modes = mode_flags(frame, failed, list(leaks))
    excluded |= dict.fromkeys(modes, "It marks a failure mode.") | leaks
    frame = frame.drop(columns=list(excluded))
    folds = make_folds(labels, failed, None, None, np.arange(len(frame)))
    return Labelled(target, frame, labels, failures, excluded, tuple(modes), folds, unlabelled)


def _column(frame: pd.DataFrame, name: str, path: Path) -> str:
    alike = [column for column in frame.columns if name_key(column) == name_key(name)]
    if name in frame.columns or len(alike) == 1:
        return name if name in frame.columns else alike[0]
    near = alike or get_close_matches(name, frame.columns, 3) or frame.columns[:20]
    raise RcmError(f"{path} has no column {name!r}. Choose among: {', '.join(near)}.")
