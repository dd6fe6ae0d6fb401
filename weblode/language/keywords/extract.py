"""Keywords of documents, scored in batches."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from weblode.assets import Assets
from weblode.document import Document, Genre
from weblode.language.keywords.features import Features
from weblode.language.keywords.model import Model, Shortlist, best_first, chance, load_model
from weblode.language.keywords.selection import Ranked, select
from weblode.language.keywords.terms import TermRules

BATCH = 32  # enough to share numpy's cost a call, and few enough to stay in the processor's cache
META_LOG_ODDS = 1.5

Keywords = list[tuple[str, float]]


def extract_keywords(documents: Sequence[Document], assets: Assets, limit: int = 10) -> list[Keywords]:
    """Each document's keywords, heaviest first, with weights in (0, 1]. They depend on that document alone."""
    found: dict[int, Keywords] = {}
    for genre in get_args(Genre):
        numbers = [number for number, document in enumerate(documents) if document.genre == genre]
        if numbers:
            lists = keywords_by(load_model(genre, assets), [documents[number] for number in numbers], assets, limit)
            found.update(zip(numbers, lists, strict=True))
    return [found[number] for number in range(len(documents))]


def keywords_by(model: Model, documents: Sequence[Document], assets: Assets, limit: int) -> list[Keywords]:
    batches = (documents[start : start + BATCH] for start in range(0, len(documents), BATCH))
    return [
        select(ranked, TermRules(document, assets), limit)
        for batch in batches
        for document, ranked in zip(batch, _ranked(model, Features(batch, assets)), strict=True)
    ]


def _ranked(model: Model, features: Features) -> list:
    from_meta = features.in_meta * np.float32(META_LOG_ODDS)
    linear = model.linear_scores(features.matrix)
    shortlist = Shortlist.of(linear, features.document)
    inputs = shortlist.inputs(features.matrix, model.record[features.identities(shortlist.rows)])
    log_odds = model.log_odds(shortlist, inputs) + from_meta[shortlist.rows]
    order = best_first(log_odds, shortlist.document)
    rows = features.rows[shortlist.rows[order]]
    terms, counts = features.candidates.terms(rows), features.candidates.count[rows].tolist()
    chances = chance(log_odds[order].astype(np.float64)).tolist()
    edges = np.searchsorted(shortlist.document, np.arange(features.tokens.documents + 1)).tolist()
    return [map(Ranked, terms[a:b], chances[a:b], counts[a:b]) for a, b in zip(edges, edges[1:])]
