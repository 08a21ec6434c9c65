"""One labelled table: analyze."""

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
    option,
)
from rcm.cli.output import print_object, print_rows, say
from rcm.text import printable

if TYPE_CHECKING:
    from rcm.jobs.analyze import Analysis

commands = typer.Typer()

_MOST_LISTED = 20


@commands.command()
def analyze(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, XLSX, Parquet or the like.")],
    target: Annotated[str, option("COL", "The column that says whether a row failed.")],
    positive: Annotated[str | None, option("V", "Its value for a failure.")] = None,
    ignore: Annotated[list[str] | None, option("COL", "Use this column in no rule.")] = None,
    keep: Annotated[list[str] | None, option("COL", "Do not set this column aside.")] = None,
    asset: Annotated[str | None, option("COL", 'The asset column, or "" for none.')] = None,
    time: Annotated[str | None, option("COL", 'The time column, or "" for none.')] = None,
    role: Annotated[
        list[str] | None, option("COL=ROLE", "A role: symptom, stressor, age or context.")
    ] = None,
    modes: Annotated[
        bool, typer.Option("--modes", help="Also learn rules for each failure mode's flag.")
    ] = False,
    output: Annotated[Path | None, option("HTML", "Default: FILE-rules.html, here.")] = None,
    date_order: DateOrder = None,
    decimal: Decimal = None,
    separator: Separator = None,
    encoding: Encoding = None,
    sheet: SheetName = None,
    header_line: HeaderLine = None,
    form: FormatOption = Format.table,
) -> None:
    """From one table with a failure column to rules and a report. Needs no workspace.

    Identifiers and columns that give the target away are set aside. The figures come from rows
    that the rules had not seen: other assets or later times, where the table names them.

    Example: rcm analyze runs.csv --target "Machine failure"
    """
    from rcm.ingest.options import ReadOptions
    from rcm.jobs.analyze import analyze
    from rcm.jobs.tables import TableOptions

    reading = ReadOptions(
        date_order=date_order,
        decimal=decimal,
        separator=separator,
        encoding=encoding,
        sheet=sheet,
        header_line=header_line,
    )
    roles = dict(map(_column_and_role, role or ()))
    options = TableOptions(keep or (), asset, time, reading)
    analysis = analyze(file, target, positive, ignore or (), output, modes, roles, options)
    if form is Format.table:
        _print_summary(analysis)
    elif form is Format.csv:
        print_rows(analysis.rules(), form)
    else:
        print_object(analysis.summary(), form)
    if (flags := analysis.study.table.modes) and not modes:
        say(f"{', '.join(flags)} look like failure modes. For rules on each, add --modes.")


def _column_and_role(text: str) -> tuple[str, str]:
    name, equals, role = text.rpartition("=")
    if not equals:
        raise typer.BadParameter(f"write COL=ROLE, as in {text}=stressor", param_hint="--role")
    return name, role.strip().lower()


def _print_summary(analysis: "Analysis") -> None:
    rules, table = analysis.rules(), analysis.study.table
    for finding in analysis.findings:
        print(printable(finding.verdict))
        if finding.dependable:
            print(f"{finding.how_to_read}\n")
            shown = ["id", "text", "caught", "false_alerts", "role", "strategy"]
            own = rules[rules["mode"] == finding.name]
            print_rows(own, Format.table, shown + ["points"] * (finding.points_needed is not None))
        for caution in finding.cautions:
            print(printable(f"Caution: {caution}"))
        print()
    print(f"On unseen rows ({table.folds.method}):\n")
    print_rows(analysis.scores().drop(columns=["chance_p", "points_needed"]), Format.table)
    lines = [f"Set aside {name}. {reason}" for name, reason in table.excluded.items()]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"The report lists {len(lines) - _MOST_LISTED:,} more."]
    print(printable("\n".join(["", *lines, *analysis.study.notes, f"Report: {analysis.report}"])))
