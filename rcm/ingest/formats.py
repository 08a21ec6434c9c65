"""Opening a file of any format as a `Sheet`. The format is told by content, not by name."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rcm.errors import RcmError
from rcm.ingest.cells import Chunk, Rejection, Sheet, chunk_of
from rcm.ingest.delimited import open_delimited
from rcm.ingest.header import column_names
from rcm.ingest.options import MAX_BYTES, MAX_COLUMNS, ReadOptions
from rcm.ingest.stream import encoding_of, open_bytes, text_blocks

_CELLS_IN_A_CHUNK = 4_000_000


def open_sheet(path: Path, options: ReadOptions, known: Collection[str] = ()) -> Sheet:
    """`known` holds the keys of likely column names, which help to find the header."""
    if not path.is_file():
        raise RcmError(f"There is no file {path}. Check its name.")
    if path.stat().st_size > MAX_BYTES:
        raise RcmError(f"{path} is over {MAX_BYTES // 10**9} GB, the limit. Split it.")
    with open_bytes(path) as file:
        magic = file.read(4)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from rcm.ingest.workbook import open_workbook

        return open_workbook(path, options, known)
    if magic == b"PAR1":
        return _open_parquet(path)
    encoding = encoding_of(path, options.encoding)
    start = b"".join(next(text_blocks(path, encoding, 256), b"")[:256].split()).lower()
    if start.startswith(b'{"'):
        return _open_json_lines(path, encoding)
    if start.startswith((b"<!doctype", b"<html", b"<?xml", b"<table", b"mime-version", b"%pdf")):
        raise RcmError(f"{path} is a web page or document. Open it in Excel and save it as XLSX.")
    if start.startswith(b"[{"):
        raise RcmError(f"{path} is one JSON list. Export it as JSON Lines: an object on each line.")
    return open_delimited(path, encoding, options, known)


@contextmanager
def _parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with open_bytes(path) as file:
            yield pq.ParquetFile(file)
    except (pa.ArrowException, OSError) as error:
        raise RcmError(f"{path} cannot be read as Parquet ({error}). Export it again.") from None


def _open_parquet(path: Path) -> Sheet:
    with _parquet(path) as file:
        schema = file.schema_arrow
    # pandas stores an unnamed index as a column, and unless it holds times it is no data.
    names = [
        field.name
        for field in schema
        if not field.name.startswith("__index_level_") or pa.types.is_timestamp(field.type)
    ]
    header = column_names(path, 1, names)

    def chunks(size: int = 1 + _CELLS_IN_A_CHUNK // (1 + len(names))) -> Iterator[Chunk]:
        line = 1
        with _parquet(path) as file:
            for batch in file.iter_batches(size, columns=names):
                yield Chunk(np.arange(line, line + len(batch)), list(map(_plain, batch.columns)))
                line += len(batch)

    sample = next(chunks(1000), chunk_of([], [], len(header), []))
    return Sheet(path, "Parquet", header, sample, chunks)


def _plain(column: pa.Array) -> pa.Array:
    """The column as numbers, times or text."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _plain(column.dictionary_decode())
    if pa.types.is_float64(kind):
        return pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_integer(kind) or pa.types.is_timestamp(kind) or pa.types.is_date32(kind):
        return column
    if pa.types.is_nested(kind) or pa.types.is_duration(kind):
        return pa.array([c if c is None else str(c) for c in column.to_pylist()], pa.string())
    # By way of text, a 32-bit 0.1 stays 0.1, and so equals the same reading in a CSV file.
    text = pc.replace_substring(column.cast(pa.string()), "\0", "")
    numeric = pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    return _plain(text.cast(pa.float64())) if numeric else text


def _open_json_lines(path: Path, encoding: str) -> Sheet:
    keys: dict[str, Any] = {}
    for lines in _json_lines(path, encoding):
        for _, _, row in lines:
            keys.update(row or {})
        if len(keys) > MAX_COLUMNS:
            break
    if not keys:
        raise RcmError(f"{path} is not JSON Lines. Export it with one whole object on each line.")
    header = column_names(path, 1, list(map(_json_text, keys)))

    def chunks() -> Iterator[Chunk]:
        for lines in _json_lines(path, encoding):
            reason = "it is not a JSON object"
            broken = [Rejection(n, reason, text) for n, text, row in lines if row is None]
            found = {n: [_json_text(row.get(key)) for key in keys] for n, _, row in lines if row}
            yield chunk_of(list(found), list(found.values()), len(header), broken)

    return Sheet(path, "JSON Lines", header, next(chunks()), chunks)


def _json_lines(path: Path, encoding: str) -> Iterator[list[tuple[int, str, dict | None]]]:
    decoder, line = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str), 1
    for block in text_blocks(path, encoding, 1 << 23):
        texts = [text.decode() for text in block.splitlines()]
        yield [(n, t, _json_row(decoder, t)) for n, t in enumerate(texts, line) if t.strip()]
        line += len(texts)


def _json_row(decoder: json.JSONDecoder, text: str) -> dict | None:
    try:
        row = decoder.decode(text)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def _json_text(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value)
    # JSON can spell what no text column can hold: a zero byte, or half of a surrogate pair.
    return (value if value.isascii() else value.encode(errors="replace").decode()).replace("\0", "")
