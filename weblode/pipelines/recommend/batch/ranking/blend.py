"""The default ranking. A quick sum picks each reader's candidates, and a weighted sum of more parts orders them.

Only items that share a keyword or a neighbour with a reader are scored, so a list costs the same in any repository.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from weblode.pipelines.recommend.batch.ranking.arrays import (
    at_least,
    best_columns,
    cells,
    earlier_equals,
    heaviest,
    ones,
    products,
    row_numbers,
    scaled,
    sparse_products,
    unit_rows,
    unit_vectors,
)
from weblode.pipelines.recommend.batch.ranking.library import ITEMS_A_READER, LEAST_READERS, Library
from weblode.pipelines.recommend.batch.ranking.rankers import (
    LIST_LENGTH,
    Explain,
    Ranker,
    model_matrix,
    shared_keywords,
)
from weblode.pipelines.recommend.batch.ranking.topics import Topics, among_factors
from weblode.pipelines.recommend.batch.weights import STATED
from weblode.pipelines.recommend.reasons import LIKE_YOU, POPULAR, UNREAD

# Fitted by maximum likelihood on saves held out of CiteULike's training rows, and rounded.
WEIGHTS = {
    "keywords": 5.8,
    "neighbours": 1.15,
    "als": 5.65,
    "topics": 3.8,
    "taste": 4.9,
    "popularity": 1.1,
    "little_read": 1.1,
    "unread": 1.15,
}
QUICK_NEIGHBOURS, QUICK_POPULARITY = 0.9, 0.1  # beside keywords at 1
COLD_START_POWER = 0.25  # keywords count 1 / (1 + readers) ** this: they are all that is known of a new item
LENGTH_POWER = 0.15  # of an item's number of keywords, since rows of length 1 favour items with few
# Beside the keywords of the items read, at 1: the keyword model, and again what the reader asked for in words.
MODEL_WEIGHT, STATED_WEIGHT = 0.15, 0.5
NEWNESS_POWER = 0.25  # of a reader's number of items
CANDIDATES = 200
MATCHES = 1000  # by keywords, of which the candidates are picked

# These were set by judgement.
PROFILE_KEYWORDS, QUICK_KEYWORDS = 100, 50  # the latter find the candidates
NEAREST_READERS = 100
FREE_REPEATS, REPEAT_COST = 2, 0.1  # after three items with one first keyword, each further one loses this much more
_FILLING = 1e-6  # the quick score of an item that is only popular, before its popularity


@dataclass(frozen=True)
class Factors:
    users: np.ndarray
    items: np.ndarray


@dataclass(frozen=True)
class Candidates:
    items: np.ndarray  # users × candidates
    is_offered: np.ndarray  # false where a user has fewer
    parts: np.ndarray  # users × candidates × the parts of WEIGHTS
    profiles: csr_array  # users × keywords


class Blend(Ranker):
    def __init__(
        self,
        library: Library,
        user_models: pa.Table,
        factors: Factors,
        topics: Topics | None,
        weights: Mapping[str, float] = WEIGHTS,
    ) -> None:
        super().__init__(library)
        self.weights = np.array([weights[part] for part in WEIGHTS], np.float32)
        asked = user_models.filter(pc.is_in(user_models["action"], pa.array(STATED)))
        self.stated = unit_rows(model_matrix(library, asked))
        self.models = MODEL_WEIGHT * unit_rows(model_matrix(library, user_models)) + STATED_WEIGHT * self.stated
        self.factors, self.topics = factors, topics
        self.content = scaled(library.content, rows=np.diff(library.content.indptr) ** LENGTH_POWER)
        self.by_keyword = library.offered(self.content)
        self.favourites = heaviest(library.liked, ITEMS_A_READER)
        self.has_read = ones(self.favourites)
        self.coldness = (1 + library.popularity) ** np.float32(-COLD_START_POWER)
        self.fame = np.log1p(library.popularity)
        self.activity = np.maximum(library.liked.sum(axis=1), 1)
        self.readers = scaled(library.readers(), rows=np.maximum(library.popularity, 1) ** -0.5)
        self.subjects = first_keywords(library.leading)
        self.among_factors = among_factors(library.content, factors.items)
        self.is_shared, self.telling = library.is_shared(), library.telling()
        # Two traits of a reader, each up to 1, say which parts to trust: how little read their items are, and how few.
        rarity = library.liked @ (1 + library.popularity) ** -0.5
        self.specialism = np.where(rarity > 0, rarity / np.maximum(library.liked.sum(axis=1), 1e-9), 1)
        self.newness = self.activity**-NEWNESS_POWER

    def best(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray, Explain]:
        library, found = self.library, self.candidates(users)
        order, scores = varied_order(self.subjects[found.items], found.is_offered, found.parts @ self.weights)
        best = np.take_along_axis(found.items, order, axis=1)

        def explain(rows: np.ndarray, places: np.ndarray) -> pa.Array:
            items = best[rows, places]
            part = dict(zip(WEIGHTS, (found.parts[rows, order[rows, places]] * self.weights).T, strict=True))
            by_others = np.where(part["neighbours"] > 0, part["neighbours"] + part["als"], -np.inf)
            by_content = part["keywords"] + np.maximum(part["topics"], 0)
            unexplained = pc.if_else(library.popularity[items] > 0, POPULAR, UNREAD)
            return pc.if_else(
                (part["keywords"] > 0) & (by_content >= by_others),
                shared_keywords(found.profiles[rows], library.content[items], library),
                pc.if_else(part["neighbours"] > 0, LIKE_YOU, unexplained),
            )

        return best, scores, explain

    def candidates(self, users: np.ndarray) -> Candidates:
        library, liked = self.library, self.telling[users]
        read = unit_rows(scaled(liked @ library.content, columns=library.harmless))
        profiles = heaviest(read + self.models[users], PROFILE_KEYWORDS)
        by_keywords = _shares(self.unread(heaviest(profiles, QUICK_KEYWORDS) @ self.by_keyword, users))
        by_keywords = heaviest(scaled(by_keywords, columns=self.coldness), MATCHES)
        nearest = self._nearest(users)
        by_neighbours = (nearest @ self.favourites) * at_least(ones(nearest) @ self.has_read, LEAST_READERS)
        by_neighbours = self.unread(scaled(by_neighbours, columns=library.allowed), users)

        quick = by_keywords + QUICK_NEIGHBOURS * _shares(by_neighbours) + _FILLING * self.popular(users, LIST_LENGTH)
        quick.data += QUICK_POPULARITY * self.fame[quick.indices]
        items, scores = best_columns(quick, CANDIDATES)

        is_offered, tastes = np.isfinite(scores), self.factors.users[users]
        keywords = _of_greatest(sparse_products(self.content, items, profiles) * is_offered) * self.coldness[items]
        neighbours = cells(by_neighbours, items) * is_offered
        als = products(self.factors.items, items, tastes) / np.sqrt(self.activity[users, None])
        is_shared, is_related = self.is_shared[items], (keywords > 0) | (neighbours > 0)
        if self.topics:
            asked = STATED_WEIGHT * self.topics.place(self.stated[users])
            topics = products(self.topics.items, items, unit_vectors(self.topics.readers[users] + asked))
            both = (unit_vectors(tastes) + unit_vectors(liked @ self.among_factors)) / 2
            als, taste = als * is_shared, products(self.among_factors, items, both)
        else:  # among few readers a factor can be one person's reading, so keywords stand in
            als, topics, taste = als * (neighbours > 0), keywords, keywords
        specialism, newness = self.specialism[users, None], self.newness[users, None]
        parts = {
            "keywords": keywords * specialism * newness,
            "neighbours": np.log1p(neighbours),
            "als": als * is_related,
            "topics": np.tanh(2 * topics) * is_related,  # past a good match, a better one adds little
            "taste": taste * specialism * is_related,
            "popularity": self.fame[items] * newness,
            # These two make up for having no factors and no neighbours.
            "little_read": ~is_shared * specialism * is_related,
            "unread": np.maximum(1 - library.popularity[items], 0) * specialism * is_related,
        }
        return Candidates(items, is_offered, np.stack([parts[name] for name in WEIGHTS], 2, dtype=np.float32), profiles)

    def _nearest(self, users: np.ndarray) -> csr_array:
        """The other readers who share most with each, where a little-read item says more than a popular one."""
        overlap = self.favourites[users] @ self.readers
        overlap.data[overlap.indices == users[row_numbers(overlap)]] = 0
        return heaviest(overlap, NEAREST_READERS)


def varied_order(subjects: np.ndarray, is_offered: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of each user's best candidates, and their scores, which fall as a subject is repeated."""
    scores = np.where(is_offered, scores, -np.inf)
    order = np.argsort(-scores, axis=1, kind="stable")[:, : 2 * LIST_LENGTH]
    repeats = earlier_equals(np.take_along_axis(subjects, order, axis=1))
    scores = np.take_along_axis(scores, order, axis=1) - REPEAT_COST * np.maximum(repeats - FREE_REPEATS, 0)
    varied = np.argsort(-scores, axis=1, kind="stable")[:, :LIST_LENGTH]
    return np.take_along_axis(order, varied, axis=1), np.take_along_axis(scores, varied, axis=1)


def _of_greatest(scores: np.ndarray) -> np.ndarray:
    return scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-9)


def _shares(scores: csr_array) -> csr_array:
    """Of each row's greatest."""
    is_filled, greatest = np.diff(scores.indptr) > 0, np.ones(scores.shape[0], np.float32)
    greatest[is_filled] = np.maximum.reduceat(scores.data, scores.indptr[:-1][is_filled])
    return scaled(scores, rows=1 / greatest)


def first_keywords(leading: csr_array) -> np.ndarray:
    """An item that has none gets a negative number of its own."""
    subjects, is_first = -1 - np.arange(leading.shape[0]), leading.data == 1
    subjects[row_numbers(leading)[is_first]] = leading.indices[is_first]
    return subjects
