"""An exported file, opened as one kind of log: all that is known of how to read it."""

import hashlib
import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rcm.errors import RcmError
from rcm.ingest.cells import Chunk, Faults, Sheet, as_text, first_filled, labels, matches, tidy
from rcm.ingest.conventions import Conventions
from rcm.ingest.formats import open_sheet
from rcm.ingest.layout import DATE_ROLES, known_names, lay_out, missing_column
from rcm.ingest.options import KINDS, ReadOptions
from rcm.ingest.stamps import DAY, NO_DATE, NO_TIME, SECOND, Stamps, midnights_as_dates, with_clock
from rcm.ingest.tags import asset_in_name, tag_reader
from rcm.ingest.vocabulary import name_key, presets
from rcm.ingest.zones import LocalClock, Series

# What a feed's next file inherits. An asset's name is not among them: that file may be another's.
_INHERITED = ("ignore", "asset_from_name", "tag_pattern", "tag_map", "timezone", "downtime_unit")
_FOR_OPENING = ("sheet", "encoding", "separator", "header_line")
IN_FUTURE = "in the future"
_CLOCK_DRIFT = 600 * SECOND
_EARLIEST, _LATEST = -25_567 * DAY, 84_006 * DAY  # 1900 and 2200


class Export:
    """`feeds` holds, for each known source of this kind, what `settled` gave for its last file."""

    def __init__(
        self,
        path: Path,
        kind: str,
        given: ReadOptions,
        site_timezone: str,
        feeds: Mapping[str, dict[str, Any]],
    ) -> None:
        if kind not in KINDS:
            raise RcmError(f"{kind!r} is not a kind of log. Choose from: {', '.join(KINDS)}.")
        self.kind = kind
        self.sheet, given = _open(path, kind, given, feeds)
        self.source = _source(self.sheet)
        self._remembered = ReadOptions(**feeds.get(self.source, {}))
        self.options = options = _inherit(given, self._remembered)
        self.layout = lay_out(self.sheet, kind, options)
        roles = self.layout.roles
        self.tags = tag_reader(options) if kind == "readings" else None
        self.asset = self._sole_asset()
        self.timezone = options.timezone or self._preamble("timezone") or site_timezone
        self._clock = LocalClock(self.timezone)
        dates = [place for role in DATE_ROLES for place in roles.get(role, ())]
        numbers = [place for role in ("value", "cost", "downtime") for place in roles.get(role, ())]
        dates += sorted(set(self.layout.own_times.values()))
        self.conventions = Conventions(
            self.sheet, dates, numbers + self.layout.others, options, self._remembered
        )

    def settled(self) -> dict[str, Any]:
        """The options that would read this file the same way, as JSON's types."""
        tag_map = self.options.tag_map and str(Path(self.options.tag_map).resolve())
        options = replace(
            self.options,
            columns=dict(self.options.columns),
            tag_map=tag_map,
            date_order=self.conventions.date_order or self._remembered.date_order,
            decimal=self.conventions.decimal or self._remembered.decimal,
        )
        return {name: value for name, value in asdict(options).items() if value}

    def meaning(self) -> str:
        """A digest of what, beside content and conventions, decides the file's records."""
        options = self.options
        tag_map = Path(options.tag_map).read_bytes().hex() if options.tag_map else None
        choices = self.asset and self.asset.casefold(), options.tag_pattern, options.downtime_unit
        return _digest([asdict(self.layout), self.sheet.details, tag_map, choices])

    def _preamble(self, what: str) -> str | None:
        label = presets().get(self.layout.preset or "", {}).get("preamble", {}).get(what)
        for line in self.sheet.preamble if label else ():
            if match := re.fullmatch(rf"[#\s]*{re.escape(label)}\s*:(.+)", line, re.IGNORECASE):
                return tidy(match[1])
        return None

    def _sole_asset(self) -> str | None:
        """The asset of a file that is about one."""
        options, sheet = self.options, self.sheet
        named = tidy(options.asset or "") or (
            options.asset_from_name and asset_in_name(sheet.path, options.asset_from_name)
        )
        if "asset" in self.layout.roles:
            column = sheet.header[self.layout.roles["asset"][0]]
            if named:
                raise RcmError(
                    f"{sheet.path} names its own assets, in {column!r}. Leave out the option for "
                    "the asset or, if that column is something else, add --column asset="
                )
            return None
        if not (named := named or self._preamble("asset")) and not self.tags:
            tags = "; for tags, use --tag-pattern or --tag-map" if self.kind == "readings" else ""
            otherwise = f"; for a file about one asset, use --asset or --asset-from-name{tags}"
            raise missing_column(sheet, "asset", otherwise)
        return named

    def cells(self, chunk: Chunk, role: str) -> pa.Array:
        places = self.layout.roles.get(role)
        if not places:
            return pa.nulls(len(chunk), pa.string())
        return first_filled([chunk.columns[place] for place in places])

    def assets(self, faults: Faults) -> tuple[list[str], NDArray[np.int32]]:
        if self.asset:
            return [self.asset], np.zeros(len(faults.chunk), np.int32)
        return self.required(faults, "asset")

    def required(self, faults: Faults, role: str) -> tuple[list[str], NDArray[np.int32]]:
        """A column's labels, as `labels` gives them. A row without one is rejected."""
        names, codes = labels(self.cells(faults.chunk, role))
        if "" in names:
            faults.add(np.array([not name for name in names])[codes], f"it has no {role}")
        return names, codes

    def stamps(self, chunk: Chunk, places: list[int]) -> tuple[Stamps, pa.Array]:
        """Each row's stamp from the first of the columns that has one, and the cells read."""
        stamps, cells = self._stamps(chunk, places[0]), chunk.columns[places[0]]
        for place in places[1:]:
            blank, other = matches(as_text(cells), NO_DATE), self._stamps(chunk, place)
            stamps = Stamps(
                np.where(blank, other.ticks, stamps.ticks),
                np.where(blank, other.date_only, stamps.date_only),
                np.where(blank, other.is_utc, stamps.is_utc),
            )
            cells = first_filled([cells, chunk.columns[place]], NO_DATE)
        return stamps, cells

    def _stamps(self, chunk: Chunk, place: int) -> Stamps:
        stamps, clock = self.conventions.stamps(chunk.columns[place]), self.layout.clocks.get(place)
        if clock is not None:
            stamps = with_clock(stamps, chunk.columns[clock])
        elif self.kind != "readings":
            stamps = midnights_as_dates(stamps)
        wild = (stamps.ticks < _EARLIEST) | (stamps.ticks > _LATEST)
        return (
            replace(stamps, ticks=np.where(wild, NO_TIME, stamps.ticks)) if wild.any() else stamps
        )

    def to_utc(
        self,
        faults: Faults,
        role: str,
        stamps: Stamps,
        cells: pa.Array,
        series: Series = (),
        optional: bool = False,
    ) -> NDArray[np.int64]:
        """Ticks for the stamps. Rows whose stamps cannot be right are rejected."""
        unread = stamps.ticks == NO_TIME
        if unread.any():
            blank = matches(as_text(cells), NO_DATE + r"|\b9999\b" * optional)
            faults.add(blank & unread & (not optional), f"it has no {role}")
            faults.add(unread & ~blank, f"its {role}, {{}}, is not a date and time", cells)
        ticks = self._clock.to_utc(stamps, series)
        skipped = f"clocks in {self.timezone} skipped its {role}, {{}}; check the time zone"
        faults.add((ticks == NO_TIME) & ~unread, skipped, cells)
        if role in ("time", "end"):
            future = ticks > time.time_ns() // 1000 + _CLOCK_DRIFT
            faults.add(future, f"its {role}, {{}}, is {IN_FUTURE}; check the time zone", cells)
        return ticks


