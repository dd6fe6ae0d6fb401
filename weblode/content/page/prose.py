"""Quick judgements of text that the main-text model cannot see: what is hidden, or held by a script."""

import re
from functools import lru_cache

_SHORTEST_PROSE = 40  # characters: two short sentences
_SENTENCE_END = re.compile(r"\.(?<=[a-z]{2}\.)(?:\s+[A-Z]|\s*$|</)")
_WORD = re.compile(r"[a-z]{4,}|(?=([一-鿿]{2}))")
_ABOUT_SHARE = 0.25  # of a title's words; set by judgement


def sentences_in(text: str) -> int:
    return text.count("。") + text.count("！") + text.count("？") or len(_SENTENCE_END.findall(text))


def is_prose(text: str) -> bool:
    return len(text) >= _SHORTEST_PROSE and sentences_in(text) > 0


def is_about(text: str, title: str) -> bool:
    """Whether the text has a good part of the title's words, which in Chinese are pairs of characters."""
    words, lowered = _words(title[:100]), text.lower()
    return sum(word in lowered for word in words) >= max(2, _ABOUT_SHARE * len(words))


@lru_cache(maxsize=1)  # one page asks about many texts
def _words(title: str) -> set[str]:
    return {match[1] or match[0] for match in _WORD.finditer(title.lower())}
