"""Sorting work orders."""

import typer

commands = typer.Typer()
