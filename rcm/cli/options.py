"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]


def folder_of(context: typer.Context) -> Path:
    """The workspace's folder: the current one, or that given with -C."""
    return Path(context.obj)


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


# How to read any table, a log or not.
DateOrder = Annotated[str | None, option("dmy|mdy|ymd", "How to read 03/04/24.")]
Decimal = Annotated[str | None, option("point|comma", "The decimal mark.")]
Separator = Annotated[str | None, option("SIGN", "The sign between cells, or `tab`.")]
Encoding = Annotated[str | None, option("NAME", "The text's encoding, such as cp1251.")]
SheetName = Annotated[str | None, option("NAME", "The sheet of a workbook.")]
HeaderLine = Annotated[int | None, option("N", "The line that has the column names.")]


def role_and_name(text: str) -> tuple[str, str]:
    role, equals, name = text.partition("=")
    if not equals:
        raise typer.BadParameter(f"write ROLE=NAME, as in asset={text}", param_hint="--column")
    return role.strip().lower().replace("-", "_"), name
