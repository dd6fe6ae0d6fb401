"""Where a run's files are. Each run has a folder of its own, so nothing is ever overwritten."""

from datetime import date

from weblode.catalog.declarations import Stage
from weblode.catalog.tables import WRITERS
from weblode.home import Home
from weblode.storage.files import StoredPath


def run_folder(home: Home, stage: Stage, day: date, run_id: int) -> StoredPath:
    return home.lake / stage.pipeline / stage.name / day.isoformat() / str(run_id)


def table_folder(home: Home, table: str, day: date, run_id: int) -> StoredPath:
    return run_folder(home, WRITERS[table], day, run_id) / table
