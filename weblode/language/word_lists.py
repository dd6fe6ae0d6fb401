"""Stop words and sensitive subjects: the shipped lists, with the user's additions and removals."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate

from weblode.assets import Assets
from weblode.files.text import decode
from weblode.language.script import spelling
from weblode.language.words import segmenter

STOP_WORDS = "lists/stopwords.txt"
SENSITIVE = "lists/sensitive.txt"
# A space separates Chinese entries, but not the words of an English one.
SEPARATOR = re.compile(r'[,，、;；|\t"]|(?<=[一-鿿*])\s+(?=[-!*一-鿿])')
LATIN_WORD = re.compile("[a-z0-9]+")


@cache
def stop_words(assets: Assets) -> frozenset[str]:
    return _entries(STOP_WORDS, assets)


@lru_cache(maxsize=1 << 16)
def is_sensitive(keyword: str, assets: Assets) -> bool:
    """Whether a listed subject is the keyword, or some whole words of it: 癌症 is in 癌症晚期, 同志 not in 共同志向."""
    subjects = _subjects(assets)
    term = subjects.innocent.sub("\n", spelling(keyword))
    if subjects.anywhere.search(term):
        return True
    edges = {0, *accumulate(map(len, segmenter(assets).cut(term)))}
    edges.update(edge for word in LATIN_WORD.finditer(term) for edge in word.span())
    return any(term[start:end] in subjects.words for start in edges for end in edges if start < end)


@dataclass(frozen=True)
class _Subjects:
    words: frozenset[str]
    anywhere: re.Pattern[str]  # entries written *癌*, which count inside a word too
    innocent: re.Pattern[str]  # entries written !病毒营销, which excuse what they contain


@cache
def _subjects(assets: Assets) -> _Subjects:
    entries = _entries(SENSITIVE, assets)
    anywhere = {entry for entry in entries if "*" in entry}
    innocent = {entry for entry in entries if entry[0] in "!！"}
    return _Subjects(entries - anywhere - innocent, _any_of(anywhere), _any_of(innocent))


def _any_of(entries: set[str]) -> re.Pattern[str]:
    terms = sorted(filter(None, (entry.strip("*!！ ") for entry in entries)), key=lambda term: (-len(term), term))
    return re.compile("|".join(map(re.escape, terms)) or "(?!)")


def _entries(name: str, assets: Assets) -> frozenset[str]:
    shipped = _parse(Assets().read(name).decode())
    own = _parse(decode(assets.user(name) or b""))
    removed = {entry[1:].strip("* ") for entry in own if entry.startswith("-")}
    kept = {entry for entry in shipped if entry.strip("*") not in removed}
    return frozenset(kept | {entry for entry in own if not entry.startswith("-")})


def _parse(text: str) -> set[str]:
    lines = (line for line in text.splitlines() if not line.lstrip(' \t"').startswith("#"))
    return {spelling(entry) for line in lines for entry in SEPARATOR.split(line)} - {""}
