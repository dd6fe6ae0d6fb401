"""The pairs of entities that one sentence names, with the verb that links them where there is one."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, combinations, pairwise
from typing import NamedTuple

from weblode.assets import Assets
from weblode.language.script import simplified
from weblode.language.sections import read_sections
from weblode.language.words import segmenter

VERBS = "lists/linking_verbs.txt"
MOST_NAMES = 8  # a sentence with more is a list, and says nothing of any two
LONGEST_GAP = 30  # characters between a subject and its object
LONGEST_TITLE = 16  # characters between a verb and its object, as in 会见[英国首相]斯塔默

_PAUSE = re.compile("[，,；;：:。！？丨｜|]|(?<=[一-鿿]) (?=[一-鿿])")
_REPORTS = re.compile("表示|认为|指出|强调|报道|透露|希望|要求|呼吁|敦促|[说称]")  # what follows has its own subject
_PREPOSITION = re.compile(r"(?:[在从对向于与同和跟据由驻被为给]|关于)\Z")
_WITH = re.compile(r"(?<![共合不相认赞参])[同与](?![时比意])")
_PLACE = re.compile("[同与].*在")
_BEFORE_MUTUAL = re.compile("(?:[已将正还也再]|举行|进行|开展|展开|达成|视频|战略|深度|正式|了)*")
_TITLE = re.compile("(?:(?![在从对向于与同和跟及给为将已])[一-鿿]){0,8}")
_DENIAL = re.compile(r"(?:不会?|并?未|没有|拒绝|否认|停止|取消)\Z")


class Named(NamedTuple):
    start: int
    end: int
    entity: str


class Link(NamedTuple):
    entity: str  # the first of the two in code point order
    related: str
    verb: str | None
    subject: str | None  # which of the two does it


def links(sentence: str, names: Sequence[Named], assets: Assets) -> Iterator[Link]:
    if len(names) > MOST_NAMES:
        return
    sentence = simplified(sentence)
    actors = _actors(sentence, names, assets) if _verbs("directed", "mutual").search(sentence) else set()
    for first, second in combinations(sorted(names), 2):
        verb = _verb(sentence, first, second, actors) if {first, second} <= actors else None
        entity, related = sorted((first.entity, second.entity))
        yield Link(entity, related, verb, first.entity if verb else None)


def _actors(sentence: str, names: Sequence[Named], assets: Assets) -> set[Named]:
    """The names that stand for themselves. In 英国首相斯塔默 it is not 英国 that acts, nor is acted on."""
    tagged = segmenter(assets).tag(sentence)
    starts = accumulate((len(word) for word, _ in tagged), initial=0)
    heads = {at for at, (word, tag) in zip(starts, tagged, strict=False) if tag.startswith("n") or word == "的"}
    verbs = _verbs("directed", "mutual")
    heads |= {
        name.end
        for name, following in pairwise(sorted(names))
        if _TITLE.fullmatch(sentence, name.end, following.start)
        and not verbs.search(sentence, name.end, following.start)
    }
    return {name for name in names if name.end not in heads or verbs.match(sentence, name.end)}


def _verb(sentence: str, first: Named, second: Named, actors: set[Named]) -> str | None:
    gap = sentence[first.end : second.start]
    if len(gap) > LONGEST_GAP or _PAUSE.search(gap) or _PREPOSITION.search(sentence, 0, first.start):
        return None
    verb = _verbs("directed").search(sentence, first.end, second.start)
    lead = sentence[first.end : verb.start()] if verb else gap
    if _REPORTS.search(lead) or re.search("[的被遭受获]", lead):
        return None
    if verb is None:
        partner = _WITH.search(gap) and not _PLACE.search(gap) and _BEFORE_MUTUAL.match(sentence, second.end)
        verb = _verbs("mutual").match(sentence, partner.end()) if partner else None
        return verb[0] if verb and not re.search("不|未|没有|拒绝|否认", gap) else None
    title = sentence[verb.end() : second.start]
    nearer = any(verb.end() <= other.start < second.start and sentence[other.end] not in "、和" for other in actors)
    if nearer or len(title) > LONGEST_TITLE or _PREPOSITION.search(title) or title.startswith(tuple("的者官人")):
        return None
    denial = _DENIAL.search(lead)
    return (denial[0] if denial else "") + verb[0]


@cache
def _verbs(*sections: str) -> re.Pattern[str]:
    return re.compile("|".join(verb for verb, section in read_sections(VERBS) if section in sections))
