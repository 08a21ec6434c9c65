"""A file's bytes, unpacked, and its text in blocks of whole lines."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import chardet

from rcm.errors import RcmError
from rcm.ingest.options import MAX_BYTES, MAX_LINE_BYTES

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
_PIECE = 1 << 17
_DETECTION_BYTES = 1 << 22


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        try:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise RcmError(f"{path} is a damaged or unfinished gzip file. Copy it again.") from None


def encoding_of(path: Path, given: str | None) -> str:
    if given:
        try:
            "".encode(given)
        except LookupError:
            raise RcmError(f"{given!r} is not an encoding. Try --encoding cp1252.") from None
        return given
    with open_bytes(path) as file:
        start = file.read(_DETECTION_BYTES)
    found = chardet.detect(start, include_encodings=_ENCODINGS, max_bytes=_DETECTION_BYTES)
    return (found["encoding"] or "utf-8").replace("ascii", "utf-8")


def text_blocks(path: Path, encoding: str, size: int, skip: int = 0) -> Iterator[bytes]:
    """UTF-8 blocks of whole lines, each of about `size` bytes, after the first `skip` lines."""
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding) as text:
        try:
            for _ in range(skip):
                text.readline()
            total = 0
            while block := b"".join(_pieces(text, size)):
                _check(path, encoding, block, total := total + len(block))
                yield block.removeprefix(codecs.BOM_UTF8)
        except UnicodeError:
            raise RcmError(
                f"{path} is not all {encoding} text. Name its encoding, as in --encoding cp1252."
            ) from None


def _pieces(text: IO[str], size: int) -> Iterator[bytes]:
    # Pieces that fit the processor's cache are decoded several times faster than a whole block.
    for done in range(0, size, _PIECE):
        yield text.read(min(_PIECE, size - done)).encode()
    yield text.readline(MAX_LINE_BYTES + 1).encode()


def _check(path: Path, encoding: str, block: bytes, total: int) -> None:
    if b"\0" in block:
        raise RcmError(
            f"{path} is not a table in {encoding} text: it holds zero bytes. Export it again as "
            "CSV or XLSX, or name its encoding with --encoding."
        )
    if total > MAX_BYTES:
        raise RcmError(f"{path} unpacks to over {MAX_BYTES // 10**9} GB, the limit. Split it.")
    start = 0
    while start + MAX_LINE_BYTES < len(block):
        if not (start := block.rfind(b"\n", start, start + MAX_LINE_BYTES + 1) + 1):
            raise RcmError(
                f"{path} has a line of over {MAX_LINE_BYTES // 10**6} MB, the limit. "
                "Check that it is a table with one row on each line."
            )
