"""Fits the categories classifier: to a user's labelled keyword lists, or to the shipped taxonomy."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.svm import LinearSVC

from weblode.base.assets import Assets
from weblode.base.errors import WeblodeError
from weblode.base.formats.delimited import Column
from weblode.base.formats.json_lines import read_json_lines
from weblode.base.progress import counted
from weblode.content.language.categories.categorize import categorize, keyed
from weblode.content.language.categories.classifier import MODEL, Classifier
from weblode.content.language.categories.features import BUCKETS, list_features, list_meanings
from weblode.content.language.categories.taxonomy import lineage, parent_of, shipped_taxonomy
from weblode.content.language.categories.taxonomy_file import DEEPEST
from weblode.content.language.keywords.extract import extract_keywords
from weblode.content.training.article_labels import LabelledArticle, labelled_articles
from weblode.content.training.outcome import HeldOutScore, Trained
from weblode.content.training.rows import KEYWORDS, listed_words, read_rows
from weblode.content.training.split import is_held_out

COLUMNS_READ = (KEYWORDS, Column("category", ("label", "分类", "类别", "类目")))
TNEWS = "categories/tnews.jsonl.gz"
TNEWS_CHANNELS = {"股票": "财经/股票", "故事": "情感"}  # its other channels have the taxonomy's names

# Chosen by five-fold cross-validation on the training rows of TNEWS.
COST = 0.3
BAYES_SHARE = 0.5
BAYES_SMOOTHING = 0.2
MEANING_SHARE, MEANING_PENALTY = 2.5, 3.0  # of a ridge regression on the word vectors
SHARPNESS = 2.2  # turns scores into log-odds
LEAST_WEIGHT = 0.04  # smaller weights are most of the file and change few answers
LEAST_ROWS_TO_SCORE = 50
MOST_CATEGORIES = 2_000
MOST_KEYWORDS = 500_000  # in all rows; training takes about 2.4 KB of memory for each
BARE_KEYWORD_COUNTS = 3  # as this many lists
ARTICLE_COUNTS = 16  # likewise; chosen by cross-validation on the model-labelled articles
ADAPTING_STEPS, ADAPTING_RATE = 20, 1.0  # set by judgement: enough to turn a sure answer


class LabelledKeywordList(NamedTuple):
    keywords: list[tuple[str, float]]
    category: str


def train(path: Path, assets: Assets) -> Trained:
    """A model whose categories are the rows' labels."""
    examples = _examples(path)
    count = len({example.category for example in examples})
    if not 2 <= count <= MOST_CATEGORIES:
        raise WeblodeError(
            f"{path} has keywords for {count:,} different categories. Training needs 2 to {MOST_CATEGORIES:,}."
        )
    return _trained(examples, fit, assets)


def adapt(path: Path, assets: Assets) -> Trained:
    """The shipped model, moved toward the rows."""
    examples = _examples(path)
    if not examples:
        raise WeblodeError(
            f"{path} has no row with keywords, so there is nothing to learn from. "
            "Give each row keywords and a category."
        )
    if unknown := {example.category for example in examples} - shipped_taxonomy().categories:
        raise WeblodeError(f"{path}: {min(unknown)} is no shipped category. Correct it, or train without --adapt.")
    return _trained(examples, _adapted, assets)


def _examples(path: Path) -> list[LabelledKeywordList]:
    examples = [_example(*row) for row in read_rows(path, COLUMNS_READ)]
    examples = [example for example in examples if example.keywords]
    if sum(len(example.keywords) for example in examples) > MOST_KEYWORDS:
        raise WeblodeError(f"{path} has over {MOST_KEYWORDS:,} keywords in all. Train on a part of it.")
    return examples


def _trained(
    examples: list[LabelledKeywordList], fit: Callable[[Sequence[LabelledKeywordList]], Classifier], assets: Assets
) -> Trained:
    """Scores a model of four fifths of the rows on the rest, then fits the one that is saved on all of them."""
    kept: list[LabelledKeywordList] = []
    held: list[LabelledKeywordList] = []
    for example in examples:  # split by content, so that a repeated list is not on both sides
        (held if is_held_out(" ".join(key for key, _ in example.keywords)) else kept).append(example)
    scores = []
    if len(examples) >= LEAST_ROWS_TO_SCORE and kept and held:
        new = accuracy(held, serving(fit(kept)))
        scores.append(HeldOutScore("accuracy", len(held), new, _current_accuracy(held, assets)))
    return Trained({MODEL: fit(examples).to_bytes()}, len(examples), scores)


