"""A small network that reads the sentences about an entity word by word, with the entity's own name hidden."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import compress, count, repeat
from typing import NamedTuple

import numpy as np

from weblode.base.assets import SHIPPED
from weblode.content.language.entities.features import MARGIN, Characters
from weblode.content.language.model_files import stored_arrays
from weblode.content.language.opinion.context import MARK, REACH, context
from weblode.content.language.opinion.features import cue_sections
from weblode.content.language.recurrent import BiLSTM
from weblode.content.language.script import simplified
from weblode.content.language.sections import read_sections
from weblode.content.language.word_vectors import word_vectors

NETWORK = "models/opinion-network.npz"
WORDS = "lists/opinion_words.txt"
FORMAT = 1
BATCH = 512  # contexts read together, whose states stay in the processor's cache
PLAINLY_NEUTRAL = 0.5  # with this lead in the first network, the others would change no verdict of the tuning news
_WORD_STEPS = np.array([-16, -8, -4, -2, -1, 0, 1, 2, 3, 5, 9, 17])
_CLAUSES = 3  # counted on either side of a mention
SIZES = {"tags": 256, "cues": 16, "distances": len(_WORD_STEPS) + 1, "clauses": 2 * _CLAUSES + 1}
_PAUSES = frozenset("，,；;：:。！？")
_DIGITS = re.compile(r"\d+(\.\d+)?")


class Inputs(NamedTuple):
    """The words of many contexts, end to end."""

    lengths: np.ndarray  # by context; the rest are by word
    words: list[str]
    is_mention: np.ndarray
    traits: dict[str, np.ndarray]  # under the names of SIZES

    def of(self, chosen: np.ndarray) -> "Inputs":
        """Those of some of the contexts."""
        kept = chosen.repeat(self.lengths)
        traits = {name: values[kept] for name, values in self.traits.items()}
        return Inputs(self.lengths[chosen], list(compress(self.words, kept.tolist())), self.is_mention[kept], traits)


class Network:
    def __init__(self, stored: Mapping[str, np.ndarray]) -> None:
        """Several networks were fitted from different random starts, and the mean of their scores is steadier."""
        arrays = {name: stored[name].astype(np.float32) for name in stored if name not in ("format", "own_words")}
        self._members = [dict(zip(arrays, member, strict=True)) for member in zip(*arrays.values(), strict=True)]
        self._row_of = dict(zip(stored["own_words"].tobytes().decode().split("\n"), count(1)))

    def scores(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """By pair of text and entity, and by polarity: the lead over neutral. Nothing where the text lacks the name."""
        contexts = [context(*pair) for pair in pairs]
        named = [row for row, found in enumerate(contexts) if found]
        scores = np.zeros((len(pairs), 3), np.float32)
        for first in range(0, len(named), BATCH):
            rows = named[first : first + BATCH]
            inputs = network_inputs([contexts[row] for row in rows], [pairs[row][1] for row in rows])
            found = self._read(self._members[0], inputs)
            if (is_open := found[:, 1:].max(axis=1) > -PLAINLY_NEUTRAL).any():
                inputs = inputs.of(is_open)
                found[is_open] += sum(self._read(member, inputs) for member in self._members[1:])
                found[is_open] /= len(self._members)
            scores[rows] = found
        return scores

    def _read(self, arrays: Mapping[str, np.ndarray], inputs: Inputs) -> np.ndarray:
        """From the mean state at the mentions, and the strongest sign that any word gives in the light of that."""
        words, lengths = list(dict.fromkeys(inputs.words)), inputs.lengths
        meanings = word_vectors().table[word_vectors().rows(words)] @ arrays["from_word"]
        meanings += arrays["own"][list(map(self._row_of.get, words, repeat(0)))]
        summed = meanings.take(np.fromiter(map(dict(zip(words, count())).get, inputs.words), np.intp), axis=0)
        for name, values in inputs.traits.items():
            summed += arrays[name].take(values, axis=0)
        states, starts = BiLSTM.from_arrays(arrays).states(summed, lengths), np.cumsum(lengths) - lengths
        mentions = np.add.reduceat(inputs.is_mention, starts, dtype=np.intp)
        at_mention = np.add.reduceat(states[inputs.is_mention], np.cumsum(mentions) - mentions) / mentions[:, None]
        strongest = np.maximum.reduceat(states @ arrays["of_word"], starts)
        strongest = np.maximum(strongest + at_mention @ arrays["of_mention"] + arrays["of_word_bias"], 0)
        scores = np.hstack([at_mention, strongest]) @ arrays["output"] + arrays["output_bias"]
        return scores - scores[:, :1]


@cache
def opinion_network() -> Network:
    with stored_arrays((SHIPPED / NETWORK).read_bytes(), "opinion-network", FORMAT) as stored:
        return Network(stored)


def network_inputs(contexts: Sequence[str], entities: Sequence[str]) -> Inputs:
    """No context may be empty."""
    segmented = Characters("\n".join("".join(_DIGITS.sub("0", each).split()) for each in contexts))
    is_break = np.fromiter(map("\n".__eq__, segmented.words), bool)
    breaks = np.flatnonzero(is_break)
    lengths = np.diff(breaks[len(MARGIN) - 1 : 1 - len(MARGIN)]) - 1
    words = [word for word in segmented.words if word != "\n"]
    is_mention = np.fromiter(map(MARK.__eq__, words), bool)
    owner = np.repeat(np.arange(len(contexts)), lengths)
    nearest = _nearest_mention(is_mention, owner)
    pauses = np.fromiter(map(_PAUSES.__contains__, words), np.intp)
    clause = np.cumsum(pauses) - pauses
    kinds = np.fromiter(map(_kind, entities), np.intp)
    traits = {
        "tags": np.where(is_mention, 128 + kinds[owner], segmented.tags[~is_break]),
        "cues": np.fromiter(map(_cue_numbers().get, words, repeat(0)), np.intp),
        "distances": np.searchsorted(_WORD_STEPS, np.arange(len(words)) - nearest, side="right"),
        "clauses": (clause - clause[nearest]).clip(-_CLAUSES, _CLAUSES) + _CLAUSES,
    }
    return Inputs(lengths, words, is_mention, traits)


def _nearest_mention(is_mention: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """The last mention up to each word within its context, or else the context's first."""
    mentions = np.flatnonzero(is_mention)
    seen = np.cumsum(is_mention)
    last = mentions[np.maximum(seen - 1, 0)]
    return np.where(owner[last] == owner, last, mentions[np.minimum(seen, len(mentions) - 1)])


@lru_cache(maxsize=1 << 14)
def _kind(entity: str) -> int:
    """The tag of its last word, which tells a person from a place. No name has a leaning of its own."""
    return int(Characters(simplified(entity).strip()[-REACH:]).tags[-len(MARGIN) - 1])


@cache
def _cue_numbers() -> dict[str, int]:
    sections = dict(read_sections(WORDS)) | cue_sections()
    numbers = dict(zip(dict.fromkeys(sections.values()), count(1)))
    return {cue: numbers[section] for cue, section in sections.items()}
