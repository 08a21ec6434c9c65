"""`rcm worksheet`: an FMEA, or an edited worksheet, as tables of rcm.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError

from rcm.errors import RcmError
from rcm.ingest.options import ReadOptions
from rcm.jobs.fmea import Cells, modes_of
from rcm.jobs.fmea_cells import read_fmea
from rcm.jobs.history import load_history
from rcm.jobs.plant import Plant
from rcm.jobs.saving import save
from rcm.report.worksheet import cell_text, values_of
from rcm.settings.file import parse_settings
from rcm.settings.modes import ModeSettings

Table = dict[str, Any]

_STRATEGY, _INTERVAL = "current_task.strategy", "current_task.interval"
_STATUTORY = "current_task.statutory"


@dataclass(frozen=True)
class Change:
    mode: str
    key: str
    old: Any  # None if it was not set
    new: Any


@dataclass(frozen=True)
class Worksheet:
    tables: dict[str, Table]  # by mode: all that the sheet says
    changes: tuple[Change, ...]  # of that, what rcm.toml does not say already
    new_modes: tuple[str, ...]
    remarks: tuple[str, ...]  # on what was left unread or as it was

    @property
    def toml(self) -> str:
        return merged("", self.tables)


def worksheet(
    plant: Plant, path: Path | str, write: bool = False, options: ReadOptions | None = None
) -> Worksheet:
    """With `write`, the changes are made in rcm.toml. A blank cell changes nothing."""
    fmea, history = read_fmea(Path(path), options or ReadOptions()), load_history(plant)
    standing = plant.settings.modes | {name: mode.settings for name, mode in history.modes.items()}
    remarks = [f"Columns not read: {', '.join(fmea.unread)}."] if fmea.unread else []
    tables, changes, edits = {}, [], {}
    for name, cells in modes_of(fmea, history, list(standing), Path(path)).items():
        old = values_of(standing.get(name, ModeSettings()))
        values = _values(cells, old)
        _check(cells, values)
        changed = {key: value for key, value in values.items() if value != old[key]}
        changes += [Change(name, key, old[key], value) for key, value in changed.items()]
        if _INTERVAL in cells.keys() - values.keys():
            remarks.append(f"{name}: its interval is not read, as no current strategy is given.")
        if kept := [key for key in old if old[key] and key in fmea.keys and key not in values]:
            remarks.append(f"{name}: blank here, and kept in rcm.toml: {', '.join(kept)}.")
        if values or name not in standing:
            tables[name] = _nested(values)
        if changed or name not in standing:
            edits[name] = _edit(changed, old)
    with plant.lock():
        _merge_into(plant.folder / "rcm.toml", edits, Path(path), write)
    new_modes = tuple(name for name in tables if name not in standing)
    return Worksheet(tables, tuple(changes), new_modes, tuple(remarks))


def _values(cells: Cells, old: Table) -> Table:
    """In the worksheet's order. A cell that was not edited gives its old value exactly."""
    values = {
        key: value
        if value is not None and cell_text(value).strip() == cells[key].text
        else cells[key].value
        for key, value in old.items()
        if key in cells
    }
    outside_task = {key: value for key, value in values.items() if "." not in key}
    # The current task's interval means nothing without its strategy.
    if _STRATEGY in values or values == outside_task:
        return values
    if old[_STRATEGY]:
        return {_STRATEGY: old[_STRATEGY]} | values
    if values.get(_STATUTORY):
        raise RcmError(
            f"{cells[_STATUTORY].place}: a statutory task must be named, so that it is never "
            'dropped. Give its kind, such as failure-finding, in a column "Current strategy".'
        )
    return outside_task


def _edit(changed: Table, old: Table) -> Table:
    """The current task is written whole, since its other keys may be a more general table's."""
    task = {key: value for key, value in old.items() if key.startswith("current_task.") and value}
    return _nested(task | changed if any("." in key for key in changed) else changed)


def _nested(values: Table) -> Table:
    table: Table = {}
    for key, value in values.items():
        outer, _, inner = key.rpartition(".")
        (table.setdefault(outer, {}) if outer else table)[inner] = value
    return table


def _check(cells: Cells, values: Table) -> None:
    try:
        ModeSettings.model_validate(_nested(values))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        cell = next(cell for key, cell in cells.items() if f"{where}.".startswith(f"{key}."))
        need = problem["msg"].replace("Input should", "It must")
        raise RcmError(f"{cell.place}: {cell.text!r} cannot be right. {need}.") from None


def _merge_into(settings: Path, edits: Mapping[str, Table], source: Path, write: bool) -> None:
    before = settings.read_bytes().decode("utf-8-sig")
    after = merged(before.replace("\r\n", "\n"), edits)
    parse_settings(after, f"Merging {source} would leave a mistake in rcm.toml")
    if write and edits:
        save(settings, (after.replace("\n", "\r\n") if "\r\n" in before else after).encode())


def merged(text: str, tables: Mapping[str, Table]) -> str:
    """The TOML document with these keys set under [modes.*], and all else as it was."""
    document = tomlkit.parse(text)
    existing = tomllib.loads(text).get("modes", {})
    added = []
    for name, table in tables.items():
        if name in existing:
            _update(document["modes"][name], table)
        else:
            lines = (f"{key} = {_item(value).as_string()}\n" for key, value in table.items())
            added.append(f"[modes.{tomlkit.key(name).as_string()}]\n{''.join(lines)}")
    kept = tomlkit.dumps(document)
    return "\n".join([kept.rstrip("\n") + "\n"] * bool(kept) + added) if added else kept


def _update(target: Any, table: Table) -> None:
    for key, value in table.items():
        if key == "current_task" and key in target:
            _update(target[key], {k: v for k, v in value.items() if target[key].get(k) != v})
        else:
            target[key] = _item(value)


def _item(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    pairs = (f"{tomlkit.key(key).as_string()} = {_item(v).as_string()}" for key, v in value.items())
    return tomlkit.value(f"{{ {', '.join(pairs)} }}")
