import math

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from weblode.pipelines.recommend.batch.ranking import topics
from weblode.pipelines.recommend.batch.ranking.accuracy import HeldOut, Trial
from weblode.pipelines.recommend.batch.ranking.arrays import best_columns, cells, heaviest, sparse_products
from weblode.pipelines.recommend.batch.ranking.blend import WEIGHTS, Blend, Factors
from weblode.pipelines.recommend.batch.ranking.library import Library
from weblode.pipelines.recommend.batch.ranking.rankers import KeywordModel, Popularity
from weblode.pipelines.recommend.batch.ranking.similar import Similarity

TEXT, NUMBER = pa.string(), pa.float64()
LIST, FLAG = pa.list_(TEXT), pa.bool_()
NO_VISITS = pa.schema({"visitor_id": TEXT, "item_id": TEXT}).empty_table()


def table(rows, **types):
    return pa.Table.from_pylist([dict(zip(types, row, strict=True)) for row in rows], pa.schema(types))


def rankers(items, read=(), models=(), gone="", words=()):
    """Items and keywords are single letters, or lists. Every item has the `words`. ALS is left at zero."""
    items = [(item, list(keywords), item not in gone, words, [], False, False) for item, keywords in items.items()]
    models = table(models, user_id=TEXT, keyword=TEXT, weight=NUMBER, action=TEXT)
    library = Library.of(
        table(
            items,
            item_id=TEXT,
            keywords=LIST,
            available=FLAG,
            words=LIST,
            sensitive_keywords=LIST,
            blocked=FLAG,
            sensitive=FLAG,
        ),
        table([(user, item, 0.8) for user, item in read], user_id=TEXT, item_id=TEXT, strength=NUMBER),
        models["user_id"],
    )
    factors = Factors(*(np.zeros((count, 2), np.float32) for count in library.liked.shape))
    return (
        Blend(library, models, factors, topics.Topics.of(library)),
        KeywordModel(library, models),
        Popularity(library),
    )


def list_of(ranker, user, *columns):
    rows = ranker.lists(np.array([ranker.library.users.index(user).as_py()])).to_pylist()
    return [tuple(row[name] for name in ("item_id", *columns)) for row in rows]


def test_the_keyword_model_is_uk_times_ik():
    models = [("u", "x", 1.0, "declare"), ("u", "y", 0.5, "view")]
    _, by_keywords, _ = rankers({"A": "yx", "B": "pqx", "C": "pqrx", "D": "y"}, models=models)
    assert list_of(by_keywords, "u", "score", "because") == [
        ("A", 1.3, "Matches your interest in x, y"),  # 0.5 × 1.0 + 1.0 × 0.8
        ("B", 0.6, "Matches your interest in x"),
        ("D", 0.5, "Matches your interest in y"),
    ]


def test_the_blend_offers_an_unread_new_item_and_gives_each_item_its_reason():
    items = {"A": "x", "B": "p", "N": "pqrx", "P": "s", "Z": ""}
    blend, *_ = rankers(items, ["uA", "vA", "vB", "tA", "tB", "wP"])
    assert list_of(blend, "u")[:2] == [("N",), ("B",)]
    assert dict(list_of(blend, "u", "because")) == {
        "N": "Matches your interest in x",
        "B": "Chosen by readers like you",
        "P": "Popular in the repository",
        "Z": "Not yet read by anyone",
    }


def test_one_other_readers_choice_neither_leads_a_list_nor_is_named_as_one():
    """Of B and C, only C is read by someone who shares an item with u, and ALS has seen that."""
    blend, *_ = rankers({"A": "x", "B": "p", "C": "q"}, ["uA", "vA", "vC", "wB"])
    blend.factors.users[:2] = blend.factors.items[[0, 2]] = 1
    (_, *of_b), (_, *of_c) = list_of(blend, "u", "score", "because")
    assert of_b == of_c and of_c[1] == "Popular in the repository"


