"""The [history] table and its [[history.exclude]] entries."""

from datetime import date, datetime, timedelta

from rcm.settings.section import Duration, Name, Section


class Exclusion(Section):
    """A failure that teaches nothing, such as one caused by a flood."""

    asset: Name
    time: datetime | date  # a date stands for the whole day
    mode: Name | None = None
    reason: str | None = None


class HistorySettings(Section):
    same_breakdown: Duration = timedelta(days=2)  # work orders this close are one job
    repair_within: Duration = timedelta(days=3)  # a renewal this soon is the failure's repair
    exclude: tuple[Exclusion, ...] = ()
