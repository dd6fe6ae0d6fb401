"""`weblode run`."""

from pathlib import Path
from typing import Annotated

import typer

from weblode.cli.arguments import Day, Until

app = typer.Typer(help="Run a pipeline's stages, checks and publishing, without Airflow.", no_args_is_help=True)

Offline = Annotated[bool, typer.Option("--offline", help="Make no request: read pages from the archive.")]


@app.command()
def interests(
    day: Day,
    until: Until = None,
    log: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Log files to read, in place of those at [logs] path."),
    ] = None,
    more_logs: Annotated[list[Path] | None, typer.Argument(exists=True, dir_okay=False, hidden=True)] = None,
    offline: Offline = False,
) -> None:
    """Find each reader's interests from the logs of who read what."""
    from weblode.launch.drivers import become_pipeline
    from weblode.runs.plan import Options

    logs = tuple(dict.fromkeys(path.resolve() for path in [*(log or []), *(more_logs or [])]))  # --log a.log b.log
    options = Options(first_day=day, last_day=until or day, offline=offline, logs=logs, logs_named=bool(logs))
    become_pipeline("interests", options)


@app.command()
def digest(day: Day, until: Until = None, offline: Offline = False) -> None:
    """Find what the watched sites said: stories, entities, relations and opinion."""
    from weblode.launch.drivers import become_pipeline
    from weblode.runs.plan import Options

    become_pipeline("digest", Options(first_day=day, last_day=until or day, offline=offline))


@app.command()
def history(day: Day) -> None:
    """Index the archive's stories through a day, for `weblode search`."""
    from weblode.launch.drivers import become_pipeline
    from weblode.runs.plan import Options

    become_pipeline("history", Options(first_day=day, last_day=day))


@app.command()
def shape(
    day: Day,
    edges: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, resolve_path=True, help="Links to use: columns source and target."),
    ] = None,
) -> None:
    """Measure the archived web through a day: its bow tie, degrees, growth and lifetimes."""
    from weblode.launch.drivers import become_pipeline
    from weblode.runs.plan import Options

    become_pipeline("shape", Options(first_day=day, last_day=day, edges=edges))


@app.command()
def recommend(
    day: Day,
    until: Until = None,
    items: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, resolve_path=True, help="All the items, as JSON Lines or CSV."),
    ] = None,
    events: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, resolve_path=True, help="Events: columns user and item, at least."),
    ] = None,
) -> None:
    """Make each reader's list of a repository's items."""
    from weblode.launch.drivers import become_pipeline
    from weblode.runs.plan import Options

    become_pipeline("recommend", Options(first_day=day, last_day=until or day, items=items, events=tuple(events or ())))
