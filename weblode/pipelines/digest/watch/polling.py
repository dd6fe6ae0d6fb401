"""The hourly look at the watched sites. Its captures are the day's, so the digest does not fetch them again."""

from weblode.base.days import today
from weblode.base.urls import site_of
from weblode.content.archive.archive import Archive
from weblode.content.crawl.crawler import fetch_all
from weblode.content.crawl.task import Request, start_crawl
from weblode.home import Home
from weblode.pipelines.digest.watch.assets import asset_crawl, new_assets
from weblode.pipelines.digest.watch.outcomes import record_outcomes
from weblode.pipelines.digest.watch.rota import Rota
from weblode.pipelines.digest.watch.task import watch_sites
from weblode.pipelines.digest.watch.visit import SiteReport, Watch

SECONDS_PER_SITE = 300  # so that one site's backlog delays no alarm by more; the next poll goes on with it


def poll_sites(home: Home) -> list[SiteReport]:
    """Only one crawl may run at a time."""
    settings, archive, rota = home.settings(), Archive(home.archive), Rota(home.cache / "polled-lists.json")
    day, seconds = today(settings.zone), min(settings.watch.seconds_per_site, SECONDS_PER_SITE)
    budgets = {"lists_per_site": settings.watch.lists_per_poll, "seconds_per_site": seconds}
    crawl = start_crawl(archive, settings.crawl, "watch", day, html_only=False)
    watch = Watch(crawl, settings.watch.model_copy(update=budgets), settings.zone, day_had_ended=False, rota=rota)
    reports = watch_sites(watch, settings.watch.sites)
    record_outcomes(archive, day, [report.outcome for report in reports])
    rota.save()
    if assets := new_assets(archive, [report.assets for report in reports], settings.watch.assets_per_site):
        fetch_all(asset_crawl(crawl, watch.settings), [Request(url, False, site_of(url)) for url in assets])
    return reports
