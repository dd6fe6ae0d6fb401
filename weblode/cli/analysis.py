"""`weblode sql`, `weblode explain` and `weblode audience`."""

import typer

app = typer.Typer()
