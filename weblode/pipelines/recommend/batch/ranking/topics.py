"""Readers and items as vectors, placed by keywords, so that an unread item has its place too."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from weblode.pipelines.recommend.batch.ranking.arrays import scaled, unit_rows, unit_vectors
from weblode.pipelines.recommend.batch.ranking.library import Library

# With fewer readers, one of them could have a topic to themselves, and it would show others what they read.
READERS_A_TOPIC, FEWEST_TOPICS = 8, 128
# These were tuned on saves held out of CiteULike's training rows.
MOST_TOPICS = 256
REPEAT_POWER = 0.8  # of a keyword's sum over a reader's items
ACTIVITY_POWER = 0.25  # of a reader's number of items
COMMON_POWER = 0.5  # of a keyword's sum over the readers
SMOOTHING = 0.1  # of the mean variance, added to each direction's before they are made equal
READERS_PULL = 0.5  # of each reader on an item's place, beside its keywords at 1
# These bound the work, whatever the size of the repository. The most active readers and their commonest keywords stay.
MOST_READERS, MOST_KEYWORDS = 20_000, 30_000


@dataclass(frozen=True)
class Topics:
    """The directions in which readers' keywords vary together: a truncated SVD of readers × keywords."""

    keywords: np.ndarray  # the numbers of those that have a vector
    vectors: np.ndarray  # those keywords × topics
    readers: np.ndarray  # users × topics, in rows of length 1: amid the keywords of what each has read
    items: np.ndarray  # items × topics, likewise: amid its own keywords, and drawn toward its readers

    @classmethod
    def of(cls, library: Library) -> "Topics | None":
        """None where there are too few readers or keywords."""
        telling = library.telling()
        activity = telling.sum(axis=1)
        readers = np.argsort(-activity, kind="stable")[: min(MOST_READERS, np.count_nonzero(activity))]
        met = unit_rows((telling[readers] @ library.content).power(REPEAT_POWER))
        sums = met.sum(axis=0)
        keywords = np.argsort(-sums, kind="stable")[: min(MOST_KEYWORDS, np.count_nonzero(sums))]
        rank = min(MOST_TOPICS, len(readers) // READERS_A_TOPIC, len(keywords))
        if rank < FEWEST_TOPICS:
            return None
        from sklearn.utils.extmath import randomized_svd  # a second's import, which a small repository is spared

        met = scaled(met, activity[readers] ** ACTIVITY_POWER, np.maximum(sums, 0.3) ** -COMMON_POWER)
        vectors = randomized_svd(met[:, keywords], rank, n_iter=2, random_state=0)[2].T
        content = library.content[:, keywords]
        variances, axes = np.linalg.eigh(vectors.T @ (content.T @ (content @ vectors)))
        vectors = vectors @ (axes / np.sqrt(variances + SMOOTHING * variances.mean()))
        items = unit_vectors(content @ vectors)
        places = unit_vectors(telling @ items)
        pulls = scaled(library.liked, np.maximum(library.liked.sum(axis=1), 1) ** -ACTIVITY_POWER, library.is_shared())
        items += READERS_PULL * (pulls.T @ places)
        return cls(keywords, vectors, places, unit_vectors(items))

    def place(self, profiles: csr_array) -> np.ndarray:
        """From rows of keywords."""
        return unit_vectors(profiles[:, self.keywords] @ self.vectors)


def among_factors(content: csr_array, factors: np.ndarray) -> np.ndarray:
    """Where its keywords put each item among ALS's factors. A keyword lies among its items."""
    keywords = scaled(content, columns=np.maximum(content.sum(axis=0), 1) ** -0.5).T @ unit_vectors(factors)
    places = unit_vectors(content @ keywords)
    is_placed = places.any(axis=1, keepdims=True)
    return unit_vectors(places - is_placed * places.sum(axis=0) / np.float32(max(is_placed.sum(), 1)))
