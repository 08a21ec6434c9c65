"""Reporting and handing off: report, export, worksheet."""

import typer

commands = typer.Typer()
