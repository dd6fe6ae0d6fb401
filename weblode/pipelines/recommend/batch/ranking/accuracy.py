"""How well lists foretold what readers went on to read."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from weblode.pipelines.recommend.batch.ranking.arrays import blocks
from weblode.pipelines.recommend.batch.ranking.blend import WEIGHTS, Blend, first_keywords, varied_order
from weblode.pipelines.recommend.batch.ranking.fitting import LEAST_READERS, fit_weights
from weblode.pipelines.recommend.batch.ranking.library import Library
from weblode.pipelines.recommend.batch.ranking.rankers import LIST_LENGTH, KeywordModel, Popularity, Ranker

_GAINS = 1 / np.log2(np.arange(LIST_LENGTH) + 2)


class Accuracy(NamedTuple):
    precision: float
    recall: float
    ndcg: float
    coverage: float  # the share of the allowed items that are in some list
    unread_recall: float | None  # of the wanted items that nobody had read, the share that was listed


class Trial(NamedTuple):
    """A row a reader: the plain methods' lists, and the blend's candidates, which any weights can then order."""

    by_keywords: np.ndarray
    by_popularity: np.ndarray
    candidates: np.ndarray
    is_offered: np.ndarray
    parts: np.ndarray

    @classmethod
    def joined(cls, trials: list["Trial"]) -> "Trial":
        return cls(*map(np.concatenate, zip(*trials, strict=True)))


class HeldOut:
    """Lists are users × places of items, with -1 for an empty place."""

    def __init__(self, library: Library, wanted: csr_array) -> None:
        """`wanted` is all users × items. Those who want any are scored."""
        self.library, self.users = library, np.flatnonzero(np.diff(wanted.indptr))
        self.wanted = wanted[self.users]

    def lists_of(self, ranker: Ranker) -> np.ndarray:
        return np.concatenate([_listed(*ranker.best(block)[:2]) for block in blocks(self.users)])

    def accuracy(self, lists: np.ndarray) -> Accuracy:
        hits, sizes = self._are_wanted(lists), np.diff(self.wanted.indptr)
        ideal = np.cumsum(_GAINS)[np.minimum(sizes, LIST_LENGTH) - 1]
        is_unread = np.bincount(self.library.seen.indices, minlength=len(self.library.items)) == 0
        unread = is_unread[self.wanted.indices].sum()
        return Accuracy(
            float(hits.sum(axis=1).mean() / LIST_LENGTH),
            float((hits.sum(axis=1) / sizes).mean()),
            float((hits @ _GAINS[: hits.shape[1]] / ideal).mean()),
            float(len(np.unique(lists[lists >= 0])) / max(self.library.allowed.sum(), 1)),
            float(is_unread[lists[hits]].sum() / unread) if unread else None,
        )

    def trial(self, blend: Blend, by_keywords: KeywordModel, share: int = 0, shares: int = 1) -> Trial:
        """One of so many shares of the readers, so that each can be a task. There must be a reader for each."""
        users, popular, found = np.array_split(self.users, shares)[share], Popularity(self.library), []
        for block in blocks(users):
            candidates = blend.candidates(block)
            found.append(
                Trial(
                    _listed(*by_keywords.best(block)[:2]),
                    _listed(*popular.best(block)[:2]),
                    candidates.items,
                    candidates.is_offered,
                    candidates.parts,
                )
            )
        return Trial.joined(found)

    def compare(self, trial: Trial) -> tuple[dict[str, Accuracy], dict[str, float]]:
        """Each method's accuracy, and the fitted weights if they did better than the shipped ones.

        Fitted weights are scored by lists for which each half of the readers had the weights of the other half.
        """
        items, is_offered, parts = trial.candidates, trial.is_offered, trial.parts
        shipped, subjects = np.array(list(WEIGHTS.values()), np.float32), first_keywords(self.library.leading)

        def score(points: np.ndarray) -> Accuracy:
            order, scores = varied_order(subjects[items], is_offered, points)
            return self.accuracy(_listed(np.take_along_axis(items, order, axis=1), scores))

        scores = {"blend": score(parts @ shipped)}
        scores |= {"keywords": self.accuracy(trial.by_keywords), "popularity": self.accuracy(trial.by_popularity)}
        if len(self.users) < LEAST_READERS:
            return scores, {}
        is_wanted, is_odd = self._are_wanted(items), np.arange(len(items)) % 2 == 1
        even, odd = (fit_weights(parts[half], is_offered[half], is_wanted[half], shipped) for half in (~is_odd, is_odd))
        scores["fitted"] = score(np.where(is_odd[:, None], parts @ even, parts @ odd))
        if scores["fitted"].ndcg <= scores["blend"].ndcg:
            return scores, {}
        weights = fit_weights(parts, is_offered, is_wanted, shipped)
        return scores, {part: round(float(weight), 2) for part, weight in zip(WEIGHTS, weights, strict=True)}

    def _are_wanted(self, items: np.ndarray) -> np.ndarray:
        return (self.wanted[np.arange(len(items))[:, None], items].toarray() > 0) & (items >= 0)


def _listed(items: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(scores), items, -1)
