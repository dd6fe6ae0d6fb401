"""Which terms may stand as keywords, and the cleaning of a page's own meta keywords."""

import re
from collections.abc import Iterable

from weblode.assets import Assets
from weblode.document import Document
from weblode.language.script import simplified, spelling, tidied
from weblode.language.word_lists import stop_words
from weblode.language.words import segmenter

MOST_WORDS = 3
MOST_META_TERMS = 10
MOST_META_TERMS_READ = 60
LONGEST_TERM = 40
TEXT_READ = 12_000  # characters; what a page is about shows long before that

_NUMERAL = "[0-9零〇一二两三四五六七八九十百千万亿.,:/%+-]"
_UNIT = (
    "年代|年度|年|月份|月|日|号|时|点|分钟|分|秒|小时|天|周|岁|个月|个|名|人|位|次|届|期|页|条|家|件|起|只|辆|张|场|轮|款|种|类|"
    "章|集|楼|季度|倍|成|多|余|元|块|美元|欧元|港元|日元|英镑|米|公里|平方米|平米|吨|斤|公斤|克|px|cm|mm|km|kg|[kmg]b|[ap]m|st|nd|rd|th"
)
NUMBER = re.compile(f"第?{_NUMERAL}(?:{_NUMERAL}|{_UNIT})*+")
ADDRESS = re.compile(r"www\.|https?|\.(?:com|cn|net|org|gov|edu|s?html?|php|aspx?|jpe?g|png|gif)\b|_|[0-9]{5}")
WELL_FORMED = re.compile(r"\w[\w ·.&+#/'-]*[\w+#]")
SITE_SUFFIX = re.compile("(?:官方网站|官网|新闻网|网站|在线|网)$")


class TermRules:
    """Refuses stop words, numbers, addresses and the names of one document's site."""

    def __init__(self, document: Document, assets: Assets) -> None:
        self._stop_words = stop_words(assets)
        self._site_names = [name for name in map(spelling, document.site_names) if len(name) > 1]
        self._short_names = {SITE_SUFFIX.sub("", name) for name in self._site_names}

    def allow(self, term: str) -> bool:
        return (
            term not in self._stop_words
            and len(term) <= LONGEST_TERM
            and WELL_FORMED.fullmatch(term) is not None
            and not NUMBER.fullmatch(term)
            and not ADDRESS.search(term)
            and not self._names_site(term)
        )

    def _names_site(self, term: str) -> bool:
        return term in self._short_names or any(name in term for name in self._site_names)


def meta_terms(document: Document, assets: Assets) -> list[str]:
    """The page's meta keywords that say what it is about, in its order and in the spelling of extracted keywords."""
    if not document.meta_keywords:
        return []
    rules = TermRules(document, assets)
    written = {spelling(term): term for term in document.meta_keywords[:MOST_META_TERMS_READ]}
    terms: Iterable[str] = filter(rules.allow, written)
    if not document.is_list:
        text = simplified(tidied(f"{document.title}\n{document.text[:TEXT_READ]}")).lower()
        terms = (term for term in terms if term in text)
    return [term for term in terms if _is_short_phrase(written[term], assets)][:MOST_META_TERMS]


def _is_short_phrase(term: str, assets: Assets) -> bool:
    words = [word.lower() for word in segmenter(assets).cut(tidied(term)) if word[0].isalnum()]
    return len(words) <= MOST_WORDS and not stop_words(assets).issuperset(words)
