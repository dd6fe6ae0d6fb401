"""Gives the ledger back the runs that the lake has and it lacks. The caller holds every pipeline's lease."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from weblode.base.errors import WeblodeError
from weblode.base.filesystem.files import StoredPath, dataset
from weblode.base.progress import counted
from weblode.runner.runs.counts import Counts
from weblode.runner.runs.plan import Plan
from weblode.runner.runs.publishing import load_published, unload_replaced
from weblode.tables.catalog.declarations import Stage
from weblode.tables.catalog.tables import PIPELINES, TABLES, WRITERS, table_names
from weblode.tables.erasing import run_folders
from weblode.tables.lake import PLAN, run_folder
from weblode.tables.manifest import damage
from weblode.tables.warehouse.dialects import exclusive
from weblode.tables.warehouse.ledger import RECOVERING, Ledger, input_rows
from weblode.tables.warehouse.ledger_copy import COPIED, DayRows, read_copies, save_all_copies
from weblode.tables.warehouse.schema import published, run_inputs, runs
from weblode.tables.warehouse.staleness import mark_outdated, note_skipped_day

Folders = dict[int, tuple[Stage, StoredPath]]  # of one day's runs, by id


def repair_ledger(ledger: Ledger) -> Iterator[str]:
    """Says what it did. Until its last transaction the runs are `recovering`, so nothing else opens the ledger."""
    lost: dict[tuple[str, date], DayRows] = {}
    for pipeline in PIPELINES:
        known = {run.run_id: run.day for run in ledger.runs(pipeline) if run.state != RECOVERING}
        copies, folders, known_days = read_copies(ledger.home, pipeline), _folders(ledger, pipeline), {*known.values()}
        restored, inferred = [], []
        for day in counted(sorted({*copies, *folders}), f"reading {pipeline}", "days"):
            rows: DayRows = defaultdict(list)
            if any(run["run_id"] not in known for run in copies.get(day, {}).get("runs", [])):
                rows.update(copies[day])
                restored.append(day)
            listed = {run["run_id"] for run in rows["runs"]}
            strays = {run_id: run for run_id, run in folders[day].items() if not (run_id in known or run_id in listed)}
            rows["runs"] += [_unpublished(stage, day, run_id) for run_id, (stage, _) in strays.items()]
            if day not in copies and day not in known_days and _infer(ledger, day, strays, rows):
                inferred.append(day)
            if rows["runs"]:
                lost[pipeline, day] = rows
        if restored:
            yield f"{pipeline}: restored the ledger for {_days(restored)}."
        if inferred:
            yield (
                f"{pipeline}: the lake does not say which runs were published for {_days(inferred)}. "
                "Each stage's latest run that passes its checks was taken, so repeat any rollback of those days."
            )
    yield from _enter(ledger, lost)


def _enter(ledger: Ledger, lost: dict[tuple[str, date], DayRows]) -> Iterator[str]:
    settings, found = ledger.home.settings(), {run["run_id"]: run for rows in lost.values() for run in rows["runs"]}
    with exclusive(ledger.engine) as connection:
        for run_id in found.keys() - set(connection.scalars(select(runs.c.run_id))):
            connection.execute(insert(runs).values(found[run_id] | {"state": RECOVERING}))
    pointers = {table: ledger.published_runs(table) for table in WRITERS}
    for row in (row for rows in lost.values() for row in rows["published"] if row["table_name"] in WRITERS):
        pointers[row["table_name"]][row["day"]] = row["run_id"]
    for table in counted(TABLES.values(), "loading the warehouse", "tables"):
        if (days := load_published(ledger, settings, table, pointers[table.name])) and not lost:
            yield f"{table.name}: loaded the warehouse again for {_days(days)}."
    with exclusive(ledger.engine) as connection:
        for (pipeline, day), rows in lost.items():
            _replace(connection, ledger, pipeline, day, rows)
        if lost:
            _redo_changes_across_days(connection)
        mark_outdated(connection, select(runs.c.run_id))
        for pipeline in PIPELINES:
            save_all_copies(connection, ledger.home, pipeline)
    for stage in (stage for stages in PIPELINES.values() for stage in stages):
        unload_replaced(ledger, settings, stage)


def _replace(connection: Connection, ledger: Ledger, pipeline: str, day: date, rows: DayRows) -> None:
    stages = {stage.name: stage for stage in PIPELINES[pipeline]}
    for run in rows["runs"]:
        folder = run_folder(ledger.home, stages[run["stage"]], day, run["run_id"])
        connection.execute(
            update(runs).where(runs.c.run_id == run["run_id"]).values(run | {"removed": not folder.exists()})
        )
    for row in rows["published"]:  # rows may have been erased since the copy
        folder = run_folder(ledger.home, WRITERS[row["table_name"]], day, row["run_id"]) / row["table_name"]
        row["row_count"] = row["row_count"] if damage(folder) else dataset(folder).count_rows()
    for table in COPIED[1:]:
        connection.execute(delete(table).where(table.c.run_id.in_([run["run_id"] for run in rows["runs"]])))
        if rows[table.name]:
            connection.execute(insert(table), rows[table.name])


def _redo_changes_across_days(connection: Connection) -> None:
    """A day's copy lacks what the filling in or the expiry of another day did to its runs' inputs."""
    for pipeline, day in connection.execute(
        select(runs.c.pipeline, runs.c.day).where(runs.c.state == "expired").distinct()
    ).all():
        expired = select(runs.c.run_id).where(runs.c.state == "expired", runs.c.day == day)
        read = run_inputs.c.input_run_id.in_(expired) & run_inputs.c.table_name.in_(table_names(pipeline))
        connection.execute(delete(run_inputs).where(read, run_inputs.c.day == day))
    for row in connection.execute(select(published).order_by(published.c.day.desc())).all():
        note_skipped_day(connection, row.table_name, row.day)


def _folders(ledger: Ledger, pipeline: str) -> dict[date, Folders]:
    folders = defaultdict[date, Folders](dict)
    for stage, day, run_id, folder in run_folders(ledger.home, pipeline):
        folders[day][run_id] = stage, folder
    return folders


def _unpublished(stage: Stage, day: date, run_id: int) -> dict[str, Any]:
    """So that retention and `forget` know its folder."""
    started = datetime.fromtimestamp(run_id / 1e6, UTC).replace(tzinfo=None)
    return {
        "run_id": run_id,
        "pipeline": stage.pipeline,
        "stage": stage.name,
        "day": day,
        "state": "failed",
        "started_at": started,
        "ended_at": started,
        "options": "{}",
        "versions": "{}",
        "error": "The ledger was rebuilt, and this run is not known to have been published.",
    }


def _infer(ledger: Ledger, day: date, folders: Folders, rows: DayRows) -> bool:
    """Publishes, in `rows`, each stage's latest run that passes its checks. The first release kept no copies."""
    from weblode.runner.checks.suites import check_with_pandas  # Great Expectations takes seconds to import

    settings, done = ledger.home.settings(), set()
    for run in sorted(rows["runs"], key=lambda run: -run["run_id"]):
        run_id = run["run_id"]
        stage, folder = folders[run_id]
        try:
            saved = json.loads((folder / PLAN).read_bytes())
            plan = Plan.model_validate(saved | {"settings": settings, "home": ledger.home.path})
            counts = Counts.of(plan)
        except (FileNotFoundError, ValueError, WeblodeError):
            continue
        tables = [table for table in stage.writes if table.name in counts.rows_out]
        if stage.name in done or any(damage(folder / table.name) for table in tables):
            continue
        # A run that a later one read was published, even if a rule of today would stop it.
        was_read = any(read["input_run_id"] == run_id for read in rows["run_inputs"])
        if not was_read and any(f.verdict == "stop" for table in tables for f in check_with_pandas(plan, table)):
            continue
        done.add(stage.name)
        run |= {"state": "published", "error": None, "options": plan.options.model_dump_json()}
        run["counts"] = counts.model_dump_json(exclude={"uses"})
        inputs: dict[tuple[str, date], int | None] = {}
        for read in (read for read in stage.reads if read.table in plan.inputs):
            inputs |= {(read.table, each): None for each in ([] if read.latest else read.days(day, settings))}
            inputs |= {(read.table, each): part.run_id for each, part in plan.inputs[read.table].items()}
        rows["run_inputs"] += input_rows(run_id, inputs)
        rows["run_uses"] += [{"run_id": run_id, "name": name, "digest": digest} for name, digest in counts.uses.items()]
        rows["published"] += [{"table_name": t.name, "day": day, "run_id": run_id, "row_count": 0} for t in tables]
    return bool(done)


def _days(days: list[date]) -> str:
    return str(days[0]) if len(days) == 1 else f"{len(days)} days from {min(days)} to {max(days)}"
