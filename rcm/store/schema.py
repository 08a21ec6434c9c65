"""Bringing a database to this release's schema."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, Table, inspect, text

from rcm.errors import RcmError
from rcm.resources import resource
from rcm.store.database import Database, moment, now

# The newest migration, named here so that opening a current workspace does not load Alembic.
HEAD = "0001"


def revision_of(database: Database) -> str | None:
    """The last migration applied; None for an empty database."""
    if database.is_file and not database.path.exists():
        return None
    with database.transaction() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(text("SELECT version_num FROM alembic_version"))


def upgrade(database: Database) -> None:
    """Apply the missing migrations in one transaction, after a backup. Hold the writers' lock."""
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", str(resource("alembic")).replace("%", "%%"))
    revision = revision_of(database)
    if revision == HEAD:
        return
    if revision is not None:
        known = {step.revision for step in ScriptDirectory.from_config(config).walk_revisions()}
        if revision not in known:
            raise RcmError(
                f"The workspace {database.path.parent} was written by a newer version of rcm, "
                "and was left as it is. Upgrade: pip install --upgrade rcm-sparccc"
            )
        stamp = f"{moment(now()):%Y%m%dT%H%M%S}"
        _back_up(database, database.path.parent / "backups" / f"rcm-{revision}-{stamp}.db")
    with database.transaction(writing=True) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, HEAD)


def _back_up(database: Database, target: Path) -> None:
    """Copy every record to an SQLite file. Reading files never change, so they need no copy."""
    target.parent.mkdir(exist_ok=True)
    partial = target.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    if database.is_file:
        with (
            closing(sqlite3.connect(database.path)) as old,
            closing(sqlite3.connect(partial)) as new,
        ):
            old.backup(new)
    else:
        with database.transaction() as source, Database(partial).transaction(True) as copy:
            _copy_tables(source, copy)
    partial.replace(target)


def _copy_tables(source: Connection, copy: Connection) -> None:
    found = MetaData()
    found.reflect(source)
    for table in found.tables.values():
        columns = [Column(c.name, c.type.as_generic(), primary_key=c.primary_key) for c in table.c]
        twin = Table(table.name, MetaData(), *columns)
        twin.create(copy)
        for rows in source.execute(table.select()).mappings().partitions(50_000):
            copy.execute(twin.insert(), [dict(row) for row in rows])