def test_topics_bring_what_readers_of_a_subject_read_but_only_among_many_readers(monkeypatch):
    """Whoever reads of `a` also reads of `b`, and likewise `y` and `z`. Both new items share only `k` with u's."""
    items = {f"{subject}{n}": subject for subject in "abyz" for n in range(20)} | {"own": "ak", "M": "zk", "N": "bk"}
    read = [(f"{pair}{n}", f"{subject}{n}") for pair in ("ab", "yz") for subject in pair for n in range(20)]
    read.append(("u", "own"))

    def scores():
        found = dict(list_of(rankers(items, read, gone=[f"a{n}" for n in range(20)])[0], "u", "score"))
        return found["M"], found["N"]

    assert len(set(scores())) == 1
    monkeypatch.setattr(topics, "FEWEST_TOPICS", 2)
    monkeypatch.setattr(topics, "MOST_TOPICS", 2)
    other_subject, same_subject = scores()
    assert same_subject > other_subject + 1


def test_an_item_that_few_have_read_says_more_of_its_reader_than_one_that_many_have():
    items = {"famous": "x", "rare": "y", "A": "x", "B": "y"}
    blend, *_ = rankers(items, [("u", "rare"), *((user, "famous") for user in "uvwt")])
    assert list_of(blend, "u") == [("B",), ("A",)]


@pytest.mark.parametrize(
    ("shared", "named"),
    [
        ("learning, machine learning, machine, ethics, law, art", "machine learning, ethics, law"),
        ("food policies, policy, networks, network", "food policies, networks"),
        ("学习, 机器学习, 机器, 算法", "机器学习, 算法"),
        ("art, artificial life, particle", "art, artificial life, particle"),
        ("covid, covid-19, c++, c", "covid-19, c++, c"),
    ],
)
def test_a_reason_names_no_fragment_of_another_keyword(shared, named):
    terms = shared.split(", ")
    blend, *_ = rankers({"read": terms, "A": terms}, [("u", "read")])
    assert list_of(blend, "u", "because") == [("A", f"Matches your interest in {named}")]


def test_a_reason_names_words_only_where_no_keyword_is_shared():
    items = {"read": ["深度学习", "操作系统"], "A": ["深度学习", "推荐系统"], "B": ["生态系统"]}
    blend, *_ = rankers(items, [("u", "read")], words=["系统"])
    assert list_of(blend, "u", "because") == [
        ("A", "Matches your interest in 深度学习"),
        ("B", "Matches your interest in 系统"),
    ]


def test_a_list_varies_in_subject():
    blend, *_ = rankers(
        {"read": "xy"} | {f"A{n}": "xy" for n in range(25)} | {f"B{n}": "yx" for n in range(25)}, [("u", "read")]
    )
    subjects = [item[0] for (item,) in list_of(blend, "u")]
    assert subjects[0] == "A" and subjects.count("B") >= 7


def test_a_declared_interest_leads_a_newcomers_list():
    blend, *_ = rankers({"A": "x", "B": "y"}, ["vA", "wA"], [("u", "y", 1.0, "declare")])
    assert list_of(blend, "u") == [("B",), ("A",)]


@given(
    st.dictionaries(st.sampled_from("ABCDEF"), st.lists(st.sampled_from("pqrs"), unique=True), min_size=1),
    st.sets(st.tuples(st.sampled_from("uv"), st.sampled_from("ABCDEF"))),
    st.sets(st.sampled_from("ABCDEF")),
)
def test_nothing_gone_or_read_is_ever_offered_and_the_order_of_rows_is_nothing(items, read, gone):
    models, allowed = [("u", "p", 1.0, "declare")], {i for i in items if i not in gone and ("u", i) not in read}
    blend, by_keywords, popularity = rankers(items, sorted(read), models, gone)
    assert {item for (item,) in list_of(blend, "u")} == {item for (item,) in list_of(popularity, "u")} == allowed
    assert {item for (item,) in list_of(by_keywords, "u")} <= allowed
    backwards, *_ = rankers(dict(reversed(items.items())), sorted(read, reverse=True), models, gone)
    assert list_of(backwards, "u", "score", "because") == list_of(blend, "u", "score", "because")
    for row in Similarity(blend.library, NO_VISITS).lists(np.arange(len(items))).to_pylist():
        assert row["similar_id"] not in {row["item_id"], *gone}


