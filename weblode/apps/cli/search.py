"""`weblode search`."""

import re
import sys
from math import ceil
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from weblode.apps.cli.arguments import Since, Until
from weblode.base.errors import WeblodeError
from weblode.home import Home

if TYPE_CHECKING:
    from weblode.pipelines.history.search.results import Results, Story

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a page's text must not command the terminal
_BARS = " ▁▂▃▄▅▆▇█"
_MAX_BARS = 40  # a character each, so that the summary fits one line


def search(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words and '\"phrases\"', with OR, NOT, brackets, site: and title:.")
    ] = None,
    order: Annotated[
        Literal["relevance", "time"], typer.Option(case_sensitive=False, help="time is oldest first.")
    ] = "relevance",
    since: Since = None,
    until: Until = None,
    site: Annotated[str | None, typer.Option(help="Only stories with a copy on this site or its subdomains.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="Stories to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, help="Stories to skip.")] = 0,
    story: Annotated[str | None, typer.Option(metavar="ID", help="Show this story's copies and text instead.")] = None,
    form: Annotated[Literal["text", "jsonl"], typer.Option("--format", case_sensitive=False)] = "text",
) -> None:
    """Search the archive's stories.

    A story is one result, however often it was reprinted. Their number and timeline go to standard error. With no
    words, every story within the filters is listed, oldest first.
    """
    from pydantic_core import to_json

    from weblode.pipelines.history.search.query import Search

    if since and until and since > until:
        raise WeblodeError(f"--since {since} is after --until {until}. Swap them.")
    index = Search(Home.from_environment())
    if story:
        if not (found := index.story(story)):
            raise WeblodeError(f"There is no story {story!r}. A search shows each story's id.")
        typer.echo(to_json(found) if form == "jsonl" else _plain(_story_text(found)))
        return
    text = " ".join(words or [])
    results = index.find(text, order=order, since=since, until=until, site=site, limit=limit, offset=offset)
    print(_summary(results), file=sys.stderr)
    for hit in results.hits:
        if form == "jsonl":
            typer.echo(to_json(hit))
            continue
        passage = "".join(typer.style(_plain(run), fg="red") if marked else _plain(run) for run, marked in hit.snippet)
        typer.echo(f"\n{hit.date}  {typer.style(_plain(hit.title), bold=True)}\n{passage}")
        typer.secho(f"{hit.url}  {_counted(hit.copies, 'copy', 'copies')}  story {hit.story_id}", dim=True)


def _summary(results: "Results") -> str:
    if not results.timeline:
        return "No story matches."
    days, counts = zip(*results.timeline, strict=True)
    step = ceil(len(counts) / _MAX_BARS)
    heights = [sum(counts[start : start + step]) for start in range(0, len(counts), step)]
    bars = "".join(_BARS[ceil(8 * height / max(heights))] for height in heights)
    first, last = (str(day)[: 7 if results.period == "month" else 10] for day in (days[0], days[-1]))
    return f"{_counted(results.total, 'story', 'stories')}: {first} {bars} {last}"


def _story_text(story: "Story") -> str:
    copies = (
        f"{copy.published_at or copy.captured_at:%Y-%m-%d %H:%M}{'' if copy.published_at else ' (captured)'}"
        f"  {copy.url}  {copy.title}"
        for copy in story.copies
    )
    return "\n".join([story.title, "", *copies, "", story.text])


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def _plain(text: str) -> str:
    return _CONTROL.sub("", text)
