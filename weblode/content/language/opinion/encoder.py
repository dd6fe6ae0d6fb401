"""A fine-tuned pretrained encoder (BERT's architecture), run in numpy: the surest reader, and by far the slowest."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
import rjieba

from weblode.base.assets import SHIPPED
from weblode.content.language.model_files import stored_arrays
from weblode.content.language.opinion.context import MARK, REACH, context
from weblode.content.language.opinion.pieces import END, Pieces
from weblode.content.language.script import simplified

ENCODER = "models/opinion-encoder.npz"
FORMAT = 1
MARKS = PERSON, PLACE, OTHER = "\ue001", "\ue002", "\ue003"  # private characters, for a hidden name of each kind
LONGEST = 96  # pieces of a text
HEADS = 12
BATCH = 16  # texts read together
_WITHOUT_MARKS = dict.fromkeys(map(ord, MARKS), " ")


class Encoder:
    def __init__(self, stored: Mapping[str, np.ndarray]) -> None:
        """A large matrix is stored in whole steps, beside the size of a step in each of its rows."""
        self._pieces = Pieces(stored["pieces"].tobytes().decode().split("\n"), stored["scores"].tolist())
        self._marks = [self._pieces.pieces.index(mark) for mark in MARKS]
        self._arrays = {name: stored[name].astype(np.float32) for name in stored if name != "pieces"}
        for name in self._arrays.keys() & {name.removesuffix("_step") for name in stored if name.endswith("_step")}:
            self._arrays[name] *= self._arrays[f"{name}_step"]

    def scores(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """By pair of text and entity, and by polarity: the lead over neutral. Nothing where the text lacks the name."""
        scores = np.zeros((len(pairs), 3), np.float32)
        texts = [self._rows(*pair) for pair in pairs]
        named = [number for number, rows in enumerate(texts) if rows]
        for first in range(0, len(named), BATCH):
            batch = named[first : first + BATCH]
            scores[batch] = self._read([texts[number] for number in batch])
        return scores - scores[:, :1]

    def _rows(self, text: str, entity: str) -> list[int]:
        found = context(text.translate(_WITHOUT_MARKS), entity)
        rows = self._pieces.rows(found.replace(MARK, mark_of(entity))) if found else []
        if len(rows) > LONGEST:
            rows[LONGEST - 1 :] = [END]
        return rows if set(rows) & set(self._marks) else []

    def _read(self, texts: list[list[int]]) -> np.ndarray:
        """The texts lie end to end, and are parted only for attention. The answer is from the states at the marks."""
        arrays, rows, ends = self._arrays, np.concatenate(texts), np.cumsum([0, *map(len, texts)])
        states = arrays["words"][rows] + np.concatenate([arrays["places"][: len(text)] for text in texts])
        states = _normed(states, arrays["first_norm"])
        for layer in range(len(arrays["attend"])):
            asked = self._dense("attend", layer, states)
            heard = np.concatenate([_attention(asked[start:end]) for start, end in pairwise(ends)])
            states = _normed(states + self._dense("mix", layer, heard), arrays["mix_norm"][layer])
            widened = _gelu(self._dense("widen", layer, states))
            states = _normed(states + self._dense("narrow", layer, widened), arrays["narrow_norm"][layer])
        is_mark = np.isin(rows, self._marks)[:, None]
        at_marks = np.add.reduceat(states * is_mark, ends[:-1]) / np.add.reduceat(is_mark, ends[:-1], dtype=int)
        return at_marks @ arrays["output"].T + arrays["output_bias"]

    def _dense(self, name: str, layer: int, states: np.ndarray) -> np.ndarray:
        return states @ self._arrays[name][layer].T + self._arrays[f"{name}_bias"][layer]


@cache
def opinion_encoder() -> Encoder:
    with stored_arrays((SHIPPED / ENCODER).read_bytes(), "opinion-encoder", FORMAT) as stored:
        return Encoder(stored)


@lru_cache(maxsize=1 << 14)
def mark_of(name: str) -> str:
    """By the tag of its last word. The name itself stays hidden, so that none has a leaning of its own."""
    _, tag = rjieba.tag(simplified(name).strip()[-REACH:])[-1]
    return {"nr": PERSON, "ns": PLACE}.get(tag[:2], OTHER)


def _attention(asked: np.ndarray) -> np.ndarray:
    queries, keys, values = asked.reshape(len(asked), 3, HEADS, -1).transpose(1, 2, 0, 3)
    weights = queries @ keys.transpose(0, 2, 1) * queries.shape[-1] ** -0.5
    weights = np.exp(weights - weights.max(axis=-1, keepdims=True))
    return (weights @ values / weights.sum(axis=-1, keepdims=True)).transpose(1, 0, 2).reshape(len(asked), -1)


def _normed(states: np.ndarray, scale_and_bias: np.ndarray) -> np.ndarray:
    states = states - states.mean(axis=1, keepdims=True)
    return states / np.sqrt((states * states).mean(axis=1, keepdims=True)) * scale_and_bias[0] + scale_and_bias[1]


@np.errstate(over="ignore")
def _gelu(values: np.ndarray) -> np.ndarray:
    """Hendrycks and Gimpel's approximation by tanh, in terms of exp, which numpy computes fastest."""
    return values / (1 + np.exp(values * (-1.5957692 - 0.0713548 * values * values)))
