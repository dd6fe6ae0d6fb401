"""Fits the news value model to model-labelled articles and made-up headlines."""

from collections.abc import Sequence
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge

from weblode.content.document import Document
from weblode.content.language.news_value import MODEL, ValueModel, value_features
from weblode.content.training.article_labels import LabelledArticle, labelled_articles

HEADLINES = Path(__file__).with_name("valued_headlines.txt")
HEADLINE_WEIGHT = 0.25  # beside a real article's 1; chosen by training on one year's days and scoring the other's
MADE_UP = "made up"  # a feature that takes up the headlines' higher mean, and is then dropped
MIN_EXAMPLES = 2  # that have a word; the weight of a rarer one only recalls its example


def rebuild(data: Path) -> dict[str, bytes]:
    return {MODEL: fit(labelled_articles(data)).to_bytes()}


def fit(articles: Sequence[LabelledArticle]) -> ValueModel:
    lines = [line.split(" ", 1) for line in HEADLINES.read_text(encoding="utf-8").splitlines() if line[0] != "#"]
    rows = [(value_features(Document(text, text)) | {MADE_UP: 1}, int(value), HEADLINE_WEIGHT) for value, text in lines]
    rows += [(value_features(each.document), each.value, 1) for each in articles if each.value is not None]
    described, values, shares = zip(*rows, strict=True)
    vectorizer = DictVectorizer()
    features = vectorizer.fit_transform(described)
    common = (features != 0).sum(0).A1 >= MIN_EXAMPLES
    ridge = Ridge().fit(features[:, common], values, shares)
    weights = dict(zip(vectorizer.get_feature_names_out()[common], ridge.coef_.tolist(), strict=True))
    del weights[MADE_UP]
    return ValueModel(weights, float(ridge.intercept_))
