"""A table as it came, whatever its format: a header and chunks of cells."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


class Rejection(NamedTuple):
    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class Chunk:
    """Some rows. A column holds text, unless the format has its own numbers and times."""

    lines: NDArray[np.int64]
    columns: list[pa.Array]
    broken: list[Rejection] = field(default_factory=list)  # lines that made no row

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: np.ndarray) -> "Chunk":
        return Chunk(self.lines[rows], [column.take(rows) for column in self.columns], self.broken)

    def texts(self) -> list[tuple[str, ...]]:
        return list(zip(*(as_text(column).to_pylist() for column in self.columns), strict=True))


@dataclass(frozen=True)
class Sheet:
    path: Path
    form: str  # "text", "workbook", "Parquet" or "JSON Lines"
    header: list[str]  # "" for a column with no name; repeated names are numbered
    sample: Chunk  # the first rows
    chunks: Callable[[], Iterator[Chunk]]  # every row, afresh on each call
    preamble: tuple[str, ...] = ()  # the lines above the header
    separator: str = ""
    details: dict[str, str] = field(default_factory=dict)  # what was found, for --dry-run


def chunk_of(
    lines: Sequence[int], rows: Sequence[Sequence[str]], width: int, broken: list[Rejection]
) -> Chunk:
    columns = zip(*rows, strict=True) if rows else [()] * width
    return Chunk(np.array(lines, np.int64), [pa.array(c, pa.string()) for c in columns], broken)


def joined(chunks: Sequence[Chunk]) -> Chunk:
    if len(chunks) == 1:
        return chunks[0]
    columns = zip(*(chunk.columns for chunk in chunks), strict=True)
    return Chunk(
        np.concatenate([chunk.lines for chunk in chunks]),
        [pa.concat_arrays(parts) for parts in columns],
        [row for chunk in chunks for row in chunk.broken],
    )


def is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type))


def as_text(column: pa.Array) -> pa.Array:
    """The cells as text, with "" for an empty one. A whole number shows no decimals."""
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 1e18))
        integers = pc.if_else(whole, column, None).cast(pa.int64(), safe=False)
        column = pc.coalesce(integers.cast(pa.string()), column.cast(pa.string()))
    elif pa.types.is_timestamp(column.type):
        zone = "Z" if column.type.tz else ""
        text = column.cast(pa.timestamp(column.type.unit)).cast(pa.string())
        column = pc.replace_substring_regex(text, r"(?:\.0+)?$", zone, max_replacements=1)
    return column.cast(pa.string()).fill_null("")


def trimmed(column: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(as_text(column))


def tidy(text: str) -> str:
    """The text without stray spaces, at its ends or doubled within."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.split())


def labels(column: pa.Array) -> tuple[list[str], NDArray[np.int32]]:
    """The column's distinct texts, tidied, and each row's place among them."""
    coded = pc.dictionary_encode(column, null_encoding="encode")
    texts = trimmed(coded.dictionary)
    # A tool that took a column of codes for numbers has written 1001 as 1001.0.
    if matches(texts, r"\.0$").any() and matches(texts, r"^(?:\d+\.0)?$").all():
        texts = pc.utf8_slice_codeunits(texts, 0, -2)
    return list(map(tidy, texts.to_pylist())), coded.indices.to_numpy()


def matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return flags(pc.match_substring_regex(texts, pattern))


def flags(booleans: pa.Array) -> NDArray[np.bool_]:
    return booleans.fill_null(False).to_numpy(zero_copy_only=False)


def first_filled(columns: Sequence[pa.Array], blank: str = r"^\s*$") -> pa.Array:
    """For each row, the cell of the first column that does not match `blank`."""
    if len(columns) == 1:
        return columns[0]
    texts = map(as_text, columns)
    return pc.coalesce(*(pc.if_else(matches(text, blank), None, text) for text in texts))


class Faults:
    """The rows of a chunk that cannot be taken, each with the first reason found."""

    def __init__(self, chunk: Chunk) -> None:
        self.chunk = chunk
        self.sound = np.ones(len(chunk), bool)
        self._reasons: dict[int, str] = {}

    def add(self, faulty: np.ndarray, reason: str, cells: pa.Array | None = None) -> None:
        """Reject the rows under a mask. `{}` in the reason stands for the row's cell."""
        rows = np.flatnonzero(faulty & self.sound)
        self.sound[rows] = False
        if cells is None:
            self._reasons.update(dict.fromkeys(rows.tolist(), reason))
        elif len(rows):
            for row, text in zip(rows.tolist(), trimmed(cells.take(rows)).to_pylist(), strict=True):
                self._reasons[row] = reason.replace("{}", repr(text[:60]))

    def __len__(self) -> int:
        return len(self._reasons) + len(self.chunk.broken)

    def rejections(self, separator: str) -> list[Rejection]:
        faulty = self.chunk.take(np.fromiter(self._reasons, np.int64))
        texts = map((separator or ",").join, faulty.texts())
        found = map(Rejection, faulty.lines.tolist(), self._reasons.values(), texts)
        return sorted([*found, *self.chunk.broken])
