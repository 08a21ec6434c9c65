"""One labelled table, for `rcm analyze` and `rcm compare`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rcm.errors import RcmError
from rcm.ingest.cells import labels
from rcm.ingest.conventions import Conventions
from rcm.ingest.formats import open_sheet
from rcm.ingest.numbers import has_leading_zeros
from rcm.ingest.options import ReadOptions
from rcm.ingest.vocabulary import is_gap, words

_STRAY_TEXT = 0.05


def read_table(path: Path | str, options: ReadOptions | None = None) -> pd.DataFrame:
    """Each column as numbers or as text, with NaN for blanks. Dates are left as text."""
    sheet = open_sheet(Path(path), options := options or ReadOptions())
    chunks = list(sheet.chunks())
    if broken := [row for chunk in chunks for row in chunk.broken]:
        raise RcmError(f"{path}, line {broken[0].line}: {broken[0].reason}. Correct that line.")
    if not sum(map(len, chunks)):
        raise RcmError(f"{path} has a header and no rows. Export it again.")
    conventions = Conventions(sheet, (), range(len(sheet.header)), options)
    columns = {}
    for place, name in enumerate(sheet.header):
        cells = pa.concat_arrays([chunk.columns[place] for chunk in chunks])
        column = typed(cells, conventions, _STRAY_TEXT)
        if name or not (column.isna().all() or _counts_rows(column)):
            columns[name or f"column {place + 1}"] = column
    return pd.DataFrame(columns, copy=False)


def _counts_rows(column: pd.Series) -> bool:
    return column.dtype.kind == "i" and bool((np.diff(column) == 1).all())


def typed(column: pa.Array, conventions: Conventions, stray_text: float = 0) -> pd.Series:
    """Numbers or text. Among many different numbers, a share of `stray_text` is taken for gaps."""
    numbers = conventions.numbers(column)
    missing = np.isnan(numbers)
    others, codes = labels(column.filter(missing))
    strays = np.array([not _stands_for_no_number(text) for text in others], bool)[codes].sum()
    few = strays <= stray_text * (~missing).sum()
    if not missing.all() and (not strays or (few and len(pd.unique(numbers)) > 10)):
        whole = bool((numbers[~missing] % 1 == 0).all())
        if not whole or (np.nanmax(abs(numbers)) < 2**53 and not has_leading_zeros(column)):
            return pd.Series(numbers.astype(np.int64) if whole and not missing.any() else numbers)
    names, codes = labels(column)
    # Case does not split a value, any more than it does an asset.
    spelt: dict[str, str] = {}
    texts = [None if is_blank(name) else spelt.setdefault(name.casefold(), name) for name in names]
    return pd.Series(pd.array(pc.take(pa.array(texts, pa.string()), codes), dtype="str"))


def is_blank(text: str) -> bool:
    return not text or text.casefold() in words("blank")


def _stands_for_no_number(text: str) -> bool:
    return not text or is_gap(text) or text.casefold() in words("gap_among_numbers")
