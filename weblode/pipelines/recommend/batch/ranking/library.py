"""Items, readers and keywords as numbered rows and columns, in the order of their names."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from weblode.pipelines.recommend.batch.ranking.arrays import heaviest, scaled, unit_rows
from weblode.pipelines.recommend.batch.weights import PLACE_WEIGHTS, SAVE_OR_DOWNLOAD

# These were set by judgement.
HALF_WEIGHT_POSITION = 8  # the keyword at this place in an item's list weighs half as much as the first
IDF_POWER = 0.4  # the power of a keyword's inverse document frequency
RARITY_POWER = 0.4  # of an item's readers; tuned on saves held out of CiteULike's training rows
# These bound the work for a row of scores, whatever the size of the repository.
ITEMS_A_KEYWORD = 200
READERS_AN_ITEM = 500
ITEMS_A_READER = 500
LEAST_READERS = 2  # no pair of items, and no item in a list, comes from one person's reading
ITEM_COLUMNS = ("item_id", "keywords", "words", "sensitive_keywords", "available", "blocked", "sensitive")


@dataclass(frozen=True)
class Library:
    items: pa.Array
    users: pa.Array
    keywords: pa.Array
    available: np.ndarray
    allowed: np.ndarray  # available, and not blocked
    is_keyword: np.ndarray  # of each of `keywords`: false if it is only a word of titles and abstracts
    harmless: np.ndarray  # of each keyword: whether a profile may hold it
    popularity: np.ndarray  # each item's readers, weighed by how much they liked it
    leading: csr_array  # IK: items × keywords, the first three at P
    content: csr_array  # items × keywords and words, in rows of length 1
    seen: csr_array  # users × items, read or own
    liked: csr_array  # users × items, where a save is 1, without sensitive items

    @classmethod
    def of(cls, items: pa.Table, user_items: pa.Table, more_users: pa.ChunkedArray | None = None) -> "Library":
        """`items` has the ITEM_COLUMNS."""
        items = items.sort_by("item_id")
        ids, own, words = (items[name].combine_chunks() for name in ("item_id", "keywords", "words"))
        terms = pa.concat_arrays([own.flatten(), words.flatten()])
        keywords = pc.unique(terms).sort()
        users = pc.unique(pa.chunked_array([user_items["user_id"], more_users or []], pa.string())).sort()

        rows = np.concatenate([pc.list_parent_indices(lists).to_numpy() for lists in (own, words)])
        order = np.argsort(rows, kind="stable")  # an item's words follow its keywords
        rows, columns = rows[order], pc.index_in(terms, keywords).to_numpy()[order]
        places = np.arange(len(rows)) - np.searchsorted(rows, rows)
        rarity = np.log1p(len(ids) / np.bincount(columns)) ** IDF_POWER
        first = np.append(PLACE_WEIGHTS, 0)[np.minimum(places, len(PLACE_WEIGHTS))] * (order < len(own.flatten()))
        shape = (len(ids), len(keywords))

        pairs = numbered(user_items["user_id"], users), numbered(user_items["item_id"], ids)
        strengths = user_items["strength"].to_numpy()
        liked = matrix_of(strengths / SAVE_OR_DOWNLOAD, *pairs, (len(users), len(ids)))
        available, blocked, sensitive = (items[name].fill_null(False).to_numpy() for name in ITEM_COLUMNS[-3:])
        popularity = liked.sum(axis=0)
        liked.data[sensitive[liked.indices]] = 0
        liked.eliminate_zeros()
        is_sensitive = pc.is_in(keywords, items["sensitive_keywords"].combine_chunks().flatten())
        return cls(
            ids,
            users,
            keywords,
            available,
            allowed=available & ~blocked,
            is_keyword=pc.is_in(keywords, own.flatten()).to_numpy(zero_copy_only=False),
            harmless=~is_sensitive.to_numpy(zero_copy_only=False),
            popularity=popularity,
            leading=matrix_of(first, rows, columns, shape),
            content=unit_rows(matrix_of(rarity[columns] / (1 + places / HALF_WEIGHT_POSITION), rows, columns, shape)),
            seen=matrix_of(np.ones_like(strengths), *pairs, (len(users), len(ids))),
            liked=liked,
        )

    def offered(self, by_keyword: csr_array) -> csr_array:
        """From items × keywords to keywords × allowed items: of a common keyword, those that it describes best."""
        return heaviest(scaled(by_keyword, rows=self.allowed).T.tocsr(), ITEMS_A_KEYWORD)

    def is_shared(self) -> np.ndarray:
        """Of each item: whether it has enough readers for their reading to count in other people's lists."""
        return np.bincount(self.liked.indices, minlength=len(self.items)) >= LEAST_READERS

    def telling(self) -> csr_array:
        """Like `liked`, but a little-read item says more of its reader than one that everybody reads."""
        return scaled(self.liked, columns=(1 + self.popularity) ** -RARITY_POWER)

    def readers(self) -> csr_array:
        """Items × users. Whoever reads everything says little of any one item, so weighs less and drops out first."""
        activity = np.maximum(self.liked.sum(axis=1), 1)
        return heaviest(scaled(self.liked, rows=activity**-0.5).T.tocsr(), READERS_AN_ITEM)


def numbered(names: pa.ChunkedArray, known: pa.Array) -> np.ndarray:
    """-1 for a name that is not known."""
    return pc.index_in(names, known).fill_null(-1).to_numpy()


def matrix_of(values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    kept = (values > 0) & (rows >= 0) & (columns >= 0)
    places = rows[kept].astype(np.int32), columns[kept].astype(np.int32)
    return csr_array((values[kept].astype(np.float32), places), shape)
