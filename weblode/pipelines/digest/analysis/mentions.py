"""Reads articles: who is named in which sentence, and the terms by which stories are compared."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from weblode.base.assets import Assets
from weblode.content.document import Document
from weblode.content.language.entities.entity import Entity
from weblode.content.language.entities.find import find_entities
from weblode.content.language.entities.user_names import UserNames, user_names
from weblode.content.language.keywords.extract import Keywords, extract_keywords
from weblode.content.language.news_value import news_values
from weblode.content.language.script import simplified
from weblode.content.language.sentences import sentence_spans
from weblode.pipelines.digest.analysis.credits import CAPTION, Credits, is_outlet
from weblode.pipelines.digest.analysis.names import identify
from weblode.pipelines.digest.analysis.terms import TEXT_READ, leading_names, leading_words, word_discounts

# These were set by judgement.
LONGEST_SENTENCE = 300  # a longer run, such as a table, is cut into pieces: each mention stores its sentence
SUMMARY_LENGTH = 140  # characters
KEYWORDS_PER_PAGE = 15
SHOWN_KEYWORDS = 5  # the first of those, which may describe the story's event
_COLUMN = re.compile(r"[^丨｜|]{1,14}[丨｜|]|.{0,6}[快简]讯[：:]")  # 新华视点丨, before the headline proper
_NAMESAKE = re.compile("时间|”号|号航|(?: · |[.•])[一-鿿]")
_GLOSS = re.compile("[一-鿿]（[ -~]+）")
_QUANTITY = re.compile(r"\d{3} ?\Z")


class Mention(NamedTuple):
    sentence_number: int  # 0 is the headline
    name: str
    type: str
    short: str | None  # a surname that may stand for the name
    is_listed: bool  # by the user
    spelling: str
    start: int  # in the sentence
    sentence: str


class Reading(NamedTuple):
    mentions: list[Mention]
    summary: str
    keywords: list[str]
    value: float
    words: list[str]
    word_weights: list[float]
    word_discounts: list[float]
    names: list[str]
    name_weights: list[float]


class Parsed(NamedTuple):
    article: Document
    text: str  # the headline, a line break and the article's text
    headline: range  # without the name of its column
    spans: list[tuple[int, int]]  # of the sentences, the headline first
    sources: set[str]
    mentions: list[Mention]


def read_articles(articles: Sequence[Document], assets: Assets) -> list[Reading]:
    return describe(parse(articles, assets), assets)


def parse(articles: Sequence[Document], assets: Assets) -> list[Parsed]:
    texts = [f"{' '.join(article.title.split())}\n{article.text}" for article in articles]
    return [_parsed(*each, assets) for each in zip(articles, texts, find_entities(texts, assets), strict=True)]


def describe(parsed: Sequence[Parsed], assets: Assets) -> list[Reading]:
    articles = [each.article for each in parsed]
    keywords = extract_keywords(articles, assets, KEYWORDS_PER_PAGE)
    return [_reading(*each, assets) for each in zip(parsed, keywords, news_values(articles), strict=True)]


def _parsed(article: Document, text: str, entities: list[Entity], assets: Assets) -> Parsed:
    credits = Credits(simplified(text))
    headline_end = text.index("\n")
    spans = [(0, min(headline_end, LONGEST_SENTENCE)), *_sentences(text, headline_end, credits)]
    named = [entity for entity in entities if entity.type != "time" and not _is_incidental(text, entity)]
    column = _COLUMN.match(text, 0, headline_end)
    headline = range(column.end() if column else 0, headline_end)
    sources = _sources(named, credits, headline, user_names(assets)) | set(article.site_names)
    subjects = [entity for entity in named if entity.name not in sources and not credits.covers(entity.start)]
    return Parsed(article, text, headline, spans, sources, list(_mentions(text, spans, subjects, assets)))


def _reading(parsed: Parsed, keywords: Keywords, value: float, assets: Assets) -> Reading:
    _, text, headline, spans, sources, mentions = parsed
    left_out = {source.lower() for source in sources}
    names = leading_names((mention.short or mention.name, mention.sentence_number) for mention in mentions)
    opening = "\n".join(text[start:end] for start, end in spans[1:] if start < headline.stop + TEXT_READ)
    words = leading_words(text[headline.start : spans[0][1]], opening, keywords + names, left_out, assets)
    types = {(mention.short or mention.name).lower(): mention.type for mention in mentions}
    return Reading(
        mentions,
        _summary(text, spans[1:]),
        [_as_written(keyword, text) for keyword, _ in keywords[:SHOWN_KEYWORDS] if keyword not in left_out],
        value,
        [word for word, _ in words],
        [weight for _, weight in words],
        word_discounts(words, {name: types[name] for name, _ in names}),
        [name for name, _ in names],
        [weight for _, weight in names],
    )


def _sentences(text: str, offset: int, credits: Credits) -> Iterator[tuple[int, int]]:
    for start, end in sentence_spans(text[offset:]):
        start, end = credits.trim(start + offset, end + offset)
        start = end - len(text[start:end].lstrip())
        yield from ((piece, min(piece + LONGEST_SENTENCE, end)) for piece in range(start, end, LONGEST_SENTENCE))


def _is_incidental(text: str, entity: Entity) -> bool:
    """A time zone (北京时间), a vessel (“林肯”号), half a name, a gloss in brackets, or a unit (1000 尼特)."""
    if _NAMESAKE.match(text, entity.end) or _GLOSS.match(text, max(entity.start - 2, 0), entity.end + 1):
        return True
    return entity.type == "person" and bool(_QUANTITY.search(text, max(entity.start - 4, 0), entity.start))


def _sources(entities: list[Entity], credits: Credits, headline: range, users: UserNames) -> set[str]:
    """Names that are the page's sources, not its subjects."""
    sources = {e.name for e in entities if credits.names_source(e.start, e.end, e.type)}
    headlined = {e.name for e in entities if e.start in headline}
    outlets = {e.name for e in entities if e.type != "person" and is_outlet(e.name)}
    return {name for name in sources | (outlets - headlined) if not users.get(name)}


def _mentions(text: str, spans: list[tuple[int, int]], entities: list[Entity], assets: Assets) -> Iterator[Mention]:
    starts, seen = [start for start, _ in spans], set()
    for entity in entities:
        number = bisect_right(starts, entity.start) - 1
        start, end = spans[number]
        identity = identify(entity.name, entity.type, assets)
        if identity and entity.end <= end and (number, identity.name) not in seen:
            seen.add((number, identity.name))
            yield Mention(number, *identity, entity.text, entity.start - start, text[start:end])


def _summary(text: str, spans: list[tuple[int, int]]) -> str:
    """The opening sentences. Lines that do not end as sentences do are dates, captions or headings."""
    summary = ""
    for start, end in spans:
        if text[end - 1] in "。！？.!?”" and end - start > 8 and not CAPTION.search(text[start:end]):
            summary += " " * (summary[-1:] in (".", "!", "?")) + text[start:end]
        if len(summary) > SUMMARY_LENGTH // 3:
            break
    return summary if len(summary) <= SUMMARY_LENGTH else summary[: SUMMARY_LENGTH - 1] + "…"


def _as_written(keyword: str, text: str) -> str:
    """Keywords come in lower case, and names do not."""
    lowered = text.lower()
    at = lowered.find(keyword) if keyword != keyword.upper() and len(lowered) == len(text) else -1
    return keyword if at < 0 else text[at : at + len(keyword)]
