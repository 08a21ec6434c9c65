"""Counts of what is stored, by SQL alone."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import CompoundSelect, Connection, case, exists, func, select, union

from rcm.store.database import Database, moment, table_of, ticks
from rcm.store.tables import LOG_TABLES, Coverage, Gap, Ingest, Model, Sensor

_COVERAGE = table_of(Coverage)


@dataclass(frozen=True)
class Feed:
    """One sensor, over all the assets that have it."""

    sensor: str
    assets: int
    stale: int  # of those assets
    last: datetime


@dataclass(frozen=True)
class Summary:
    assets: int
    counts: dict[str, int]  # by kind of log; readings are values, and assets are in the register
    latest: dict[str, datetime]  # for each kind of dated log that has a record
    feeds: list[Feed]
    unread_failed_assets: int  # assets that have failed and have no readings
    rejected: int
    gaps: int
    models: int  # in force


def summarise(database: Database, now: datetime, least_wait: timedelta, rhythms: int) -> Summary:
    """A series is stale when silent for so many of its `rhythms`, and at least `least_wait`."""
    counts, latest = {}, {}
    with database.transaction() as connection:
        feeds = _feeds(connection, now, least_wait, rhythms)
        counts["readings"] = int(connection.scalar(select(func.sum(_COVERAGE.c.count))) or 0)
        if feeds:
            latest["readings"] = max(feed.last for feed in feeds)
        for kind, model in LOG_TABLES.items():
            table = table_of(model)
            newest = func.max(table.c.get("time", table.c.id))
            query = select(func.count(), newest).where(table.c.current)
            counts[kind], last = connection.execute(query).one()
            if last is not None and "time" in table.c:
                latest[kind] = moment(last)
        return Summary(
            assets=_count_assets(connection),
            counts=counts,
            latest=latest,
            feeds=feeds,
            unread_failed_assets=_count_unread(connection),
            rejected=_count_rejected(connection),
            gaps=int(connection.scalar(select(func.sum(table_of(Gap).c.count))) or 0),
            models=connection.scalar(select(func.count()).where(table_of(Model).c.in_force)) or 0,
        )


def _feeds(connection: Connection, now: datetime, wait: timedelta, rhythms: int) -> list[Feed]:
    sensors, last = table_of(Sensor), _COVERAGE.c.last
    stale = (last < ticks(now - wait)) & (last + _COVERAGE.c.rhythm * rhythms < ticks(now))
    query = (
        select(sensors.c.name, func.count(), func.sum(case((stale, 1), else_=0)), func.max(last))
        .join_from(_COVERAGE, sensors, _COVERAGE.c.sensor == sensors.c.id)
        .group_by(sensors.c.name)
    )
    return [Feed(*row[:3], moment(row[3])) for row in sorted(connection.execute(query))]


def assets_in_use() -> CompoundSelect:
    """A query for the id of each asset that has a reading or a record."""
    tables = [_COVERAGE, *map(table_of, LOG_TABLES.values())]
    return union(*(select(table.c.asset).distinct() for table in tables))


def _count_assets(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(assets_in_use().subquery())) or 0


def _count_unread(connection: Connection) -> int:
    failures = table_of(LOG_TABLES["failures"])
    has_readings = exists().where(_COVERAGE.c.asset == failures.c.asset)
    query = select(func.count(failures.c.asset.distinct())).where(~has_readings)
    return connection.scalar(query) or 0


def _count_rejected(connection: Connection) -> int:
    ledger = table_of(Ingest)
    return int(connection.scalar(select(func.sum(ledger.c.rejected)).where(~ledger.c.undone)) or 0)
