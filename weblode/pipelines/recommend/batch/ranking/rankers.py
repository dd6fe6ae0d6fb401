"""Readers' lists from scores, and the two plain ways to score."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from weblode.pipelines.recommend.batch.ranking.arrays import best_columns, row_numbers, scaled
from weblode.pipelines.recommend.batch.ranking.library import Library, matrix_of, numbered
from weblode.pipelines.recommend.reasons import INTEREST, POPULAR

LIST_LENGTH = 20
_KEYWORDS_NAMED, _KEYWORDS_COMPARED = 3, 8
_contain = np.frompyfunc(operator.contains, 2, 1)

Explain = Callable[[np.ndarray, np.ndarray], pa.Array]  # `because`, for rows of a block and places in their lists


class Ranker(ABC):
    def __init__(self, library: Library) -> None:
        self.library = library
        by_popularity = np.argsort(-library.popularity, kind="stable").astype(np.int32)
        self._by_popularity = by_popularity[library.allowed[by_popularity]]

    @property
    def names(self) -> pa.Array:
        """Of the rows that `lists` takes."""
        return self.library.users

    @abstractmethod
    def best(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray, Explain]:
        """Each user's items, best first, and their scores, which are -inf where there is nothing left to offer."""

    def unread(self, scores: csr_array, users: np.ndarray) -> csr_array:
        """Scores of users × items, without what each has read."""
        return scores - scores * self.library.seen[users]

    def popular(self, users: np.ndarray, least: int) -> csr_array:
        """Users × items, with 1 for at least so many of the most popular that each may be offered."""
        seen = self.library.seen[users]
        lengths = np.minimum(least + np.diff(seen.indptr), len(self._by_popularity))
        items = np.concatenate([self._by_popularity[:length] for length in lengths])
        starts = np.append(0, lengths.cumsum()).astype(np.int32)
        return self.unread(csr_array((np.ones(len(items), np.float32), items, starts), seen.shape), users)

    def lists(self, users: np.ndarray) -> pa.RecordBatch:
        library = self.library
        best, scores, explain = self.best(users)
        rows, places = np.nonzero(np.isfinite(scores))
        items = best[rows, places]
        return pa.record_batch(
            {
                "user_id": library.users.take(users[rows]),
                "item_id": library.items.take(items),
                "rank": pa.array(places + 1, pa.int32()),
                "score": scores[rows, places].astype(np.float64).round(4),
                "because": explain(rows, places),
            }
        )


class Popularity(Ranker):
    def best(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray, Explain]:
        scores = scaled(self.popular(users, LIST_LENGTH), columns=1 + self.library.popularity)
        return *best_columns(scores, LIST_LENGTH), lambda rows, _: pa.repeat(POPULAR, len(rows))


class KeywordModel(Ranker):
    """UK × IKᵀ."""

    def __init__(self, library: Library, user_models: pa.Table) -> None:
        super().__init__(library)
        self.models = model_matrix(library, user_models)
        self.by_keyword = scaled(library.leading, rows=library.allowed).T.tocsr()

    def best(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray, Explain]:
        models, library = self.models[users], self.library
        best, scores = best_columns(self.unread(models @ self.by_keyword, users), LIST_LENGTH)

        def explain(rows: np.ndarray, places: np.ndarray) -> pa.Array:
            return shared_keywords(models[rows], library.leading[best[rows, places]], library)

        return best, scores, explain


def model_matrix(library: Library, user_models: pa.Table) -> csr_array:
    """UK: users × keywords."""
    places = numbered(user_models["user_id"], library.users), numbered(user_models["keyword"], library.keywords)
    return matrix_of(user_models["weight"].to_numpy(), *places, (len(library.users), len(library.keywords)))


def shared_keywords(interests: csr_array, items: csr_array, library: Library) -> pa.Array:
    """For each pair of rows, a sentence that names the keywords that gave most, but for fragments of the others.

    Mere words, which are often pieces of keywords, are named only where no keyword is shared.
    """
    shared = interests * items
    has_keyword = shared @ library.is_keyword > 0
    shared.data *= library.is_keyword[shared.indices] | ~has_keyword[row_numbers(shared)]
    shared.eliminate_zeros()
    rows = row_numbers(shared)
    terms = shared.indices[np.lexsort((-shared.data, rows))]
    is_heavy = np.arange(len(rows)) - shared.indptr[rows] < _KEYWORDS_COMPARED
    rows, names = rows[is_heavy], library.keywords.take(terms[is_heavy])
    is_whole = ~_are_fragments(names, rows)
    starts = np.searchsorted(rows[is_whole], np.arange(shared.shape[0] + 1))
    lists = pa.ListArray.from_arrays(pa.array(starts, pa.int32()), names.filter(is_whole))
    named = pc.binary_join(pc.list_slice(lists, 0, _KEYWORDS_NAMED), ", ")
    return pc.binary_join_element_wise(INTEREST, named, " ")


def _are_fragments(names: pa.Array, rows: np.ndarray) -> np.ndarray:
    """Whether each is part of another in its row, as "policy" is of "food policies". Of equals, the first stays."""
    distinct = names.dictionary_encode()
    spaced = pc.replace_substring_regex(distinct.dictionary, r"(\p{Han})|[^\pL\pN+#]", r" \1 ")
    singular = pc.replace_substring_regex(pc.utf8_lower(spaced), r"([a-z]{3,}?)(ies|es|s|e|y)?\b", r"\1")
    words = pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(singular)), " ")
    padded = pc.binary_join_element_wise("", words, "", " ").to_numpy(zero_copy_only=False)
    keys = padded[distinct.indices.to_numpy()]
    is_fragment = np.zeros(len(rows), bool)
    for apart in range(1, _KEYWORDS_COMPARED):
        first = np.flatnonzero(rows[apart:] == rows[:-apart])
        earlier, later = keys[first], keys[first + apart]
        is_fragment[first + apart] |= _contain(earlier, later).astype(bool)
        is_fragment[first] |= _contain(later, earlier).astype(bool) & (earlier != later)
    return is_fragment