@pytest.mark.parametrize(
    ("read", "scores"), [(["uA", "uC"], {"B": 1}), (["uA", "uC", "vA", "vC"], {"B": 1, "C": 2 / 5 / 2**0.5})]
)
def test_items_are_similar_by_keywords_or_by_readers_but_never_by_one(read, scores):
    blend, *_ = rankers({"A": "x", "B": "x", "C": "y", "D": "z"}, read)
    similar = Similarity(blend.library, NO_VISITS).lists(np.array([0])).to_pylist()
    assert {row["similar_id"]: row["score"] for row in similar} == pytest.approx(scores, abs=1e-4)


@given(st.integers(0, 99), st.integers(1, 3000), st.integers(1, 20), st.sampled_from([2, 1000]))
def test_the_quick_selections_agree_with_sorting(seed, width, most, levels):
    chance = np.random.default_rng(seed)
    scores = chance.integers(levels, size=(3, width)).astype(np.float32)
    best = np.argsort(-scores, axis=1, kind="stable")[:, :most]
    values = np.take_along_axis(scores, best, axis=1)
    columns, found = best_columns(csr_array(scores), most)
    assert (columns[np.isfinite(found)] == best[values > 0]).all()
    assert (cells(csr_array(scores), best) == values).all()
    numbers = chance.integers(3, size=(3, 2))
    found = sparse_products(csr_array(scores % 3), numbers, csr_array(scores % 2))
    assert (found == np.take_along_axis(scores % 2 @ (scores % 3).T, numbers, axis=1)).all()
    kept = np.zeros_like(scores)
    np.put_along_axis(kept, best, values, axis=1)
    assert (heaviest(csr_array(scores), most).toarray() == kept).all()


def test_accuracy_on_paper():
    blend, *_ = rankers(dict.fromkeys("ABCD", ""), ["uD", "vC"])
    held_out = HeldOut(blend.library, csr_array([[0, 1, 1, 0], [1, 0, 0, 0]]))
    lists = np.array([[0, -1, 1], [-1, -1, -1]])  # u finds one of two, at rank 3; v has no list
    ndcg = 0.5 / (1 + 1 / math.log2(3)) / 2
    assert held_out.accuracy(lists) == pytest.approx((1 / 20 / 2, 1 / 2 / 2, ndcg, 2 / 4, 1 / 2))


@pytest.mark.parametrize(("readers", "is_fitted"), [(50, False), (300, True)])
def test_weights_are_fitted_where_enough_readers_want_what_the_shipped_ones_miss(readers, is_fitted):
    """Everyone goes on to one popular item, which shares nothing with what they read."""
    items = {f"{subject}{n}": subject for subject in "abc" for n in range(30)} | {"popular": "z"}
    read = [(f"u{n}", f"{'abc'[n % 3]}0") for n in range(readers)] + [(f"v{n}", "popular") for n in range(5)]
    blend, by_keywords, _ = rankers(items, read)
    wanted = np.zeros(blend.library.seen.shape)
    wanted[:readers, -1] = 1
    held_out = HeldOut(blend.library, csr_array(wanted))
    scores, weights = held_out.compare(held_out.trial(blend, by_keywords))
    in_shares = Trial.joined([held_out.trial(blend, by_keywords, share, 3) for share in range(3)])
    assert held_out.compare(in_shares) == (scores, weights)
    assert scores["blend"] == held_out.accuracy(held_out.lists_of(blend))
    assert bool(weights) == ("fitted" in scores) == is_fitted
    if is_fitted:
        assert (scores["fitted"].recall, scores["blend"].recall) == (1, 0) and weights.keys() == WEIGHTS.keys()
