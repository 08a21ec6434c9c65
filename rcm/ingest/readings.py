"""Readings, wide or long, as panels: sensors that share their rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rcm.errors import RcmError
from rcm.ingest.cells import Chunk, Faults, as_text, labels, matches, trimmed
from rcm.ingest.export import Export
from rcm.ingest.options import MAX_STATES
from rcm.ingest.stamps import NO_TIME
from rcm.ingest.vocabulary import is_gap, presets, words

_UNMAPPED = "is in neither --tag-map nor --tag-pattern"


@dataclass(frozen=True)
class Column:
    sensor: str
    numbers: NDArray[np.float64]  # NaN for a blank or a text
    cells: pa.Array


@dataclass(frozen=True)
class Panel:
    rows: NDArray[np.int32]  # of the chunk
    asset_names: list[str]
    assets: NDArray[np.int32]  # places among those names
    times: NDArray[np.int64]
    date_only: NDArray[np.bool_]
    columns: list[Column]

    def take(self, rows: np.ndarray) -> "Panel":
        if len(rows) == len(self.rows):
            return self
        columns = [Column(c.sensor, c.numbers[rows], c.cells.take(rows)) for c in self.columns]
        keys = self.assets[rows], self.times[rows], self.date_only[rows]
        return Panel(self.rows[rows], self.asset_names, *keys, columns)


def read_panels(export: Export, chunk: Chunk) -> tuple[list[Panel], Faults]:
    faults = Faults(chunk)
    read = _long if "value" in export.layout.roles else _wide
    panels = list(read(export, faults))
    if not faults.sound.all():
        panels = [panel.take(np.flatnonzero(faults.sound[panel.rows])) for panel in panels]
    return [panel for panel in panels if len(panel.rows)], faults


def _wide(export: Export, faults: Faults) -> Iterator[Panel]:
    chunk, layout, header = faults.chunk, export.layout, export.sheet.header
    rows = np.arange(len(chunk), dtype=np.int32)
    names, codes = ([""], np.zeros_like(rows)) if export.tags else export.assets(faults)
    groups: dict[int, dict[str | None, list[Column]]] = defaultdict(lambda: defaultdict(list))
    for place in layout.others:
        meaning = export.tags(header[place]) if export.tags else (None, header[place])
        if meaning is None:
            raise RcmError(
                f"{export.sheet.path}: the tag {header[place]!r} {_UNMAPPED}. "
                "Add it, or leave it out with --ignore."
            )
        cells = chunk.columns[place]
        column = Column(meaning[1], export.conventions.numbers(cells), cells)
        groups[layout.own_times.get(place, layout.roles["time"][0])][meaning[0]].append(column)
    for place, by_asset in groups.items():
        stamps, cells = export.stamps(chunk, [place])
        series = (names, codes), ([str(place)], np.zeros_like(rows))
        # Where each tag has its own times, the shorter lists end in blanks.
        times = export.to_utc(faults, "time", stamps, cells, series, optional=len(groups) > 1)
        for asset, columns in by_asset.items():
            panel = Panel(
                rows, [asset] if asset else names, codes, times, stamps.date_only, columns
            )
            yield panel if len(groups) == 1 else panel.take(np.flatnonzero(times != NO_TIME))


def _long(export: Export, faults: Faults) -> Iterator[Panel]:
    chunk = faults.chunk
    sensors, tags = export.required(faults, "sensor")
    if export.tags:
        meanings = [export.tags(tag) for tag in sensors]
        unknown = np.array([meaning is None for meaning in meanings], bool)[tags]
        faults.add(unknown, f"its tag, {{}}, {_UNMAPPED}", export.cells(chunk, "sensor"))
        names, sensors = ([meaning[n] if meaning else "" for meaning in meanings] for n in (0, 1))
        codes = tags
    else:
        names, codes = export.assets(faults)
    stamps, cells = export.stamps(chunk, export.layout.roles["time"])
    series = (names, codes), (sensors, tags)
    times = export.to_utc(faults, "time", stamps, cells, series)
    values = export.cells(chunk, "value")
    if "quality" in export.layout.roles:
        values = pc.if_else(_bad_quality(export, chunk), "Bad quality", as_text(values))
    numbers = export.conventions.numbers(values)
    spelt: dict[str, int] = {}
    firsts = [spelt.setdefault(name.casefold(), place) for place, name in enumerate(sensors)]
    owners = np.array(firsts, np.min_scalar_type(len(sensors)))[tags]
    order = np.argsort(owners, kind="stable").astype(np.int32)
    ends = np.cumsum(np.bincount(owners, minlength=len(sensors)))
    for sensor, (start, end) in zip(sensors, pairwise([0, *ends]), strict=True):
        if len(rows := order[start:end]):
            column = Column(sensor, numbers[rows], values.take(rows))
            yield Panel(rows, names, codes[rows], times[rows], stamps.date_only[rows], [column])


def _bad_quality(export: Export, chunk: Chunk) -> NDArray[np.bool_]:
    """What a number means differs by system: 0 is good in some, and bad in others."""
    quality = trimmed(export.cells(chunk, "quality"))
    bad = matches(quality, "(?i)^bad")
    if good := presets().get(export.layout.preset or "", {}).get("good_quality"):
        return bad | (matches(quality, r"^-?\d+$") & ~matches(quality, f"^{good}$"))
    return bad


def gives_states(column: Column) -> bool | None:
    """Whether the sensor gives states and not numbers; None if it has given neither."""
    is_number = ~np.isnan(column.numbers)
    if is_number.all():
        return False
    texts, codes = labels(column.cells.filter(~is_number))
    doubtful = words("gap_among_numbers")
    telling = np.array([bool(t) and not is_gap(t) and t.casefold() not in doubtful for t in texts])
    if not telling.any():
        return False if is_number.any() else None
    # A dead instrument may give text for most of a file, but a state sensor has few numbers.
    return bool(
        telling[codes].sum() > is_number.sum() and len(np.unique(column.numbers[is_number])) < 3
    )


def check_states(export: Export, sensor: str, states: list[str]) -> None:
    """Refuse a column that would make a poor state sensor: free text, or numbers with units."""
    measures = [state for state in states if re.match(r"[-+]?\d+[.,]\d", state)]
    if len(states) > MAX_STATES or len(measures) > max(2, len(states) // 2):
        raise RcmError(
            f"{export.sheet.path}: {sensor!r} holds neither plain numbers nor up to "
            f"{MAX_STATES:,} states; it has {(measures or states)[-1][:60]!r}. Take any unit out "
            "of its cells, or leave it out with --ignore."
        )
