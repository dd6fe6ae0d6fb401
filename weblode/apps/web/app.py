"""Puts the pages together, behind a login."""

import re
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse, RedirectResponse
from starlette.exceptions import HTTPException

from weblode.apps.web import (
    audience,
    brief,
    clicks,
    digest,
    entities,
    events,
    health,
    memento,
    overview,
    readers,
    recommendations,
    replay,
    search,
    sentences,
    shape,
)
from weblode.apps.web.access import NotPermitted
from weblode.apps.web.editing import routes as editing
from weblode.apps.web.view import HEADERS, Sources, View
from weblode.base.errors import WeblodeError
from weblode.base.messages import _, current_language
from weblode.base.outages import outside_cause
from weblode.home import Home

_STATIC = {path.name: path for path in (Path(__file__).parent / "static").iterdir()}


def create_app(home: Home, login: Callable[..., object], login_url: str = "/login") -> FastAPI:
    """`login` is a FastAPI dependency that returns `Permissions`, or answers a stranger with 401 or 403.

    A stranger's browser goes to `login_url`.
    """

    def log_in(request: Request, permissions: Annotated[object, Depends(login)]) -> None:
        request.state.permissions = permissions
        if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:  # PostgreSQL's text cannot hold it
            raise HTTPException(400, _("The address holds a NUL character (%%00)."))

    # FastAPI's own pages and mounted folders would escape the dependency, so there are none.
    app = FastAPI(
        dependencies=[Depends(_follow_browsers_language), Depends(log_in)], openapi_url=None, redirect_slashes=False
    )
    app.state.sources = Sources(home)
    for subject in (
        overview,
        editing,
        brief,
        digest,
        entities,
        audience,
        readers,
        recommendations,
        clicks,
        search,
        replay,
        shape,
        health,
        events,
        sentences,
        memento,
    ):
        app.include_router(subject.router)

    @app.get("/static/{name}")
    def static(name: str) -> Response:
        if name not in _STATIC:
            raise HTTPException(404, _("There is no such file."))
        return FileResponse(_STATIC[name], headers=HEADERS | {"Cache-Control": "private, max-age=600"})

    @app.get("/{_:path}")
    def unknown() -> Response:
        raise HTTPException(404, _("There is no page at this address."))

    @app.exception_handler(HTTPException)
    def refuse(request: Request, error: HTTPException) -> Response:
        if error.status_code in (401, 403) and "text/html" in request.headers.get("accept", ""):
            back = request.url.path + f"?{request.url.query}" * bool(request.url.query)
            return RedirectResponse(f"{login_url}?{urlencode({'next': back})}", 303)
        if error.status_code in (401, 403, 405):  # a wrong method is refused before the login is asked
            return PlainTextResponse(HTTPStatus(error.status_code).phrase, error.status_code, error.headers)
        return _problem(request, error.status_code, error.detail)

    @app.exception_handler(NotPermitted)
    def explain_permission(request: Request, error: NotPermitted) -> Response:
        return _problem(request, 403, str(error))

    @app.exception_handler(RequestValidationError)
    def explain_address(request: Request, error: RequestValidationError) -> Response:
        return _problem(request, 400, " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors()))

    @app.exception_handler(WeblodeError)
    def explain_failure(request: Request, error: WeblodeError) -> Response:
        return _problem(request, 500, str(error))

    @app.exception_handler(Exception)  # it is raised again afterwards, for the server's log
    def explain_crash(request: Request, error: Exception) -> Response:
        cause = outside_cause(error) or _(
            "The page failed with %(error)s; the API server's log has more.", error=type(error).__name__
        )
        return _problem(request, 500, f"{cause} " + _("`weblode doctor` tries each part, and says how to mend it."))

    return app


async def _follow_browsers_language(request: Request) -> None:
    """The first of the browser's languages that the app has. It is async so as to set the request's own context."""
    asked = re.findall(r"(?:^|,)\s*(en|zh)\b", request.headers.get("accept-language", "").lower())
    current_language.set(asked[0] if asked else "en")


def _problem(request: Request, status: int, message: str) -> Response:
    headings = {403: _("Not permitted"), 404: _("Not found"), 500: _("Something went wrong")}
    heading = headings.get(status, _("That cannot be done"))
    return View(request).page("problem.html", status, heading=heading, message=message)
