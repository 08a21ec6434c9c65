"""Getting logs in: init, ingest, status."""

import typer

commands = typer.Typer()
