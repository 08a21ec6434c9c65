"""Handing off to planners, a CMMS and an alarm system: export and worksheet."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from rcm.cli.options import (
    Decimal,
    Encoding,
    Format,
    FormatOption,
    HeaderLine,
    Separator,
    SheetName,
    folder_of,
    role_and_name,
)
from rcm.cli.output import print_object, print_rows, say
from rcm.text import counted, printable

commands = typer.Typer()

_MOST_CHANGES_SHOWN = 40


class What(StrEnum):
    worksheet = "worksheet"
    requests = "requests"
    alarms = "alarms"


_NOUNS = {What.worksheet: "mode", What.requests: "draft work request", What.alarms: "rule"}


@commands.command()
def export(
    context: typer.Context,
    what: Annotated[What, typer.Argument(metavar="WHAT", help=f"One of {', '.join(What)}.")],
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: a file in reports/.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Write the worksheet, draft work requests or alarm definitions.

    `worksheet` is an XLSX file to edit and read back with `rcm worksheet`. `requests` is a CSV file
    with a draft work request for each open case. `alarms` is a CSV file with each rule as a
    definition for a historian or an alarm system.

    Example: rcm export requests --output drafts.csv
    """
    from dataclasses import asdict

    from rcm.jobs.export import export
    from rcm.jobs.plant import open_plant

    written = export(open_plant(folder_of(context)), what.value, output)
    if form is not Format.table:
        print_object(asdict(written), form)
        return
    say(f"Wrote {counted(written.rows, _NOUNS[what])} to:")
    print(printable(str(written.path)))


@commands.command()
def worksheet(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An XLSX or CSV file.")],
    write: Annotated[bool, typer.Option("--write", help="Merge it into rcm.toml.")] = False,
    column: Annotated[
        list[str] | None, typer.Option(metavar="KEY=NAME", help="Say which column holds a key.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave out a column.")
    ] = None,
    decimal: Decimal = None,
    separator: Separator = None,
    encoding: Encoding = None,
    sheet: SheetName = None,
    header_line: HeaderLine = None,
    form: FormatOption = Format.table,
) -> None:
    """Read an FMEA or an edited worksheet as [modes.*] tables for rcm.toml.

    It prints the tables. With --write it also merges them into rcm.toml, keeping its comments and
    whatever the sheet leaves blank.

    Example: rcm worksheet pumps-fmea.xlsx --write
    """
    import pandas as pd

    from rcm.ingest.options import ReadOptions
    from rcm.jobs.plant import open_plant
    from rcm.jobs.worksheet import worksheet

    options = ReadOptions(
        dict(map(role_and_name, column or ())),
        tuple(ignore or ()),
        sheet=sheet,
        header_line=header_line,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
    )
    read = worksheet(open_plant(folder_of(context)), file, write, options)
    if form is Format.table:
        print(printable(read.toml), end="")
    else:
        rows = [{"mode": mode} | table for mode, table in read.tables.items()]
        print_rows(pd.DataFrame(rows, dtype=object), form)
    _say_changes(read, write)


def _say_changes(read: Any, written: bool) -> None:
    for remark in read.remarks[:_MOST_CHANGES_SHOWN]:
        say(remark)
    replaced = [change for change in read.changes if change.old is not None]
    for change in replaced[:_MOST_CHANGES_SHOWN]:
        say(f"{change.mode}: {change.key} goes from {change.old!r} to {change.new!r}.")
    if read.new_modes:
        say(
            f"New to this workspace: {', '.join(read.new_modes[:_MOST_CHANGES_SHOWN])}. "
            "If the logs know one by another name, give that as logged_as. One that has no "
            "applies_to, and has never failed, covers every asset."
        )
    values = counted(len(read.changes), "value")
    values += f" ({len(replaced):,} in place of others)" if replaced else ""
    if not (read.changes or read.new_modes):
        say("rcm.toml says all this already.")
    elif written:
        say(f"Wrote {values} to rcm.toml. Next: rcm strategy")
    else:
        say(f"Nothing was changed. Add --write to put {values} in rcm.toml.")
