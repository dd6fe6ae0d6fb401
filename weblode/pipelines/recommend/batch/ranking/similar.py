"""Each item's most similar items: by keywords and words, and by who read both."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from weblode.pipelines.recommend.batch.ranking.arrays import at_least, best_columns, heaviest, ones, row_numbers, scaled
from weblode.pipelines.recommend.batch.ranking.library import (
    ITEMS_A_READER,
    LEAST_READERS,
    Library,
    matrix_of,
    numbered,
)
from weblode.pipelines.recommend.batch.ranking.rankers import LIST_LENGTH
from weblode.pipelines.recommend.visitors import GROUP_END, GROUPS_LEFT_OUT

# These were set by judgement.
SHRINKAGE_READERS = 3  # added to each item's count, so that a few readers in common make a weak pair
VISITORS_WEIGHT = 0.5  # beside readers at 1, as an opening says less than a save
LEAST_SIMILARITY = 0.05  # under it, two items share only a word or two of their abstracts


class Similarity:
    """The cosine of two items' keywords and words, plus that of their readers, plus that of their visitors."""

    def __init__(self, library: Library, visits: pa.Table) -> None:
        """`visits` has `visitor_id` and `item_id`."""
        self.names, self.content = library.items, library.content
        self.available, self.allowed = library.available, library.allowed
        self.by_keyword = library.offered(library.content)
        damping = (library.popularity + SHRINKAGE_READERS) ** -0.5
        self.readers = scaled(library.readers(), rows=damping)
        self.read = heaviest(scaled(library.liked, columns=damping * library.allowed), ITEMS_A_READER)
        self.has_read = ones(self.read)
        self.groups = [(visited.T.tocsr(), visited) for visited in _by_group(visits, library.items)]
        counts = np.array([np.diff(visitors.indptr) for visitors, _ in self.groups] or [np.zeros(len(self.names))])
        self.visitor_damping = (np.sort(counts, axis=0)[:-GROUPS_LEFT_OUT].sum(axis=0) + SHRINKAGE_READERS) ** -0.5

    def lists(self, items: np.ndarray) -> pa.RecordBatch:
        items = items[self.available[items]]
        scores = self.content[items] @ self.by_keyword + (self._by_readers(items) + self._by_visitors(items))
        scores.data[scores.indices == items[row_numbers(scores)]] = 0
        best, found = best_columns(scores, LIST_LENGTH)
        found = found.astype(np.float64).round(4)
        rows, places = np.nonzero(found >= LEAST_SIMILARITY)
        return pa.record_batch(
            {
                "item_id": self.names.take(items[rows]),
                "similar_id": self.names.take(best[rows, places]),
                "rank": pa.array(places + 1, pa.int32()),
                "score": found[rows, places],
            }
        )

    def _by_readers(self, items: np.ndarray) -> csr_array:
        readers = self.readers[items]
        return (readers @ self.read) * at_least(ones(readers) @ self.has_read, LEAST_READERS)

    def _by_visitors(self, items: np.ndarray) -> csr_array:
        """The groups that read a pair most are left out, so a network gains nothing by coming back each day."""
        pairs = csr_array((len(items), len(self.names)), dtype=np.float32)
        most = [pairs] * GROUPS_LEFT_OUT
        for visitors, visited in self.groups:
            both = visitors[items] @ visited
            for place, held in enumerate(most):
                most[place], both = held.maximum(both), held.minimum(both)
            pairs = pairs + both
        return scaled(pairs, VISITORS_WEIGHT * self.visitor_damping[items], self.visitor_damping * self.allowed)


def _by_group(visits: pa.Table, items: pa.Array) -> list[csr_array]:
    """Visitors × items, for each group of visitors."""
    visitors = pc.unique(visits["visitor_id"]).sort()
    places = numbered(visits["visitor_id"], visitors), numbered(visits["item_id"], items)
    visited = matrix_of(np.ones(len(visits)), *places, (len(visitors), len(items)))
    groups = pc.utf8_slice_codeunits(visitors, 0, GROUP_END).dictionary_encode().indices.to_numpy()
    return [visited[np.flatnonzero(groups == group)] for group in np.unique(groups)]
