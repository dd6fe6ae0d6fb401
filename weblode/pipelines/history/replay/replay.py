"""From an address and a moment to what a browser may be sent."""

from datetime import datetime
from typing import NamedTuple

from weblode.content.archive.archive import Archive
from weblode.content.archive.messages import HTML_TYPES
from weblode.content.page.markup import PageRejected
from weblode.content.page.page import Page, reject_page_on_error
from weblode.home import Home
from weblode.pipelines.history.replay import rewriting
from weblode.pipelines.history.replay.addresses import Addresses
from weblode.pipelines.history.replay.index import ReplayIndex, Snapshot

_MOST_HOPS = 10
_AT_ONCE_SECONDS = 1  # a page that refreshes this soon was never meant to be read
_LARGEST_FORWARDING_PAGE = 20_000
_TEXT_ENDINGS = ("/xml", "+xml", "/json", "+json", "/javascript", "/x-javascript")


class Content(NamedTuple):
    body: bytes
    media_type: str

    @property
    def is_inert(self) -> bool:
        """Whether it may open as a document. An SVG or PDF file may be embedded or saved, but is not rewritten."""
        return self.media_type in ("text/html", "text/css", "text/plain")


class Replay:
    def __init__(self, home: Home) -> None:
        self._archive = Archive(home.archive)
        self.index = ReplayIndex(self._archive, home.cache)

    def find(self, url: str, moment: datetime) -> Snapshot | None:
        """The capture nearest in time, at the end of its redirects; or the last of them that the archive holds."""
        chain: list[Snapshot] = []
        onward: str | None = url
        while onward and len(chain) <= _MOST_HOPS:
            nearest = next((found for found in self.index.near(onward, moment) if found not in chain), None)
            if nearest is None:
                break
            chain.append(nearest)
            onward = nearest.location or self._forwarded_to(nearest)
        return chain[-1] if chain else None

    def content(self, snapshot: Snapshot, root: str, moment: datetime) -> Content:
        """Text is in UTF-8. Its addresses lead to the captures nearest to `moment`, in the app at `root`."""
        response = self._archive.read(snapshot.file, snapshot.offset)
        addresses, kind = Addresses(root, moment, snapshot.url), snapshot.media_type
        if kind in HTML_TYPES:
            return Content(rewriting.rewrite_html(rewriting.parse(response), addresses).encode(), "text/html")
        if kind == "text/css":
            return Content(rewriting.rewrite_css(rewriting.text_of(response), addresses).encode(), kind)
        if kind.startswith(("image/", "audio/", "video/")):
            return Content(response.body, kind)
        if is_text(kind):
            return Content(rewriting.text_of(response).encode(), "text/plain")
        return Content(response.body, "application/octet-stream")

    def reading(self, snapshot: Snapshot) -> tuple[str, str]:
        """Its headline and main text, without the menus and sidebars that change every day. Raises PageRejected."""
        response = self._archive.read(snapshot.file, snapshot.offset)
        if snapshot.media_type not in HTML_TYPES:
            return "", rewriting.text_of(response) if is_text(snapshot.media_type) else ""
        with reject_page_on_error():
            page = Page(response.body, snapshot.url, snapshot.captured_at)
            return page.title, page.document.text or page.text

    def _forwarded_to(self, snapshot: Snapshot) -> str | None:
        if snapshot.media_type not in HTML_TYPES or snapshot.size > _LARGEST_FORWARDING_PAGE:
            return None
        try:
            tree = rewriting.parse(self._archive.read(snapshot.file, snapshot.offset))
        except PageRejected:
            return None
        refresh = rewriting.refresh_of(tree, snapshot.url)
        return refresh.url if refresh and refresh.seconds <= _AT_ONCE_SECONDS else None


def is_text(media_type: str) -> bool:
    return not media_type.startswith("image/") and (
        media_type.startswith("text/") or media_type.endswith(_TEXT_ENDINGS)
    )


def content_policy(host: str, root: str) -> str:
    """The second line of defence, should an address or a script survive the rewriting.

    The sandbox keeps the app's origin, or the browser would not send the login with images. It allows no scripts, so
    nothing can use that origin. Loads are held to archived content, and so cannot reach Airflow's API either.
    """
    archived = f"{host}{root}/archived/"
    return (
        "sandbox allow-same-origin allow-top-navigation-by-user-activation; default-src 'none'; "
        f"img-src {archived} data:; font-src {archived} data:; media-src {archived}; frame-src {archived}; "
        f"style-src {archived} 'unsafe-inline'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    )
