"""Which feeds have gone stale, by the wall clock."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

from rcm.durations import YEAR, say_duration
from rcm.records import Logs
from rcm.settings.automation import MISSED_READINGS

_SENSORS_NAMED = 5


@dataclass(frozen=True)
class StaleFeed:
    name: str
    last: datetime
    message: str


def stale_readings(
    logs: Logs, watched: Collection[str], now: datetime, wait: timedelta
) -> list[StaleFeed]:
    """All the readings, or else those of each asset in service that has fallen silent.

    An asset has, once all its sensors have or any that is `watched`, which is to say in a rule.
    """
    retired = logs.assets.loc[logs.assets["out_of_service"] <= now, "asset"]
    read = logs.coverage[(logs.coverage["count"] > 0) & ~logs.coverage["asset"].isin(retired)]
    silence = now - read["last"]
    late = (silence > wait) & ~(silence <= MISSED_READINGS * read["rhythm"])
    if len(read) and late.all():
        last = read["last"].max()
        return [_stale("readings", last, now, "Check the export that fills inbox/readings.")]
    silent = late.groupby(read["asset"]).transform("all")
    feeds = []
    for asset, own in read[silent | (late & read["sensor"].isin(watched))].groupby("asset"):
        remedy = "If it is out of service, give it an out_of_service date in the asset register."
        if not silent[own.index[0]]:
            remedy = f"Its other sensors report; check {', '.join(own['sensor'][:_SENSORS_NAMED])}."
        feeds.append(_stale(f"readings of {asset}", own["last"].max(), now, remedy))
    return feeds


def stale_events(logs: Logs, now: datetime, wait: timedelta) -> list[StaleFeed]:
    """Events have no rhythm, so their log is stale after twice its longest silence of a year."""
    times = logs.events["time"]
    if times.empty:
        return []
    last = times.max()
    silence = times[times >= last - YEAR].sort_values().diff().max()
    if now - last <= max(wait, timedelta(0) if pd.isna(silence) else 2 * silence):
        return []
    return [_stale("events", last, now, "Check the export that fills inbox/events.")]


def _stale(name: str, last: pd.Timestamp, now: datetime, remedy: str) -> StaleFeed:
    message = f"The {name} end at {last:%Y-%m-%dT%H:%M}Z, {say_duration(now - last)} ago. {remedy}"
    return StaleFeed(name, last.to_pydatetime(), message)
