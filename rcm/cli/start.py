"""Starting: demo."""

from pathlib import Path
from typing import Annotated

import typer

from rcm.cli.options import Format, FormatOption, folder_of
from rcm.cli.output import print_object, say
from rcm.text import counted, printable

commands = typer.Typer()


@commands.command()
def demo(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]", help="A new folder, or an earlier demo. Default: rcm-demo."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives another history.")] = 0,
    form: FormatOption = Format.table,
) -> None:
    """Simulate a plant's exports, then ingest, mine and report.

    Example: rcm demo --seed 3
    """
    from dataclasses import asdict

    from rcm.jobs.demo import demo

    made = demo(folder_of(context) / (folder or "rcm-demo"), seed)
    if form is not Format.table:
        print_object(asdict(made), form)
        return
    say(
        f"Simulated {counted(made.assets, 'asset')} with {counted(made.failures, 'failure')}, and "
        f"found {counted(made.rules, 'rule')}.\n"
        f"In {made.folder}, try `rcm rules`, `rcm predict` and `rcm strategy`.\n"
        "Open the report in a browser:"
    )
    print(printable(str(made.report)))
