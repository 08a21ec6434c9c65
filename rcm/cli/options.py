"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]


def folder_of(context: typer.Context) -> Path:
    """The workspace's folder: the current one, or that given with -C."""
    return Path(context.obj)