def rebuild(data: Path) -> dict[str, bytes]:
    rows = [row for _, row in read_json_lines(data / TNEWS) if not is_held_out(row["id"])]
    articles = [article for article in labelled_articles(data) if not is_held_out(article.id)]
    return {MODEL: fit_shipped([_example(row, TNEWS) for row in rows], articles).to_bytes()}


def fit_shipped(tnews: Sequence[LabelledKeywordList], articles: Sequence[LabelledArticle]) -> Classifier:
    extracted = extract_keywords([article.document for article in articles], Assets())
    news = [
        _filed_below(keyed(found), article.categories[0]) for found, article in zip(extracted, articles, strict=True)
    ]
    hinted = [*map(_refiled, tnews), *_made_up_lists(tnews), *news]
    # The taxonomy's hints give its own keywords away, so those are also shown without: their characters must do.
    bare = [LabelledKeywordList([(key, 1.0)], found[0]) for key, found in sorted(shipped_taxonomy().places.items())]
    features = [list_features([row.keywords for row in hinted]), list_features([row.keywords for row in bare], 0)]
    counts = np.repeat([1, ARTICLE_COUNTS, BARE_KEYWORD_COUNTS], [len(hinted) - len(news), len(news), len(bare)])
    return replace(_fit(vstack(features, "csr"), hinted + bare, counts), keeps_taxonomy=True)


def serving(classifier: Classifier) -> Assets:
    """Assets as they are once this model is saved in an empty home."""
    model = classifier.to_bytes()
    return Assets(hashlib.sha256(model).hexdigest(), {MODEL: model})


def accuracy(examples: Sequence[LabelledKeywordList], assets: Assets) -> float:
    """The share of lists whose first answer is their top-level category."""
    answers = categorize([example.keywords for example in examples], assets)
    right = [
        found[0][0] == lineage(example.category)[0] for example, found in zip(examples, answers, strict=True) if found
    ]
    return sum(right) / len(examples)


def fit(examples: Sequence[LabelledKeywordList]) -> Classifier:
    features = list_features([example.keywords for example in examples])
    return _fit(features, examples, np.ones(len(examples)))


def _adapted(examples: Sequence[LabelledKeywordList]) -> Classifier:
    """Gradient descent on the log loss, from the shipped weights. Only those of the rows' own features move."""
    model, lists = Classifier.from_bytes(Assets().read(MODEL)), [example.keywords for example in examples]
    features, meanings = list_features(lists), list_meanings(lists)
    wanted = np.array([np.isin(model.choices, lineage(example.category)) for example in examples])
    competes = np.array([np.isin(model.parents, ["", *lineage(example.category)[:-1]]) for example in examples])
    parent_columns = [model.choices.index(parent) if parent else -1 for parent in model.parents]
    # Rows that share features would take the same step many times over.
    steps = features.multiply(ADAPTING_RATE / (features @ features.sum(0))[:, None]).T.tocsr()
    for _ in counted(range(ADAPTING_STEPS), "adapting", "steps"):
        chances = np.pad(model.probabilities(features, meanings), ((0, 0), (0, 1)), constant_values=1)
        errors = (wanted - chances[:, :-1] / (chances[:, parent_columns] + 1e-12)) * competes
        errors[np.abs(errors) < LEAST_WEIGHT] = 0
        model = replace(model, weights=model.weights + steps @ csr_array(errors))
    return model


