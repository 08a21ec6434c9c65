"""Mining and predicting: mine, rules, predict, backtest."""

import typer

commands = typer.Typer()
