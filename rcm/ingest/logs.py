"""Events, failures, maintenance, work orders and assets, as clean records."""

import hashlib
import json
import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rcm.errors import RcmError
from rcm.ingest.cells import Chunk, Faults, as_text, labels, matches, trimmed
from rcm.ingest.export import Export
from rcm.ingest.stamps import DAY, NO_TIME
from rcm.ingest.table import is_blank, typed
from rcm.ingest.vocabulary import is_gap, words
from rcm.ingest.zones import Series
from rcm.settings.modes import UNSPECIFIED

_HOURS_IN = {"s": 1 / 3600, "min": 1 / 60, "h": 1.0, "d": 24.0}
_UNIT_WORDS = {
    "s": "s|secs?|seconds?",
    "min": "mins?|minutes?",
    "d": "d|days?",
    "h": "h|hrs?|hours?",
}
_SPAN = r"^(?P<h>\d{1,6}):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d))?$"


def read_records(export: Export, chunk: Chunk) -> tuple[pd.DataFrame, Faults]:
    """A record for each sound row, in the file's order."""
    faults = Faults(chunk)
    assets = export.assets(faults)
    record: dict[str, Any] = {"asset": _spelt(*assets)}
    if export.kind == "assets":
        record["attributes"] = _attributes(export, faults)
        return pd.DataFrame(record)[faults.sound], faults
    stamps, cells = export.stamps(chunk, export.layout.roles["time"])
    series: Series = ()
    if export.kind == "events":
        codes = export.required(faults, "code")
        record["code"], series = _spelt(*codes), (assets, codes)
    times = export.to_utc(faults, "time", stamps, cells, series)
    record |= {"time": times.view("datetime64[us]"), "date_only": stamps.date_only}
    if export.kind == "events":
        record["end"] = _ends(export, faults, times).view("datetime64[us]")
    elif export.kind == "work-orders":
        record |= _order(export, faults)
    else:
        named = "mode" in export.layout.roles
        record["mode"] = _spelt(*export.required(faults, "mode")) if named else UNSPECIFIED
        record["position"] = _spelt(*labels(export.cells(chunk, "position")))
    if export.kind == "failures":
        record["renews"] = _renews(export, faults)
        record["downtime"] = _hours(export, faults)
    return pd.DataFrame(record)[faults.sound], faults


def _spelt(names: list[str], codes: np.ndarray) -> pd.api.extensions.ExtensionArray:
    return pd.array(names, dtype="str").take(codes)


def _optional_times(export: Export, faults: Faults, role: str) -> NDArray[np.int64]:
    if role not in export.layout.roles:
        return np.full(len(faults.chunk), NO_TIME)
    place, chunk = export.layout.roles[role][0], faults.chunk
    if role != "end":  # A register may give only the year.
        columns = list(chunk.columns)
        columns[place] = pc.replace_substring_regex(
            trimmed(columns[place]), r"^((?:19|20)\d\d)$", r"\1-01-01"
        )
        chunk = Chunk(chunk.lines, columns)
    return export.to_utc(faults, role, *export.stamps(chunk, [place]), optional=True)


def _ends(export: Export, faults: Faults, times: np.ndarray) -> NDArray[np.int64]:
    ends = _optional_times(export, faults, "end")
    # An end that seems a little early is in the repeated hour, or on the same day with no time.
    early = (ends != NO_TIME) & (ends < times)
    faults.add(early & (ends < times - DAY), "its end is before its start")
    return np.where(early, times, ends)


def _renews(export: Export, faults: Faults) -> NDArray[np.bool_]:
    cells = export.cells(faults.chunk, "renews")
    names, codes = labels(cells)
    yes = np.array([is_blank(name) or name.casefold() in words("yes") for name in names], bool)
    no = np.array([name.casefold() in words("no") for name in names], bool)
    faults.add(~(yes | no)[codes], "its renews, {}, is neither true nor false", cells)
    return yes[codes]


def _amounts(export: Export, faults: Faults, role: str, cells: pa.Array) -> NDArray[np.float64]:
    amounts = export.conventions.numbers(cells)
    unread = np.isnan(amounts)
    names, codes = labels(cells.filter(unread))
    unread[unread] = np.array([bool(name) and not is_gap(name) for name in names], bool)[codes]
    faults.add(unread, f"its {role}, {{}}, is not a number", cells)
    return amounts


