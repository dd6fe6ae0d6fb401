"""One crawl of one watched site: its lists first, then the new pages that they name."""

import asyncio
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import partial
from itertools import islice
from time import monotonic
from typing import Literal, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from weblode.base.urls import canonical, site_of
from weblode.content.archive.index import Capture
from weblode.content.archive.messages import HTML_TYPES, media_type
from weblode.content.archive.records import Response
from weblode.content.crawl.browser import BROWSER_FAILURES, Browser
from weblode.content.crawl.crawler import Follower
from weblode.content.crawl.outcomes import CAPTURED, NO_ANSWER, NotFetched
from weblode.content.crawl.task import Crawl, Request
from weblode.content.page.markup import PageRejected, reject_page_on_error
from weblode.content.page.navigation import resolve
from weblode.content.page.pagination import MOST_PAGES
from weblode.pipelines.digest.watch.assets import assets_of
from weblode.pipelines.digest.watch.feeds import is_feed
from weblode.pipelines.digest.watch.frontier import Frontier, Source
from weblode.pipelines.digest.watch.known import KnownUrls
from weblode.pipelines.digest.watch.listing import Link, Listing, read_listing
from weblode.pipelines.digest.watch.new_pages import NewPage, look_at
from weblode.pipelines.digest.watch.outcomes import SiteOutcome
from weblode.pipelines.digest.watch.rota import Rota
from weblode.settings.watch import WatchedSite, WatchSettings

T = TypeVar("T")
_FEWEST_ENTRIES = 2000  # kept of one feed or sitemap, however small the budget of pages
_POLL_LIST_SECONDS = 20  # after these, a poll starts no further list, so that a slow site's idle hour is short too
_MOST_SHELLS = 0.5  # of new pages; fewer are a site's videos and galleries


@dataclass(frozen=True)
class Watch:
    """What the tasks of one crawl are told."""

    crawl: Crawl
    settings: WatchSettings
    zone: ZoneInfo
    day_had_ended: bool
    is_trial: bool = False  # its budgets are small on purpose, and so no gap
    rota: Rota | None = None  # of an hourly poll


class ListRead(NamedTuple):
    url: str
    kind: str
    pages: int
    failure: str


class SiteReport(NamedTuple):
    outcome: SiteOutcome
    failures: list[tuple[str, str]]  # url, reason
    assets: list[str]
    lists: list[ListRead]
    found: int  # new pages, whether or not the budget reached them
    captures: list[Capture]


