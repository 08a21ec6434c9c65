"""Data quality: what was logged, what is missing from it, and what was set aside."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from rcm.history.results import History
from rcm.report.contents import Contents, Stored
from rcm.report.modes import ModeView
from rcm.report.words import listed

Rows = list[dict[Any, Any]]

_EXAMPLES = 3


@dataclass(frozen=True)
class Quality:
    sensors: Rows  # sensor, assets, count, rhythm, present, texts; the most gaps first
    files: Rows  # the ledger's columns, and `examples` of rejected rows; the latest first
    orders: dict[str, int]  # by what they were taken for
    set_aside: list[tuple[str, str, str]]  # source, mode, reason
    left_out: dict[str, list[str]]  # what the search skipped, and for which modes


def quality_of(contents: Contents, modes: Sequence[ModeView]) -> Quality:
    findings = [view.finding for view in modes if view.finding]
    left_out = defaultdict(list)
    for finding in findings:
        for what in finding.left_out:
            left_out[what].append(finding.mode)
    orders = contents.history.orders
    return Quality(
        sensors=_sensors(contents.history, contents.stored.gaps),
        files=_files(contents.stored),
        orders=dict(orders["taken_as"].value_counts()) if len(orders) else {},
        set_aside=sorted((s, f.mode, why) for f in findings for s, why in f.set_aside.items()),
        left_out=left_out,
    )


def _sensors(history: History, gaps: pd.DataFrame) -> Rows:
    """`present` is the readings held over those that each series' own rhythm would have given."""
    read = history.coverage[history.coverage["count"] > 0]
    due = ((read["last"] - read["first"]) / read["rhythm"] + 1).fillna(0).clip(lower=read["count"])
    # A state is often logged only when it changes, so it has no rhythm to fall short of.
    read = read.assign(due=due.mask(read["is_state"]))
    rows = read.groupby("sensor").agg(
        assets=("asset", "size"),
        count=("count", "sum"),
        rhythm=("rhythm", "median"),
        due=("due", "sum"),
    )
    texts = {
        sensor: listed(f"“{t}” ({n:,})" for t, n in zip(g["token"], g["count"], strict=True))
        for sensor, g in gaps.groupby("sensor")
    }
    rows = rows.assign(present=rows["count"] / rows["due"].where(rows["due"] > 0))
    return [
        row
        | {"texts": texts.get(row["sensor"], "")}
        | {"rhythm": None if pd.isna(row["rhythm"]) else row["rhythm"].to_pytimedelta()}
        for row in rows.sort_values("present", kind="stable").reset_index().to_dict("records")
    ]


def _files(stored: Stored) -> Rows:
    """Only a file's name is shown, since the report travels and its folders are private."""
    examples = defaultdict(list)
    for row in stored.rejected.groupby("ingest").head(_EXAMPLES).to_dict("records"):
        examples[row["ingest"]].append(row)
    return [
        row | {"file": PureWindowsPath(row["file"]).name, "examples": examples[row["number"]]}
        for row in stored.ledger[::-1].to_dict("records")
    ]
