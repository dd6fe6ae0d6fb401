"""`weblode stream`, `weblode serve` and `weblode live`."""

import typer

app = typer.Typer()