class Visit:
    def __init__(self, watch: Watch, site: WatchedSite, follower: Follower, parser: Executor, browser: Browser) -> None:
        self._watch, self._settings, self._site = watch, watch.settings, site
        self._follower, self._parser, self._browser = follower, parser, browser
        self._typed = _by_stored_url(site)
        midnight = datetime.combine(watch.crawl.day, time(), watch.zone)
        since = midnight - timedelta(self._settings.look_back_days)
        self._frontier = Frontier(site.site, self._typed, since, midnight + timedelta(1))
        self._lists: list[ListRead] = []
        self._lists_read = self._found = self._shells = 0
        self._has_scripts = False
        self._gaps: list[str] = []  # a reason for each thing that may have hidden news
        self._failures: dict[str, str] = {}
        self._assets: dict[str, None] = {}
        self._captures: list[Capture] = []

    async def run(self, known: KnownUrls) -> SiteReport:
        try:
            async with asyncio.timeout(self._settings.seconds_per_site):
                await self._read_lists(known)
                await self._fetch_pages(self._frontier.new_pages(known))
        except TimeoutError:
            self._gaps.append("time_budget" if self._lists_read else "timeout")
        failures, assets = list(self._failures.items()), list(self._assets)
        return SiteReport(self._outcome(), failures, assets, self._lists, self._found, self._captures)

    async def _read_lists(self, known: KnownUrls) -> None:
        rota, started = self._watch.rota, monotonic()
        for number, url in enumerate(self._typed):
            await self._read_list(Source(url, "named" if number else "front"))
        await self._find_sitemaps()
        sources = rota.lists(self._frontier) if rota else self._frontier.lists()
        for source in islice(sources, max(self._settings.lists_per_site - len(self._typed), 0)):
            pages, lists = self._frontier.page_count, self._frontier.unread_lists
            await self._read_list(source)
            if rota and (self._frontier.new_pages(known, after=pages) or self._frontier.unread_lists > lists):
                rota.note_news(source.url)
            if rota and monotonic() - started > _POLL_LIST_SECONDS:
                break
        self._gaps += ["list_budget"] * (1 if rota else self._frontier.unread_lists)  # a poll is never the whole day
        if self._lists_read and not self._frontier.page_count:  # not a quiet site, which still lists its old pages
            self._gaps.append("needs_browser" if self._has_scripts and not self._site.render else "no_links")

    async def _find_sitemaps(self) -> None:
        try:
            named = (await self._follower.robots(self._site.url)).sitemaps
        except NotFetched:  # the front page has failed for the same reason
            return
        self._frontier.add(Listing(sitemaps=[Link(url) for name in named if (url := resolve(self._site.url, name))]))
        if not named:
            self._frontier.guess_sitemap(resolve(self._site.url, "/sitemap.xml") or "")

    async def _read_list(self, source: Source) -> None:
        pages, failure = 0, ""
        try:
            listing = await self._listing(source)
        except NotFetched as error:
            failure = error.outcome
        except PageRejected as rejected:
            failure = rejected.reason
        else:
            pages = len(listing.pages)
            self._lists_read += 1
            self._has_scripts |= listing.has_scripts
            self._frontier.add(listing, with_channels=source.kind in ("front", "named"))
            if listing.is_cut_short:
                failure = "cut_short"
            elif source.kind in ("named", "feed", "sitemap") and not (listing.is_feed or pages):
                failure = "unreadable_list"
        self._lists.append(ListRead(source.url, source.kind, pages, failure))
        if failure and _is_gap(source, failure):
            self._failures[source.url] = failure
            self._gaps.append(failure)

    async def _listing(self, source: Source) -> Listing:
        # Feeds and sitemaps may be on any host. Only the pages that they name must be the site's.
        request = Request(source.url, source.kind in ("front", "channel"), site_of(source.url))
        _, outcome, capture = await self._follower.follow(request, False, self._typed.get(source.url), self._rendered)
        if outcome != CAPTURED or capture is None:
            raise NotFetched(outcome)
        await self._note_assets(capture)
        before = self._follower.before_today(capture.final_url) if capture.media_type not in HTML_TYPES else None
        read = partial(
            read_listing,
            zone=self._watch.zone,
            most_entries=max(_FEWEST_ENTRIES, 4 * self._settings.pages_per_site),
            earlier=self._follower.read(before) if before else None,
        )
        return await self._parse(self._follower.read(capture), read)

    async def _fetch_pages(self, links: list[Link]) -> None:
        self._found, budget = len(links), self._settings.pages_per_site
        self._follower.progress.total += len(links[:budget])
        for link in links[:budget]:
            onward: Link | None = link
            for _ in range(MOST_PAGES):
                if not (onward := onward and await self._fetch_page(onward)):
                    break
            self._follower.progress.done += 1
        self._gaps += ["page_budget"] * len(links[budget:])
        if self._shells > len(self._captures) * _MOST_SHELLS:
            self._gaps += ["empty_pages" if self._site.render else "needs_browser"] * self._shells

    async def _fetch_page(self, link: Link) -> Link | None:
        """Gives the article's next page, if it has one."""
        seen: list[NewPage] = []

        async def rework(response: Response) -> Response:
            seen.append(await self._parse(await self._rendered(response), partial(look_at, link=link)))
            return seen[0].response

        _, outcome, capture = await self._follower.follow(Request(link.url, True, self._site.site), True, None, rework)
        if outcome == CAPTURED and capture:
            self._captures.append(capture)
            self._shells += any(page.is_shell for page in seen)
            await self._note_assets(capture)
            return Link(seen[0].next_page) if seen and seen[0].next_page else None
        self._failures[link.url] = outcome
        if outcome in (*NO_ANSWER, "forbidden", *BROWSER_FAILURES):
            self._gaps.append(outcome)
        return None

    async def _rendered(self, response: Response) -> Response:
        is_page = media_type(response.headers, response.body) in HTML_TYPES and not is_feed(response.body)
        return await self._browser.render(response) if self._site.render and is_page else response

    async def _note_assets(self, capture: Capture) -> None:
        if self._settings.keep_assets and capture.media_type in HTML_TYPES:
            with suppress(PageRejected):  # the page is kept, and counted where it is read
                self._assets |= dict.fromkeys(await self._parse(self._follower.read(capture), assets_of))

    async def _parse(self, response: Response | None, read: Callable[[Response], T]) -> T:
        """Off the event loop, or one large sitemap would make other sites' requests time out."""
        if response is None:
            raise PageRejected("damaged")
        with reject_page_on_error():
            return await asyncio.get_running_loop().run_in_executor(self._parser, read, response)

    def _outcome(self) -> SiteOutcome:
        outcome: Literal["ok", "partial", "missing"]
        if self._watch.is_trial:
            self._gaps = [gap for gap in self._gaps if gap not in ("list_budget", "page_budget")]
        if not self._lists_read:
            outcome, reason = "missing", self._gaps[0]
        elif self._gaps:
            outcome, reason = "partial", Counter(self._gaps).most_common(1)[0][0]
        else:
            outcome, reason = "ok", None
        site, ended = self._site, self._watch.day_had_ended
        return SiteOutcome(
            site=site.site,
            region=site.region,
            outcome=outcome,
            reason=reason,
            day_had_ended=ended,
            pages=len(self._captures),
        )


def _is_gap(source: Source, failure: str) -> bool:
    """Menus lead to logins and dead pages, and a list that is gone or closed to crawlers hides nothing from them."""
    if source.kind in ("front", "named"):
        return True
    if source.kind in ("feed", "sitemap"):
        return failure not in ("gone", "disallowed")
    return failure in (*NO_ANSWER, *BROWSER_FAILURES, "too_large", "too_complex", "cut_short")


def _by_stored_url(site: WatchedSite) -> dict[str, str]:
    """The user's addresses, whose keys are never stored. A number keeps apart those that differ in nothing else."""
    typed: dict[str, str] = {}
    for url in dict.fromkeys((site.url, *site.feeds)):
        stored = canonical(url) or url
        typed[f"{stored}{'&' if '?' in stored else '?'}feed={len(typed)}" if stored in typed else stored] = url
    return typed
