"""Deciding: life and strategy."""

import typer

commands = typer.Typer()
