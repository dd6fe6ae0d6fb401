"""Applies `[retention]`, and merges the archive's index. A pipeline that is at work is left for the next time."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime, time, timedelta

from weblode.base.filesystem.files import write_whole
from weblode.content.archive.archive import Archive
from weblode.content.archive.merging import files_to_merge, merge
from weblode.content.archive.writer import recover
from weblode.home import Home
from weblode.pipelines.recommend.live.cleanup import expire_live_events, tidy_live
from weblode.runner.operating.archive_retention import delete_files, files_past_retention
from weblode.runner.operating.forgetting import finish_forgetting
from weblode.runner.operating.lake_retention import (
    delete_folders,
    erase_expired_rows,
    expired_days,
    last_expired_day,
)
from weblode.runner.operating.log_files import prune_logs
from weblode.runner.runs.plan import without_secrets
from weblode.runner.runs.publishing import unload_replaced
from weblode.settings import Settings
from weblode.tables.catalog.tables import PIPELINES, find_stages
from weblode.tables.erasing import run_folders
from weblode.tables.lake import PLAN
from weblode.tables.warehouse.lease import CRAWLER, IMPORTS, Lease
from weblode.tables.warehouse.ledger import Ledger
from weblode.tables.warehouse.pointers import expire_day

log = logging.getLogger(__name__)


def maintain(ledger: Ledger, now: datetime, *, dry_run: bool = False) -> Counter[str]:
    """Counts what it deleted, by kind."""
    settings, deleted = ledger.home.settings(), Counter[str]()
    for pipeline in settings.retention.lake_days:
        find_stages(pipeline)
    if not dry_run:
        finish_forgetting(ledger.home)
    for pipeline in PIPELINES:
        with _if_idle(ledger, pipeline) as is_idle:
            if is_idle:
                deleted += _clean_lake(ledger, settings, pipeline, now, dry_run)
    deleted["archive files"] = _clean_archive(ledger, settings, now, dry_run)
    deleted["logs"] = prune_logs(ledger.home, now, now - timedelta(settings.retention.task_log_days), dry_run)
    if not dry_run:
        tidy_live(ledger.home, settings)
        _clear_earlier_plans(ledger.home)
    return +deleted


def summary(deleted: Counter[str]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in sorted(deleted.items())) or "nothing"


def _clear_earlier_plans(home: Home) -> None:
    """Once for each home: those of the first release hold secrets."""
    if not (done := home.cache / "plans-cleared").exists():
        for file in (run.path / PLAN for pipeline in PIPELINES for run in run_folders(home, pipeline)):
            with suppress(FileNotFoundError, ValueError):
                if json.loads(cleared := without_secrets(plan := file.read_bytes())) != json.loads(plan):
                    write_whole(file, cleared)
        write_whole(done, b"")


@contextmanager
def _if_idle(ledger: Ledger, pipeline: str) -> Iterator[bool]:
    lease = Lease.for_this_process(ledger.engine, pipeline, date.max)  # the last in any queue
    if ahead := lease.try_take():
        lease.release()
        log.warning("%s is left for the next time: it is the turn of %s.", pipeline, ahead)
        yield False
    else:
        with lease.held():
            yield True


def _clean_archive(ledger: Ledger, settings: Settings, now: datetime, dry_run: bool) -> int:
    """Deletes old WARC files and merges small files of the index, while nothing else reads all of it."""
    archive, days = Archive(ledger.home.archive), settings.retention.archive_days
    if not days and not any(files_to_merge(archive, now)):
        return 0
    with ExitStack() as leases:
        if not all(leases.enter_context(_if_idle(ledger, resource)) for resource in (*PIPELINES, IMPORTS)):
            return 0
        leases.enter_context(Lease.for_this_process(ledger.engine, CRAWLER, date.max).held())  # a poll is short
        today = now.astimezone(settings.zone).date()
        old = files_past_retention(ledger, archive, today - timedelta(days)) if days else set()
        if not dry_run:
            recover(archive)
            delete_files(archive, old)
            for files in files_to_merge(archive, now):
                merge(archive, files)
    return len(old)


def _clean_lake(ledger: Ledger, settings: Settings, pipeline: str, now: datetime, dry_run: bool) -> Counter[str]:
    stages, today = find_stages(pipeline), now.astimezone(settings.zone).date()
    last_expired = last_expired_day(ledger, settings, pipeline, today)
    days = expired_days(ledger, pipeline, last_expired, today) if last_expired else []
    deleted = Counter({"published days": len(days)})
    if not dry_run:
        for day in days:  # readers lose the day before its files go
            expire_day(ledger, pipeline, day)
        for stage in stages:
            unload_replaced(ledger, settings, stage)
    deleted += delete_folders(ledger, settings, pipeline, now, dry_run)
    if last_expired:
        midnight = datetime.combine(last_expired, time(), settings.zone)
        deleted["old rows"] = erase_expired_rows(ledger, pipeline, midnight, dry_run)
        if pipeline == "recommend":
            deleted["days of live events"] = expire_live_events(ledger.home, last_expired, dry_run)
    return deleted
