"""One script for all Chinese text, so that traditional and simplified spellings of a word meet."""

import re
import unicodedata
from functools import cache

import opencc

from weblode.base.characters import normalised

SURROGATE = re.compile("[\ud800-\udfff]")
# Some simplified forms, such as that of 錤, are so new that most fonts lack them. The traditional one then stays.
# So does the 坏 of 打坏, which OpenCC takes for an old form of 坯.
_UNWANTED = re.compile("[坯\u9fa6-\u9fff\U00020000-\U000323af]")
_IN_PHRASES = "沈覆藉瞭哩衹甦"  # these change only in some words, as 回覆 does

# Full-width letters and digits, and typographers' spaces. Chinese punctuation stays as it is.
WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ＋－．＆％\u2002-\u200a]")
ODD = {"\t": " ", "\xa0": " ", "\u3000": " ", "İ": "I"}  # İ alone is longer in lower case
# Each alternative follows one literal space, which the engine finds far faster than a character class.
LOOSE_SPACE = re.compile(" (?:(?= )|(?<=[A-Za-z0-9] )(?=[一-鿿])|(?<=[一-鿿] )(?=[A-Za-z0-9]))")


def simplified(text: str) -> str:
    """The text in simplified characters, at the same length, so that offsets into it hold.

    A lone surrogate, which native code cannot take as UTF-8, becomes U+FFFD.
    """
    if text.isascii() or not _convertible().search(text):
        return text
    text = SURROGATE.sub("\ufffd", text)
    converted = _converter().convert(text)
    return text if converted == text else _UNWANTED.sub(lambda match: text[match.start()], converted)


def tidied(text: str) -> str:
    """Without the typography that varies between sites: `Ａ 股` becomes `A股`."""
    for odd, plain in ODD.items():
        text = text.replace(odd, plain)
    return LOOSE_SPACE.sub("", WIDE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text))


def spelling(term: str) -> str:
    """The one spelling that a keyword has in every table: normalised, simplified, tidied and in lower case."""
    return simplified(tidied(" ".join(normalised(term).split()))).lower()


@cache
def _convertible() -> re.Pattern[str]:
    """Most texts have no such character, and looking for one takes a fifth of the time of converting."""
    characters = list(map(chr, range(0x2E80, 0xA000)))
    converted = _converter().convert(" ".join(characters)).split(" ")
    changing = "".join(old for old, new in zip(characters, converted, strict=True) if old != new)
    return re.compile(f"[{changing}{_IN_PHRASES}\ud800-\udfff\uf900-\ufaff\U00020000-\U000323af]")


@cache
def _converter() -> opencc.OpenCC:
    # The optional dictionaries map to rare characters that most fonts, and the segmenter, lack.
    return opencc.OpenCC("t2s", include_tofu_risk_dictionaries=False)
