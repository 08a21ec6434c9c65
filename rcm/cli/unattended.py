"""Running unattended: run, schedule and verdicts."""

import typer

commands = typer.Typer()
