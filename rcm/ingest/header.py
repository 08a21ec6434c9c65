"""Telling a table from what surrounds it: titles, rules, repeated headers and footers."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rcm.errors import RcmError
from rcm.ingest.cells import Chunk, as_text, flags, is_text, matches, tidy
from rcm.ingest.options import MAX_COLUMNS
from rcm.ingest.vocabulary import name_key

TOP_ROWS = 200  # in which the header is looked for
DATE_LIKE = re.compile(r"\d{1,4}[-/.](?:\d{1,2}|[A-Za-z]{3})[-/.]\d{2,4}(?!\.?\d)")
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_FIGURE = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*")
_NO_UNIT = re.compile(r"-?|\[.*\]|\(\D*\)")
_RULE = r"^\s*(?:[-=_*+`]{3,}\s*)?$"
_RULE_STARTS = pa.array([b"", b" ", b"\t", b"-", b"=", b"_", b"*", b"+", b"`"])
_FOOTER = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|count)\s*(?:$|:|rows|records|\d+$)"
    r"|\(?[\d,.]+ (?:rows?|records?|items?|entries|lines)\b|page \d|\*+(?:\s|$)|# |source:|notes?:"
    r"|\W*end of |(?:report )?(?:exported|generated|printed|created)\b",
    re.IGNORECASE,
)


def recognised(row: Sequence[str], known: Collection[str]) -> int:
    """How many known column names a row has, if it could be a header."""
    if any(DATE_LIKE.match(cell.strip()) for cell in row):
        return 0
    return len({key for key in map(name_key, row) if key in known})


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> int:
    """The row with most known names or, failing that, the first as wide as the table."""
    filled = [[place for place, cell in enumerate(row) if cell.strip()] for row in rows]
    extents = Counter(places[-1] + 1 for places in filled if len(places) > 1)
    width = max(extents, key=lambda extent: (extents[extent], extent), default=1)
    margin = min((places[0] for places in filled if places), default=0)
    wide = [
        row
        for row, places in enumerate(filled)
        if places and places[-1] + 1 >= width and 2 * len(places) >= width - margin
    ]
    # A header cannot lie far below the first full row, and wide files are slow to look through.
    near = range(min(len(rows), (wide[0] if wide else 0) + 30))
    scores = {row: recognised(rows[row], known) for row in near} if known else {}
    best = max(scores, key=lambda row: (scores[row], len(filled[row]), -row), default=0)
    if scores and (scores[best] > 1 or (scores[best] and best in wide[:3])):
        return best
    for row in wide[:5]:
        if not _looks_like_data(rows[row]):
            return row
    return wide[0] if wide else 0


def _looks_like_data(row: Sequence[str]) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    counting = cells[:3] in (["0", "1", "2"], ["1", "2", "3"])
    return any(map(DATE_LIKE.match, cells)) or (2 * numbers > len(cells) and not counting)


def column_names(path: Path, line: int, cells: Sequence[str], check: bool = False) -> list[str]:
    """Tidy names, the second `Description` becoming `Description (2)`."""
    if len(cells) > MAX_COLUMNS:
        raise RcmError(
            f"{path} has {len(cells):,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Split it, or export it in long form: a row for each value."
        )
    if check and _looks_like_data(cells):
        raise RcmError(
            f"{path}, line {line}: this looks like data, not column names. Add a header row, "
            "or give its line with --header-line."
        )
    names, seen = [], Counter[str]()
    for place, cell in enumerate(cells):
        name = base = tidy(cell) if place else tidy(cell).removeprefix("# ")
        while name and seen[name.casefold()]:
            seen[base.casefold()] += 1
            name = f"{base} ({seen[base.casefold()]})"
        seen[name.casefold()] += 1
        names.append(name)
    return names


def only_rows(chunks: Iterator[Chunk], header: Sequence[str]) -> Iterator[Chunk]:
    """The chunks without empty rows, rules, units, repeats of the header, and the footer."""
    tables = (_without_furniture(chunk, header) for chunk in chunks)
    held = next(tables, None)
    if held is not None and _starts_with_units(held):
        held = held.take(np.arange(1, len(held)))
    while held is not None:
        chunk, held = held, next(tables, None)
        yield _without_footer(chunk) if held is None else chunk


def _starts_with_units(chunk: Chunk) -> bool:
    """Whether the first row has only signs, and words above numbers, such as `m3/h`."""
    if len(chunk) < 2 or len(chunk.columns) < 2:
        return False
    pairs = zip(*(map(str.strip, row) for row in chunk.take(np.arange(2)).texts()), strict=True)
    return all(
        _NO_UNIT.fullmatch(unit) or (_FIGURE.fullmatch(below) and not _FIGURE.fullmatch(unit))
        for unit, below in pairs
    ) and not _looks_like_data(chunk.take(np.arange(1)).texts()[0])


def _without_furniture(chunk: Chunk, header: Sequence[str]) -> Chunk:
    # The first column rules out nearly every row, and the others are looked at only for the rest.
    first = chunk.columns[0]
    if is_text(first):
        starts = pc.binary_slice(first.fill_null("").cast(pa.binary()), 0, 1)
        empty = np.flatnonzero(flags(pc.is_in(starts, _RULE_STARTS)))
        repeats = np.flatnonzero(flags(pc.equal(first.fill_null(""), header[0])))
    else:
        empty, repeats = np.flatnonzero(flags(first.is_null())), np.empty(0, np.intp)
    for name, column in zip(header, chunk.columns, strict=True):
        if len(empty):
            empty = empty[matches(as_text(column.take(empty)), _RULE)]
        if len(repeats):
            repeats = repeats[flags(pc.equal(as_text(column.take(repeats)), name))]
    if not len(empty) and not len(repeats):
        return chunk
    return chunk.take(np.delete(np.arange(len(chunk)), np.concatenate([empty, repeats])))


def _without_footer(chunk: Chunk) -> Chunk:
    if not any(map(is_text, chunk.columns)):
        return chunk
    start = max(0, len(chunk) - 10)
    end, tail = len(chunk), chunk.take(np.arange(start, len(chunk))).texts()
    for row in range(len(chunk) - 1, max(start, 1) - 1, -1):
        cells = [cell.strip() for cell in tail[row - start] if cell.strip()]
        dated = len(cells) > 2 and any(map(DATE_LIKE.match, cells))
        lone_sentence = len(cells) == 1 and len(chunk.columns) > 1 and cells[0].count(" ") > 1
        set_apart = chunk.lines[row] > chunk.lines[row - 1] + 1
        if cells and not dated and (_FOOTER.match(cells[0]) or (lone_sentence and set_apart)):
            end = row
        elif not lone_sentence:
            break
    return chunk if end == len(chunk) else chunk.take(np.arange(end))
