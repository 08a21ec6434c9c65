"""Carrying a file's readings into the store, a chunk at a time."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from rcm.ingest.cells import Faults, labels
from rcm.ingest.export import Export
from rcm.ingest.readings import Column, Panel, check_states, gives_states, read_panels
from rcm.ingest.vocabulary import is_gap
from rcm.store.blocks import Block, split
from rcm.store.intake import Intake
from rcm.store.names import Spellings

NO_VALUE = "it has no value"
T = TypeVar("T")
# For a sensor: some texts, rows of the chunk with gaps, and the place of each gap's text
Gaps = tuple[int, list[str], np.ndarray, np.ndarray]


def take_readings(export: Export, intake: Intake) -> Generator[tuple[Faults, int]]:
    """For each chunk, its faults and how many of its rows brought something new."""
    with (
        closing(_ahead(export.sheet.chunks())) as chunks,
        closing(_ahead(read_panels(export, chunk) for chunk in chunks)) as read,
    ):
        for panels, faults in read:
            yield faults, _take_panels(export, intake, panels, faults)


def _take_panels(export: Export, intake: Intake, panels: list[Panel], faults: Faults) -> int:
    gaps: list[Gaps] = []
    blocks = [block for panel in panels for block in _blocks(export, intake, panel, gaps)]
    new, overruled = intake.add_readings(blocks)
    rows = len(faults.chunk)
    faults.add(~_among(rows, [block.order for block in blocks]), NO_VALUE)
    accepted = _among(rows, [block.order for block in new])
    faults.add(
        _among(rows, overruled) & ~accepted,
        "a later line has another value for the same asset, sensor and time",
    )
    _count_gaps(intake, gaps, new)
    return int(accepted.sum())


def _ahead(items: Iterator[T]) -> Generator[T]:
    """Make each item on a thread while the one before is being used."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def _among(count: int, rows: list[np.ndarray]) -> NDArray[np.bool_]:
    mask = np.zeros(count, bool)
    for some in rows:
        mask[some] = True
    return mask


def _blocks(export: Export, intake: Intake, panel: Panel, gaps: list[Gaps]) -> Iterator[Block]:
    assets = intake.asset_ids(panel.asset_names, panel.assets)
    whole = Block(assets, panel.times, panel.date_only, panel.rows, {})
    filled: dict[int, NDArray[np.bool_]] = {}
    for column in panel.columns:
        if column.cells.null_count == len(column.cells):
            continue
        sensor = intake.names.sensors.add(column.sensor)
        if sensor in filled:  # Two tags are mapped to one sensor.
            yield from split(whole, filled)
            filled = {}
        values = whole.values[sensor] = _values(export, intake, sensor, column)
        filled[sensor] = ~np.isnan(values)
        if len(missing := np.flatnonzero(~filled[sensor])):
            texts, codes = labels(column.cells.take(missing))
            is_text = np.array(list(map(bool, texts)))[codes]
            filled[sensor][missing[is_text]] = True
            gaps.append((sensor, texts, panel.rows[missing[is_text]], codes[is_text]))
    yield from split(whole, filled)


def _values(export: Export, intake: Intake, sensor: int, column: Column) -> NDArray[np.float64]:
    """The numbers or, for a state sensor, the places of its states. NaN is a gap or a blank."""
    if sensor not in intake.settled_sensors and (is_state := gives_states(column)) is not None:
        intake.settled_sensors.add(sensor)
        intake.names.states.pop(sensor, None)
        if is_state:
            intake.names.states[sensor] = Spellings()
    states = intake.names.states.get(sensor)
    if states is None:
        return column.numbers
    texts, codes = labels(column.cells)
    places = [states.add(text) if text and not is_gap(text) else np.nan for text in texts]
    check_states(export, column.sensor, list(states.names.values()))
    return np.array(places, np.float64)[codes]


def _count_gaps(intake: Intake, gaps: list[Gaps], new: list[Block]) -> None:
    """Count only the gaps that were stored, so that overlapping exports count each once."""
    stored: dict[int, list[np.ndarray]] = {sensor: [np.empty(0, np.int32)] for sensor, *_ in gaps}
    for block in new:
        for sensor in stored.keys() & block.values.keys():
            stored[sensor].append(block.order[np.isnan(block.values[sensor])])
    for sensor, texts, rows, codes in gaps:
        counts = np.bincount(codes[np.isin(rows, np.concatenate(stored[sensor]))])
        for code in np.flatnonzero(counts):
            intake.gaps[sensor, texts[code][:60]] += int(counts[code])
