"""Replay: an address's captures, the page around one of them, and the archived content itself."""

from datetime import datetime
from itertools import groupby
from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import PlainTextResponse

from weblode.apps.web.saving import MAX_ROWS
from weblode.apps.web.view import HEADERS, View, Viewing
from weblode.base.messages import _
from weblode.base.urls import canonical, page_key, with_scheme
from weblode.content.archive.messages import HTML_TYPES
from weblode.content.page.markup import PageRejected
from weblode.pipelines.history.replay.addresses import Addresses, moment_of, stamp_of
from weblode.pipelines.history.replay.changes import changes
from weblode.pipelines.history.replay.index import Snapshot
from weblode.pipelines.history.replay.replay import content_policy, is_text

router = APIRouter()

_SITES_SHOWN = 60  # about a screen
_PAGES_SHOWN = 50  # about two screens


def _moment(stamp: str) -> datetime:
    try:
        return moment_of(stamp)
    except ValueError:
        raise HTTPException(400, _("%(typed)s is not a time in UTC, such as 20260309120000.", typed=stamp)) from None


def web_address(url: str) -> str:
    if address := canonical(with_scheme(url.strip())):
        return address
    raise HTTPException(400, _("%(typed)s is not a web address, such as http://example.com/news/.", typed=url))


Moment = Annotated[datetime, Depends(_moment)]
Address = Annotated[str, Depends(web_address)]


@router.get("/replay")
def captures(view: Viewing, url: str = "", after: str = "") -> Response:
    index = view.sources.replay.index
    if not url.strip():
        lists = {"sites": lambda: [site._asdict() for site in index.sites(MAX_ROWS + 1)]}
        return view.page("archive.html", lists=lists, url="", sites=index.sites(_SITES_SHOWN))
    anchor, url = url.strip().partition("#")[2], web_address(url)
    host, _slash, path = page_key(url).partition("/")
    found, pages = index.captures(url), index.pages_under(url, after, _PAGES_SHOWN + 1)
    months = groupby(found, lambda capture: f"{capture.captured_at.astimezone(view.zone):%Y-%m}")
    return view.page(
        "captures.html",
        lists={
            "captures": [{"url": each.url, "captured_at": each.captured_at, "status": each.status} for each in found],
            "pages": lambda: [
                {"url": page, "captures": count, "latest": latest}
                for page, count, latest in index.pages_under(url, "", MAX_ROWS + 1)
            ],
        },
        url=url,
        fragment=f"#{anchor}" if anchor else "",
        subdomains=[] if path else index.sites(_SITES_SHOWN, under=host),
        stamp_of=stamp_of,
        captures=found,
        months=[(month, list(group)) for month, group in months][::-1],
        pages=pages[:_PAGES_SHOWN],
        has_more=len(pages) > _PAGES_SHOWN,
    )


@router.get("/replay/{stamp}")
def viewer(view: Viewing, moment: Moment, url: Address, anchor: str = "") -> Response:
    replay = view.sources.replay
    anchor = anchor or unquote(view.request.query_params["url"].partition("#")[2])
    shown = replay.find(url, moment)
    if shown is None or shown.location:
        return view.page("not_archived.html", 404, url=url, redirect=shown)
    others = replay.index.captures(shown.url)
    return view.page(
        "replay.html",
        asked=url,
        shown=shown,
        captures=len(others),
        earlier=next((other for other in reversed(others) if other.captured_at < shown.captured_at), None),
        later=next((other for other in others if other.captured_at > shown.captured_at), None),
        content=Addresses(view.root, shown.captured_at).content(f"{shown.url}#{anchor}"),
        stamp_of=stamp_of,
        is_document=shown.media_type in HTML_TYPES or is_text(shown.media_type),
    )


@router.get("/changes")
def changed(view: Viewing, url: Address, before: str, after: str) -> Response:
    replay = view.sources.replay
    found = [replay.find(url, moment) for moment in sorted(map(_moment, (before, after)))]
    if not (found[0] and found[1]):
        return view.page("not_archived.html", 404, url=url, redirect=None)
    try:
        titles, texts = zip(replay.reading(found[0]), replay.reading(found[1]), strict=True)
    except PageRejected as error:
        raise HTTPException(
            422, _("One of the captures cannot be read: %(reason)s.", reason=error.reason.replace("_", " "))
        ) from None
    return view.page(
        "changes.html",
        url=url,
        compared=found,
        headline=changes(*titles),
        passages=changes(*texts),
        is_same=titles[0] == titles[1] and texts[0] == texts[1],
    )


@router.get("/archived/{stamp}")
def archived(view: Viewing, moment: Moment, url: Address) -> Response:
    shown = view.sources.replay.find(url, moment)
    if shown is None or shown.location:
        return PlainTextResponse(_("Not in the archive"), 404, _sandboxed(view))
    return content_response(view, shown, moment)


def content_response(view: View, shown: Snapshot, moment: datetime, status: int = 200) -> Response:
    headers = _sandboxed(view)
    try:
        content = view.sources.replay.content(shown, view.root, moment)
    except PageRejected:
        return PlainTextResponse(_("This capture is too large or too complex to replay."), 422, headers)
    if not content.is_inert:
        headers["Content-Disposition"] = "attachment"
    return Response(content.body, status, headers | {"Cache-Control": "private, max-age=60"}, content.media_type)


def _sandboxed(view: View) -> dict[str, str]:
    return HEADERS | {"Content-Security-Policy": content_policy(view.request.url.netloc, view.root)}
