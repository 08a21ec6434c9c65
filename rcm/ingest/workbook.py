"""Reading a sheet of an XLSX, XLS or ODS workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)
from xlsxwriter.utility import xl_cell_to_rowcol

from rcm.errors import RcmError
from rcm.ingest.cells import Chunk, Sheet
from rcm.ingest.header import TOP_ROWS, column_names, find_header, only_rows, recognised
from rcm.ingest.options import MAX_CELLS, MAX_WORKBOOK_BYTES, ReadOptions
from rcm.ingest.stream import open_bytes
from rcm.ingest.vocabulary import name_key, role_names


def open_workbook(path: Path, options: ReadOptions, known: Collection[str]) -> Sheet:
    try:
        with CalamineWorkbook.from_filelike(_content(path)) as book:
            sheet = _choose(path, book, options.sheet, known)
            rows = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise RcmError(
            f"{path} is not a workbook that can be read ({error}). If it is a ZIP archive, unpack "
            "it; if it has a password or is damaged, save it again."
        ) from None
    top = _top(rows[: TOP_ROWS + (options.header_line or 0)])
    start = options.header_line - 1 if options.header_line else find_header(top, known)
    if not 0 <= start < len(top):
        raise RcmError(f"{path}: sheet {sheet.name!r} has no row {start + 1}. Check --sheet.")
    check = not options.header_line and not recognised(top[start], known)
    header = column_names(path, start + 1, top[start], check)
    with suppress(MergedCellsNotSupported):
        _fill_down(rows, sheet, start, header)
    columns = zip(*rows[start + 1 :], strict=True) if rows[start + 1 :] else [()] * len(header)
    whole = Chunk(np.arange(start + 2, len(rows) + 1), [_column(cells) for cells in columns])
    chunk = next(only_rows(iter([whole]), top[start]))
    return Sheet(
        path,
        "workbook",
        header,
        chunk.take(np.arange(min(len(chunk), 1000))),
        lambda: iter([chunk]),
        tuple(" ".join(row).strip() for row in top[:start]),
        details={"sheet": sheet.name, "header_line": str(start + 1)},
    )


def _content(path: Path) -> io.BytesIO:
    size = path.stat().st_size
    if size <= MAX_WORKBOOK_BYTES:
        with open_bytes(path) as file:
            content = io.BytesIO(
                b"".join(file.read(1 << 20) for _ in range(MAX_WORKBOOK_BYTES >> 20))
            )
        if zipfile.is_zipfile(content):
            archive = zipfile.ZipFile(content)
            size = sum(member.file_size for member in archive.infolist())
            _check_extent(path, archive)
    if size > MAX_WORKBOOK_BYTES:
        raise RcmError(
            f"{path} unpacks to over {MAX_WORKBOOK_BYTES // 10**9} GB, the limit for a workbook. "
            "Export it as CSV."
        )
    content.seek(0)
    return content


def _check_extent(path: Path, archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full grid, so one stray cell far away could take all the memory."""
    for name in filter(lambda name: name.startswith("xl/worksheets/"), archive.namelist()):
        with archive.open(name) as sheet:
            corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,8})"', sheet.read(4096))
        if corner and xl_cell_to_rowcol(f"{corner[1].decode()}1")[1] * int(corner[2]) > MAX_CELLS:
            raise RcmError(
                f"{path} has a sheet that reaches cell {(corner[1] + corner[2]).decode()}, and the "
                f"limit is {MAX_CELLS:,} cells. Delete the rows and columns beyond the table."
            )


def _choose(
    path: Path, book: CalamineWorkbook, name: str | None, known: Collection[str]
) -> CalamineSheet:
    """The sheet that was named, or the only one that holds a table."""
    load = partial(_load, book)
    if name is not None:
        names = [found for found in book.sheet_names if found.casefold() == name.casefold()]
        if not names:
            raise RcmError(
                f"{path} has no sheet {name!r}. Give --sheet one of: {', '.join(book.sheet_names)}."
            )
        return load(names[0])
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [sheet for sheet in map(load, shown) if sheet.height]
    sheets = [sheet for sheet in sheets if sheet.width > 1 and sheet.height > 1] or sheets
    if len(sheets) > 1 and known:
        tops = (_top(sheet.to_python(nrows=TOP_ROWS)) for sheet in sheets)
        scores = [max(recognised(row, known) for row in top) for top in tops]
        sheets = [sheet for sheet, score in zip(sheets, scores, strict=True) if score] or sheets
    if not sheets:
        raise RcmError(f"{path} is empty. Export it again.")
    if len(sheets) > 1:
        raise RcmError(
            f"{path} has several tables. Give --sheet one of: {', '.join(s.name for s in sheets)}."
        )
    return sheets[0]


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # ODS
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _fill_down(rows: list[list[Any]], sheet: CalamineSheet, start: int, header: list[str]) -> None:
    """Give a merged cell's value to each row that it spans, unless that row is otherwise empty."""
    costs = role_names("work-orders", "cost")  # One cost for several rows was paid once.
    shared = {place for place, name in enumerate(header) if name_key(name) not in costs}
    for (top, place), (bottom, _) in sheet.merged_cell_ranges:
        if top > start and place in shared:
            for row in rows[top + 1 : bottom + 1]:
                if any(cell != "" for cell in row):
                    row[place] = rows[top][place]


def _top(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    return [[_text(cell) for cell in row] for row in rows]


def _column(cells: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, cells))
    if kinds <= {float, int}:
        return pa.array(cells, pa.float64())
    if kinds == {str}:
        return pa.array(cells, pa.string())
    if datetime in kinds:  # Among times of day, a bare date is midnight.
        cells = [datetime.combine(c, time()) if type(c) is date else c for c in cells]
    if kinds <= {datetime, date}:
        return pa.array(cells)
    return pa.array(map(_text, cells), pa.string())


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
