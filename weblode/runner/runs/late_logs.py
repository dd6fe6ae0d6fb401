"""Lines that arrive after their day was published, as from a second server or a CDN, make that day stale."""

import json
from contextlib import suppress
from datetime import date, timedelta

from sqlalchemy.exc import OperationalError

from weblode.base.errors import WeblodeError
from weblode.content.logs.arrival import Extent, extents_of_days
from weblode.home import Home
from weblode.tables.warehouse.changes import note_late_lines, runs_without_late_lines
from weblode.tables.warehouse.ledger import Ledger

WATCHED = timedelta(days=7)  # before the latest day; CDNs promise their logs within a day or two


def logs_version(home: Home, day: date) -> dict[str, str]:
    """Kept among the versions of the run that reads the day's logs."""
    return {"logs": json.dumps(extents_of_days(home, home.settings(), [day])[day])}


def note_late_logs(ledger: Ledger) -> None:
    settings = ledger.home.settings()
    # A bad file is reported by the run that has to read it, and an analyst's `status` may have no right to write.
    with suppress(WeblodeError, OSError, OperationalError):
        runs = runs_without_late_lines(ledger, WATCHED)
        read = {run: Extent(*json.loads(logs)) for run in runs if (logs := json.loads(run.versions).get("logs"))}
        extents = extents_of_days(ledger.home, settings, [run.day for run in read]) if read else {}
        for run, earlier in read.items():
            if extents[run.day].exceeds(earlier):
                note_late_lines(ledger, run.run_id)
