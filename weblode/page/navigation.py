"""Where a page leads, and where it stands in its site."""

import re

import turbohtml
from ada_url import join_url

from weblode.page.lines import Lines
from weblode.urls import LONGEST_URL, canonical

MOST_LINKS = 10_000
_ARROW = re.compile(r"\s*(?:-*>+|[＞»›→〉》]+)\s*|\s+/\s+")
_ANY_STEP = re.compile(r"\s*(?:-*>+|[＞»›→〉》/|\\·]+|\s-+\s)\s*|(?<=[^\x00-\x7f])[\s-]+")
_LEAD_IN = re.compile(r"^.{0,8}(?:位置|所在|导航|導覽|are here)\s*是?[:：]?\s*", re.IGNORECASE)
_NO_CHANNEL = re.compile(
    r".*(?:首页|首頁|主页|主頁|正文|详情|详细|内容页?|內文|列表)|home(?: ?page)?|\W*", re.IGNORECASE
)
_LONGEST_TRAIL = 150
_LONGEST_CHANNEL = 24
_MOST_STEPS = 8


def links_of(tree: turbohtml.Document, url: str) -> tuple[str, ...]:
    """Each page linked to, once, as a canonical URL. Without an address to resolve against, the absolute ones."""
    declared = tree.select_one("base[href]")
    base = (_resolved(url, declared.attr("href") or "") if declared else None) or url
    targets = dict.fromkeys((element.attr("href") or "").strip() for element in tree.iter_elements(("a", "area")))
    wanted = [target for target in targets if target and not target.startswith(("#", "javascript:"))]
    resolved = (canonical(_resolved(base, target) or "") for target in wanted[:MOST_LINKS])
    return tuple(dict.fromkeys(link for link in resolved if link))


def _resolved(base: str, target: str) -> str | None:
    if target.startswith(("http://", "https://")):
        return target
    if len(base) + len(target) > 2 * LONGEST_URL:
        return None
    try:
        return join_url(base, target)
    except ValueError:
        return None


def breadcrumbs_of(lines: Lines, before: int, title: str, site_names: tuple[str, ...]) -> tuple[str, ...]:
    """The channels in the last trail above the line `before`: one marked as a trail, or links joined by arrows."""
    marked = lines.inside("crumb")[:before]
    may_be_trail = marked | ((lines.link_share[:before] > 0) & (lines.link_share[:before] < 1))
    trails: list[list[str]] = []
    previous = -2
    for number in (may_be_trail & (lines.length[:before] < _LONGEST_TRAIL)).nonzero()[0].tolist():
        string = lines.string(number)
        if marked[number]:
            if number != previous + 1:
                trails.append([])
            trails[-1] += _ANY_STEP.split(_LEAD_IN.sub("", string))
            previous = number
        elif (">" in string or not string.isascii()) and _ARROW.search(string):
            steps = [step for step in _ARROW.split(_LEAD_IN.sub("", string)) if step]
            if len(steps) > 2 or (len(steps) == 2 and any(map(_NO_CHANNEL.fullmatch, steps))):
                trails.append(steps)
    for steps in reversed(trails):
        channels = [
            step
            for step in steps
            if 1 < len(step) <= _LONGEST_CHANNEL
            and not _NO_CHANNEL.fullmatch(step)
            and step not in site_names
            and not (len(step) > 5 and step[:6] in title)
        ]
        if channels and 1 < sum(map(bool, steps)) <= _MOST_STEPS:
            return tuple(dict.fromkeys(channels))
    return ()
