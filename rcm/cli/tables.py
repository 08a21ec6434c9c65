"""Labelled tables and other learners: analyze and compare."""

import typer

commands = typer.Typer()
