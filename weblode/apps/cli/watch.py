"""`weblode watch`."""

from typing import Annotated

import typer

from weblode.base.errors import WeblodeError
from weblode.home import Home

app = typer.Typer(help="Work with the sites that the digest watches.", no_args_is_help=True)


@app.command("try")
def try_url(
    url: Annotated[str, typer.Argument(help="The site's front page.")],
    feed: Annotated[
        list[str] | None, typer.Option(help="A feed, sitemap or channel that it does not announce.")
    ] = None,
    render: Annotated[bool, typer.Option("--render", help="Build its pages in headless Chromium.")] = False,
) -> None:
    """Show what watching a site would bring.

    It shows which lists lead to how many pages, and what is read from three of them. Nothing is kept.
    """
    from pydantic import ValidationError

    from weblode.pipelines.digest.watch.trial import try_site
    from weblode.settings.group import cause_of
    from weblode.settings.watch import WatchedSite

    try:
        site = WatchedSite(url=url, region="-", feeds=tuple(feed or ()), render=render)
    except ValidationError as error:
        raise WeblodeError(cause_of(error.errors()[0])) from None
    trial = try_site(site, Home.from_environment().settings())
    typer.echo(trial)
    if not trial.works:
        raise typer.Exit(1)
