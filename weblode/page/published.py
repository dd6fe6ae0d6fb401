"""When a page was published: every date that it offers votes, by how far its place can be trusted."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import numpy as np
import turbohtml
from numpy.typing import NDArray

from weblode.page.dates import CHINA, Moment, moments, relative_moment
from weblode.page.lines import CLASSES, Lines

EARLIEST = date(1991, 1, 1)
_LEAST_TRUST = 1.0
_PUBLISHED_NAME = re.compile(r"pub|creat|issued|release|post.?(?:date|time)|(?:^|[.:_-])(?:date|time)$|displaydate")
_OTHER_NAME = re.compile(r"modif|updat|expir|revis")
_JSON_DATE = re.compile(r'"(?:datePublished|dateCreated|pubDate|uploadDate)"\s*:\s*"([^"]{8,40})"')
_SCRIPT_DATE = re.compile(r"""(?:ublish|ub|reate)_?(?:[Tt]ime|[Dd]ate|ed_?[Aa]t)["']?\s*[:=]\s*["']([^"']{8,40})["']""")
_URL_DAY = re.compile(r"(?<![\da-f])((?:19|20)\d\d)([-/_]?)([01]\d|\d(?=[-/]))[-/_]?([0-3]\d|(?<=[-/])\d(?=/))")
_PUBLISHED_WORD = re.compile(r"[发發][布佈表稿]|时间|時間|日期|来源|來源|作者|publish|posted|\bby\b", re.IGNORECASE)
_OTHER_WORD = re.compile(r"更新|修改|编辑于|注册|登录|截止|今天是|updated|modified", re.IGNORECASE)
_LONGEST_BYLINE = 120
_LINES_ABOVE, _LINES_BELOW = 6, 10
_MOST_LINES = 60


@dataclass(frozen=True, slots=True)
class Publication:
    moment: Moment
    source: str  # meta, json_ld, time_tag, byline, text, url or script
    trust: float


def find_publication(
    tree: turbohtml.Document,
    declared: dict[str, str],
    lines: Lines,
    headline: int | None,
    content: NDArray[np.bool_],
    url: str,
    captured_at: datetime | None,
) -> Publication | None:
    if captured_at and captured_at.tzinfo is None:
        captured_at = captured_at.replace(tzinfo=UTC)
    offered = [*_declared(declared), *_embedded(tree), *_shown(lines, headline, content, captured_at), *_addressed(url)]
    possible = [offer for offer in offered if _is_possible(offer.moment, captured_at)]
    # A source votes once for a day, or a column of comments would outvote the byline.
    votes: Counter[date] = Counter()
    strongest = {
        (offer.moment.day, offer.source): offer.trust for offer in sorted(possible, key=lambda offer: offer.trust)
    }
    for (day, _), trust in strongest.items():
        votes[day] += trust  # type: ignore[assignment]
    if not votes or max(votes.values()) < _LEAST_TRUST:
        return None
    chosen = max(votes, key=lambda day: (votes[day], -day.toordinal()))
    agreeing = [offer for offer in possible if offer.moment.day == chosen]
    return max(agreeing, key=lambda offer: (offer.moment.clock is not None, offer.trust))


def _is_possible(moment: Moment, captured_at: datetime | None) -> bool:
    """A time without a zone is read as China's. The second's grace is for archives, which drop fractions."""
    if captured_at is None:
        return moment.day >= EARLIEST
    clock = moment.clock or datetime.min.time()  # noqa: DTZ901
    written = datetime.combine(moment.day, clock, clock.tzinfo or CHINA)
    return moment.day >= EARLIEST and written < captured_at + timedelta(seconds=1)


def _first(text: str, source: str, trust: float) -> Iterator[Publication]:
    for _, moment in moments(text[:_LONGEST_BYLINE]):
        yield Publication(moment, source, trust)
        return


def _declared(declared: dict[str, str]) -> Iterator[Publication]:
    for name, value in declared.items():
        if _PUBLISHED_NAME.search(name) and not _OTHER_NAME.search(name):
            yield from _first(value, "meta", 4 if "pub" in name else 2.5)


def _embedded(tree: turbohtml.Document) -> Iterator[Publication]:
    wanted = {"json_ld": (_JSON_DATE, 4.0), "script": (_SCRIPT_DATE, 1.5)}
    for element in tree.iter_elements("script"):
        source = "json_ld" if "ld+json" in (element.attr("type") or "") else "script"
        if source in wanted and (match := wanted[source][0].search(element.text)):
            yield from _first(match[1], source, wanted.pop(source)[1])
    marked = tree.select_one("time[pubdate],[itemprop~=datePublished]:not(meta),time.published,abbr.published")
    if element := marked or tree.select_one("time"):  # type: ignore[assignment]
        value = element.attr("datetime") or element.attr("content") or element.attr("title") or element.text.strip()
        yield from _first(value, "time_tag", 3 if marked else 1)


def _addressed(url: str) -> Iterator[Publication]:
    if match := _URL_DAY.search(url):
        yield from _first(f"{match[1]}-{match[3]}-{match[4]}", "url", 2)


def _shown(
    lines: Lines, headline: int | None, content: NDArray[np.bool_], captured_at: datetime | None
) -> Iterator[Publication]:
    """Dates on short lines, trusted the more the nearer they are to the headline or to either end of the text."""
    if not content.any():
        return
    body = content.nonzero()[0]
    start, end = int(body[0]), int(body[-1])
    top = start if headline is None or headline > end else headline
    has_date = (lines.class_counts[CLASSES["digit"]] > 0) | (lines.length < 16)
    numbers = (has_date & (lines.length <= _LONGEST_BYLINE)).nonzero()[0]
    distance = np.minimum(np.abs(numbers - top), np.minimum(np.abs(numbers - start), np.abs(numbers - end) + 2))
    for number in numbers[distance.argsort(kind="stable")[:_MOST_LINES]].tolist():
        string = " ".join(lines.strings[number].split())
        if top <= number <= min(start + 1, top + 3 * _LINES_BELOW) or start - _LINES_ABOVE <= number <= start:
            source, trust = "byline", 3 - 0.02 * abs(number - top)
        elif top - _LINES_ABOVE <= number < top:
            source, trust = "byline", 1.8 - 0.1 * (top - number)
        elif end - 1 <= number <= end + _LINES_BELOW:
            source, trust = "text", 1.5 - 0.1 * abs(number - end)
        else:
            source, trust = "text", 0.2
        if number == headline or (content[number] and ("。" in string or "，" in string or len(string) > 80)):
            continue
        trust += 0.6 * bool(_PUBLISHED_WORD.search(string)) - 0.8 * (lines.link_share[number] > 0.6)
        is_dated = False
        for position, moment in moments(string):
            is_dated = True
            is_other = bool(_OTHER_WORD.search(string[max(position - 14, 0) : position]))
            yield Publication(
                moment, source, trust + 0.5 * (moment.clock is not None) - 1.5 * is_other - position / 1000
            )
        if not is_dated and source == "byline" and captured_at and (relative := relative_moment(string, captured_at)):
            yield Publication(relative, source, min(trust, 1.2))