def downtime_unit(export: Export) -> str:
    """The unit that was given, or that the column's name ends with; otherwise hours."""
    if unit := export.options.downtime_unit:
        if unit not in _HOURS_IN:
            raise RcmError(f"--downtime-unit is one of {', '.join(_HOURS_IN)}, not {unit!r}.")
        return unit
    name = export.sheet.header[export.layout.roles["downtime"][0]]
    last = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|^", name)[-1].lower()
    return next((unit for unit, spelt in _UNIT_WORDS.items() if re.fullmatch(spelt, last)), "h")


def _hours(export: Export, faults: Faults) -> NDArray[np.float64]:
    if "downtime" not in export.layout.roles:
        return np.full(len(faults.chunk), np.nan)
    texts = trimmed(export.cells(faults.chunk, "downtime"))
    scale = np.full(len(texts), _HOURS_IN[downtime_unit(export)])
    bare = texts
    for unit, spelt in _UNIT_WORDS.items():
        suffix = rf"(?i)(\d)\s*(?:{spelt})$"
        scale[matches(texts, suffix)] = _HOURS_IN[unit]
        bare = pc.replace_substring_regex(bare, suffix, r"\1")
    spans = matches(texts, _SPAN)
    hours = _amounts(export, faults, "downtime", pc.if_else(spans, None, bare)) * scale
    parts = pc.extract_regex(texts.filter(spans), _SPAN).to_pylist()
    hours[spans] = [int(p["h"]) + int(p["m"]) / 60 + int(p["s"] or 0) / 3600 for p in parts]
    faults.add(hours < 0, "its downtime, {}, is negative", texts)
    return hours


def _order(export: Export, faults: Faults) -> dict[str, object]:
    chunk, layout = faults.chunk, export.layout
    roles = ("id", "site", "type", "status", "text", "mode", "position")
    order: dict[str, object] = {role: _spelt(*labels(export.cells(chunk, role))) for role in roles}
    order["number"] = order.pop("id")
    order["cost"] = _amounts(export, faults, "cost", export.cells(chunk, "cost"))
    order["downtime"] = _hours(export, faults)
    header = export.sheet.header
    names = {
        n: name or f"column {n + 1}" for n, name in enumerate(header) if n not in layout.ignored
    }
    encode = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode
    rows = (
        encode({name: row[n] for n, name in names.items() if header[n] or row[n]})
        for row in chunk.texts()
    )
    order["columns"] = pd.array(list(rows), dtype="str")
    return order


def with_keys(orders: pd.DataFrame) -> pd.DataFrame:
    """Give each of a file's work orders the key that it will have in any later export too.

    Rows that share a number are versions of one order, unless they are about different things.
    Without a number, rows that are alike are each an order: the same job can be done twice.
    """
    lines: dict[str, dict[object, int]] = defaultdict(dict)
    keys = []
    columns = [
        orders[name].tolist() for name in ("site", "number", "asset", "text", "mode", "position")
    ]
    times = orders["time"].to_numpy().view(np.int64).tolist()
    for row, (time, site, number, *texts) in enumerate(zip(times, *columns, strict=True)):
        about = "\x1f".join(texts).casefold()
        if number:
            key = f"{site}/{number}" if site else number
        else:
            key = hashlib.sha256(f"{time}\x1f{about}".encode()).hexdigest()[:12]
        line = lines[key].setdefault(about if number else row, len(lines[key]) + 1)
        keys.append(key if line == 1 else f"{key}#{line}")
    return orders.drop(columns="site").assign(key=pd.array(keys, dtype="str"))


def _attributes(export: Export, faults: Faults) -> pd.api.extensions.ExtensionArray:
    chunk, layout = faults.chunk, export.layout
    columns: dict[str, list] = {}
    if "type" in layout.roles:
        columns["type"] = _listed(typed(as_text(export.cells(chunk, "type")), export.conventions))
    for role in ("in_service", "out_of_service"):
        if role in layout.roles:
            ticks = _optional_times(export, faults, role).tolist()
            columns[role] = [None if tick == NO_TIME else tick for tick in ticks]
    for place in layout.others:
        name = export.sheet.header[place]
        taken = name.casefold() in ("asset", "type", "in_service", "out_of_service")
        columns[f"{name} (2)" if taken else name] = _listed(
            typed(chunk.columns[place], export.conventions)
        )
    rows = ({name: cells[row] for name, cells in columns.items()} for row in range(len(chunk)))
    return pd.array([json.dumps(row) for row in rows], dtype="str")


def _listed(column: pd.Series) -> list:
    """JSON's values. A whole number is one whether or not its column has blanks."""
    cells = column.astype(object).where(column.notna(), None).tolist()
    return [int(c) if isinstance(c, float) and c.is_integer() else c for c in cells]
