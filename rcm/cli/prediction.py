"""Mining and predicting: mine, rules, predict, backtest and models."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from rcm.cli.options import Format, FormatOption, folder_of
from rcm.cli.output import print_rows, say
from rcm.durations import parse_duration, parse_time
from rcm.errors import RcmError
from rcm.text import counted, printable

if TYPE_CHECKING:
    from rcm.jobs.plant import Plant

commands = typer.Typer()

_SHOWN_BLIND_SPOTS = 8
_PARSERS = {"SPAN": parse_duration, "TIME": parse_time}


def _plant(context: typer.Context) -> "Plant":
    from rcm.jobs.plant import open_plant

    return open_plant(folder_of(context))


def _text(meaning: str, metavar: str) -> Any:
    def checked(given: Any) -> Any:
        try:
            if given is not None and metavar in _PARSERS:
                _PARSERS[metavar](given)
        except RcmError as error:
            raise typer.BadParameter(str(error)) from None
        return given

    return typer.Option(help=meaning, metavar=metavar, show_default=False, callback=checked)


@commands.command()
def mine(
    context: typer.Context,
    mode: Annotated[list[str] | None, _text("Only this mode; may be repeated.", "MODE")] = None,
    horizon: Annotated[str | None, _text("How far ahead to predict, such as 7d.", "SPAN")] = None,
    step: Annotated[str | None, _text("The time between snapshots, such as 6h.", "SPAN")] = None,
    until: Annotated[str | None, _text("Learn from nothing later than this.", "TIME")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Learn, backtest and store rules for each failure mode.

    A horizon or step that neither an option nor rcm.toml gives is chosen from the data.

    Example: rcm mine --horizon 7d --step 6h
    """
    from rcm.jobs import mine as job

    rows = job.mine(_plant(context), mode, horizon, step, until)
    if form is not Format.table:
        print_rows(rows, form)
        return
    for row in rows.to_dict("records"):
        lines = [f"{row['mode']}: {counted(row['rules'], 'rule')} in force"]
        lines += [f"  * {text}" for text in row["texts"]]
        lines += [f"  {sentence}" for sentence in (row["reason"], row["timing"]) if sentence]
        lines += [f"  Set aside {name}: {why}." for name, why in row["set_aside"].items()]
        lines += [f"  The search left out {what}." for what in row["left_out"]]
        print(printable("\n".join(lines)), end="\n\n")
    say("Next: `rcm predict` for the assets at risk, or `rcm report`.")


@commands.command()
def rules(
    context: typer.Context,
    leads: Annotated[
        bool, typer.Option("--leads", help="Show the near misses instead, which raise no cases.")
    ] = False,
    form: FormatOption = Format.table,
) -> None:
    """List the rules in force, with their counts on the training windows.

    Example: rcm rules --format csv
    """
    from rcm.jobs import models as job

    rows = job.rules(_plant(context), leads)
    brief = ["id", "mode", "text", "caught", "missed", "false_alerts", "doubt" if leads else "role"]
    print_rows(rows, form, brief)
    if rows.empty:
        say("There are no leads." if leads else "No rule is in force; `rcm backtest` says why.")


@commands.command()
def predict(
    context: typer.Context,
    at: Annotated[str | None, _text("As things stood at this time.", "TIME")] = None,
    since: Annotated[str | None, _text("Replay every case from this time on.", "TIME")] = None,
    form: FormatOption = Format.table,
) -> None:
    """List the assets at risk now, and why.

    Example: rcm predict --since 2024-09-01 --format csv
    """
    from rcm.jobs import predict as job

    rows = job.predict(_plant(context), at, since)
    print_rows(rows, form, [name for name in rows.columns if name != "key"])
    if not rows.attrs["watched"]:
        say("No rule is in force, so no asset is being watched; `rcm backtest` says why.")
    elif rows.empty:
        say(f"No case {'since then' if since else 'is open'}, up to {rows.attrs['at']:%FT%T}Z.")
    if spots := sorted({spot.asset for spot in rows.attrs["cannot_assess"]}):
        more = ", ..." if len(spots) > _SHOWN_BLIND_SPOTS else "."
        names = ", ".join(spots[:_SHOWN_BLIND_SPOTS])
        say(f"Cannot assess {counted(len(spots), 'asset')} whose readings are stale: {names}{more}")
    for mode in rows.attrs["outdated"]:
        say(f"The logs and rcm.toml no longer define the mode {mode}. Run `rcm mine` again.")


@commands.command()
def backtest(context: typer.Context, form: FormatOption = Format.table) -> None:
    """Show how each mode's learning did on time that it had not seen.

    Example: rcm backtest --format json
    """
    from rcm.jobs import models as job
    from rcm.jobs.backtest import backtest, backtest_in_words

    plant = _plant(context)
    if form is not Format.table:
        print_rows(backtest(plant), form)
        return
    for model in job.mined_models(plant).values():
        print(printable("\n".join(backtest_in_words(plant, model.finding))), end="\n\n")


@commands.command()
def models(
    context: typer.Context,
    use: Annotated[int | None, _text("Put this model back in force.", "NUMBER")] = None,
    form: FormatOption = Format.table,
) -> None:
    """List every model mined here, with the data and settings that it came from.

    Example: rcm models --use 3
    """
    from rcm.jobs import models as job

    rows = job.models(_plant(context), use)
    brief = ["number", "mode", "in_force", "created", "verdict", "rules", "horizon", "until"]
    print_rows(rows, form, brief)
    if rows.empty:
        say("Nothing has been mined yet. Run `rcm mine`.")
