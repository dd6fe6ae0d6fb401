"""The headline, told apart from the names of the site and its channels."""

import re

import numpy as np
from numpy.typing import NDArray

from weblode.page.lines import LABELS, Lines

# A lone hyphen between letters or digits is part of a word (COVID-19, 歼-20), and —— is a dash inside a headline.
_DIVIDER = re.compile(
    r"\s*(?:[_|｜丨│»]+|-{2,}|::|>>|\s[-–—·‧•>/]+\s|(?<![\dA-Za-z])[-－–](?!\d)|[-－](?=[^\x00-\x7f]))\s*"
)
_SITE_ENDING = re.compile(
    r"(?:[网網报報社站台刊]|在线|在線|门户|论坛|論壇|社区|博客|频道|新闻|新聞|之家|\.(?:com|cn|net|org))$"
)
_SITE_DECLARATIONS = ("og:site_name", "application-name", "sitename", "apple-mobile-web-app-title")
_LONGEST_SITE_NAME = 30
_LONGEST_HEADLINE = 200
_HEADLINE_REACH = 12  # lines that bylines and share buttons may put between a headline and its text


def headline_line(lines: Lines, declared: dict[str, str]) -> int | None:
    """The line that shows the declared title, or else the page's only first-level heading."""
    titles = [_packed(title) for title in _declared_titles(declared)]
    joined = "\n".join(titles)
    rank = 1 + lines.inside("h1") + 0.5 * lines.inside("heading") + 0.3 * lines.inside("title") - 0.4 * lines.link_share
    least = min((len(_packed(_main_part(title))) for title in _declared_titles(declared)), default=0) * 0.7
    best, best_score = None, 0.0
    for number in (
        ((lines.length >= least) & (lines.length <= min(len(joined), _LONGEST_HEADLINE))).nonzero()[0].tolist()
    ):
        string = lines.strings[number]
        if string[0] in joined and (packed := _packed(string)) in joined:
            score = len(packed) * rank[number] * (2 if any(title.startswith(packed) for title in titles) else 1)
            if score > best_score:
                best, best_score = number, score
    if best is None:
        headings = (lines.inside("h1") & (lines.link_share < 0.5) & (lines.length > 5)).nonzero()[0]
        if len(headings) == 1 and lines.length[headings[0]] <= _LONGEST_HEADLINE:
            return int(headings[0])
    return best


def title_of(lines: Lines, declared: dict[str, str], headline: int | None, content: NDArray[np.bool_]) -> str:
    titles = _declared_titles(declared)
    if headline is not None:
        shown = " ".join(lines.strings[headline].split())
        is_heading = lines.nesting[LABELS["h1"], headline] or lines.nesting[LABELS["heading"], headline]
        return shown if is_heading or shown not in titles else _main_part(shown)
    stated = _main_part(titles[0]) if titles else ""
    if (not stated or _SITE_ENDING.search(stated)) and content.any():
        start = int(content.argmax())
        headings = (lines.inside("h1") | lines.inside("heading") | lines.inside("title")) & (lines.link_share < 0.5)
        for number in range(start, max(start - _HEADLINE_REACH, -1), -1):
            if headings[number] and 5 < lines.length[number] <= _LONGEST_HEADLINE:
                return " ".join(lines.strings[number].split())
    return stated


def site_names(declared: dict[str, str], title: str) -> tuple[str, ...]:
    """The declared names, and the parts of <title> beside the headline that are last or end as sites' names do."""
    names = [declared[key] for key in _SITE_DECLARATIONS if key in declared]
    parts = _parts(declared.get("<title>", ""))
    names += [
        part
        for part in parts
        if (part not in title and title not in part and part == parts[-1])
        or (len(part) <= 8 and _SITE_ENDING.search(part) and (part not in title or len(parts) > 1))
    ]
    return tuple(dict.fromkeys(name for name in names if 1 < len(name) <= _LONGEST_SITE_NAME))


def _declared_titles(declared: dict[str, str]) -> list[str]:
    return [declared[key] for key in ("<title>", "og:title", "articletitle") if key in declared]


def _parts(title: str) -> list[str]:
    return [part for part in _DIVIDER.split(title) if part]


def _main_part(title: str) -> str:
    """The longest part, with a leaning to the first and against names of sites."""
    parts = _parts(title) or [title]
    return max(
        parts, key=lambda part: len(part) * (2 if part == parts[0] else 1) * (0.4 if _SITE_ENDING.search(part) else 1)
    )


def _packed(text: str) -> str:
    return "".join(text.split())
