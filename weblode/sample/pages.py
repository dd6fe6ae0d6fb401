"""The sample portal's files: its articles inside the menus, sidebars and footers of a real site."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

import opencc
from jinja2 import Environment, PackageLoader, StrictUndefined

from weblode.sample.articles import Article, articles, channels

SITE_NAME = "青岚在线"
STYLESHEET = "/static/site.css"
MEMBERS_PAGE = "/member/favorites.html"  # readers visit it, and robots.txt keeps crawlers out


class File(NamedTuple):
    content_type: str
    body: bytes


def render_site(today: date) -> dict[str, File]:
    """Every file, by its path."""
    templates = Environment(loader=PackageLoader("weblode.sample"), autoescape=True, undefined=StrictUndefined)
    to_traditional = opencc.OpenCC("s2t").convert

    def published(article: Article) -> datetime:
        return datetime.combine(today - timedelta(article.days_ago), article.time)

    def page(template: str, encoding: str = "utf-8", traditional: bool = False, **values: object) -> File:
        html = templates.get_template(template).render(encoding=encoding, **values)
        return File("text/html", (to_traditional(html) if traditional else html).encode(encoding))

    templates.globals.update(
        site=SITE_NAME, channels=channels(), published=published, stylesheet=STYLESHEET, members_page=MEMBERS_PAGE
    )
    files = {
        "/": page("list.html", heading="首页", listed=sorted(articles(), key=published, reverse=True)),
        MEMBERS_PAGE: page("list.html", heading="我的收藏", listed=[]),
        STYLESHEET: File("text/css", templates.get_template("site.css").render().encode()),
        "/robots.txt": File("text/plain", b"User-agent: *\nDisallow: /member/\n"),
    }
    for channel in channels():
        files[channel.path] = page("list.html", heading=channel.name, listed=channel.articles[::-1])
        for article in channel.articles:
            files[article.path] = page(
                "article.html", article.encoding, article.traditional, channel=channel, article=article
            )
    return files
