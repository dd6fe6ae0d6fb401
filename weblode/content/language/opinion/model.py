"""Three readers, each slower and surer than the last, and a verdict only where their sum is sure.

Linear weights read every pair, the network those with room for a verdict, and the encoder those where one is likely.
A text is a sentence or two, or else a passage. The two kinds were labelled by different rules, and a passage has
many times the features, so each kind has its own weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weblode.content.language.model_files import array_file, stored_arrays
from weblode.content.language.opinion.encoder import opinion_encoder
from weblode.content.language.opinion.features import COLUMNS, Features, features
from weblode.content.language.opinion.network import opinion_network

MODEL = "models/opinion.npz"
FORMAT = 1  # raise it when the features change
POLARITIES = ("neutral", "positive", "negative")
KINDS = SENTENCE, PASSAGE = 0, 1
BATCH = 2000  # pairs
# In a quick reading, the network reads a pair unless neutral leads the first pass by this much: a quarter of news.
PLAUSIBLE = 0.15
# The chance of a verdict from which the encoder reads a sentence. It reads a quarter of news, and more gains nothing.
LIKELY = 0.18

Pair = tuple[str, str]  # a text and an entity


@dataclass(frozen=True)
class Model:
    weights: np.ndarray  # by kind of text, polarity and column
    bias: np.ndarray  # by kind and polarity
    network_weight: np.ndarray  # by kind
    least_chance: np.ndarray  # by kind, of a verdict's being right
    blend: np.ndarray  # where the encoder reads: the weight of the others, its own, and the two verdicts' biases
    taught: np.ndarray  # by polarity and column: what a user's rows add to all of that

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        """A file with weights and bias alone serves both kinds, without the network and the encoder."""
        with stored_arrays(content, "opinion", FORMAT) as stored:
            return cls(
                np.broadcast_to(stored["weights"].astype(np.float32), (len(KINDS), len(POLARITIES), COLUMNS)),
                np.broadcast_to(stored["bias"], (len(KINDS), len(POLARITIES))),
                np.broadcast_to(stored.get("network_weight", 0.0), len(KINDS)),
                np.broadcast_to(stored.get("least_chance", 0.0), len(KINDS)),
                np.broadcast_to(stored.get("blend", 0.0), 4),
                np.broadcast_to(np.float32(stored.get("taught", 0.0)), (len(POLARITIES), COLUMNS)),
            )

    def to_bytes(self) -> bytes:
        halved = {"weights": self.weights.astype(np.float16), "taught": self.taught.astype(np.float16)}
        return array_file(FORMAT, **vars(self) | halved)

    def polarities(self, pairs: Sequence[Pair], *, closely: bool = True) -> list[str]:
        found: list[str] = []
        for first in range(0, len(pairs), BATCH):
            batch = pairs[first : first + BATCH]
            likely = softmax(self.scores(batch, closely=closely))
            best = np.where(likely.max(axis=1) >= self.least_chance[kinds(batch)], likely.argmax(axis=1), 0)
            found += (POLARITIES[number] for number in best.tolist())
        return found

    def scores(self, pairs: Sequence[Pair], *, closely: bool = True) -> np.ndarray:
        """By pair and polarity. A quick reading leaves out the encoder, and takes a thirtieth of the time."""
        matrix, kind = features(pairs), kinds(pairs)
        is_named = np.bincount(matrix.rows, minlength=len(pairs)) > 0
        is_close = (kind == SENTENCE) & closely & self.blend.any()
        linear = _summed(self.weights[kind[matrix.rows], :, matrix.columns], matrix, len(pairs))
        scores, network_weight = linear + self.bias[kind], self.network_weight[kind]
        is_open = is_named & (is_close | (linear[:, 1:].max(axis=1) > linear[:, 0] - PLAUSIBLE))
        if read := np.flatnonzero(is_open & (network_weight > 0)).tolist():
            scores[read] += network_weight[read, None] * opinion_network().scores([pairs[row] for row in read])
        if read := np.flatnonzero(is_named & is_close & is_likely(scores)).tolist():
            scores[read] = blended(self.blend, scores[read], opinion_encoder().scores([pairs[row] for row in read]))
        scores[~is_named, 1:] = -np.inf
        return scores + _summed(self.taught.T[matrix.columns], matrix, len(pairs))


def kinds(pairs: Sequence[Pair]) -> np.ndarray:
    return np.array([PASSAGE if sum(map(text.count, "。！？")) > 2 else SENTENCE for text, _ in pairs], np.intp)


def is_likely(scores: np.ndarray) -> np.ndarray:
    return softmax(scores)[:, 1:].sum(axis=1) > LIKELY


def blended(blend: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return blend[0] * first + blend[1] * second + np.r_[0, blend[2:]]


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _summed(weights: np.ndarray, matrix: Features, pairs: int) -> np.ndarray:
    """By pair and polarity, from the weights of each of the matrix's cells."""
    return np.stack([np.bincount(matrix.rows, own * matrix.values, pairs) for own in weights.T], axis=1)
