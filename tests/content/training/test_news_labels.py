import csv
from collections import defaultdict
from itertools import pairwise

import pytest

from weblode.base.formats.json_lines import read_json_lines
from weblode.content.training.news_labels import LABELS, OPINION_LABELS, OTHERS, labelled_sentences, read_articles
from weblode.content.training.split import is_held_out

pytestmark = pytest.mark.parametrize("file", [LABELS, OPINION_LABELS], ids=["news", "opinion"])


def rows_of(file):
    return csv.DictReader(file.read_text().splitlines(), delimiter="\t")


def test_every_name_lies_in_its_sentence_and_no_tuning_sentence_is_trained_on(data, file):
    fitted, tuning = (
        list(labelled_sentences(data, tuning=False, file=file)),
        list(labelled_sentences(data, tuning=True)),
    )
    for text, spans, _ in fitted + tuning:
        bounds = [0, *(bound for start, end, _ in spans for bound in (start, end)), len(text)]
        assert text and all(first <= second for first, second in pairwise(bounds))
    assert tuning and not {sentence.text for sentence in fitted} & {sentence.text for sentence in tuning}


def test_no_held_out_row_of_a_corpus_has_labels(data, file):
    labelled = {row["id"] for row in rows_of(file)}
    assert not [row["id"] for row in read_articles(data, OTHERS) if row["id"] in labelled and is_held_out(row["id"])]


@pytest.mark.parametrize("scored", ["entities", "opinion"])
def test_no_labelled_sentence_overlaps_a_scored_passage(data, file, scored):
    labelled = defaultdict(list)
    for row in rows_of(file):
        labelled[row["id"]].append((int(row["start"]), int(row["end"])))
    for _, row in read_json_lines(data / f"today/{scored}.jsonl"):
        assert not any(start < row["end"] and row["start"] < end for start, end in labelled[row["id"]]), row["id"]