def _fit(features: csr_array, examples: Sequence[LabelledKeywordList], counts: np.ndarray) -> Classifier:
    """Each category against its siblings: an SVM, plus naive Bayes for rare words and a regression on the meaning."""
    categories, meanings = [row.category for row in examples], list_meanings([row.keywords for row in examples])
    parents = {parent_of(name) for category in categories for name in lineage(category)}
    members: dict[str, list[int]] = defaultdict(list)
    for number, category in enumerate(categories):
        for choice in lineage(category + "/" if category in parents else category):
            members[choice].append(number)
    choices = sorted(members)
    bias = np.zeros(len(choices), np.float32)
    meaning = np.zeros((meanings.shape[1], len(choices)), np.float32)
    buckets, columns, values = [np.empty(0, int)], [np.empty(0, int)], [np.empty(0)]
    for parent in counted(sorted(parents), "fitting", "branches"):
        children = [column for column, choice in enumerate(choices) if parent_of(choice) == parent]
        if len(children) < 2:
            continue
        rows = np.array(members[parent]) if parent else np.arange(len(categories))
        used, compact = _used_columns(features[rows])
        everywhere = counts[rows] @ compact + BAYES_SMOOTHING
        weighed = meanings[rows].T * counts[rows]
        ridge = np.linalg.solve(weighed @ meanings[rows] + MEANING_PENALTY * np.eye(len(weighed)), weighed)
        for column in children:
            inside = np.isin(rows, members[choices[column]])
            machine = LinearSVC(C=COST, dual=True, tol=0.01, random_state=0)
            machine.fit(compact, inside, counts[rows])
            bayes = np.log(everywhere / (everywhere - (counts[rows] * inside) @ compact))
            weights = (machine.coef_[0] + BAYES_SHARE * bayes) * SHARPNESS
            large = np.abs(weights) >= LEAST_WEIGHT
            buckets.append(used[large])
            values.append(weights[large])
            columns.append(np.full(large.sum(), column))
            meaning[:, column] = ridge @ inside * MEANING_SHARE
            bias[column] = machine.intercept_[0] * SHARPNESS
    cells = np.concatenate(values).astype(np.float32), (np.concatenate(buckets), np.concatenate(columns))
    return Classifier(tuple(choices), csr_array(cells, shape=(BUCKETS, len(choices))), bias, meaning)


def _used_columns(features: csr_array) -> tuple[np.ndarray, csr_array]:
    used, columns = np.unique(features.indices, return_inverse=True)
    parts = features.data.astype(float), columns.astype(np.int32), features.indptr.astype(np.int32)
    return used, csr_array(parts, shape=(features.shape[0], len(used)))


def _current_accuracy(examples: Sequence[LabelledKeywordList], assets: Assets) -> float:
    try:
        return accuracy(examples, assets)
    except WeblodeError:  # training again is how a damaged model is replaced
        return 0.0


def _example(row: dict[str, Any], where: str) -> LabelledKeywordList:
    keywords, category = listed_words(row.get("keywords"), where), row.get("category")
    names = [name.strip() for name in str(category).split("/") if name.strip()]
    if not isinstance(category, str | int) or not 0 < len(names) <= DEEPEST:
        raise WeblodeError(f'{where} needs "category", one name such as "体育" or "体育/足球".')
    return LabelledKeywordList(keyed([(keyword, 1.0) for keyword in keywords]), "/".join(names))


def _refiled(example: LabelledKeywordList) -> LabelledKeywordList:
    """TNEWS has no second level, and no channel for food, health or phones: the taxonomy's votes supply them."""
    category = TNEWS_CHANNELS.get(example.category, example.category)
    places = [place for key, _ in example.keywords for place in shipped_taxonomy().places.get(key, ())]
    tops = Counter(lineage(place)[0] for place in places)
    for top, votes in tops.most_common(1):
        if votes >= tops[lineage(category)[0]] + 2:
            category = top
    return _filed_below(example.keywords, category)


def _filed_below(keywords: list[tuple[str, float]], category: str) -> LabelledKeywordList:
    """Under the child of the category that lists most of the keywords, if any does."""
    places = (place for key, _ in keywords for place in shipped_taxonomy().places.get(key, ()))
    below = Counter(place for place in places if parent_of(place) == category)
    return LabelledKeywordList(keywords, below.most_common(1)[0][0] if below else category)


def _made_up_lists(tnews: Sequence[LabelledKeywordList]) -> list[LabelledKeywordList]:
    """Each keyword of the taxonomy with another of its branch, among words of no known subject, as on a page."""
    chance = random.Random(0)
    places = shipped_taxonomy().places
    strangers = [key for example in tnews for key, _ in example.keywords if key not in places]
    keys_of = defaultdict(list)
    for key, categories in sorted(places.items()):
        keys_of[categories[0]].append(key)
    examples = []
    for category, keys in keys_of.items():
        for key in keys:
            # A word of the parent, such as 联赛 beside 门将, must not speak against the child.
            kin = chance.choice(keys_of[chance.choice(lineage(category))])
            examples.append(
                LabelledKeywordList([(word, 1.0) for word in (key, kin, *chance.sample(strangers, 2))], category)
            )
    return examples
