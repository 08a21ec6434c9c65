"""The `rcm` command. Each command imports its job when it runs, which keeps start-up quick."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from rcm import __version__
from rcm.cli import (
    compare,
    decision,
    handoff,
    logs,
    orders,
    prediction,
    reports,
    start,
    tables,
    unattended,
)
from rcm.cli.output import say
from rcm.errors import RcmError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (
    start,
    logs,
    orders,
    prediction,
    decision,
    reports,
    handoff,
    tables,
    compare,
    unattended,
):
    app.add_typer(group.commands)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"rcm {__version__}")
        raise typer.Exit


@app.callback()
def choose_workspace(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Option("-C", metavar="DIR", help="The workspace's folder.")
    ] = Path(),
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Readable failure rules from sensor logs and work orders, each tied to an RCM strategy.

    To see it work on a simulated plant: rcm demo
    """
    context.obj = folder


def main() -> None:
    # Importing makes many lasting objects, and searching them for garbage, on the way in and at
    # exit, takes a fifth of a short command's time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # Our own threads use the cores, and BLAS's take time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A pipe or file gets UTF-8 on every system; Windows would otherwise refuse some names.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="rcm")
    except RcmError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"Error: {place}{error.strerror or error}. Check the path, its rights and free space.")
        sys.exit(1)
