import json

import pytest

from weblode.base.assets import Assets
from weblode.base.errors import WeblodeError
from weblode.content.language.opinion.polarity import opinion_model, polarities
from weblode.content.training.opinion import macro_f1, train
from weblode.content.training.opinion_examples import read_passages, read_sentences

GOOD = {"text": "青禾很好", "entity": "青禾", "polarity": "positive"}


def write(folder, rows):
    path = folder / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_learns_the_users_own_words(tmp_path):
    slang = {"Positive": "这回又开了三盏灯", "negative": "这回又开了两扇窗", "neutral": "周末照常营业"}
    rows = [
        {"text": f"第{number}号店{words}。", "entity": f"第{number}号店", "polarity": polarity}
        for number in range(60)
        for polarity, words in slang.items()
    ]
    trained = train(write(tmp_path, rows), Assets())
    [score] = trained.scores
    assert score.new == 1 > score.current
    pairs = [(f"青禾{words}。", "青禾") for words in slang.values()]
    assert polarities(pairs, Assets("slang", trained.files)) == ["positive", "negative", "neutral"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (GOOD | {"text": None}, 'line 2 needs "text"'),
        (GOOD | {"entity": "白石"}, "line 2: the text does not name '白石'"),
        (GOOD | {"polarity": 1}, 'line 2: "polarity" is 1'),
        (GOOD, "at least two"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, bad, message):
    with pytest.raises(WeblodeError, match=message):
        train(write(tmp_path, [GOOD, bad]), Assets())


def test_a_few_rows_are_learned_and_the_rest_is_kept(tmp_path):
    rows = [
        {"text": "青禾这回真是绝绝子。", "entity": "青禾", "polarity": "正面"},
        {"text": "青禾又在摆烂。", "entity": "青禾", "polarity": "负面"},
    ]
    trained = train(write(tmp_path, rows * 3), Assets())
    texts = ["青禾这回真是绝绝子。", "青禾又在摆烂。", "青禾因涉嫌造假被立案调查。", "青禾将于周五召开会议。"]
    found = polarities([(text, "青禾") for text in texts], Assets("few", trained.files))
    assert found == ["positive", "negative", "negative", "neutral"]


def test_the_shipped_model_on_held_out_passages(data):
    assert macro_f1(opinion_model(Assets()), read_passages(data, held_out=True)) >= 0.65


@pytest.mark.parametrize(("closely", "step", "recall"), [(False, 1, 0.25), (True, 8, 0.35)])
def test_most_verdicts_on_news_are_right(data, closely, step, recall):
    rows = read_sentences(data, tuning=True)[::step]
    found = polarities([(row.text, row.entity) for row in rows], Assets(), closely=closely)
    right = [verdict == row.polarity for verdict, row in zip(found, rows, strict=True) if verdict != "neutral"]
    assert sum(right) > 0.75 * len(right)
    assert sum(right) > recall * sum(row.polarity != "neutral" for row in rows)
