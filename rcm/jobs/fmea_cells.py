"""Reading an FMEA or a worksheet: which column is which, and what each cell says."""

import math
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rcm.durations import DAY, YEAR, parse_duration, write_duration
from rcm.errors import RcmError
from rcm.ingest.cells import Chunk, Sheet, tidy
from rcm.ingest.conventions import Conventions
from rcm.ingest.formats import open_sheet
from rcm.ingest.options import ReadOptions
from rcm.ingest.vocabulary import name_key
from rcm.report.worksheet import COLUMNS, MODE_HEADING, RESULTS, Column
from rcm.resources import resource
from rcm.settings.section import fold

MOST_ROWS = 20_000
# The yes-or-no columns from which a consequence follows.
QUESTIONS = ("hidden", "evident", "safety", "environmental", "operational")

_COLUMNS = {column.key: column for column in COLUMNS}
_COLUMNS |= {key: Column(key, key, "flag", "") for key in QUESTIONS}
_BLANKS = {"", "-", "--", "–", "—", "?", "n/a", "na", "tbd", "tbc", "unknown"}
_DURATION = re.compile(r"(?:every )?(?P<count>\d[\d.,' ]*?)?[ -]?(?P<unit>[a-z]*)\.?")
_PARTS_OF_A_YEAR = {"month": 12, "quarter": 4}


@dataclass(frozen=True)
class Cell:
    text: str
    value: Any  # as rcm.toml would hold it
    place: str  # the file, line and column, for messages


@dataclass(frozen=True)
class Entry:
    """A row of the sheet."""

    line: int
    mode: str
    items: tuple[str, ...]  # the equipment and parts that it is about, left to right
    cells: dict[str, Cell]  # by key, without the blank ones


@dataclass(frozen=True)
class Fmea:
    entries: list[Entry]
    keys: set[str]  # that it has a column for
    unread: list[str]  # the headings of the other columns


def read_fmea(path: Path, options: ReadOptions) -> Fmea:
    known = {key for keys in _headings().values() for key in keys}
    sheet = open_sheet(path, options, known | set(map(name_key, options.columns.values())))
    lines, rows = _rows(sheet)
    places, items = _find_columns(sheet, options)
    texts = {key: [row[place] for row in rows] for key, place in places.items()}
    # Many FMEAs have a score or free text under a heading such as Consequence.
    for key in places.keys() & _COLUMNS.keys() - options.columns.keys():
        if not _holds_its_choices(_COLUMNS[key], texts[key]):
            del places[key], texts[key]
    numbers = _numbers(sheet, texts, lines, options)
    entries = []
    for number, (line, row) in enumerate(zip(lines, rows, strict=True)):
        cells = {}
        for key in (key for key in places if key in _COLUMNS and texts[key][number]):
            text, heading = texts[key][number], sheet.header[places[key]]
            place = f"{path}, line {line}, column {heading!r}"
            try:
                value = _value(_COLUMNS[key], text, heading, numbers.get(key, {}).get(number))
            except RcmError as error:
                raise RcmError(f"{place}: {error}") from None
            cells[key] = Cell(text, value, place)
        mode = tidy(row[places["mode"]])
        entries.append(Entry(line, mode, tuple(tidy(row[place]) for place in items), cells))
    used = {*places.values(), *items}
    unread = [h for place, h in enumerate(sheet.header) if h and place not in used]
    return Fmea(entries, set(places), [heading for heading in unread if heading not in RESULTS])


@cache
def _vocabulary() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((resource("data") / "fmea.toml").read_text(encoding="utf-8"))


@cache
def _headings() -> dict[str, list[str]]:
    own = {"mode": [MODE_HEADING]} | {c.key: [c.heading, c.key] for c in COLUMNS}
    usual = _vocabulary()["headings"]
    return {k: list(map(name_key, own.get(k, []) + usual.get(k, []))) for k in own | usual}


def _rows(sheet: Sheet) -> tuple[list[int], list[list[str]]]:
    lines: list[int] = []
    rows: list[list[str]] = []
    for chunk in sheet.chunks():
        if broken := next(iter(chunk.broken), None):
            raise RcmError(f"{sheet.path}, line {broken.line}: {broken.reason}. Correct that line.")
        if len(lines) + len(chunk) > MOST_ROWS:
            raise RcmError(f"{sheet.path} has over {MOST_ROWS:,} rows, the limit. Split it.")
        lines += chunk.lines.tolist()
        rows += [list(map(_cleaned, row)) for row in chunk.texts()]
    return lines, rows


def _cleaned(text: str) -> str:
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip()
    return "" if text.casefold() in _BLANKS else text


