"""`weblode init`."""

import os
import subprocess
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Literal

import typer

from weblode.base.errors import WeblodeError
from weblode.base.progress import Progress
from weblode.home import Home
from weblode.tables.privacy import make_private


def init(job: Literal["interests", "digest", "recommend"]) -> None:
    """Set a job up, by a few questions.

    Each answer is tried at once, and added to weblode.toml, where your own settings are never changed. Without a
    terminal it asks nothing, and writes commented examples. In a terminal, it also has Java archive Spark's classes in
    your virtual environment, once (190 MB), so that every run starts sooner.
    """
    from weblode.apps.setup.additions import add_tables

    home, questions = Home.from_environment(), import_module(f"weblode.apps.setup.{job}")
    if questions.is_set_up(home.settings()):
        typer.echo(f"{home.settings_file} already sets {job} up, and stays as it is.\nNext: weblode doctor")
        return
    home.path.mkdir(parents=True, exist_ok=True)
    make_private(home)
    setup = questions.set_up(home, _Terminal())
    add_tables(home, setup.tables)
    typer.echo(f"Wrote {home.settings_file}.")
    if has_terminal():
        _prepare_spark()
    typer.echo(f"Next: {setup.next_command or 'fill in its commented lines, then run `weblode doctor`'}")


def has_terminal() -> bool:
    return sys.stdin.isatty()


def _prepare_spark() -> None:
    """`make install` does this too, but a wheel can run nothing as it is installed."""
    from weblode.runner.launch.drivers import driver_command
    from weblode.runner.launch.java import find_java
    from weblode.runner.launch.spark import CLASS_ARCHIVE

    is_virtual_environment = (CLASS_ARCHIVE.parent / "pyvenv.cfg").exists()
    if CLASS_ARCHIVE.exists() or not (is_virtual_environment and os.access(CLASS_ARCHIVE.parent, os.W_OK)):
        return
    try:
        find_java()
    except WeblodeError as error:
        typer.echo(error)
        return
    with Progress("preparing Spark to start quickly, once"):  # other accounts may use this installation, so 0o022
        done = subprocess.run(driver_command("class_archive"), capture_output=True, text=True, umask=0o022)
    if not CLASS_ARCHIVE.exists():
        typer.echo(done.stderr, err=True)


class _Terminal:
    def ask(self, question: str, attempt: Callable[[str], str]) -> str | None:
        while has_terminal() and (answer := _typed(f"{question} (Enter skips)")):
            if _works(attempt, answer):
                return answer
        return None

    def offer(self, question: str, answer: str, attempt: Callable[[str], str]) -> str | None:
        return answer if self.confirm(question) and _works(attempt, answer) else None

    def confirm(self, question: str) -> bool:
        return typer.confirm(question)


def _works(attempt: Callable[[str], str], answer: str) -> bool:
    from pydantic import ValidationError

    from weblode.settings.group import cause_of

    try:
        typer.echo(attempt(answer))
        return True
    except ValidationError as error:
        typer.echo(cause_of(error.errors()[0]))
    except (WeblodeError, OSError) as error:
        typer.echo(error)
    return False


def _typed(question: str) -> str:
    """A file that is dragged into a terminal comes in quotes, or with its spaces escaped."""
    answer: str = typer.prompt(question, default="", show_default=False)
    return answer.strip(" '\"").replace("\\ ", " ")
