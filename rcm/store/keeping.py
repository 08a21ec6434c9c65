"""What the product itself records: models, cases, verdicts, runs, notices and notes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Select, select

from rcm.errors import RcmError
from rcm.store.database import Database, insert_rows, moment, now, table_of, ticks
from rcm.store.tables import Case, Model, Note, Notice, Run, Verdict

if TYPE_CHECKING:
    import pandas as pd

_MODELS, _CASES, _NOTES = table_of(Model), table_of(Case), table_of(Note)


@dataclass(frozen=True)
class StoredModel:
    number: int
    mode: str
    created: datetime
    in_force: bool
    body: str


class Keeper:
    def __init__(self, database: Database) -> None:
        self.database = database

    def _frame(self, query: Select[Any]) -> "pd.DataFrame":
        from rcm.store.frames import read_frame

        with self.database.transaction() as connection:
            return read_frame(connection, query)

    def _insert(self, model: Any, replace: bool = False, **values: Any) -> None:
        with self.database.transaction(writing=True) as connection:
            insert_rows(connection, model, list(values), [list(values.values())], replace)


class Models(Keeper):
    """Every model ever mined. None is deleted, and at most one is in force for a mode."""

    def add(self, mode: str, body: str, in_force: bool = True) -> int:
        return self.add_all({mode: body}, in_force)[mode]

    def add_all(self, bodies: Mapping[str, str], in_force: bool = True) -> dict[str, int]:
        """Store a model for each mode, all or none, and give their numbers."""
        numbers = {}
        with self.database.transaction(writing=True) as connection:
            for mode, body in bodies.items():
                if in_force:
                    _stand_down(connection, mode)
                row = _MODELS.insert().values(
                    mode=mode, created=now(), in_force=in_force, body=body
                )
                numbers[mode] = connection.execute(row.returning(_MODELS.c.number)).scalar_one()
        return numbers

    def put_in_force(self, number: int) -> None:
        chosen = _MODELS.c.number == number
        with self.database.transaction(writing=True) as connection:
            mode = connection.scalar(select(_MODELS.c.mode).where(chosen))
            if mode is None:
                raise RcmError(f"There is no model {number}.")
            _stand_down(connection, mode)
            connection.execute(_MODELS.update().where(chosen).values(in_force=True))

    def in_force(self) -> dict[str, StoredModel]:
        query = select(_MODELS).where(_MODELS.c.in_force)
        return {model.mode: model for model in sorted(self._read(query), key=lambda m: m.mode)}

    def all(self) -> list[StoredModel]:
        return self._read(select(_MODELS).order_by(_MODELS.c.number))

    def _read(self, query: Select[Any]) -> list[StoredModel]:
        with self.database.transaction() as connection:
            return [
                StoredModel(row.number, row.mode, moment(row.created), row.in_force, row.body)
                for row in connection.execute(query)
            ]


def _stand_down(connection: Connection, mode: str) -> None:
    holder = (_MODELS.c.mode == mode) & _MODELS.c.in_force
    connection.execute(_MODELS.update().where(holder).values(in_force=False))


class Cases(Keeper):
    def put(self, rows: "pd.DataFrame | Iterable[Mapping[str, Any]]") -> None:
        """Add or replace by `key`. Each row has the columns that `all` gives."""
        import pandas as pd

        from rcm.store.frames import write_frame

        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows))
        if len(frame):
            frame = frame[_CASES.c.keys()].astype({"model": "Int64"})
            with self.database.transaction(writing=True) as connection:
                write_frame(connection, Case, frame, replace=True)

    def all(self) -> "pd.DataFrame":
        """key, asset, mode, rule, model, opened, closed, body."""
        return self._frame(select(_CASES)).sort_values(["opened", "key"], ignore_index=True)


class Verdicts(Keeper):
    def add(self, case_key: str, verdict: str, note: str = "") -> None:
        self._insert(Verdict, case_key=case_key, verdict=verdict, note=note, time=now())

    def all(self) -> "pd.DataFrame":
        """number, case_key, verdict, note, time; oldest first."""
        return self._frame(select(table_of(Verdict)).order_by("number"))


class Runs(Keeper):
    def add(self, started: datetime, finished: datetime, status: int, body: str) -> None:
        self._insert(
            Run, started=ticks(started), finished=ticks(finished), status=status, body=body
        )

    def all(self) -> "pd.DataFrame":
        """number, started, finished, status, body; oldest first."""
        return self._frame(select(table_of(Run)).order_by("number"))


class Notices(Keeper):
    def sent(self) -> set[str]:
        with self.database.transaction() as connection:
            return set(connection.scalars(select(table_of(Notice).c.key)))

    def mark_sent(self, key: str) -> None:
        self._insert(Notice, replace=True, key=key, time=now())


class Notes(Keeper):
    """Small pieces of state, each a text under a key."""

    def get(self, key: str) -> str | None:
        with self.database.transaction() as connection:
            return connection.scalar(select(_NOTES.c.text).where(_NOTES.c.key == key))

    def put(self, key: str, text: str) -> None:
        self._insert(Note, replace=True, key=key, text=text)
