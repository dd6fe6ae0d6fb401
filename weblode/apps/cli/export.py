"""`weblode export` and `weblode rejects`."""

import sys
from contextlib import ExitStack
from typing import Annotated, Literal

import typer

from weblode.apps.cli.arguments import DayOrLatest, Pipeline, stage_names, table_names
from weblode.base.errors import WeblodeError
from weblode.base.progress import Progress
from weblode.home import Home

Format = Annotated[
    Literal["jsonl", "csv", "xlsx", "parquet", "words"],
    typer.Option("--format", case_sensitive=False, help="csv opens in Excel."),
]


def export(
    table: Annotated[str, typer.Argument(help="`weblode sql` lists them.", autocompletion=table_names)],
    day: DayOrLatest = None,
    form: Format = "jsonl",
) -> None:
    """Write a published day of a table to standard output.

    Rows come in a fixed order, with times in the configured zone.

    \b
    - jsonl: one object a row.
    - csv: UTF-8 with a byte-order mark. Text that would start a formula gets a leading '.
    - xlsx: one sheet, in which an id of digits stays text. A cell is cut at 32,767 characters.
    - parquet: one file, with the columns' types.
    - words: `user word weight word weight ...`, heaviest first. Spaces in a name become _.
    """
    from weblode.apps.query.export_formats import WRITERS
    from weblode.apps.query.export_rows import counting, table_rows
    from weblode.apps.query.latest import latest_day
    from weblode.tables.catalog.tables import find_table
    from weblode.tables.warehouse.ledger import Ledger

    declared, home = find_table(table), Home.from_environment()
    if form in ("parquet", "xlsx") and sys.stdout.isatty():
        raise WeblodeError(f"{form} is not text. Send it to a file: > {table}.{form}")
    ledger = Ledger(home)
    day = day or latest_day(ledger, table)
    folder, run = ledger.folder(table, day), ledger.published_run(table, day)
    with table_rows(home, declared, folder) as rows, ExitStack() as shown:
        progress = Progress(f"exporting {table}", "rows", run.row_count if run else 0)
        if not sys.stdout.isatty() and sys.stdout.seekable():  # a pipe may lead to a pager, whose screen it is
            shown.enter_context(progress)
        WRITERS[form](counting(rows, progress), sys.stdout.buffer)


def rejects(
    pipeline: Pipeline,
    stage: Annotated[str, typer.Argument(help="Such as visits or crawl.", autocompletion=stage_names)],
    day: DayOrLatest = None,
    form: Format = "jsonl",
) -> None:
    """List what a stage left out, and why.

    Each row has `item` and `reason`, of the day's latest run, published or not. Standard error explains the reasons.
    """
    from weblode.apps.query.export_formats import WRITERS
    from weblode.apps.query.export_rows import count_reasons, rejected_rows
    from weblode.apps.query.latest import latest_run_day
    from weblode.base.reasons import of_stage
    from weblode.runner.runs.counts import REJECTS
    from weblode.tables.catalog.tables import find_stage
    from weblode.tables.lake import run_folder
    from weblode.tables.warehouse.ledger import Ledger

    declared, home = find_stage(pipeline, stage), Home.from_environment()
    ledger = Ledger(home)
    day = day or latest_run_day(ledger, declared)
    run_id = ledger.latest_run(declared, day)
    if run_id is None:
        raise WeblodeError(f"{stage} has not run for {day}. `weblode status {pipeline}` lists the days.")
    folder = run_folder(home, declared, day, run_id) / REJECTS
    if not folder.exists():
        raise WeblodeError(f"The latest run of {stage} for {day} kept no rejects. Try an earlier stage.")
    with rejected_rows(home, folder) as rows:
        WRITERS[form](rows, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    if counts := count_reasons(home, folder):
        typer.echo(of_stage(stage).explain(counts), err=True)
