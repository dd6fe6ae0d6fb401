"""A conditional random field over characters: its scores, and the best labelling under them.

Hashed features score every character. The network, which costs more, adds its scores where those leave a name in doubt.
Label 0 is outside any name. Each type then has four: the first, an inner, the last and the only character of a name.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from weblode.content.language.entities.entity import NAME_TYPES, Span
from weblode.content.language.entities.features import BITS, MARGIN, Characters
from weblode.content.language.entities.network import Inputs, clauses, entity_network, network_inputs
from weblode.content.language.model_files import array_file, stored_arrays
from weblode.content.language.recurrent import steps

MODEL = "models/entities.npz"
FORMAT = 1  # raise it when the features change
LABELS = 1 + 4 * len(NAME_TYPES)
FIRST, INNER, LAST, ONLY = (slice(role, LABELS, 4) for role in range(1, 5))
UNIT = 1 / 64  # of a stored weight
WIDTH = 16  # labels, padded so that a row is one aligned move
LEANING = round(0.3 / UNIT)  # toward names: the likeliest labelling misses more names than it invents
CERTAIN = 5 / UNIT  # a character whose "outside" leads by this much is left out of the search
# The network reads a clause in which a name leads by less than this: a quarter of the text, with the F1 of two thirds.
DOUBTFUL = 0.5 / UNIT
PIECE = 32_000  # characters scored together: bounds memory, and stays in the processor's cache
LONGEST_RUN = 200  # characters searched together; bounds the steps on text with no pause

OPEN = np.isin(np.arange(LABELS), np.r_[FIRST, INNER])  # labels after which the name goes on
CONTINUING = np.isin(np.arange(LABELS), np.r_[INNER, LAST])
_TYPE = (np.arange(LABELS) - 1) // 4
FOLLOWS = np.where(OPEN[:, None], CONTINUING & (_TYPE[:, None] == _TYPE), ~CONTINUING)  # [label, next label]
_BARRIER = np.where(FOLLOWS, 0, -np.inf).astype(np.float32)
_EDGES = np.r_[FIRST, LAST, ONLY]
_NEVER = -(1 << 14)
_BLANK = np.isin(np.arange(0x3004), list(map(ord, " \t\r\xa0\u2002\u2003\u3000、。")))  # cannot start or end a name


@dataclass(frozen=True)
class Model:
    weights: np.ndarray  # int8, a row for each hash, relative to "outside"
    with_network: bool = True  # weights that were fitted without the network serve without it

    @classmethod
    def from_weights(cls, weights: np.ndarray) -> "Model":
        relative = (weights - weights[:, :1]) / UNIT
        table = np.zeros((1 << BITS, WIDTH), np.int8)
        # Weights this small decide nothing, and would make most of the file.
        table[:, :LABELS] = np.where(np.abs(relative) < 3, 0, relative.round().clip(-127, 127))
        return cls(table)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        table = np.zeros((1 << BITS, WIDTH), np.int8)
        with stored_arrays(content, "entities", FORMAT) as stored:
            table[np.flatnonzero(np.unpackbits(stored["used"])), 1:LABELS] = stored["weights"].T
            return cls(table, bool(stored.get("with_network", False)))

    def to_bytes(self) -> bytes:
        used = self.weights.any(axis=1)
        weights = self.weights[used, 1:LABELS].T.copy()
        return array_file(FORMAT, used=np.packbits(used), weights=weights, with_network=self.with_network)

    def spans(self, texts: Sequence[str]) -> list[list[Span]]:
        """The names in each text of simplified script, in order. None crosses a line."""
        labels = np.concatenate([self._labels(piece) for piece in _pieces(MARGIN.join(texts))])
        starts = np.flatnonzero((labels > 0) & ~CONTINUING[labels])
        ends = np.flatnonzero((labels > 0) & ~OPEN[labels]) + 1
        types = [NAME_TYPES[number] for number in _TYPE[labels[starts]].tolist()]
        offsets = np.cumsum([0, *(len(text) + len(MARGIN) for text in texts)])
        bounds = np.searchsorted(starts, offsets)
        shifts = np.repeat(offsets[:-1], np.diff(bounds))
        spans = list(zip((starts - shifts).tolist(), (ends - shifts).tolist(), types, strict=True))
        return [spans[first:last] for first, last in pairwise(bounds.tolist())]

    def _labels(self, text: str) -> np.ndarray:
        characters, codes = Characters(text), np.frombuffer(text.encode("utf-32-le"), np.uint32)
        scores = np.zeros((len(text), WIDTH), np.int16)
        for rows in characters.features():
            scores += self.weights.take(rows, axis=0)
        scores[:, 0] = -LEANING
        lead = np.ascontiguousarray(scores.T[1:LABELS]).max(axis=0)
        if self.with_network:
            read, added = _network_scores(characters, (lead > 0) & (lead < DOUBTFUL))
            scores[read, :LABELS] = summed = scores[read, :LABELS] + (added / UNIT).round().astype(np.int16)
            lead[read] = np.ascontiguousarray(summed.T[1:]).max(axis=0)
        scores[np.ix_(np.flatnonzero(_BLANK.take(codes, mode="clip")), _EDGES)] = _NEVER
        searched = (lead > -CERTAIN) & (codes != ord("\n"))
        return _best_labels(scores[:, :LABELS], searched).astype(np.uint8)


def _network_scores(characters: Characters, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the clauses that hold a wanted character, and the network's scores there."""
    inputs = network_inputs(characters)
    starts, lengths = clauses(inputs.codes)
    seen = np.r_[0, np.cumsum(wanted)]
    chosen = seen[starts + lengths] > seen[starts]
    starts, lengths = starts[chosen], lengths[chosen]
    # Reprints share most of their clauses, so each distinct one is read once.
    rows, first_of = np.stack(inputs, axis=1), dict[bytes, int]()
    places = enumerate(zip(starts.tolist(), (starts + lengths).tolist(), strict=True))
    firsts = np.fromiter((first_of.setdefault(rows[start:end].tobytes(), n) for n, (start, end) in places), np.intp)
    distinct, same_as = np.unique(firsts, return_inverse=True)
    read, sizes = _positions(starts[distinct], lengths[distinct]), lengths[distinct]
    scores = entity_network().scores(Inputs(*(values[read] for values in inputs)), sizes)
    return _positions(starts, lengths), scores[_positions((np.cumsum(sizes) - sizes)[same_as], lengths)]


