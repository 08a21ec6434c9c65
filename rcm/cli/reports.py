"""Reporting: report."""

from pathlib import Path
from typing import Annotated

import typer

from rcm.cli.options import Format, FormatOption, folder_of
from rcm.cli.output import print_object
from rcm.text import printable

commands = typer.Typer()


@commands.command()
def report(
    context: typer.Context,
    output: Annotated[
        Path | None,
        typer.Option(metavar="HTML", help="Where to write it.  [default: reports/report.html]"),
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Write the report: one HTML file to open, print or send.

    It shows what to act on now, the RCM worksheet, and the evidence for each strategy and rule.

    Example: rcm report --output monday.html
    """
    from rcm.jobs.plant import open_plant
    from rcm.jobs.report import report

    path = report(open_plant(folder_of(context)), output)
    if form is Format.table:
        print(printable(str(path)))
    else:
        print_object({"report": path}, form)
