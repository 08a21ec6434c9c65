"""Which column plays which role."""

from dataclasses import dataclass
from typing import Any

from rcm.errors import RcmError
from rcm.ingest.cells import Sheet, tidy
from rcm.ingest.content import CLOCK, clock_columns, is_like, sensor_columns
from rcm.ingest.header import DATE_LIKE
from rcm.ingest.options import ReadOptions
from rcm.ingest.vocabulary import name_key, presets, role_names, vocabulary

ROLES = {
    "readings": "asset time sensor value quality",
    "events": "asset time code end",
    "failures": "asset time mode position renews downtime",
    "maintenance": "asset time mode position",
    "work-orders": "asset time id site type status text mode position cost downtime",
    "assets": "asset type in_service out_of_service",
}
DATE_ROLES = ("time", "end", "in_service", "out_of_service")
_FLAG = r"(?i:true|false|yes|no|[yn01])$"
_REQUIRED = {"events": "time code", "failures": "time mode", "maintenance": "time mode"}
_REQUIRED |= {"readings": "time", "work-orders": "time", "assets": ""}


@dataclass(frozen=True)
class Layout:
    preset: str | None
    roles: dict[str, list[int]]  # of several columns, a row takes the first that it has filled in
    clocks: dict[int, int]  # from a date's column to that of its time of day
    others: list[int]  # the sensors of wide readings, or the attributes of assets
    ignored: list[int]  # at the user's word
    # For wide readings in which each sensor has times of its own, the column that holds them
    own_times: dict[int, int]


def known_names(kind: str, options: ReadOptions) -> set[str]:
    names = {name for role in ROLES[kind].split() for name in role_names(kind, role)}
    for preset in presets().values():
        if kind in preset["kinds"]:
            names |= {name_key(name) for listed in preset["columns"].values() for name in listed}
    return (names | set(map(name_key, options.columns.values()))) - {""}


def lay_out(sheet: Sheet, kind: str, options: ReadOptions) -> Layout:
    keys = list(map(name_key, sheet.header))
    preset_name, preset = _preset(kind, keys)
    given = _given_roles(sheet, kind, options)
    ignored = [_column(sheet, name, "--ignore") for name in options.ignore if name]
    taken = {*ignored, *(place for places in given.values() for place in places)}
    free = {key: n for n, key in reversed(list(enumerate(keys))) if key and n not in taken}
    roles = {}
    for role in ROLES[kind].split():
        places = given[role] if role in given else _find(sheet, kind, role, preset, free)
        free = {key: place for key, place in free.items() if place not in places}
        if places:
            roles[role] = places
    if kind == "readings":
        _settle_form(sheet, roles, given, taken)
    for role in _REQUIRED[kind].split():
        if role == "mode" and role not in roles and role not in given:
            raise missing_column(sheet, role, "; if the log has none, add --column mode=")
        if role != "mode" and role not in roles:
            raise missing_column(sheet, role)
    if "clock" in given:
        clocks = dict(zip(roles["time"], given["clock"], strict=False))
    else:
        clocks = clock_columns(sheet, kind, roles, preset, free)
    unused = set(range(len(keys))).difference(ignored, clocks.values(), *roles.values())
    if kind == "readings" and "value" not in roles:
        sensors, own_times = sensor_columns(sheet, roles["time"][0], unused)
        return Layout(preset_name, roles, clocks, sensors, ignored, own_times)
    attributes = [place for place in sorted(unused) if kind == "assets" and sheet.header[place]]
    return Layout(preset_name, roles, clocks, attributes, ignored, {})


def missing_column(sheet: Sheet, role: str, otherwise: str = "") -> RcmError:
    names = [name[:40] for name in sheet.header if name]
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return RcmError(
        f"{sheet.path}: found no column for the {role} among: {listed}. "
        f"Name it with --column {role}=NAME{otherwise}."
    )


def _preset(kind: str, keys: list[str]) -> tuple[str | None, dict[str, Any]]:
    for name, preset in presets().items():
        marked = all(any(name_key(mark) in keys for mark in marks) for marks in preset["marks"])
        if kind in preset["kinds"] and marked:
            return name, preset
    return None, {"columns": {}}


def _column(sheet: Sheet, name: str, option: str) -> int:
    for same in (str.casefold, name_key):
        found = [place for place, own in enumerate(sheet.header) if same(own) == same(tidy(name))]
        if len(found) == 1:
            return found[0]
    raise RcmError(
        f"{sheet.path} has no column {name!r}. Give {option} one of: "
        f"{', '.join(filter(None, sheet.header[:40]))}."
    )


def _given_roles(sheet: Sheet, kind: str, options: ReadOptions) -> dict[str, list[int]]:
    allowed = ROLES[kind].split() + ([] if kind == "assets" else ["clock"])
    for role in options.columns:
        if role not in allowed:
            raise RcmError(f"{kind} have no {role!r}. Give --column one of: {', '.join(allowed)}.")
    return {
        role: [_column(sheet, name, "--column")] if name else []
        for role, name in options.columns.items()
    }


def _find(
    sheet: Sheet, kind: str, role: str, preset: dict[str, Any], free: dict[str, int]
) -> list[int]:
    def present(names: list[str]) -> list[int]:
        places = dict.fromkeys(free[key] for key in map(name_key, names) if key in free)
        if role in DATE_ROLES:
            return [place for place in places if not is_like(sheet, place, f"{CLOCK}|{_FLAG}")]
        if role == "mode":  # A column called `failure` may say only whether there was one.
            flags = [place for place in places if is_like(sheet, place, _FLAG)]
            return [p for p in places if p not in flags or "mode" in name_key(sheet.header[p])]
        return list(places)

    if own := present(preset["columns"].get(role, [])):
        return own if role in ("asset", "time", "value") else own[:1]
    found = present(role_names(kind, role) + vocabulary()["last_resort"][kind].get(role, []))
    if role == "time":  # Beside a column of dates, one called `time` may be a duration.
        found.sort(key=lambda place: is_like(sheet, place, r"\d{1,4}(?:[.,]\d+)?$"))
    if (role, kind) == ("asset", "work-orders"):  # An order may be raised on a location alone.
        return list(dict.fromkeys(found[:1] + present(vocabulary()["locations"])))
    return found if (role, kind) == ("time", "work-orders") else found[:1]


def _settle_form(
    sheet: Sheet, roles: dict[str, list[int]], given: dict[str, list[int]], taken: set[int]
) -> None:
    """Readings with both a sensor and a value are long; otherwise such columns are sensors."""
    for role, partner in (("sensor", "value"), ("value", "sensor")):
        if given.get(role) and partner not in roles:
            raise missing_column(sheet, partner)
    if "sensor" not in roles or "value" not in roles:
        for role in ("sensor", "value", "quality"):
            roles.pop(role, None)
    elif "asset" in roles and "asset" not in given:
        # Beside a value, `unit` is more likely to hold "bar" than an asset.
        name = name_key(sheet.header[roles["asset"][0]])
        if name not in role_names("readings", "asset"):
            del roles["asset"]
    if "time" not in roles:
        places = (place for place in range(min(3, len(sheet.header))) if place not in taken)
        if dated := [place for place in places if is_like(sheet, place, DATE_LIKE)]:
            roles["time"] = dated[:1]
