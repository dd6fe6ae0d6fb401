"""The rate of all the digest's stages after the crawl, with their checks and loads: `weblode run digest --offline`.

    python -m benchmarks.digest [PAGES]

The pages are generated from the articles in $WEBLODE_TEST_DATA/news, and spread over two days so that the second has
a past. Start-up counts against the rate, so a small run understates it. The close reading of opinion has a fixed
allowance a day, of which the run gets its share of a million pages.
"""

import os
import sys
from datetime import UTC, date, datetime, time, timedelta
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import measure
from benchmarks.reprint_corpus import Copy, large_corpus, real_articles
from weblode.content.archive.archive import Archive
from weblode.content.archive.records import Response
from weblode.content.archive.writer import ArchiveWriter
from weblode.home import Home
from weblode.settings.digest import DigestSettings

WEBLODE = str(Path(sys.executable).with_name("weblode"))
DAYS = (date(2026, 3, 9), date(2026, 3, 10))
MENU = "".join(f'<li><a href="/channel/{number}/">第{number}频道的新闻</a></li>' for number in range(150))


def page(copy: Copy, published: datetime) -> bytes:
    title, paragraphs = escape(copy.title), "".join(f"<p>{escape(line)}</p>" for line in copy.text.split("\n"))
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}_{copy.site}</title>'
        f'<meta property="article:published_time" content="{published.isoformat()}"></head>'
        f"<body><nav><ul>{MENU}</ul></nav><article><h1>{title}</h1>{paragraphs}</article>"
        f"<footer>版权所有 {copy.site}</footer></body></html>"
    ).encode()


def fill_archive(home: Home, pages: int, days: tuple[date, ...] = DAYS) -> None:
    articles = real_articles(Path(os.environ["WEBLODE_TEST_DATA"]))
    with ArchiveWriter(Archive(home.archive), "import") as writer:
        for number, copy in enumerate(large_corpus(articles, pages)):
            day = days[number * len(days) // pages]
            moment = datetime.combine(day, time(), UTC) + timedelta(seconds=number % 36_000)
            url = f"https://{copy.site}/news/{number}.html"
            writer.add(Response(url, moment, 200, {"content-type": "text/html"}, page(copy, moment)), day)


if __name__ == "__main__":
    pages = int(sys.argv[1]) if sys.argv[1:] else 20_000
    with TemporaryDirectory() as folder:
        fill_archive(Home(Path(folder)), pages)
        allowance = DigestSettings().closely_read_mentions * pages // 10**6
        Home(Path(folder)).settings_file.write_text(f"[digest]\nclosely_read_mentions = {allowance}\n")
        command = [WEBLODE, "run", "digest", "--day", str(DAYS[0]), "--until", str(DAYS[-1]), "--offline"]
        usage = measure(command, os.environ | {"WEBLODE_HOME": folder})
    hours = 1e6 / pages / 3600
    print(f"{pages:,} pages: {usage}")
    print(f"A million pages at that rate: {usage.wall * hours:.1f} hours, {usage.cpu * hours:.1f} CPU-hours")
