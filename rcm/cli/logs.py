"""Getting logs in: init, ingest, status, ledger, rejected, undo."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rcm.cli.options import (
    DateOrder,
    Decimal,
    Encoding,
    Format,
    FormatOption,
    HeaderLine,
    Separator,
    SheetName,
    folder_of,
    option,
    role_and_name,
)
from rcm.cli.output import print_object, print_rows, say
from rcm.durations import say_duration
from rcm.errors import RcmError
from rcm.text import counted, printable

if TYPE_CHECKING:
    import pandas as pd

commands = typer.Typer()


class Kind(StrEnum):
    readings = "readings"
    events = "events"
    failures = "failures"
    maintenance = "maintenance"
    work_orders = "work-orders"
    assets = "assets"


@commands.command()
def init(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Default: here.")] = None,
) -> None:
    """Make a workspace.

    Example: rcm init north-plant
    """
    from rcm.jobs.init import init

    plant = init(folder_of(context) / (folder or ""))
    say(f"The workspace is {plant.folder}. If your logs are not in UTC, set timezone in rcm.toml.")
    say("Next, from that folder: rcm ingest failures FILE, and likewise your other logs.")


@commands.command()
def ingest(
    context: typer.Context,
    kind: Annotated[Kind, typer.Argument(metavar="KIND", help=f"One of {', '.join(Kind)}.")],
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Files, folders or patterns.")
    ],
    column: Annotated[list[str] | None, option("ROLE=NAME", "Say which column has a role.")] = None,
    ignore: Annotated[list[str] | None, option("NAME", "Leave out a column.")] = None,
    asset: Annotated[str | None, option("NAME", "The asset of a file about one.")] = None,
    asset_from_name: Annotated[
        str | None, option("PATTERN", "Take the asset from the file's name: '{asset}_*'.")
    ] = None,
    tag_pattern: Annotated[
        str | None, option("PATTERN", "Split historian tags: '{asset}.{sensor}'.")
    ] = None,
    tag_map: Annotated[Path | None, option("FILE", "A table of tag, asset and sensor.")] = None,
    date_order: DateOrder = None,
    timezone: Annotated[str | None, option("NAME", "The files' zone, if not the site's.")] = None,
    downtime_unit: Annotated[str | None, option("s|min|h|d", "Default: hours.")] = None,
    decimal: Decimal = None,
    separator: Separator = None,
    encoding: Encoding = None,
    sheet: SheetName = None,
    header_line: HeaderLine = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files would be read; store nothing.")
    ] = False,
    form: FormatOption = Format.table,
) -> None:
    """Add logs: CSV, TSV, XLSX, XLS, Parquet or JSON Lines, gzipped or not.

    Columns, separators and date formats are worked out from the file. What you settle with an
    option is remembered for the next file that has the same header.

    Example: rcm ingest readings exports/*.csv --column asset=Pump
    """
    from rcm.ingest.options import ReadOptions
    from rcm.jobs.plant import open_plant

    options = ReadOptions(
        columns=dict(map(role_and_name, column or ())),
        ignore=tuple(ignore or ()),
        asset=asset,
        asset_from_name=asset_from_name,
        tag_pattern=tag_pattern,
        tag_map=tag_map,
        date_order=date_order,
        decimal=decimal,
        timezone=timezone,
        downtime_unit=downtime_unit,
        separator=separator,
        encoding=encoding,
        sheet=sheet,
        header_line=header_line,
    )
    plant = open_plant(folder_of(context))
    if dry_run:
        from rcm.jobs.preview import preview

        _print_previews(preview(plant, kind.value, files, options), form)
        return
    from rcm.jobs.ingest import ingest

    results = ingest(plant, kind.value, files, options)
    print_rows(results, form)
    for row in results[results["rejected"] > 0].to_dict("records"):
        count = counted(row["rejected"], "row")
        say(f"{row['file']}: {count} rejected. See why: rcm rejected {row['number']}")


def _print_previews(previews: "pd.DataFrame", form: Format) -> None:
    if form is Format.table:
        for row in previews.fillna("").to_dict("records"):
            told = {str(name): value for name, value in row.items() if value or value == 0}
            print_object({name: told[name] for name in told if name != "refused"}, form)
            print()
    else:
        print_rows(previews, form)
    if refusals := [text for text in previews["refused"] if text]:
        raise RcmError(refusals[0])
    say("Nothing was stored.")


@commands.command()
def status(context: typer.Context, form: FormatOption = Format.table) -> None:
    """Show what is stored, how fresh it is, and what is missing.

    Example: rcm status --format json
    """
    from dataclasses import asdict

    from rcm.jobs.plant import open_plant
    from rcm.jobs.status import status

    found = status(open_plant(folder_of(context)))
    if form is not Format.table:
        print_object(asdict(found), form)
        return
    lines = {}
    for name in ("assets", "sensors", *(kind.name for kind in Kind if kind is not Kind.assets)):
        lines[name] = f"{getattr(found, name):>13,}"
        if last := found.latest.get(name):
            age = say_duration(abs(found.as_of - last))
            lines[name] += f"   latest {last:%Y-%m-%dT%H:%M:%S}Z, {age} ago"
    print_object(lines, form)
    print(printable("\n".join(["", *found.missing, f"Next: {found.next_step}"])))


@commands.command()
def ledger(context: typer.Context, form: FormatOption = Format.table) -> None:
    """List every ingest, with the number by which to undo it.

    Example: rcm ledger
    """
    from rcm.jobs.ledger import ledger
    from rcm.jobs.plant import open_plant

    rows = ledger(open_plant(folder_of(context)))
    print_rows(rows, form, [name for name in rows.columns if name not in ("content_hash", "size")])
    if rows.empty:
        say("Nothing has been ingested. Next: rcm ingest KIND FILE")


@commands.command()
def rejected(
    context: typer.Context,
    number: Annotated[
        int | None, typer.Argument(metavar="[N]", help="An ingest; default: all.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """List the rows that could not be read, each with its line and the reason.

    Example: rcm rejected 3 --format csv > to-correct.csv
    """
    from rcm.jobs.ledger import rejected
    from rcm.jobs.plant import open_plant

    rows = rejected(open_plant(folder_of(context)), number)
    print_rows(rows.head(200) if form is Format.table else rows, form)
    if rows.empty:
        say("No row was rejected.")
    elif form is Format.table and len(rows) > 200:
        say(f"These are the first 200 of {len(rows):,}. For all, add --format csv.")


@commands.command()
def undo(
    context: typer.Context,
    number: Annotated[int, typer.Argument(metavar="N", help="The ingest, from `rcm ledger`.")],
    form: FormatOption = Format.table,
) -> None:
    """Take an ingest out again. What it replaced comes back, and what other files held stays.

    Example: rcm undo 3
    """
    from rcm.jobs.ledger import undo
    from rcm.jobs.plant import open_plant

    rows = undo(open_plant(folder_of(context)), number)
    print_rows(rows, form, ["number", "kind", "file", "accepted", "undone"])