def _open(
    path: Path, kind: str, given: ReadOptions, feeds: Mapping[str, dict[str, Any]]
) -> tuple[Sheet, ReadOptions]:
    """Where a feed needed options to reach its header, see first if this file is one of its."""
    known = known_names(kind, given)
    for settled in feeds.values():
        known.update(name_key(name) for name in settled.get("columns", {}).values() if name)
    for source, settled in feeds.items():
        needed = {n: settled[n] for n in _FOR_OPENING if n in settled and not getattr(given, n)}
        with suppress(RcmError):
            if (
                needed
                and _source(sheet := open_sheet(path, replace(given, **needed), known)) == source
            ):
                return sheet, replace(given, **needed)
    return open_sheet(path, given, known), given


def _source(sheet: Sheet) -> str:
    """Files with the same header are taken to come from the same system."""
    return _digest([sheet.separator, sorted(map(name_key, sheet.header))])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _inherit(given: ReadOptions, remembered: ReadOptions) -> ReadOptions:
    kept = {name: getattr(remembered, name) for name in _INHERITED if not getattr(given, name)}
    if given.asset or given.asset_from_name or given.tag_pattern or given.tag_map:
        for name in ("asset_from_name", "tag_pattern", "tag_map"):
            kept.pop(name, None)
    return replace(given, columns={**remembered.columns, **given.columns}, **kept)
