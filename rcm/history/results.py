"""What happened to each asset, as the analysis sees it. Frames are sorted by asset, then time."""

from dataclasses import dataclass, field
from datetime import datetime

import pandas as pd

from rcm.settings.modes import ModeSettings


@dataclass(frozen=True)
class Mode:
    """A failure mode in one operating context."""

    name: str
    settings: ModeSettings
    # asset, start, end: a row for each asset that the mode applies to, with the time in which a
    # failure of it would have been logged
    observed: pd.DataFrame
    # asset, time, date_only, position, renews, downtime, cost, excluded: a row for each breakdown
    # in the observed time; `excluded` marks one that the engineer keeps out of learning
    failures: pd.DataFrame
    # asset, time, position, planned: a row for each new part, whether it followed a failure or not
    renewals: pd.DataFrame
    guessed: bool = False  # from keywords in work orders, by a mapping that nobody has accepted


@dataclass(frozen=True)
class History:
    end: datetime | None  # the latest time in the data; None when there is none
    assets: pd.DataFrame  # indexed by asset, for all in any log: type, then any attributes
    modes: dict[str, Mode]
    events: pd.DataFrame  # asset, time (when it became known), code, end
    work: pd.DataFrame  # asset, time (when it became known), kind: work that renewed nothing
    coverage: pd.DataFrame  # as in `Logs`
    # by asset, for those whose register gives it: the day when all their parts were new
    in_service: pd.Series = field(default_factory=lambda: pd.Series(dtype="datetime64[us]"))
    out_of_service: pd.Series = field(default_factory=lambda: pd.Series(dtype="datetime64[us]"))
    # As in `Logs`, and taken_as, kind, basis, and same_job_as: the key of the order it repeats
    orders: pd.DataFrame = field(default_factory=pd.DataFrame)
    unmatched: tuple[str, ...] = ()  # a sentence for each override or exclusion that fits nothing
