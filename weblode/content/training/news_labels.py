"""Model-labelled sentences of the news corpora: their names, and the polarity toward each.

news_labels.tsv holds no text. A row has an article's id, a sentence's offsets in it, and names such as `4:7O+`:
offsets in the sentence, P, O or L for a person, organization or place, and + or - unless the polarity is neutral.
For these offsets, an article's headline is the line after its text.

opinion_labels.tsv is alike, but its names are those that the entity model found, so only opinion learns from it.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from weblode.base.formats.json_lines import read_json_lines
from weblode.content.language.entities.entity import Span
from weblode.content.language.script import simplified
from weblode.content.training.split import is_for_tuning

LABELS = Path(__file__).with_suffix(".tsv")
OPINION_LABELS = LABELS.with_name("opinion_labels.tsv")
NEWS = ("news/feeds2026.jsonl.gz", "news/chinanews2020.jsonl.gz")
OTHERS = ("opinion/finance.jsonl.gz", "opinion/sohu2022.jsonl.gz")  # only their training rows have labels
_NAME = re.compile(r"(\d+):(\d+)([POL])([+-]?)")
_TYPES = {"P": "person", "O": "organization", "L": "place"}
_POLARITIES = {"": "neutral", "+": "positive", "-": "negative"}


class LabelledSentence(NamedTuple):
    text: str  # in simplified script
    spans: list[Span]
    polarities: dict[str, str]  # by name


def read_articles(data: Path, corpora: Sequence[str] = NEWS) -> Iterator[dict[str, Any]]:
    return (row for name in corpora for _, row in read_json_lines(data / name))


def labelled_sentences(data: Path, *, tuning: bool, file: Path = LABELS) -> Iterator[LabelledSentence]:
    """Those of the articles that are kept for tuning, or those of all the others."""
    texts = {row["id"]: f"{row['text']}\n{row.get('title', '')}" for row in read_articles(data, NEWS + OTHERS)}
    for_tuning = {row["id"] for row in read_articles(data) if is_for_tuning(row["id"])}
    for row in csv.DictReader(file.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        if (row["id"] in for_tuning) == tuning:
            text = simplified(texts[row["id"]][int(row["start"]) : int(row["end"])])
            names = [(int(start), int(end), kind, sign) for start, end, kind, sign in _NAME.findall(row["names"])]
            yield LabelledSentence(
                text,
                [(start, end, _TYPES[kind]) for start, end, kind, _ in names],
                {text[start:end]: _POLARITIES[sign] for start, end, _, sign in names},
            )
