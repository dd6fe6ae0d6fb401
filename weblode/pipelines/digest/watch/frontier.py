"""One site's lists that are still to be read, and the pages that they have named."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from operator import attrgetter
from typing import Literal, NamedTuple

from weblode.base.urls import page_key, site_of
from weblode.pipelines.digest.watch.known import KnownUrls
from weblode.pipelines.digest.watch.listing import Link, Listing, Trust

ListKind = Literal["front", "named", "feed", "sitemap", "channel", "guess"]


class Source(NamedTuple):
    """A list to read. The site itself named a feed or sitemap; a guess only looks like one."""

    url: str
    kind: ListKind


class Frontier:
    """A page is news if it is dated from `since` and before `until`, or not at all."""

    def __init__(self, site: str, starts: Iterable[str], since: datetime, until: datetime) -> None:
        self._site, self._since, self._until = site, since, until
        self._impossible = datetime.now(UTC) + timedelta(1)
        self._queued = set(map(page_key, starts))
        self._feeds, self._sitemaps, self._channels = deque[Source](), deque[Source](), deque[Source]()
        self._pages: dict[str, Link] = {}

    @property
    def page_count(self) -> int:
        return len(self._pages)

    @property
    def unread_lists(self) -> int:
        return len(self._feeds) + len(self._sitemaps) + len(self._channels)

    def add(self, listing: Listing, with_channels: bool = False) -> None:
        """Channels are taken from the starting pages alone: deeper ones are mostly pages 2, 3 and 4 of the past."""
        self._queue(self._feeds, "feed", listing.feeds)
        self._queue(self._feeds, "guess", filter(self._is_on_site, listing.possible_feeds))
        self._queue(self._sitemaps, "sitemap", (found.url for found in listing.sitemaps if not self._is_old(found)))
        self._queue(self._channels, "channel", filter(self._is_on_site, listing.channels if with_channels else ()))
        for link in listing.pages:
            if self._is_on_site(link.url):
                if link.time and link.time > self._impossible:
                    link = link._replace(time=None, trust=Trust.NONE)
                earlier = self._pages.setdefault(key := page_key(link.url), link)
                dated, worded = max(earlier, link, key=attrgetter("trust")), earlier if earlier.text else link
                self._pages[key] = dated._replace(url=earlier.url, title=worded.title, text=worded.text)

    def guess_sitemap(self, url: str) -> None:
        self._queue(self._sitemaps, "guess", [url])

    def lists(self) -> Iterator[Source]:
        """The kinds take turns, so that an index of a thousand sitemaps cannot crowd out the channels."""
        queues = (self._feeds, self._sitemaps, self._channels)
        while any(queues):
            yield from (queue.popleft() for queue in queues if queue)

    def new_pages(self, known: KnownUrls, after: int = 0) -> list[Link]:
        """Newest first; then those with no date, in the order in which they were found. `after` is a `page_count`."""
        links = [
            link for link in islice(self._pages.values(), after, None) if self._is_news(link) and link.url not in known
        ]
        return sorted(links, key=lambda link: -link.time.timestamp() if link.time else 0)

    def _queue(self, queue: deque[Source], kind: ListKind, urls: Iterable[str]) -> None:
        for url in urls:
            if page_key(url) not in self._queued:
                self._queued.add(page_key(url))
                queue.append(Source(url, kind))

    def _is_on_site(self, url: str) -> bool:
        return site_of(url) == self._site

    def _is_old(self, link: Link) -> bool:
        return link.time is not None and link.time < self._since

    def _is_news(self, link: Link) -> bool:
        return link.time is None or self._since <= link.time < self._until
