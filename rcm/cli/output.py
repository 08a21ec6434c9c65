"""Printing results as a table, CSV or JSON."""

import csv
import json
import math
import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from rcm.cli.options import Format
from rcm.text import as_cell, printable

if TYPE_CHECKING:
    import pandas as pd


def say(message: str) -> None:
    """A remark for the reader, kept off standard output so that results can be piped."""
    print(printable(message), file=sys.stderr)


def print_rows(rows: "pd.DataFrame", form: Format, brief: Sequence[str] | None = None) -> None:
    """Print a frame. A table shows only the `brief` columns; CSV and JSON hold them all."""
    records = _plain(rows.to_dict("records"))
    if form is Format.json:
        _print_json(records)
    elif form is Format.csv:
        _print_csv(list(rows.columns), records)
    elif records:
        _print_table(list(brief or rows.columns), records)


def print_object(values: Mapping[str, Any], form: Format) -> None:
    plain = _plain(values)
    if form is Format.json:
        _print_json(plain)
    elif form is Format.csv:
        _print_csv(list(plain), [plain])
    else:
        width = max(map(len, plain))
        for name, value in plain.items():
            print(f"{name.replace('_', ' '):<{width}}  {_shown(value)}")


def _plain(value: Any) -> Any:
    """The value in JSON's types. What is missing or infinite becomes None."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if type(value).__name__ in ("NaTType", "NAType"):
        return None
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("+00:00") + ("" if value.utcoffset() else "Z")
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)


def _joined(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_joined, value))
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_joined(item)}" for key, item in value.items())
    return "" if value is None else str(value)


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return printable(_joined(value))


def _print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def _print_csv(columns: list[str], records: list[dict[str, Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_cell, columns))
    for record in records:
        cells = (record[name] for name in columns)
        writer.writerow(c if isinstance(c, int | float) else as_cell(_joined(c)) for c in cells)


def _print_table(columns: list[str], records: list[dict[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in columns:
        numeric = all(type(record[name]) in (int, float, type(None)) for record in records)
        heading = Text(name.replace("_", " "))
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for record in records:
        table.add_row(*(Text(_shown(record[name])) for name in columns))
    Console(width=None if sys.stdout.isatty() else 160).print(table)
