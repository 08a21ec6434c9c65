"""Numbers as people write them: 1,234.5 and 1.234,5, with a currency sign or a trailing minus."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rcm.ingest.cells import as_text, flags, is_text, matches, trimmed

_PLAIN = r"^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$"
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # a thousand and more, or one and a bit
_GROUPED = r"^[-+]?[1-9]\d{0,2}(?:G\d{2,3})*G\d{3}(?:D\d*)?$"
_UNGROUPED = r"^[-+]?\d*D\d+(?:[eE][-+]?\d+)?$"
_CURRENCY = r"[$€£¥₹%]|\b(?:USD|EUR|GBP|AUD|CAD|CHF)\b"


def _written_with(texts: pa.Array, mark: str) -> NDArray[np.bool_]:
    decimal, group = (r"\.", ",") if mark == "." else (",", r"\.")
    return matches(texts, f"{_GROUPED}|{_UNGROUPED}".replace("D", decimal).replace("G", group))


def _bare(column: pa.Array) -> pa.Array:
    """The cells without currency signs, or spaces between thousands, and with the minus first."""
    texts = trimmed(column)
    if not matches(texts, r"\d").any() or not matches(texts, r"[^\d.,eE+-]|-$").any():
        return texts
    for pattern, replacement in (
        (rf"\s*(?:{_CURRENCY})\s*|^'", ""),
        (r"[\p{Zs}'’](\d{3})", r"\1"),
        ("−", "-"),
        (r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return pc.utf8_trim_whitespace(texts)


def mark_evidence(columns: Iterable[pa.Array]) -> tuple[int, int, str | None]:
    """How many cells must have a decimal point, how many a comma, and one that may have either."""
    marked = [c.filter(matches(c, "[.,]")) for c in columns if is_text(c) and _has_mark(c)]
    if not marked:
        return 0, 0, None
    texts = _bare(pa.concat_arrays(marked))
    either = matches(texts, _EITHER)
    points, commas = (int((_written_with(texts, mark) & ~either).sum()) for mark in ".,")
    return points, commas, texts[int(either.argmax())].as_py() if either.any() else None


def _has_mark(column: pa.Array) -> bool:
    content = bytes(column.buffers()[2] or b"")
    return b"." in content or b"," in content


def to_numbers(column: pa.Array, decimal_mark: Callable[[], str]) -> NDArray[np.float64]:
    """Each cell's number, or NaN. Only a cell such as 1.234 depends on the file's decimal mark."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return _finite(column.cast(pa.float64(), safe=False))
    texts = column if is_text(column) else as_text(column)
    if any(cell and cell != cell.strip() for cell in texts[:4].to_pylist()):
        texts = pc.ascii_trim_whitespace(texts)
    mark = decimal_mark()
    simple = texts if mark == "." else _swap_marks(texts)
    try:
        return _finite(simple.cast(pa.float64()))
    except pa.ArrowInvalid:
        plain = matches(simple, _PLAIN)
    numbers = np.full(len(texts), np.nan)
    numbers[plain] = _finite(simple.filter(plain).cast(pa.float64()))
    rest = ~plain & flags(texts.is_valid())
    coded = pc.dictionary_encode(texts.filter(rest))
    numbers[rest] = _dressed(coded.dictionary, mark)[coded.indices.to_numpy()]
    return numbers


def _swap_marks(texts: pa.Array) -> pa.Array:
    validity, offsets, content = texts.buffers()
    swapped = pa.py_buffer(bytes(content or b"").translate(bytes.maketrans(b".,", b",.")))
    return pa.Array.from_buffers(
        texts.type, len(texts), [validity, offsets, swapped], offset=texts.offset
    )


def _dressed(column: pa.Array, mark: str) -> NDArray[np.float64]:
    texts = _bare(column)
    point, comma = _written_with(texts, "."), _written_with(texts, ",")
    uses_comma = comma & (~point | (mark == ","))
    texts = pc.if_else(uses_comma, _swap_marks(texts), texts)
    texts = pc.if_else(point | comma, pc.replace_substring(texts, ",", ""), texts)
    return _finite(pc.if_else(matches(texts, _PLAIN), texts, None).cast(pa.float64()))


def _finite(numbers: pa.Array) -> NDArray[np.float64]:
    values = numbers.to_numpy(zero_copy_only=False)
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values


def has_leading_zeros(column: pa.Array) -> bool:
    """Whether some cell is like 007, which makes the column one of codes."""
    return is_text(column) and bool(matches(column, r"^\s*0\d+\s*$").any())
