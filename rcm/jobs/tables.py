"""Reading one labelled table and screening it, for `rcm analyze` and `rcm compare`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from rcm.errors import RcmError
from rcm.ingest.options import ReadOptions
from rcm.ingest.table import read_table
from rcm.jobs.table_columns import find_asset, find_column, find_time, holds_times, read_times
from rcm.prediction.tables.folds import make_folds
from rcm.prediction.tables.labelled import Flags, Labelled
from rcm.prediction.tables.screening import gives_away, marked, mode_flags, uninformative
from rcm.prediction.tables.target import label_rows


@dataclass(frozen=True)
class TableOptions:
    """What is worked out from the table unless given. An `asset` or `time` of "" means none."""

    keep: Sequence[str] = ()  # columns that are not to be set aside
    asset: str | None = None
    time: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)


def load_table(
    path: Path,
    target: str,
    positive: str | None = None,
    ignore: Sequence[str] = (),
    options: TableOptions | None = None,
) -> Labelled:
    options = options or TableOptions()
    frame = read_table(path, options.reading)
    column = partial(find_column, list(frame.columns), path=path)
    target, kept = column(target), [column(name) for name in options.keep]
    labels, failures = label_rows(frame.pop(target), positive)
    unlabelled = int((labels == "").sum())
    frame, labels = frame[labels != ""].reset_index(drop=True), labels[labels != ""]
    failed = np.isin(labels, failures)

    asset = find_asset(frame) if options.asset is None else options.asset and column(options.asset)
    time = (
        find_time(frame, asset) if options.time is None else options.time and column(options.time)
    )
    if target in (asset, time):
        raise RcmError(f"{target!r} is the target. Name another column with --asset or --time.")
    placing = {asset: "It names the asset.", time: "It is the time."}
    excluded = {name: reason for name, reason in placing.items() if name and name not in kept}
    excluded |= {column(name): "It was named with --ignore." for name in ignore}
    excluded.pop(target, None)
    # Where every class is a kind of failure, a column can give any one of them away.
    outcomes = [labels == each for each in failures] if failed.all() else [failed]
    screened, modes = _screened(frame.drop(columns=[*excluded, *kept], errors="ignore"), outcomes)
    excluded |= screened
    used = frame.drop(columns=list(excluded))
    if not len(used.columns):
        reasons = " ".join(f"{name}: {reason}" for name, reason in list(excluded.items())[:10])
        raise RcmError(f"{path} has no column to learn from. Add one, or use --keep. {reasons}")
    folds = make_folds(
        labels,
        failed,
        pd.factorize(frame[asset], use_na_sentinel=False)[0] if asset else None,
        read_times(frame[time], path, options.reading) if time else None,
        used,
    )
    return Labelled(
        target,
        used,
        labels,
        failures,
        {name: excluded[name] for name in frame.columns if name in excluded},
        {name: marked(frame[name]) for name in modes},
        folds,
        unlabelled,
    )


def _screened(frame: pd.DataFrame, outcomes: Sequence[Flags]) -> tuple[dict[str, str], list[str]]:
    """The columns to set aside, with reasons, and those of them that mark failure modes."""
    reasons, leaks = {}, {}
    for name in frame.columns:
        if holds_times(frame[name]):
            reasons[name] = "It holds dates or times."
        elif reason := uninformative(frame[name]):
            reasons[name] = reason
        elif reason := next(filter(None, (gives_away(frame[name], o) for o in outcomes)), None):
            leaks[name] = reason
    modes = mode_flags(frame, outcomes[0], list(leaks)) if len(outcomes) == 1 else []
    beside = "It is taken for a failure mode's flag: it stands among such flags, named like them."
    return dict.fromkeys(modes, beside) | reasons | leaks, modes
