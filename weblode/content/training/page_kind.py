"""Fits the model that tells articles from lists. Few pages are labelled as lists, so addresses label the rest."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from weblode.base.urls import site_of
from weblode.content.archive.records import Response
from weblode.content.page.kind import kind_features
from weblode.content.page.lines import Numbers
from weblode.content.page.main_text import MainTextModel
from weblode.content.page.page import Page

_ARTICLE_ADDRESS = re.compile(r"[^?]*\d{6}[^/?]*\.s?html?(?:\?.*)?")
_CHANNEL_ADDRESS = re.compile(r"https?://[^/?]+(?:/[a-z_]+)*/?(?:(?:index|default)\.\w+)?(?:\?.*)?")
_ARTICLE_WEIGHT = 2  # losing an article costs more than reading a list as one


@dataclass(frozen=True)
class LabelledPage:
    site: str
    features: Numbers
    is_article: bool


def is_article(url: str, label: dict[str, Any]) -> bool | None:
    """By the label, or else by an address that is plainly an article's or a channel's. The model sees no address."""
    if label.keys() & {"kind", "text", "published"}:
        return label.get("kind") != "list"
    if _CHANNEL_ADDRESS.fullmatch(url):
        return False
    return True if ".example/" not in url and _ARTICLE_ADDRESS.fullmatch(url) else None


def examples(pages: Iterable[tuple[Response, dict[str, Any]]], model: MainTextModel) -> list[LabelledPage]:
    found = []
    for response, label in pages:
        answer = is_article(response.url, label)
        if answer is not None and (page := Page(response.body)).has_text:
            (chances,) = model.chances([page.layout])
            found.append(LabelledPage(site_of(response.url), kind_features(page.layout, chances), answer))
    return found


def fit(rows: Sequence[LabelledPage]) -> Numbers:
    model = LogisticRegression(class_weight={True: _ARTICLE_WEIGHT, False: 1}, max_iter=500)
    model.fit([row.features[1:] for row in rows], [row.is_article for row in rows])
    return np.append(model.intercept_, model.coef_)


def to_bytes(weights: Numbers) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, weights)
    return buffer.getvalue()
