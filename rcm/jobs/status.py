"""What is stored, how fresh it is, and what is missing."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from rcm.durations import say_duration
from rcm.jobs.plant import Plant
from rcm.settings.automation import MISSED_READINGS
from rcm.store.summary import Summary, summarise
from rcm.text import counted


@dataclass(frozen=True)
class Status:
    assets: int
    readings: int  # values, not rows
    events: int
    failures: int
    maintenance: int
    work_orders: int
    sensors: int
    rejected: int
    models: int  # in force
    as_of: datetime
    latest: dict[str, datetime]  # for each kind of log
    stale: dict[str, int]  # for each sensor that is overdue, on how many assets
    missing: tuple[str, ...]  # sentences
    next_step: str


def status(plant: Plant) -> Status:
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    found = summarise(plant.store.database, now, plant.settings.run.stale_after, MISSED_READINGS)
    return Status(
        **{kind.replace("-", "_"): n for kind, n in found.counts.items() if kind != "assets"},
        assets=found.assets,
        sensors=len(found.feeds),
        rejected=found.rejected,
        models=found.models,
        as_of=now,
        latest={kind.replace("-", "_"): time for kind, time in found.latest.items()},
        stale={feed.sensor: feed.stale for feed in found.feeds if feed.stale},
        missing=(*_stale(found, now), *_missing(found)),
        next_step=_next_step(found),
    )


def _stale(found: Summary, now: datetime) -> Iterator[str]:
    stale = [feed for feed in found.feeds if feed.stale]
    if stale and all(feed.stale == feed.assets for feed in found.feeds):
        age = say_duration(now - found.latest["readings"])
        yield f"Every sensor is stale: the newest reading is {age} old. Ingest a newer export."
    elif stale:
        named = [f"{f.sensor} on {f.stale:,} of {counted(f.assets, 'asset')}" for f in stale[:5]]
        more = f", and {counted(len(stale) - 5, 'other sensor')}" if len(stale) > 5 else ""
        yield f"Stale, by each sensor's own rhythm: {', '.join(named)}{more}."


def _missing(found: Summary) -> Iterator[str]:
    counts = found.counts
    if not any(counts.values()):
        return
    if not counts["failures"] and not counts["work-orders"]:
        yield "No failures or work orders: rules and lives are learnt from them."
    if not counts["readings"] and not counts["events"]:
        yield "No readings or events: rules can rest only on work orders, age and attributes."
    if counts["readings"] and (unread := found.unread_failed_assets):
        assets = counted(unread, "asset")
        yield f"No readings for {assets} with failures: are the names the same in both logs?"
    if found.gaps:
        yield f"{counted(found.gaps, 'reading')} had text in place of a value, and left a gap."
    if not counts["maintenance"] and not counts["work-orders"]:
        yield "No maintenance: a part is taken to be renewed only when it fails."
    if not counts["assets"]:
        yield "No register of assets: all are taken to be of one type."
    if found.rejected:
        yield f"{counted(found.rejected, 'row')} could not be read. See why: rcm rejected"


def _next_step(found: Summary) -> str:
    counts = found.counts
    if not counts["failures"] and not counts["work-orders"]:
        return "rcm ingest failures FILE, or rcm ingest work-orders FILE"
    if found.models:
        return "rcm predict, or rcm report"
    if not counts["failures"]:
        return "rcm orders, to check what each work order is taken for; then rcm mine"
    if not counts["readings"] and not counts["events"]:
        return "rcm ingest readings FILE; or, without sensors, rcm life"
    return "rcm mine"
