"""Connections and transactions, alike on SQLite and PostgreSQL."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Executable, NullPool, Table, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import SQLModel

from rcm.errors import RcmError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ONE_WRITER = "SELECT pg_advisory_xact_lock(hashtext('rcm ' || current_schema()))"
_CELLS_A_STATEMENT = 999  # the most that any SQLite allows for certain
_TICK = timedelta(microseconds=1)


class StoreError(RcmError):
    """The database or a stored file is at fault, and not what was being put in."""


class Database:
    """The records' database: the SQLite file `path`, or the PostgreSQL database at `url`."""

    def __init__(self, path: Path, url: str | None = None) -> None:
        self.path = path
        self.is_file = url is None
        self.name = str(path) if self.is_file else "the PostgreSQL database"
        # No connection outlives its transaction, so a workspace can be moved, copied or forked.
        try:
            self.engine = create_engine(
                URL.create("sqlite", database=str(path))
                if url is None
                else make_url(url).set(drivername="postgresql+psycopg"),
                poolclass=NullPool,
                connect_args={"timeout": 120} if self.is_file else {"connect_timeout": 20},
            )
        except (ArgumentError, ValueError):
            raise RcmError(
                "`database` in rcm.toml is not a URL. Write postgresql://USER@HOST/NAME."
            ) from None
        except ImportError:
            raise RcmError(
                "PostgreSQL needs a driver. Install it: pip install 'rcm-sparccc[postgres]'"
            ) from None

    @contextmanager
    def transaction(self, writing: bool = False) -> Iterator[Connection]:
        """All of it is stored or none, and all its reads see one state."""
        try:
            with self.engine.begin() as connection:
                if self.is_file:
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
                elif writing:
                    connection.exec_driver_sql(_ONE_WRITER)
                else:
                    connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                yield connection
        except DBAPIError as error:
            cause = str(error.orig).splitlines()[0]
            remedy = (
                "Check its rights and free space; if it is damaged, restore a copy"
                if self.is_file
                else "Check the server and `database` in rcm.toml"
            )
            raise StoreError(f"Cannot use {self.name}: {cause}. {remedy}.") from None


def table_of(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[model.__name__.lower()]


def fetch_batches(connection: Connection, query: Executable) -> Iterator[list[tuple[Any, ...]]]:
    """The driver's own tuples, which for a million rows are twice as quick as SQLAlchemy's."""
    with connection.execute(query) as result:
        while rows := result.cursor.fetchmany(50_000):
            yield list(rows)


def fetch(connection: Connection, query: Executable) -> list[tuple[Any, ...]]:
    return [row for rows in fetch_batches(connection, query) for row in rows]


def insert_rows(
    connection: Connection,
    model: type[SQLModel],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    replace: bool = False,
) -> None:
    """Insert in bulk. With `replace`, a row takes the place of one with its primary key."""
    table, quote = table_of(model), connection.dialect.identifier_preparer.quote
    mark = "?" if connection.dialect.paramstyle == "qmark" else "%s"
    columns = [quote(table.c[name].name) for name in names]
    head, tail = f"INSERT INTO {quote(table.name)} ({', '.join(columns)}) VALUES ", ""
    if replace:
        key = ", ".join(quote(column.name) for column in table.primary_key)
        changes = ", ".join(f"{column} = excluded.{column}" for column in columns)
        tail = f" ON CONFLICT ({key}) DO UPDATE SET {changes}"
    row, cells = f"({', '.join([mark] * len(names))})", chain.from_iterable(rows)
    # Many rows to a statement are quicker, but PostgreSQL will not replace one twice in it.
    size = len(names) * (1 if replace else _CELLS_A_STATEMENT // len(names))
    for length, batches in groupby(iter(lambda: tuple(islice(cells, size)), ()), len):
        values = ", ".join([row] * (length // len(names)))
        connection.exec_driver_sql(head + values + tail, list(batches))


# rcm.records has the like of these, but importing it loads pandas, which `rcm status` avoids.
def ticks(time: datetime) -> int:
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // _TICK


def moment(tick: int) -> datetime:
    return (_EPOCH + tick * _TICK).replace(tzinfo=None)


def now() -> int:
    return ticks(datetime.now(UTC))