def _find_columns(sheet: Sheet, options: ReadOptions) -> tuple[dict[str, int], list[int]]:
    """The place of the column for each key, and those of the columns that name an item."""
    by_name = {fold(heading): place for place, heading in enumerate(sheet.header)}
    listed = f"Its columns are: {', '.join(filter(None, sheet.header[:40]))}."
    if unknown := sorted(options.columns.keys() - _headings().keys()):
        raise RcmError(
            f"--column has no key {unknown[0]!r}. Choose from: {', '.join(_headings())}."
        )
    for heading in (*options.columns.values(), *options.ignore):
        if heading and fold(heading) not in by_name:
            raise RcmError(f"{sheet.path} has no column {heading!r}. {listed}")
    given = {key: [by_name[fold(h)]] if h else [] for key, h in options.columns.items()}
    barred = {by_name[fold(h)] for h in (*options.columns.values(), *options.ignore) if h}
    free = [(name_key(h), place) for place, h in enumerate(sheet.header) if place not in barred]
    found = {
        key: [place for name in names for heading, place in free if heading == name]
        for key, names in _headings().items()
    } | given
    if not found["mode"]:
        raise RcmError(
            f"{sheet.path} has no column of failure modes. Name it with --column mode=HEADING. "
            + listed
        )
    items = sorted(set(found.pop("item")))
    return {key: places[0] for key, places in found.items() if places}, items


@cache
def _spellings(column: Column) -> dict[str, str]:
    choices = ("yes", "no") if column.kind == "flag" else column.choices
    words = _vocabulary()["words"]
    return {name_key(word): c for c in choices for word in (c, *words.get(c, ()))}


def _holds_its_choices(column: Column, texts: Sequence[str]) -> bool:
    """Whether some cell is one of the column's choices, or a slip of the pen for one."""
    spellings, written = _spellings(column), set(map(name_key, filter(None, texts)))
    near = (get_close_matches(word, spellings, 1, cutoff=0.8) for word in written)
    return not spellings or not written or any(near)


def _numbers(
    sheet: Sheet, texts: dict[str, list[str]], lines: list[int], options: ReadOptions
) -> dict[str, dict[int, float]]:
    """The numbers in the numeric and duration columns, read with one decimal mark for all."""
    digits = {}
    for key in texts.keys() & _COLUMNS.keys():
        if _COLUMNS[key].kind == "number":
            digits[key] = texts[key]
        elif _COLUMNS[key].kind == "duration":
            matches = (_DURATION.fullmatch(fold(text)) for text in texts[key])
            digits[key] = [(match["count"] or "1") if match else "" for match in matches]
    chunk = Chunk(np.array(lines), [pa.array(column, pa.string()) for column in digits.values()])
    bare = replace(sheet, sample=chunk, chunks=lambda: iter([chunk]))
    conventions = Conventions(bare, (), range(len(digits)), options)
    read = (dict(enumerate(conventions.numbers(column).tolist())) for column in chunk.columns)
    return dict(zip(digits, read, strict=True))


def _value(column: Column, text: str, heading: str, number: float | None) -> Any:
    if column.kind in ("word", "flag"):
        spellings = _spellings(column)
        if (choice := spellings.get(name_key(text))) is None:
            raise RcmError(
                f"{text!r} is not one of {', '.join(dict.fromkeys(spellings.values()))}. "
                f"Correct it, or leave the column out with --ignore {heading!r}."
            )
        return choice == "yes" if column.kind == "flag" else choice
    if column.kind == "duration":
        return _duration(text, heading, number)
    if column.kind == "number":
        if number is None or math.isnan(number):
            raise RcmError(f"{text!r} is not a number. Write one such as 20000 or 0.02.")
        number = float(f"{number * _scale(text, heading):.15g}")
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    if column.kind == "text":
        return text
    parts = [part.strip() for part in re.split(r"[;\n]", text) if part.strip()]
    return dict(map(_attribute, parts)) if column.kind == "scope" else parts


def _scale(text: str, heading: str) -> float:
    if "%" in text or "%" in heading:
        return 0.01
    in_thousands = re.search(r"[(\[].*(?:\bk(?:\b|usd|eur|gbp)|000|thousand)", heading.lower())
    return 1000 if in_thousands else 1


def _duration(text: str, heading: str, count: float | None) -> str:
    units = {
        word: unit for unit, words in _vocabulary()["units"].items() for word in (unit, *words)
    }
    match = _DURATION.fullmatch(fold(text))
    in_heading = re.findall(r"[a-z]+", "".join(re.findall(r"[(\[].*", fold(heading))))
    unit = units.get(match["unit"] or next(filter(units.get, in_heading), "")) if match else None
    if unit is None or count is None or math.isnan(count):
        raise RcmError(
            f"{text!r} is not a duration. Give a number and its unit, such as 6h, 7d or 3 months, "
            'or put the unit in the heading: "Interval (days)".'
        )
    if unit in _PARTS_OF_A_YEAR:
        count, unit = round(count * (YEAR / DAY) / _PARTS_OF_A_YEAR[unit]), "d"
    return write_duration(parse_duration(f"{count:f}{unit}"))


def _attribute(text: str) -> tuple[str, Any]:
    """`duty = critical | standby`. A bare `pump` is a type."""
    name, _, wanted = text.partition("=") if "=" in text else ("type", "", text)
    choices = [choice.strip().strip('"') for choice in wanted.split("|")]
    if not (name.strip() and all(choices)) or "=" in wanted:
        raise RcmError(f"{text!r} names no assets. Write it as: type = pump; duty = critical")
    values = [{"yes": True, "no": False}.get(choice, choice) for choice in choices]
    return name.strip(), values if len(values) > 1 else values[0]
