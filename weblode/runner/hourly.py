"""One hour's work, without Spark: poll the watched sites, raise alarms, send what waits, and refresh the search."""

from datetime import date
from typing import NamedTuple

from weblode.base.days import today
from weblode.pipelines.digest.alarms.raising import raise_alarms
from weblode.pipelines.digest.delivery.briefs import awake_channels
from weblode.pipelines.digest.delivery.outbox import Outcome, send_waiting
from weblode.pipelines.digest.watch.polling import poll_sites
from weblode.pipelines.digest.watch.visit import SiteReport
from weblode.pipelines.history.search.recent import update_recent
from weblode.tables.warehouse.lease import ALARMS, CRAWLER, Lease
from weblode.tables.warehouse.ledger import Ledger


class Hour(NamedTuple):
    sites: list[SiteReport]
    alarms: int
    outcomes: list[Outcome]

    def __str__(self) -> str:
        pages = sum(len(site.captures) for site in self.sites)
        lines = [f"Sites: {len(self.sites):,}. New pages: {pages:,}. Alarms: {self.alarms:,}."]
        down = (site.outcome for site in self.sites if site.outcome.outcome == "missing")
        lines += [f"{outcome.site}: not reached ({outcome.reason})" for outcome in down]
        return "\n".join(lines + [str(outcome) for outcome in self.outcomes if outcome.sent])


def run_hour(ledger: Ledger) -> Hour:
    with Lease.for_this_process(ledger.engine, ALARMS, date.min).held():
        hour = _poll_and_send(ledger)
    update_recent(ledger)
    return hour


def _poll_and_send(ledger: Ledger) -> Hour:
    settings, sites = ledger.home.settings(), []
    try:
        if settings.watch.sites:
            with Lease.for_this_process(ledger.engine, CRAWLER, today(settings.zone)).held():
                sites = poll_sites(ledger.home)
        alarms = raise_alarms(ledger)
    finally:  # what waited for the end of quiet hours goes even if the poll failed
        outcomes = send_waiting(ledger.engine, awake_channels(settings))
    return Hour(sites, alarms, outcomes)
