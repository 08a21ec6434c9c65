"""When a record became known, and the engineer's local times in UTC."""

from dataclasses import replace
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pandas as pd

from rcm.durations import DAY
from rcm.records import Logs


def in_utc(moment: datetime | date, timezone: str) -> datetime:
    """A time from rcm.toml as stored times are; a date is the start of its day."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=ZoneInfo(timezone))
    return moment.astimezone(UTC).replace(tzinfo=None)


def known_at(records: pd.DataFrame) -> pd.Series:
    """A record that gives only a date may have been made at any hour of it."""
    return records["time"].mask(records["date_only"], records["time"] + DAY)


def as_known(logs: Logs, until: datetime) -> Logs:
    """The logs without anything that came after `until`."""
    coverage = logs.coverage[logs.coverage["first"] <= until]
    return replace(
        logs,
        assets=logs.assets[~(logs.assets["in_service"] > until)],
        events=logs.events[logs.events["time"] <= until],
        failures=logs.failures[logs.failures["time"] <= until],
        maintenance=logs.maintenance[logs.maintenance["time"] <= until],
        work_orders=logs.work_orders[known_at(logs.work_orders) <= until],
        coverage=coverage.assign(last=coverage["last"].mask(coverage["last"] > until, until)),
    )
