"""Other learners on the same data: compare."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rcm.challengers.tuning import Application, Split, Tuning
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
)
from rcm.cli.output import print_rows, say
from rcm.text import printable

if TYPE_CHECKING:
    from rcm.challengers.results import Comparison

commands = typer.Typer()


@commands.command()
def compare(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="A labelled table, in place of the workspace."),
    ] = None,
    target: Annotated[str | None, option("COL", "The table's column of labels.")] = None,
    positive: Annotated[str | None, option("VALUE", "The label that means a failure.")] = None,
    ignore: Annotated[
        list[str] | None, option("COL", "A column to leave out; may be repeated.")
    ] = None,
    keep: Annotated[
        list[str] | None, option("COL", "A column not to set aside; may be repeated.")
    ] = None,
    asset: Annotated[str | None, option("COL", "The table's column of assets.")] = None,
    time: Annotated[str | None, option("COL", "The table's column of times.")] = None,
    mode: Annotated[list[str] | None, option("MODE", "Only this mode; may be repeated.")] = None,
    learner: Annotated[
        list[str] | None, option("NAME", "Only this one beside SPARCCC; may be repeated.")
    ] = None,
    robustness: Annotated[
        bool, typer.Option("--robustness", help="Also give F1 with readings blanked or noisy.")
    ] = False,
    split: Annotated[Split, typer.Option(help="How the tree chooses a split.")] = Tuning.split,
    max_depth: Annotated[int, typer.Option(help="The tree's depth.")] = Tuning.max_depth,
    min_support: Annotated[float, typer.Option(help="Of CBA's rules.")] = Tuning.min_support,
    min_confidence: Annotated[float, typer.Option(help="Of CBA's rules.")] = Tuning.min_confidence,
    apply: Annotated[
        Application | None,
        typer.Option(help="How rules are applied. By default CN2's vote and the rest are lists."),
    ] = None,
    output: Annotated[Path | None, option("HTML", "Also write the comparison as a page.")] = None,
    date_order: DateOrder = None,
    decimal: Decimal = None,
    separator: Separator = None,
    encoding: Encoding = None,
    sheet: SheetName = None,
    header_line: HeaderLine = None,
    form: FormatOption = Format.table,
) -> None:
    """See whether another learner would do better on your data.

    The learners are cba, ripper, cn2, 1r, tree, naive-bayes, knn, svm, neural-network and
    boosting. Each gets the signals, folds and scoring that SPARCCC gets.

    Example: rcm compare --learner tree --learner boosting

    Example: rcm compare parts.csv --target failed --output comparison.html
    """
    reading: dict[str, Any] = {"decimal": decimal, "separator": separator, "encoding": encoding}
    reading |= {"sheet": sheet, "header_line": header_line, "date_order": date_order}
    for_a_table = (target, positive, ignore, keep, asset, time, *reading.values())
    if file is None and any(for_a_table):
        raise typer.BadParameter("the options about a table and its columns need a FILE.")
    if file is not None and (mode or not target):
        raise typer.BadParameter(
            "a FILE needs --target, its column of labels, and takes no --mode."
        )
    from rcm.ingest.options import ReadOptions
    from rcm.jobs import compare as job
    from rcm.jobs.plant import open_plant
    from rcm.jobs.tables import TableOptions

    tuning = Tuning(split, max_depth, min_support, min_confidence, apply)
    if file and target:
        options = TableOptions(keep or (), asset, time, ReadOptions(**reading))
        result = job.compare_table(
            file, target, positive, ignore or (), options, learner, robustness, tuning, output
        )
    else:
        plant = open_plant(folder_of(context))
        result = job.compare(plant, mode, learner, robustness, tuning, output)
    _print(result, form)
    if output:
        say(f"The page is {output}")
    elif file is None:
        say("`rcm report` now includes this comparison, with each learner's rules.")


def _print(result: "Comparison", form: Format) -> None:
    from rcm.jobs.compare import standings_of

    rows = standings_of(result)
    for column, reason in result.excluded.items():
        say(f"Left out {column}: {reason}")
    if form is not Format.table:
        print_rows(rows, form)
        for contest in result.contests:
            say(f"{contest.name}: {contest.verdict}")
        return
    rows["90% bounds"] = [f"{a:.2f}-{b:.2f}" for a, b in rows[["f1_low", "f1_high"]].to_numpy()]
    damages = [name for name in rows.columns if name.startswith(("f1_blanked", "f1_noise"))]
    brief = ["learner", "f1", "90% bounds", "caught", "false_alerts", "rules", "conditions"]
    rows = rows.round({"fit_seconds": 3, "predict_seconds": 3})
    rows[["f1", *damages]] = rows[["f1", *damages]].map("{:.2f}".format)
    for contest in result.contests:
        print(printable(f"{contest.name}: {contest.method}".removesuffix(": ")))
        own = rows[rows["mode"] == contest.name]
        print_rows(own, form, [*brief, "fit_seconds", "predict_seconds"])
        if damages and contest.standings:
            print()
            print_rows(own, form, ["learner", "f1", *damages])
        print(printable("\n".join([*contest.notes, contest.verdict])), end="\n\n")
