"""Removes one person from the lake's runs, the warehouse and the archive. The caller holds the pipelines' leases.

A table is covered by its declaration: by a column `user_id` in any pipeline, and in `interests` also by `url`,
`keyword`, `related` and `category`.
"""

from collections import Counter
from datetime import date
from functools import reduce
from operator import or_

import pyarrow.compute as pc
from sqlalchemy import delete

from weblode.base.errors import NeedsAttention, WeblodeError
from weblode.base.filesystem.erasing import among
from weblode.base.filesystem.files import parquet_files, remove_tree, settle_drafts
from weblode.content.archive.archive import Archive
from weblode.content.archive.erasing import erase_captures
from weblode.content.archive.writer import recover
from weblode.runner.operating.own_pages import OwnPages, naming
from weblode.runner.runs.counts import REJECTS
from weblode.tables.arrow import table_dataset
from weblode.tables.catalog.declarations import Table
from weblode.tables.catalog.tables import TABLES, WRITERS
from weblode.tables.erasing import RunFolder, erase_from_run, is_readable, run_folders
from weblode.tables.manifest import was_written_whole
from weblode.tables.warehouse.erasing import delete_among
from weblode.tables.warehouse.ledger import Ledger
from weblode.tables.warehouse.schema import alarmed_pages

VISITED = WRITERS["visits"].pipeline


def personal_pipelines() -> list[str]:
    return sorted({WRITERS[table.name].pipeline for table in TABLES.values() if table.has("user_id")})


def personal_tables() -> list[Table]:
    return [table for table in TABLES.values() if _unwanted_values(table, "", OwnPages())]


def finished_runs(ledger: Ledger) -> list[RunFolder]:
    """Deletes what killed runs left, since half-written files cannot be searched and nothing will read them."""
    finished = []
    for pipeline in personal_pipelines():
        published = ledger.published_ids(pipeline)
        for run in run_folders(ledger.home, pipeline):
            settle_drafts(run.path)
            if run.run_id in published or was_written_whole(run.path):
                finished.append(run)
            else:
                ledger.mark_removed(run.run_id)
                remove_tree(run.path)
    return finished


def forget_in_warehouse(ledger: Ledger, user: str, own: OwnPages) -> None:
    for table in personal_tables():
        for name, values in _unwanted_values(table, user, own).items():
            delete_among(ledger.engine, table, name, values)
    with ledger.engine.begin() as connection:
        for url in naming(own.captured, user):
            connection.execute(delete(alarmed_pages).where(alarmed_pages.c.url == url))


def forget_in_lake(ledger: Ledger, runs: list[RunFolder], user: str, own: OwnPages) -> Counter[str]:
    """Counts the rows that went, by table."""
    erased, damaged = Counter[str](), []
    for run in runs:
        unwanted = {table.name: _unwanted_rows(table, run.day, user, own) for table in run.stage.writes}
        unwanted[REJECTS] = among("item", [user, *own.by_day.get(run.day, [])])
        for name, rows in unwanted.items():
            if rows is not None and all(map(is_readable, parquet_files(run.path / name))):
                erased[name] += erase_from_run(ledger, run, name, rows)
            elif rows is not None:
                damaged.append(str(run.path / name))
        for message in [*run.path.glob("*.findings.json"), *run.path.glob("error.txt")]:  # they may quote rows
            message.unlink()
        remove_tree(run.path / "scratch")
    if damaged:
        raise NeedsAttention(f"{', '.join(damaged)} cannot be read. Restore or delete the damaged files.")
    return erased


def forget_in_archive(ledger: Ledger, user: str, own: OwnPages) -> Counter[str]:
    """A page that was imported or watched is there whoever read it, so it stays unless its address names the reader."""
    archive, named = Archive(ledger.home.archive), naming(own.captured, user)
    recover(archive)
    for folder in ("warc", "index"):
        settle_drafts(archive.folder / folder, keep_new=True)  # an import may be under way
    unwanted = (among("url", own.captured) & (pc.field("purpose") == "visit")) | among("url", named)
    erased = erase_captures(archive, unwanted)
    if named:
        for cached in ledger.home.cache.glob("*"):  # replay, the alarms and the search keep public pages there
            remove_tree(cached) if cached.is_dir() else cached.unlink(missing_ok=True)
    if named and (showing := _first_public_days(ledger, named)):
        runs = ", ".join(f"{pipeline} from {day} on" for pipeline, day in showing.items())
        raise WeblodeError(f"Their own page was public, and other pipelines have it. Run again: {runs}.")
    return Counter({"the archive": erased})


def _first_public_days(ledger: Ledger, urls: list[str]) -> dict[str, date]:
    found = [
        (WRITERS[table.name].pipeline, day)
        for table in TABLES.values()
        if table.has("url") and WRITERS[table.name].pipeline != VISITED
        for day in ledger.published_runs(table.name)
        if table_dataset(table, ledger.folder(table.name, day)).count_rows(filter=among("url", urls))
    ]
    return dict(sorted(found, reverse=True))


def _unwanted_values(table: Table, user: str, own: OwnPages) -> dict[str, list[str]]:
    values = {"user_id": [user]}
    if WRITERS[table.name].pipeline == VISITED:
        values |= {"url": own.urls, "keyword": own.keywords, "related": own.keywords, "category": own.categories}
    return {name: unwanted for name, unwanted in values.items() if table.has(name)}


def _unwanted_rows(table: Table, day: date, user: str, own: OwnPages) -> pc.Expression | None:
    values = _unwanted_values(table, user, own)
    if "url" in values and "user_id" not in values:
        values["url"] = [*own.urls, *own.by_day.get(day, [])]
    conditions = [among(name, unwanted) for name, unwanted in values.items() if unwanted]
    if "keyword" in values and table.has("related") and own.pairs:
        conditions.append(pc.binary_join_element_wise(pc.field("keyword"), pc.field("related"), "\t").isin(own.pairs))
    return reduce(or_, conditions) if conditions else None
