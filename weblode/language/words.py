"""Words and parts of speech, by jieba's method, with the user's own dictionary."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import rjieba

from weblode.assets import Assets
from weblode.errors import WeblodeError
from weblode.files.text import decode
from weblode.language.script import simplified

DICTIONARY = "lists/dictionary.txt"
MOST_FREQUENT = 10**9
# jieba separates with spaces; a spreadsheet saves tabs, commas or semicolons, and may add quotes.
FIELD = re.compile(r'[^\s,;"]+')
FREQUENCY = re.compile(r"[0-9]+(\.[0-9]*)?([eE]\+?[0-9]+)?")
TAG = re.compile("[a-zA-Z]{1,4}")
HEADER = re.compile(r"(word|term|词|词语|词条|单词) (freq|frequency|词频|频率|tag|pos|词性)( \S+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    word: str
    frequency: int | None
    tag: str | None


class Segmenter:
    """Words come in simplified script. Together they are as long as the text, so offsets follow from their lengths."""

    def __init__(self, entries: list[Entry]) -> None:
        self.user_words = frozenset(entry.word for entry in entries)
        # The module's own functions share one dictionary, loaded at import; a second costs 0.1 s and must be private.
        self._jieba = rjieba.Jieba() if entries else rjieba
        for entry in entries:
            # Never below the frequency that keeps the word whole: listing a word is asking for that.
            frequency = max(entry.frequency or 0, self._jieba.suggest_freq(entry.word))
            self._jieba.add_word(entry.word, frequency, entry.tag or "nz")

    def tag(self, text: str) -> list[tuple[str, str]]:
        return self._jieba.tag(simplified(text))

    def cut(self, text: str) -> list[str]:
        return self._jieba.cut(simplified(text))


@cache
def segmenter(assets: Assets) -> Segmenter:
    return Segmenter(list(_entries(decode(assets.user(DICTIONARY) or b""))))


def _entries(dictionary: str) -> Iterator[Entry]:
    lines = dictionary.splitlines()
    rows = [FIELD.findall(simplified(unicodedata.normalize("NFKC", line))) for line in lines]
    # A header, and any title above it, are no entries.
    start = next((number for number, row in enumerate(rows[:10], 1) if HEADER.fullmatch(" ".join(row))), 0)
    for number, (line, fields) in enumerate(zip(lines[start:], rows[start:], strict=True), start + 1):
        if not fields or fields[0].startswith("#"):
            continue
        word, *rest = fields
        frequency = int(min(float(rest.pop(0)), MOST_FREQUENT)) if rest and FREQUENCY.fullmatch(rest[0]) else None
        tag = rest.pop(0).lower() if rest and TAG.fullmatch(rest[0]) else None
        if rest and word.isascii():
            continue  # jieba's files may have "New York 5", though it never joins across a space either
        if rest:
            raise WeblodeError(
                f"{DICTIONARY}, line {number}: cannot read {line.strip()[:60]!r}. Write one word a line, with no space "
                "in it, then optionally a frequency and a part of speech, as in '根管治疗 100 n'."
            )
        yield Entry(word, frequency, tag)
