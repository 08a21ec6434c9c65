"""Deciding: life and strategy."""

import textwrap
from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from rcm.cli.options import Format, FormatOption, folder_of
from rcm.cli.output import print_rows, say
from rcm.text import printable

if TYPE_CHECKING:
    import pandas as pd

commands = typer.Typer()

ModesOption = Annotated[
    list[str] | None, typer.Option("--mode", metavar="MODE", help="Only this mode; repeatable.")
]
_WIDTH = 100


class View(StrEnum):
    mode = "mode"
    asset = "asset"
    cost = "cost"


_LIFE_COLUMNS = {
    View.mode: (
        "mode failures suspensions beta beta_low beta_high eta_days b10_days mtbf_days pattern"
    ),
    View.asset: "mode asset failures expected bad_actor downtime_hours cost crow_beta trend",
    View.cost: "mode guessed failures downtime_hours cost ranked_by share cumulative",
}
_FLAGS = {
    "bad_actors": "Failing more than their share",
    "worsening": "Failing ever more often",
    "improving": "Failing ever less often",
}
_STRATEGY_COLUMNS = "mode consequence strategy interval_days change provisional rules"
_OPTION_COLUMNS = "mode option feasible worth_doing interval_days yearly_cost run_to_failure_cost"


@commands.command()
def life(
    context: typer.Context,
    modes: ModesOption = None,
    by: Annotated[
        View,
        typer.Option(
            help="asset: bad actors and trends. cost: the modes ranked by what they cost."
        ),
    ] = View.mode,
    form: FormatOption = Format.table,
) -> None:
    """Life analysis for each mode: Weibull, B10, age pattern, MTBF and availability.

    Example: rcm life --mode seal --format json
    """
    from rcm.jobs import life as jobs
    from rcm.jobs.plant import open_plant

    job = {View.mode: jobs.life, View.asset: jobs.life_by_asset, View.cost: jobs.pareto}[by]
    rows = job(open_plant(folder_of(context)), modes or ())
    any_guessed = by is View.mode and len(rows) and rows["guessed"].any()
    _show(rows, form, _LIFE_COLUMNS[by] + (" guessed" if any_guessed else ""))
    if form is Format.table and by is View.mode:
        _explain_lives(rows)


def _explain_lives(rows: "pd.DataFrame") -> None:
    """What is true of several modes is said once."""
    alike: dict[str, dict[str, list[str]]] = {}
    for row in rows.to_dict("records"):
        flagged = [f"{label}: {', '.join(row[key])}." for key, label in _FLAGS.items() if row[key]]
        alike.setdefault(row["reason"], {})[row["mode"]] = [*row["notes"], *flagged]
    for reason, modes in alike.items():
        notes = [
            f"{mode}: {note}" if len(modes) > 1 else note
            for mode, own in modes.items()
            for note in own
        ]
        _explain(f"{', '.join(modes)}: {reason}", notes)


@commands.command()
def strategy(
    context: typer.Context,
    modes: ModesOption = None,
    options: Annotated[
        bool, typer.Option("--options", help="Show every task weighed, and what each rests on.")
    ] = False,
    form: FormatOption = Format.table,
) -> None:
    """The RCM decision for each mode: the task, its interval and the reasons. A draft for review.

    Example: rcm strategy --mode bearing --options
    """
    from rcm.jobs import strategy as jobs
    from rcm.jobs.plant import open_plant

    rows = (jobs.options if options else jobs.strategy)(open_plant(folder_of(context)), modes or ())
    _show(rows, form, _OPTION_COLUMNS if options else _STRATEGY_COLUMNS)
    if form is not Format.table:
        return
    for row in rows.to_dict("records"):
        if options:
            inputs = [f"{i['name']}: {i['value'] or '?'} ({i['origin']})" for i in row["inputs"]]
            reasons = [f"Feasible, {row['feasible']}: {row['feasible_reason']}"]
            if row["feasible"] != "no":
                reasons.append(f"Worth doing, {row['worth_doing']}: {row['worth_reason']}")
            _explain(f"{row['mode']}, {row['option']}", [*reasons, "; ".join(inputs)])
        else:
            _explain(f"{row['mode']}: {row['task']}", row["reasons"])
            if row["paste"]:
                print("  To settle it, put your own values in rcm.toml and remove the first #:")
                print(printable(textwrap.indent(row["paste"], "    ")))


def _show(rows: "pd.DataFrame", form: Format, brief: str) -> None:
    print_rows(rows, form, brief.split())
    if rows.empty:
        say(
            "No failure is on record. Add some with `rcm ingest failures FILE` or `rcm ingest "
            "work-orders FILE`, or describe a mode under [modes.NAME] in rcm.toml."
        )


def _explain(heading: str, points: Iterable[str]) -> None:
    print()
    print(printable(textwrap.fill(heading, _WIDTH, subsequent_indent="  ", break_on_hyphens=False)))
    for point in filter(None, points):
        lines = textwrap.wrap(point, _WIDTH - 4, break_on_hyphens=False)
        print(printable("  - " + "\n    ".join(lines)))
