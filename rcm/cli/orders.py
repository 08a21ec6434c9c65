"""Sorting work orders."""

from typing import TYPE_CHECKING, Annotated

import typer

from rcm.cli.options import Format, FormatOption, folder_of
from rcm.cli.output import print_rows, say
from rcm.text import counted, printable

if TYPE_CHECKING:
    import pandas as pd

commands = typer.Typer()

_SHOWN = 40
_BRIEF = ["key", "asset", "time", "taken_as", "mode", "basis", "text"]


@commands.command()
def orders(
    context: typer.Context,
    unmapped: Annotated[
        bool, typer.Option("--unmapped", help="Only the orders that no mapping covers.")
    ] = False,
    mode: Annotated[str | None, typer.Option(help="Only the orders taken for this mode.")] = None,
    propose: Annotated[
        bool, typer.Option("--propose", help="Print mappings for rcm.toml instead of the orders.")
    ] = False,
    form: FormatOption = Format.table,
) -> None:
    """Work orders, and what each was taken for.

    Example: rcm orders --propose
    """
    from rcm.jobs import orders as jobs
    from rcm.jobs.plant import open_plant

    if propose and mode:
        raise typer.BadParameter("Proposals are for all unmapped orders.", param_hint="--mode")
    plant = open_plant(folder_of(context))
    rows = jobs.proposals(plant) if propose else jobs.orders(plant, unmapped, mode)
    if form is not Format.table:
        print_rows(rows, form)
    elif propose:
        _show_proposals(rows)
    elif rows.empty and (unmapped or mode):
        say("There are no such work orders.")
    else:
        _show_orders(rows)


def _show_proposals(rows: "pd.DataFrame") -> None:
    if rows.empty:
        say("No term is common enough among the unmapped orders to propose a mapping.")
        return
    print(printable("\n\n".join(rows["toml"])))
    say("\nCopy the ones that are right into rcm.toml, in this order; check with `rcm orders`.")


def _show_orders(rows: "pd.DataFrame") -> None:
    if rows.empty:
        say("No work orders are stored. `rcm ingest work-orders FILE` adds some.")
        return
    print_rows(rows.tail(_SHOWN), Format.table, _BRIEF)
    tally = ", ".join(
        f"{count:,} {name}" for name, count in rows["taken_as"].value_counts().items()
    )
    say(f"\n{counted(len(rows), 'order')}: {tally}.")
    if len(rows) > _SHOWN:
        say(f"These are the latest {_SHOWN}; --format csv lists them all.")
    guesses = rows.loc[rows["basis"] == "guess", "mode"].value_counts()
    if len(guesses):
        commonest = ", ".join(f"{name} ({count:,})" for name, count in guesses.head(6).items())
        say(f"Guessed from keywords, so without life analysis: {commonest}.")
    if rows["basis"].isin(["guess", "none"]).any():
        say("`rcm orders --propose` prints mappings for the commonest terms, to check and accept.")
