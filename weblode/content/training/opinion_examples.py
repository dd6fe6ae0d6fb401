"""Pairs of text and entity with their polarity: a user's rows, the corpora, and sentences made from the cues."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from weblode.base.errors import WeblodeError
from weblode.base.formats.json_lines import read_json_lines
from weblode.content.language.entities.known import ORDINARY, known_names
from weblode.content.language.opinion.corrections import parse_polarity
from weblode.content.language.opinion.features import CUES
from weblode.content.language.script import simplified
from weblode.content.language.sections import read_sections
from weblode.content.training.news_labels import LABELS, OPINION_LABELS, LabelledSentence, labelled_sentences
from weblode.content.training.split import is_held_out

SOHU = "opinion/sohu2022.jsonl.gz"

# By section of the cues: short sentences about an entity (@) with a cue (#), and their polarity. The corpora
# have too few negations, and too few plain sentences, to fix what one cue is worth.
_PATTERNS = {
    "praise": {"positive": "@的表现# @十分# #的@ 大家都觉得@# @上场了，非常# @去年#", "negative": "@并不# @一点也不#"},
    "blame": {
        "negative": "@的做法# @被指# #的@ 有人说@# @出面了，实在# @去年#",
        "neutral": "@没有# @并未# @表示，对方#",
    },
    "lauds": {"positive": "网友#@ @受到#", "neutral": "@#了对方", "negative": "观众不#@"},
    "attacks": {"negative": "网友#@ @遭到# @被#", "neutral": "@#了对方 @没有被#"},
    "beats": {"positive": "@#对手 @昨晚以3比1#了卫冕冠军", "negative": "对手#@ 卫冕冠军昨晚以3比1#了@"},
    "loses": {"positive": "对手#@ 东道主在首轮比赛中#@", "negative": "@#对手 @在首轮比赛中#东道主"},
    "says": {"neutral": "@#，会议下周举行 据@# 他在@#，双方将继续沟通 @方面#，新品将于下月发布 记者从@# 编辑：@ 图为@"},
}
_PATTERN_REPEATS = 40


class LabelledOpinion(NamedTuple):
    text: str
    entity: str
    polarity: str


def labelled_opinion(row: dict[str, Any], where: str) -> LabelledOpinion:
    text, entity = row.get("text"), row.get("entity")
    if not isinstance(text, str) or not isinstance(entity, str) or not entity.strip():
        raise WeblodeError(f'{where} needs "text" and "entity", both strings.')
    example = LabelledOpinion(simplified(text), simplified(entity).strip(), parse_polarity(row.get("polarity"), where))
    if example.entity.lower() not in example.text.lower():
        raise WeblodeError(f"{where}: the text does not name {entity!r}. Give the entity as the text spells it.")
    return example


def read_passages(data: Path, *, held_out: bool) -> list[LabelledOpinion]:
    rows = read_json_lines(data / SOHU)
    return [labelled_opinion(row, f"{SOHU}, line {n}") for n, row in rows if is_held_out(row["id"]) == held_out]


def judged_sentences(data: Path, *, tuning: bool) -> list[LabelledSentence]:
    files = LABELS, OPINION_LABELS
    return [each for file in files for each in labelled_sentences(data, tuning=tuning, file=file) if each.spans]


def read_sentences(data: Path, *, tuning: bool) -> list[LabelledOpinion]:
    sentences = judged_sentences(data, tuning=tuning)
    return [LabelledOpinion(each.text, *judged) for each in sentences for judged in each.polarities.items()]


def pattern_examples() -> Iterator[LabelledOpinion]:
    chance, cues = Random(0), list(read_sections(CUES))
    names = [name for name, section in known_names().sections.items() if section != ORDINARY and len(name) > 1]
    for section, by_polarity in _PATTERNS.items():
        choices = [cue for cue, its_section in cues if its_section == section]
        for polarity, patterns in by_polarity.items():
            for pattern in patterns.split() * _PATTERN_REPEATS:
                name = chance.choice(names)
                yield LabelledOpinion(
                    pattern.replace("#", chance.choice(choices)).replace("@", name) + "。", name, polarity
                )