def _positions(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)


def _pieces(text: str) -> Iterator[str]:
    """Cut between texts where possible, so that a text's names do not depend on the others in its batch."""
    start = 0
    while len(text) - start > PIECE:
        cuts = (text.rfind(mark, start + 1, start + PIECE) + len(mark) for mark in (MARGIN, "\n", "。"))
        end = next((cut for cut in cuts if cut > start + len(MARGIN)), start + PIECE)
        yield text[start:end]
        start = end
    yield text[start:]


def _best_labels(scores: np.ndarray, searched: np.ndarray) -> np.ndarray:
    """Viterbi's search, over all the runs of searched characters at once."""
    position = np.arange(len(searched))
    in_run = position - np.maximum.accumulate(np.where(searched, -1, position))
    edges = np.flatnonzero(np.diff(searched & (in_run % LONGEST_RUN > 0), prepend=False, append=False))
    walk = steps(edges[::2], edges[1::2] - edges[::2])
    totals: list[np.ndarray] = []
    for here in walk:
        total = scores[here].T.astype(np.float32, order="C")
        if totals:
            before = totals[-1][:, : len(here)]
            inside = np.maximum(before[FIRST], before[INNER])
            total[~CONTINUING] += before[~OPEN].max(axis=0)
            total[INNER] += inside
            total[LAST] += inside
        else:
            total[CONTINUING] = -np.inf
        totals.append(total)
    labels = np.zeros(len(searched) + 1, np.intp)
    for here, total in zip(reversed(walk), reversed(totals), strict=True):
        labels[here] = (total + _BARRIER[:, labels[here + 1]]).argmax(axis=0)
    return labels[:-1]
