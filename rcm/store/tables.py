"""The SQL tables. Every time is in ticks: whole microseconds since 1970, UTC."""

from sqlalchemy import BigInteger, Double
from sqlmodel import Field, SQLModel


class Row(SQLModel):
    # Rows are read and written in bulk, so validators need not be built at every start.
    model_config = {"defer_build": True}


class Ingest(Row, table=True):
    """The ledger: a row for each file taken in."""

    number: int = Field(primary_key=True)
    kind: str
    file: str
    time: int = Field(sa_type=BigInteger)
    content_hash: str
    size: int = Field(sa_type=BigInteger)
    source: str  # shared by the files of one feed: a digest of the header
    settled: str  # JSON: how the file was read
    rows: int = Field(sa_type=BigInteger)
    accepted: int = Field(sa_type=BigInteger)
    duplicates: int = Field(sa_type=BigInteger)
    rejected: int = Field(sa_type=BigInteger)
    undone: bool = False


class RejectedRow(Row, table=True):
    id: int | None = Field(default=None, primary_key=True)
    ingest: int = Field(index=True)
    line: int = Field(sa_type=BigInteger)
    reason: str
    text: str


class Asset(Row, table=True):
    """An asset named in any log, spelt as it was first seen."""

    id: int = Field(primary_key=True)
    name: str


class Sensor(Row, table=True):
    id: int = Field(primary_key=True)
    name: str
    states: str  # JSON: the names that a state sensor's values index; empty for numbers


class Coverage(Row, table=True):
    asset: int = Field(primary_key=True)
    sensor: int = Field(primary_key=True)
    first: int = Field(sa_type=BigInteger)
    last: int = Field(sa_type=BigInteger)
    count: int = Field(sa_type=BigInteger)
    rhythm: int = Field(sa_type=BigInteger)  # 0 until there are two readings
    votes: int = Field(sa_type=BigInteger)  # by how many intervals that rhythm leads any other


class Gap(Row, table=True):
    """How often a text stood in place of a sensor's value."""

    ingest: int = Field(primary_key=True)
    sensor: int = Field(primary_key=True)
    token: str = Field(primary_key=True)
    count: int = Field(sa_type=BigInteger)


class ReadingFile(Row, table=True):
    """A Parquet file under readings/. It counts only once this row is committed."""

    id: int | None = Field(default=None, primary_key=True)
    name: str
    sensors: str  # JSON: their ids
    count: int = Field(sa_type=BigInteger)
    first: int = Field(sa_type=BigInteger)
    last: int = Field(sa_type=BigInteger)
    low_asset: int
    high_asset: int
    low_ingest: int
    high_ingest: int
    retired: int | None = Field(default=None, sa_type=BigInteger)  # when others replaced it


class Repeat(Row, table=True):
    """What an ingest held that was stored already, and must outlive the undoing of the first."""

    id: int | None = Field(default=None, primary_key=True)
    ingest: int = Field(index=True)
    # JSON. For a log, [first id, last id] pairs; for readings, an object of `sensors` and
    # `runs`: [asset, first time, last time] triples.
    ranges: str


class LogRow(Row):
    """One version of a record. Of those that share a key, the highest ingest's is current."""

    id: int | None = Field(default=None, primary_key=True)
    ingest: int
    current: bool
    asset: int


class DatedRow(LogRow):
    time: int = Field(sa_type=BigInteger)
    date_only: bool


class RegisterEntry(LogRow, table=True):
    attributes: str  # JSON: each column of the row; the service dates are in ticks


class Event(DatedRow, table=True):
    code: str
    end: int | None = Field(default=None, sa_type=BigInteger)


class Failure(DatedRow, table=True):
    mode: str
    position: str
    renews: bool
    downtime: float | None = Field(default=None, sa_type=Double)


class Maintenance(DatedRow, table=True):
    mode: str
    position: str


class WorkOrder(DatedRow, table=True):
    key: str
    number: str
    type: str
    status: str
    text: str
    mode: str
    position: str
    cost: float | None = Field(default=None, sa_type=Double)
    downtime: float | None = Field(default=None, sa_type=Double)
    columns: str  # JSON: the row as it came


class Model(Row, table=True):
    number: int | None = Field(default=None, primary_key=True)
    mode: str
    created: int = Field(sa_type=BigInteger)
    in_force: bool
    body: str


class Case(Row, table=True):
    key: str = Field(primary_key=True)
    asset: str
    mode: str
    rule: str
    model: int | None = None
    opened: int = Field(sa_type=BigInteger)
    closed: int | None = Field(default=None, sa_type=BigInteger)
    body: str


class Verdict(Row, table=True):
    number: int | None = Field(default=None, primary_key=True)
    case_key: str
    verdict: str
    note: str
    time: int = Field(sa_type=BigInteger)


class Run(Row, table=True):
    number: int | None = Field(default=None, primary_key=True)
    started: int = Field(sa_type=BigInteger)
    finished: int = Field(sa_type=BigInteger)
    status: int
    body: str


class Notice(Row, table=True):
    key: str = Field(primary_key=True)
    time: int = Field(sa_type=BigInteger)


class Note(Row, table=True):
    key: str = Field(primary_key=True)
    text: str


LOG_TABLES: dict[str, type[LogRow]] = {
    "assets": RegisterEntry,
    "events": Event,
    "failures": Failure,
    "maintenance": Maintenance,
    "work-orders": WorkOrder,
}
