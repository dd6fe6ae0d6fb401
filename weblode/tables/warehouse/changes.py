"""Changes to what published runs count as made with: a user accepts new settings, or captures or lines come late."""

from collections.abc import Sequence
from datetime import date, timedelta

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, insert, select, update

from weblode.tables.catalog.declarations import Stage
from weblode.tables.catalog.tables import PIPELINES, WRITERS, table_names
from weblode.tables.uses import ARCHIVE, LOG, CurrentDigests
from weblode.tables.warehouse.dialects import exclusive
from weblode.tables.warehouse.ledger import Ledger
from weblode.tables.warehouse.ledger_copy import save_copy
from weblode.tables.warehouse.schema import published, run_uses, runs


def accept_changes(ledger: Ledger, pipeline: str, first: date, last: date) -> int:
    """Lets published runs count as made with today's settings, lists and models. Gives the number of days."""
    current, days = CurrentDigests(ledger.home), set()
    shown = select(published.c.run_id).where(
        published.c.table_name.in_(table_names(pipeline)), published.c.day.between(first, last)
    )
    uses = select(run_uses, runs.c.day).where(runs.c.run_id == run_uses.c.run_id, runs.c.run_id.in_(shown))
    with exclusive(ledger.engine) as connection:
        for use in connection.execute(uses).all():
            if (digest := current.get(use.name)) not in (use.digest, None):
                same = (run_uses.c.run_id == use.run_id) & (run_uses.c.name == use.name)
                connection.execute(update(run_uses).where(same).values(digest=digest))
                days.add(use.day)
        for day in days:
            save_copy(connection, ledger.home, pipeline, day)
    return len(days)


def note_import(ledger: Ledger, day: date) -> None:
    """New captures of a day outdate that day's crawls, and each scan of the archive through it."""
    with exclusive(ledger.engine) as connection:
        for stage in (stage for stages in PIPELINES.values() for stage in stages if stage.reads_archive):
            days = published.c.day == day if stage.crawls else published.c.day >= day
            _outdate(connection, ledger, stage, days, ARCHIVE)


def note_late_lines(ledger: Ledger, run_id: int) -> None:
    with exclusive(ledger.engine) as connection:
        _outdate(connection, ledger, WRITERS["visits"], published.c.run_id == run_id, LOG)


def runs_without_late_lines(ledger: Ledger, within: timedelta) -> Sequence[Row]:
    """The `run_id`, `day` and `versions` of the latest days' visits. Late lines that were accepted stay so."""
    if not (latest := ledger.latest("visits")):
        return []
    shown = select(published.c.run_id).where(published.c.table_name == "visits", published.c.day >= latest.day - within)
    was_noted = exists().where(run_uses.c.run_id == runs.c.run_id, run_uses.c.name == LOG)
    with ledger.engine.connect() as connection:
        query = select(runs.c.run_id, runs.c.day, runs.c.versions).where(runs.c.run_id.in_(shown), ~was_noted)
        return connection.execute(query).all()


def _outdate(connection: Connection, ledger: Ledger, stage: Stage, which: ColumnElement[bool], source: str) -> None:
    """These published runs count as having read an older `source`, whose current digest is always empty."""
    noted = select(run_uses.c.run_id).where(run_uses.c.name == source, run_uses.c.digest != "")
    of_stage = select(published).where(published.c.table_name == stage.writes[0].name)
    for run in connection.execute(of_stage.where(which, published.c.run_id.not_in(noted))).all():
        connection.execute(delete(run_uses).filter_by(run_id=run.run_id, name=source))
        connection.execute(insert(run_uses).values(run_id=run.run_id, name=source, digest="older"))
        save_copy(connection, ledger.home, stage.pipeline, run.day)
