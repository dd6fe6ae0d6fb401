import json

from weblode.base.formats.json_lines import read_json_lines
from weblode.content.training.article_labels import labelled_articles


def test_no_article_is_labelled_with_what_it_is_scored_on(data):
    labelled = labelled_articles(data)
    topics = {row["id"] for _, row in read_json_lines(data / "today/topics.jsonl")}
    days = json.loads((data / "today/events.json").read_text(encoding="utf-8"))
    ranked = {id for day in days for event in day["events"] for id in event["ids"]}
    assert labelled and topics and ranked
    assert not topics & {article.id for article in labelled}
    assert not ranked & {article.id for article in labelled if article.value is not None}
