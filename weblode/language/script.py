"""One script for all Chinese text, so that traditional and simplified spellings of a word meet."""

import re
from functools import cache

import opencc

SURROGATE = re.compile("[\ud800-\udfff]")


def simplified(text: str) -> str:
    """The text in simplified characters, at the same length, so that offsets into it hold.

    A lone surrogate, which native code cannot take as UTF-8, becomes U+FFFD.
    """
    return _converter().convert(SURROGATE.sub("\ufffd", text))


@cache
def _converter() -> opencc.OpenCC:
    # The optional dictionaries map to rare characters that most fonts, and the segmenter, lack.
    return opencc.OpenCC("t2s", include_tofu_risk_dictionaries=False)
