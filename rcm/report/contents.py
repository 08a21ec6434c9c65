"""Everything that a workspace's report is made from."""

from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from rcm.challengers.results import Comparison
from rcm.history.results import History
from rcm.prediction.results import Assessment, Model
from rcm.reliability.results import Life
from rcm.settings import Settings
from rcm.strategy.results import Decision


@dataclass(frozen=True)
class Stored:
    """What the workspace holds, and what it could not take."""

    logs: list[tuple[str, int, datetime | None]]  # each kind, its records, and the latest of them
    missing: tuple[str, ...]  # sentences
    ledger: pd.DataFrame  # number, kind, file, content_hash, rows, accepted, duplicates, rejected
    rejected: pd.DataFrame  # ingest, line, reason
    gaps: pd.DataFrame  # sensor, token, count


@dataclass(frozen=True)
class Contents:
    site: str
    now: datetime
    settings: Settings
    history: History
    models: dict[str, Model]
    assessment: Assessment
    lives: dict[str, Life]
    decisions: dict[str, Decision]
    unanalysed: dict[str, str]  # for each mode that has no decision, what went wrong
    live: pd.DataFrame  # a row for each rule in force, as `rcm live` gives it
    verdicts: dict[str, tuple[str, str]]  # by a case's key: the engineer's verdict and note
    stored: Stored
    comparison: Comparison | None  # the last that `rcm compare` made

    @property
    def zone(self) -> str:
        return self.settings.site.timezone
