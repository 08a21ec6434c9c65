"""Which mode each logged name belongs to, and which assets each mode covers."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.history.names import is_one_of, unify
from rcm.settings.modes import ModeSettings, Scalar
from rcm.settings.section import fold

_OTHER = "other"  # stands for the type of assets that have none, where a name must be told apart


@dataclass(frozen=True)
class Scope:
    name: str
    settings: ModeSettings
    covers: NDArray[np.bool_]  # over the register's assets
    entries: NDArray[np.intp]  # the rows of the entries that are this mode's


def scope_modes(
    entries: pd.DataFrame, register: pd.DataFrame, tables: dict[str, ModeSettings]
) -> list[Scope]:
    """The modes, by name. `entries` are in time order, with `row` their place in the register."""
    name, names = unify(entries["mode"])
    number = {fold(spelling): index for index, spelling in enumerate(names)}
    kind, kinds = unify(register["type"])
    row = entries["row"].to_numpy()
    free = np.ones(len(entries), bool)
    taken = np.zeros((len(names), len(register)), bool)  # by name and asset

    def claim(title: str, table: ModeSettings, known_as: list[str], covers: NDArray) -> Scope:
        wanted = [number[alias] for alias in map(fold, known_as) if alias in number]
        mine = np.flatnonzero(free & np.isin(name, wanted) & covers[row])
        free[mine] = False
        if wanted:
            covers = covers & ~taken[wanted].all(axis=0)
            taken[wanted] |= covers
        return Scope(title, table, covers, mine)

    everywhere = np.ones(len(register), bool)
    scopes, unscoped = [], []
    completed = _completed(tables, kinds)
    for title in sorted(tables, key=lambda title: -len(tables[title].applies_to or {})):
        table = completed[title]
        known_as = [title, *table.logged_as]
        if table.applies_to:
            scopes.append(claim(title, table, known_as, _matching(register, table.applies_to)))
        else:
            unscoped.append((title, table, known_as))
    unscoped += [(spelling, ModeSettings(), [spelling]) for spelling in names]

    for index, (title, table, known_as) in enumerate(unscoped):
        whole = claim(title, table, known_as, everywhere)
        logged_on = kind[row[whole.entries]]
        used = {fold(scope.name) for scope in scopes}
        if not len(whole.entries):
            split_already = any(other.endswith(f"/{fold(title)}") for other in used)
            if index < len(unscoped) - len(names) and not split_already:
                scopes.append(whole)
            continue
        types = np.unique(logged_on)
        shared = len(types) > 1 or any(other.endswith(f"/{fold(title)}") for other in used)
        for each in types:
            scopes.append(
                replace(
                    whole,
                    name=_unused_name(title, kinds[each], shared, used),
                    covers=whole.covers & (kind == each),
                    entries=whole.entries[logged_on == each],
                )
            )
    return sorted(scopes, key=lambda scope: fold(scope.name))


def _unused_name(title: str, kind: str, shared: bool, used: set[str]) -> str:
    name = f"{kind}/{title}" if kind and (shared or fold(title) in used) else title
    while fold(name) in used:
        name = f"{_OTHER}/{name}"
    return name


def _completed(tables: dict[str, ModeSettings], kinds: list[str]) -> dict[str, ModeSettings]:
    """Spell out each `pump/bearing` table: it covers pumps, and adds to any `bearing` table."""
    general = {fold(title): table for title, table in tables.items() if not table.applies_to}
    completed = dict(tables)
    for title, table in tables.items():
        for kind in (_OTHER, *kinds):
            if kind and fold(title).startswith(f"{fold(kind)}/"):
                part = " ".join(title.split())[len(kind) + 1 :]
                parent = general.get(fold(part), ModeSettings())
                own = {key: getattr(table, key) for key in table.model_fields_set}
                own["applies_to"] = table.applies_to or ({"type": kind} if kind in kinds else None)
                own["logged_as"] = (*table.logged_as, *parent.logged_as, part)
                completed[title] = parent.model_copy(update=own)
    return completed


def _matching(
    register: pd.DataFrame, applies_to: dict[str, Scalar | tuple[Scalar, ...]]
) -> NDArray[np.bool_]:
    columns = {fold(str(column)): values for column, values in register.items()}
    columns["asset"] = register.index.to_series()
    covers = np.ones(len(register), bool)
    for attribute, wanted in applies_to.items():
        values = columns.get(fold(attribute), pd.Series("", register.index))
        covers &= is_one_of(values, wanted if isinstance(wanted, tuple) else (wanted,))
    return covers
