"""The app's templates, on top of the digest's, whose filters and charts they share."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader

from weblode.report.page import load_labels, load_templates
from weblode.web import charts


@cache
def templates() -> Environment:
    digest = PrefixLoader({"report": PackageLoader("weblode.report")})
    environment = load_templates().overlay(loader=ChoiceLoader([digest, PackageLoader("weblode.web")]))
    environment.globals = environment.globals | {"t": load_labels("en"), "charts": charts}
    return environment
