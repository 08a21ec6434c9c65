"""The numbers under which assets, sensors and states are stored."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, select

from rcm.store.database import fetch, insert_rows, table_of
from rcm.store.tables import Asset, Sensor


class Spellings:
    """Numbered names. Case does not tell two apart, and the first spelling seen is kept."""

    def __init__(self, names: Iterable[tuple[int, str]] = ()) -> None:
        self.names = dict(names)
        self._ids = {name.casefold(): number for number, name in self.names.items()}
        self._next = max(self.names, default=-1) + 1
        self._first_new = self._next

    def find(self, name: str) -> int:
        """The name's number, or -1."""
        return self._ids.get(name.casefold(), -1)

    def add(self, name: str) -> int:
        number = self._ids.setdefault(name.casefold(), self._next)
        if number == self._next:
            self.names[number] = name
            self._next += 1
        return number

    def new(self) -> list[tuple[int, str]]:
        return [(number, self.names[number]) for number in range(self._first_new, self._next)]


@dataclass(frozen=True)
class Names:
    assets: Spellings
    sensors: Spellings
    states: dict[int, Spellings]  # for each state sensor


def load_names(connection: Connection) -> Names:
    sensors = fetch(connection, select(table_of(Sensor)))
    return Names(
        Spellings(fetch(connection, select(table_of(Asset)))),
        Spellings((number, name) for number, name, _ in sensors),
        {n: Spellings(enumerate(json.loads(states))) for n, _, states in sensors if states != "[]"},
    )


def save_names(connection: Connection, names: Names) -> None:
    insert_rows(connection, Asset, ["id", "name"], names.assets.new())
    sensors = names.sensors.names.items()
    rows = [(number, name, json.dumps(states_of(names, number))) for number, name in sensors]
    insert_rows(connection, Sensor, ["id", "name", "states"], rows, replace=True)


def states_of(names: Names, sensor: int) -> tuple[str, ...]:
    return tuple(names.states[sensor].names.values()) if sensor in names.states else ()
