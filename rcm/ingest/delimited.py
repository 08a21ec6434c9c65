"""Reading CSV and its kin, a block at a time, with every row's line number."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from rcm.errors import RcmError
from rcm.ingest.cells import Chunk, Rejection, Sheet, chunk_of, joined
from rcm.ingest.header import TOP_ROWS, column_names, find_header, only_rows, recognised
from rcm.ingest.options import MAX_LINE_BYTES, ReadOptions
from rcm.ingest.stream import text_blocks

BLOCK_BYTES = 24 << 20
_SAMPLE_BYTES = 1 << 17
_PIECE_BYTES = 1 << 18
_SEPARATORS = ("\t", ";", "|", ",")  # In a tie the comma loses, being also a decimal mark.
_OPEN_QUOTE = "a quote is opened and never closed"
_MOST_LINES_IN_A_ROW = 1_000


@dataclass(frozen=True)
class _Shape:
    separator: str
    width: int


def open_delimited(
    path: Path, encoding: str, options: ReadOptions, known: Collection[str]
) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    top = next(text_blocks(path, encoding, _SAMPLE_BYTES), b"").splitlines(keepends=True)
    lines = [line.decode() for line in top[: TOP_ROWS + (options.header_line or 0)]]
    if not any(line.strip() for line in lines):
        raise RcmError(f"{path} is empty. Export it again.")
    separator = _given_separator(options.separator) or max(
        _SEPARATORS, key=lambda candidate: _fitness(lines, candidate, known)
    )
    rows = [_split(line, separator) for line in lines]
    start = options.header_line - 1 if options.header_line else find_header(rows, known)
    if not 0 <= start < len(lines):
        raise RcmError(f"{path} has no line {start + 1} near its top. Correct --header-line.")
    cells, span = _quoted(lines, start, separator)
    if cells is None:
        raise RcmError(f"{path}, line {start + 1}: {_OPEN_QUOTE}. Correct the header.")
    check = not options.header_line and not recognised(cells, known)
    header = column_names(path, start + 1, cells, check)
    shape, above = _Shape(separator, len(header)), start + span

    def chunks() -> Iterator[Chunk]:
        blocks = text_blocks(path, encoding, BLOCK_BYTES, above)
        return only_rows(_chunks(blocks, shape, above + 1), cells)

    first = _chunks(iter([b"".join(top[above:])]), shape, above + 1)
    details = {"encoding": encoding, "separator": repr(separator), "header_line": str(start + 1)}
    preamble = tuple(" ".join(row).strip() for row in rows[:start])
    sample = next(only_rows(first, cells))
    return Sheet(path, "text", header, sample, chunks, preamble, separator, details)


def _given_separator(given: str | None) -> str | None:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(given or "", given)
    if separator and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise RcmError(f"{given!r} cannot be a separator. Give --separator one sign, or `tab`.")
    return separator


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def _fitness(lines: Sequence[str], separator: str, known: Collection[str]) -> tuple[int, int]:
    """How well a separator does: the names it shows, then the rows as wide as its header."""
    rows = [_split(line, separator) for line in lines]
    header = rows[find_header(rows, known)]
    if len(header) < 2:
        return 0, int(separator == ",")
    return recognised(header, known), Counter(map(len, rows))[len(header)]


def _chunks(blocks: Iterator[bytes], shape: _Shape, line: int) -> Iterator[Chunk]:
    """Arrow parses what has one whole row on each line; Python takes the pieces that do not."""
    unfinished: list[str] = []
    for block, following in pairwise(chain(blocks, [None])):
        parts: list[Chunk] = []
        pieces = [block or b""]
        while pieces:
            piece = pieces.pop()
            if not unfinished and (part := _regular(piece, shape, line)) is not None:
                line += len(part)
            elif not parts and not pieces and len(cut := _cut(piece)) > 1:
                pieces = cut[::-1]
                continue
            else:
                lines = unfinished + list(io.StringIO(piece.decode(), newline=""))
                part, used = _irregular(lines, shape, line, last=not pieces and following is None)
                line, unfinished = line + used, lines[used:]
            parts.append(part)
        yield joined(parts)


def _cut(block: bytes) -> list[bytes]:
    stream = io.BytesIO(block)
    return list(iter(lambda: stream.read(_PIECE_BYTES) + stream.readline(), b""))


def _regular(block: bytes, shape: _Shape, line: int) -> Chunk | None:
    # Some systems end every row but the header with a separator.
    first = block[: block.find(b"\n")]
    spare = first.endswith(shape.separator.encode()) and first.count(first[-1:]) == shape.width
    names = [str(place) for place in range(shape.width + spare)]
    quoted = b'"' in block
    if quoted and (block.count(b'"') % 2 or f'{shape.separator} "'.encode() in block):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(block) + 1
            ),
            pyarrow.csv.ParseOptions(delimiter=shape.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if quoted and table.num_rows != block.count(b"\n") + (not block.endswith(b"\n")):
        return None
    if spare and table.column(shape.width).null_count < table.num_rows:
        return None
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    return Chunk(np.arange(line, line + table.num_rows), columns[: shape.width])


def _irregular(lines: list[str], shape: _Shape, line: int, last: bool) -> tuple[Chunk, int]:
    """The rows in these lines, and how many lines they take: a quote may run on past them."""
    numbers, rows, broken, short = [], [], [], 0
    place, width, separator = 0, shape.width, shape.separator
    while place < len(lines):
        text = lines[place].rstrip("\n")
        row, span = _quoted(lines, place, separator) if '"' in text else (text.split(separator), 1)
        if row is None and not last and len(lines) - place < _MOST_LINES_IN_A_ROW:
            break
        # Two stray quotes, such as ditto marks, enclose lines that are rows of their own.
        if span > 1 and width > 2:
            counts = {part.count(separator) + 1 for part in lines[place : place + span]}
            row, span = (None, 1) if counts == {width} else (row, span)
        if row is None:
            broken.append(Rejection(line + place, _OPEN_QUOTE, text))
        elif len(row) > width and any(cell.strip() for cell in row[width:]):
            reason = f"it has {len(row)} cells for {width} columns; is a {separator!r} unquoted?"
            broken.append(Rejection(line + place, reason, text))
        elif 1 < len(row) < width and text == lines[place] and not short:
            broken.append(Rejection(line + place, "the file ends in the middle of this row", text))
        else:
            short += 1 < len(row) < width
            numbers.append(line + place)
            rows.append(row if len(row) == width else (row + [""] * width)[:width])
        place += span
    return chunk_of(numbers, rows, width, broken), place


def _quoted(lines: list[str], place: int, separator: str) -> tuple[list[str] | None, int]:
    """The row that starts at this line, and its count of lines. None if a quote stays open."""
    first = lines[place].rstrip("\n") + "\n"
    row = next(csv.reader([first], delimiter=separator, skipinitialspace=True)) or [""]
    if not row[-1].endswith("\n"):
        return row, 1
    # A stray quote must not swallow the rows below it, so a row of many lines has to be exact.
    onward = (lines[n] for n in range(place, min(len(lines), place + _MOST_LINES_IN_A_ROW)))
    reader = csv.reader(onward, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        row = next(reader)
    except csv.Error:
        return None, 1
    return row, reader.line_num
