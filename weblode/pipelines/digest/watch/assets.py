"""The images and stylesheets that replay needs to show a page as it was."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from weblode.base.urls import site_of
from weblode.content.archive.archive import Archive
from weblode.content.archive.records import Response
from weblode.content.crawl.task import Crawl
from weblode.content.page import markup
from weblode.content.page.navigation import base_of, resolve
from weblode.pipelines.digest.watch.known import KnownUrls
from weblode.settings.watch import WatchSettings

_MOST_ON_A_PAGE = 100
_IMAGE_SOURCES = ("src", "data-src", "data-original")  # the last two are where lazy loading keeps the real picture


def assets_of(response: Response) -> list[str]:
    """Stylesheets first."""
    tree = markup.parse(response.body)
    base = base_of(tree, response.url)
    targets = [link.attr("href") for link in tree.select('link[rel~="stylesheet" i]')]
    targets += [image.attr(name) for image in tree.iter_elements("img") for name in _IMAGE_SOURCES]
    urls = (resolve(base, target) for target in dict.fromkeys(targets) if target)
    return list(islice(filter(None, urls), _MOST_ON_A_PAGE))


def new_assets(archive: Archive, by_site: Sequence[Sequence[str]], budget: int) -> list[str]:
    """For each watched site, the first `budget` of its assets that the archive lacks."""
    if not any(by_site):
        return []
    known = KnownUrls(archive, {site_of(url) for urls in by_site for url in urls})
    return sorted({url for urls in by_site for url in islice((url for url in urls if url not in known), budget)})


def asset_crawl(crawl: Crawl, settings: WatchSettings) -> Crawl:
    """One slow image host must not hold the digest up."""
    return replace(crawl, deadline=min(crawl.deadline, time.time() + settings.seconds_per_site))
