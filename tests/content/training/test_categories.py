import json

import pytest

from tests.content.language.categories.lists import evenly, with_taxonomy
from weblode.base.assets import Assets
from weblode.base.errors import WeblodeError
from weblode.base.formats.json_lines import read_json_lines
from weblode.content.language.categories.categorize import categorize
from weblode.content.language.categories.classifier import MODEL, Classifier
from weblode.content.language.categories.features import TOPIC_WORDS
from weblode.content.language.categories.taxonomy import key_of, shipped_taxonomy
from weblode.content.language.keywords.extract import extract_keywords
from weblode.content.language.sections import read_sections
from weblode.content.training.article_labels import labelled_articles
from weblode.content.training.categories import TNEWS, adapt, train
from weblode.content.training.split import is_held_out

SHOP = [
    {"keywords": ["中超", "球衣"], "category": "Fan goods"},
    {"keywords": "围巾，队徽", "category": "Fan goods"},
    {"keywords": ["扳手", "螺丝"], "category": "五金/手动"},
    {"keywords": ["电钻", "角磨机"], "category": "五金/电动"},
    {"keywords": [], "category": "五金"},
]


@pytest.fixture
def trained(tmp_path):
    def run(rows, assets=None, how=train):
        path = tmp_path / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return how(path, assets or Assets())

    return run


def test_the_users_own_labels_are_the_answer(trained):
    result = trained(SHOP)
    assert (result.rows, result.scores) == (4, [])
    goods, tools = categorize([evenly("中超 队徽"), evenly("冲击电钻")], Assets("shop", result.files))
    assert goods[0][0] == "Fan goods"
    assert [name for name, _ in tools[:2]] == ["五金", "五金/电动"]


def test_the_users_taxonomy_still_decides_its_keywords(trained):
    assets = with_taxonomy("五金/手动: 球衣", **trained(SHOP).files)
    assert categorize([evenly("球衣")], assets) == [[("五金", 1.0), ("五金/手动", 1.0)]]


def test_the_same_rows_give_the_same_file(trained):
    assert trained(SHOP).files == trained(SHOP).files


def test_training_scores_the_new_model_and_replaces_a_damaged_one(trained):
    rows = [{"keywords": [word, f"型号{n}"], "category": code} for n in range(40) for code, word in enumerate("锤锯")]
    (score,) = trained(rows, Assets("empty model", {MODEL: b""})).scores
    assert (score.new, score.current) == (1.0, 0.0)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "0 different categories"),
        (SHOP[:2], "1 different categories"),
        ([*SHOP, {"category": "五金"}], 'line 6 needs "keywords"'),
        ([{"keywords": ["锤"]}], 'line 1 needs "category"'),
        ([{"keywords": ["锤"], "category": ["五金"]}], 'line 1 needs "category"'),
    ],
)
def test_unusable_rows_are_named(trained, rows, cause):
    with pytest.raises(WeblodeError, match=cause):
        trained(rows)


def test_accuracy_on_held_out_news(trained, data):
    rows = [row for _, row in read_json_lines(data / TNEWS)]
    held = [row for row in rows if is_held_out(row["id"])]
    assets = Assets("tnews", trained([row for row in rows if not is_held_out(row["id"])]).files)
    answers = categorize([[(keyword, 1.0) for keyword in row["keywords"]] for row in held], assets)
    assert sum(found[0][0] == row["category"] for row, found in zip(held, answers, strict=True)) / len(held) >= 0.58


def test_adapting_moves_like_lists_and_keeps_the_rest(trained):
    rows = [{"keywords": ["青岚杯", "龙舟队"], "category": "文化/民俗"}]
    assets = Assets("adapted", trained(rows, how=adapt).files)
    like, *others = lists = [evenly(text) for text in ("青岚杯 龙舟队 下水", "中超 股市", "胰腺癌 脑膜炎")]
    assert categorize([like], Assets())[0][0][0] != "文化"
    adapted, *unchanged = categorize(lists, assets)
    assert [name for name, _ in adapted[:2]] == ["文化", "文化/民俗"]
    assert [dict(found) for found in unchanged] == [
        pytest.approx(dict(f), abs=0.01) for f in categorize(others, Assets())
    ]
    with pytest.raises(WeblodeError, match="Fan goods is no shipped category"):
        trained(SHOP, how=adapt)


def test_the_shipped_model_knows_the_taxonomys_categories_and_todays_news(data):
    choices = Classifier.from_bytes(Assets().read(MODEL)).choices
    assert {choice.rstrip("/") for choice in choices} == shipped_taxonomy().categories
    held = [article for article in labelled_articles(data) if is_held_out(article.id)]
    answers = categorize(extract_keywords([article.document for article in held], Assets()), Assets())
    assert sum(found[0][0] in row.categories for row, found in zip(held, answers, strict=True)) / len(held) >= 0.88


def test_a_trained_model_knows_rare_words_of_a_subject_that_its_rows_lack(trained):
    rows = [
        {"keywords": ["中超", "英超", "门将"], "category": "甲"},
        {"keywords": ["股市", "涨停", "基金"], "category": "乙"},
    ]
    words = list(read_sections(TOPIC_WORDS))
    assert {category for _, category in words} <= shipped_taxonomy().categories
    assert all(key_of(word) == word for word, _ in words)
    assets = Assets("two", trained(rows).files)
    for subject, label in (("体育/足球", "甲"), ("财经/股票", "乙")):
        answers = categorize([evenly(word) for word, category in words if category == subject], assets)
        assert sum(found[0][0] == label for found in answers) / len(answers) > 0.95
