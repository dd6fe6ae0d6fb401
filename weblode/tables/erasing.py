"""Takes rows out of finished runs, and keeps the ledger's account of them true. The caller holds their lease."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from weblode.base.filesystem.erasing import erase_rows
from weblode.base.filesystem.files import StoredPath, dataset, parquet_files, settle_drafts
from weblode.home import Home
from weblode.tables.arrow import table_schema
from weblode.tables.catalog.declarations import Stage
from weblode.tables.catalog.tables import TABLES, find_stages
from weblode.tables.manifest import ERASING, is_miscounted
from weblode.tables.warehouse.ledger import Ledger


class RunFolder(NamedTuple):
    stage: Stage
    day: date
    run_id: int
    path: StoredPath


def run_folders(home: Home, pipeline: str) -> Iterator[RunFolder]:
    """Oldest first, and from the lake itself: a ledger that came from a backup does not know the later runs."""
    for stage in find_stages(pipeline):
        paths: list[StoredPath] = list((home.lake / pipeline / stage.name).glob("*/*"))
        for path in sorted(paths, key=str):
            with suppress(ValueError):  # not a run's
                yield RunFolder(stage, date.fromisoformat(path.parent.name), int(path.name), path)


def erase_from_run(ledger: Ledger, run: RunFolder, name: str, unwanted: pc.Expression) -> int:
    """`name` is a table's, or the rejects'. It also ends what a kill left of an earlier erasure there."""
    folder, schema = run.path / name, table_schema(TABLES[name]) if name in TABLES else None
    if is_unfinished := (folder / ERASING).exists():
        settle_drafts(folder)
    own = (file for file in parquet_files(folder) if file.parent == folder)  # borrowed ones go with their own runs
    files = [file for file in own if dataset([file], schema).count_rows(filter=unwanted)]
    if not files and not is_unfinished and not is_miscounted(folder):
        return 0
    (folder / ERASING).write_bytes(b"")
    erased = erase_rows(files, unwanted, schema)
    ledger.recount(run.run_id, folder)
    (folder / ERASING).unlink()
    return erased


def is_readable(file: StoredPath) -> bool:
    try:
        dataset([file])
    except pa.ArrowInvalid:
        return False
    return True
