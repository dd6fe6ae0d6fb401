"""A keyword list as vectors: a sparse one of its characters and the taxonomy's view of it, and one of its meaning."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from weblode.base.assets import Assets
from weblode.content.language.categories.taxonomy import lineage, shipped_taxonomy
from weblode.content.language.sections import read_sections
from weblode.content.language.word_vectors import word_vectors
from weblode.content.language.words import segmenter

KeywordList = Sequence[tuple[str, float]]

TOPIC_WORDS = "lists/topic_words.txt"
BUCKET_BITS = 20
BUCKETS = 1 << BUCKET_BITS
LONGEST_KEYWORD = 40  # characters that are read
# By length. The marks around a keyword count as characters, so short words and word endings are n-grams too.
GRAM_WEIGHTS = {1: 1.0, 2: 0.7, 3: 0.5}
LATIN_WEIGHT = 0.3  # a few letters say less than as many characters
HINT_WEIGHT = 0.6
LONGEST_HINT = 6
CHARACTERS_WEIGHT = 0.4  # of the meaning of a keyword that has no known word, such as a name

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_MARK = "\n"  # keys hold no white space


def list_features(keyword_lists: Sequence[KeywordList], hint_weight: float = HINT_WEIGHT) -> csr_array:
    """A row of unit length for each list of (key, weight). Each distinct key is read once."""
    lists, keys = _by_key(keyword_lists)
    return _unit_rows(lists @ (_gram_features(keys) + _hint_features(keys) * hint_weight))


def list_meanings(keyword_lists: Sequence[KeywordList]) -> np.ndarray:
    """A row of unit length for each list: the weighted sum of the vectors of its keywords' words."""
    lists, keys = _by_key(keyword_lists)
    vectors, cut = word_vectors(), segmenter(Assets()).cut
    parts = [[key] if key in vectors.row_of else cut(key) for key in keys]
    words = [word for own in parts for word in own]
    shares = [
        len(word) / len(key) * (1 if len(own) < len(key) else CHARACTERS_WEIGHT)
        for key, own in zip(keys, parts, strict=True)
        for word in own
    ]
    cells = np.array(shares, np.float32), np.arange(len(words)), np.cumsum([0, *map(len, parts)])
    by_word = csr_array(cells, shape=(len(keys), len(words)))
    return _unit(lists @ (by_word @ _unit(vectors.table[vectors.rows(words)].astype(np.float32))))


def _by_key(keyword_lists: Sequence[KeywordList]) -> tuple[csr_array, list[str]]:
    """Lists x distinct keys, and the keys."""
    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(key, len(numbers)) for keywords in keyword_lists for key, _ in keywords]
    weights = np.array([weight for keywords in keyword_lists for _, weight in keywords], np.float32)
    starts = np.cumsum([0, *map(len, keyword_lists)])
    lists = csr_array((weights, np.array(columns, np.int64), starts), shape=(len(keyword_lists), len(numbers)))
    return lists, [key[:LONGEST_KEYWORD] for key in numbers]


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)


def _gram_features(keys: list[str]) -> csr_array:
    rows, hashes, values = [np.arange(len(keys))], [_whole_hashes(keys) * _MULTIPLIER], [np.ones(len(keys))]
    for size, owners, grams, chinese, marks in _grams(keys, max(GRAM_WEIGHTS)):
        kept = marks < size
        rows.append(owners[kept])
        hashes.append(grams[kept])
        values.append(np.where(chinese[kept] > 0, 1, LATIN_WEIGHT) * GRAM_WEIGHTS[size])
    buckets = [part >> np.uint64(64 - BUCKET_BITS) for part in hashes]
    return _unit_rows(_sparse(values, rows, buckets, (len(keys), BUCKETS)))


def _hint_features(keys: list[str]) -> csr_array:
    """The categories of a known word, or of one inside a longer word: 足球 in 校园足球, but not ai in air."""
    known, hints = _hints()
    lengths = np.array([len(key) for key in keys], int)
    rows, hashes, values = [np.arange(len(keys))], [_whole_hashes(keys)], [np.ones(len(keys))]
    for size, owners, grams, chinese, marks in _grams(keys, LONGEST_HINT):
        kept = (chinese > 0) & (marks == 0) & (size > 1) & (size < lengths[owners])
        rows.append(owners[kept])
        hashes.append(grams[kept])
        values.append(size / lengths[owners[kept]])
    words = [np.searchsorted(known, part) % len(known) for part in hashes]
    values = [value * (known[word] == part) for value, word, part in zip(values, words, hashes, strict=True)]
    matches = _sparse(values, rows, words, (len(keys), len(known)))
    matches.eliminate_zeros()
    return matches @ hints


def _grams(keys: list[str], longest: int) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
    """For each size: every n-gram's keyword, its hash, and its counts of Chinese characters and of marks."""
    codes = np.frombuffer("".join(f"{_MARK}{key}{_MARK}" for key in keys).encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(keys)), [len(key) + 2 for key in keys])
    hashes = np.zeros(len(codes), np.uint64)
    chinese = marks = np.zeros(len(codes), np.int8)
    for size in range(1, longest + 1):
        last = codes[size - 1 :]
        count = len(last)
        hashes = (hashes[:count] + last) * _MULTIPLIER
        chinese, marks = chinese[:count] + (last >= 0x2E80), marks[:count] + (last == ord(_MARK))
        inside = owners[:count] == owners[size - 1 :]
        yield size, owners[:count][inside], hashes[inside], chinese[inside], marks[inside]


def _whole_hashes(keys: list[str]) -> np.ndarray:
    """What `_grams` gives for the n-gram that is exactly the keyword."""
    codes = np.array(keys, dtype=np.str_).reshape(-1, 1).view(np.uint32)
    hashes = np.zeros(len(keys), np.uint64)
    for column in codes.T:
        hashes = np.where(column > 0, (hashes + column) * _MULTIPLIER, hashes)
    return hashes


@cache
def _hints() -> tuple[np.ndarray, csr_array]:
    """The shipped keywords' sorted hashes, and for each a row with a bucket for every category above it."""
    places = dict(read_sections(TOPIC_WORDS)) | {key: found[0] for key, found in shipped_taxonomy().places.items()}
    hashes = _whole_hashes(list(places))
    above = {
        category: [zlib.crc32(name.encode()) % BUCKETS for name in lineage(category)]
        for category in shipped_taxonomy().categories
    }
    buckets = [above[category] for category in places.values()]
    columns = np.concatenate(buckets)
    starts = np.cumsum([0, *map(len, buckets)])
    hints = csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(places), BUCKETS))
    order = np.argsort(hashes)
    return hashes[order], hints[order]


def _sparse(values: list, rows: list, columns: list, shape: tuple[int, int]) -> csr_array:
    where = np.concatenate(rows), np.concatenate([part.astype(np.int64) for part in columns])
    return csr_array((np.concatenate(values).astype(np.float32), where), shape=shape)


def _unit_rows(matrix: csr_array) -> csr_array:
    matrix.sum_duplicates()
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2) + 1e-12)[rows].astype(np.float32)
    return matrix
