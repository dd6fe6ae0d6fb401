"""The sentences that name an entity, which are all that opinion is read from."""

from collections.abc import Iterator
from itertools import islice

from weblode.content.language.phrases import occurrences
from weblode.content.language.script import simplified
from weblode.content.language.sentences import sentence_spans

REACH = 80  # characters on either side of a mention
MOST_MENTIONS = 12
LONGEST_CONTEXT = 500  # characters, after which no further sentence is added
MARK = "\ue000"  # stands for the entity; a private character, which the segmenter leaves as a word of its own


def folded(text: str, entity: str) -> tuple[str, str]:
    return simplified(text).lower().replace(MARK, " "), simplified(entity).lower().strip()


def mentions(text: str, entity: str) -> Iterator[tuple[int, int]]:
    return islice(occurrences(text, entity), MOST_MENTIONS)


def around(text: str, start: int, end: int, earliest: int = 0) -> tuple[str, str]:
    """What comes before and after a mention, within its sentence."""
    before, after = text[max(start - REACH, earliest) : start], text[end : end + REACH]
    first, last = next(span for span in sentence_spans(f"{before}_{after}") if span[1] > len(before))
    return before[first:], after[: last - len(before) - 1]


def context(text: str, entity: str) -> str:
    """The sentences that name the entity, with MARK in its place. Empty if none does."""
    text, entity = folded(text, entity)
    found, read = "", 0
    for start, end in mentions(text, entity):
        if start >= read and len(found) <= LONGEST_CONTEXT:
            before, after = around(text, start, end, read)
            read = end + len(after)
            for later, its_end in reversed(list(occurrences(after, entity))):
                after = after[:later] + MARK + after[its_end:]
            found += before + MARK + after
    return found
