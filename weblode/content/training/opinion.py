"""Fits the opinion model: the shipped one from its corpora, or the shipped one further on a user's rows."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.metrics import f1_score

from weblode.base.assets import Assets
from weblode.base.errors import WeblodeError
from weblode.base.formats.delimited import Column
from weblode.content.language.opinion.corrections import ENTITY, POLARITY
from weblode.content.language.opinion.encoder import ENCODER, Encoder
from weblode.content.language.opinion.fit import feature_matrix, fit_linear
from weblode.content.language.opinion.model import (
    MODEL,
    PLAUSIBLE,
    POLARITIES,
    SENTENCE,
    Model,
    Pair,
    blended,
    is_likely,
)
from weblode.content.language.opinion.network import NETWORK, Network
from weblode.content.language.opinion.polarity import opinion_model
from weblode.content.training.news_labels import LabelledSentence
from weblode.content.training.opinion_examples import (
    LabelledOpinion,
    judged_sentences,
    labelled_opinion,
    pattern_examples,
    read_passages,
    read_sentences,
)
from weblode.content.training.outcome import HeldOutScore, Trained
from weblode.content.training.rows import TEXT_NAMES, read_rows
from weblode.content.training.split import is_held_out

COLUMNS_READ = (Column("text", TEXT_NAMES), ENTITY, POLARITY)
LEAST_ROWS_TO_SCORE = 50
MOST_ROWS = 20_000  # a row that names its entity often has over a thousand features
USER_COST = 3.0  # high, so that a few rows outweigh what the shipped model believes

# Chosen on training rows that were kept back for tuning.
COST = 0.15
PATTERN_WEIGHT = 0.5  # of a sentence made from the cues, beside a labelled row's 1
NEUTRAL_WEIGHT = 0.3  # of a neutral sentence, as six in seven are
NEUTRAL_PASSAGE_WEIGHT = 0.6
NETWORKS = 2  # a third adds little, and the digest cannot afford it
PASSAGE_NETWORK_WEIGHT = 0.3  # the linear weights have the rest
LEAST_CHANCE = 0.6  # of a verdict on a sentence; four in five of those above it are right
# The encoder is slow to train, so an epoch draws every sentence with a verdict, and these shares of the others.
PLAUSIBLE_SHARE, PLAIN_SHARE = 0.6, 0.12

Examples = Sequence[LabelledOpinion]


def train(path: Path, assets: Assets) -> Trained:
    """Scores a model of four fifths of the rows on the rest, then fits the one that is saved on all of them."""
    examples = [labelled_opinion(*row) for row in read_rows(path, COLUMNS_READ)]
    if len(examples) > MOST_ROWS:
        raise WeblodeError(f"{path} has over {MOST_ROWS:,} rows. Train on a part of it.")
    if len({example.polarity for example in examples}) < 2:
        raise WeblodeError(f"{path} needs rows of at least two of {', '.join(POLARITIES)}.")
    patterns, shipped = list(pattern_examples()), opinion_model(Assets())
    rows = [*examples, *patterns]
    start = np.vstack([shipped.scores(_pairs(examples)), shipped.scores(_pairs(patterns), closely=False)])
    # Split by text, so that its other entities do not give a row's answer away.
    held = [example for example in examples if is_held_out(example.text)]
    importance = np.r_[np.ones(len(examples)), np.full(len(rows) - len(examples), PATTERN_WEIGHT)]
    scores = []
    if len(examples) >= LEAST_ROWS_TO_SCORE and 0 < len(held) < len(examples):
        without_held = _adapted(rows, importance * [not is_held_out(row.text) for row in rows], start)
        scores.append(HeldOutScore("macro-F1", len(held), macro_f1(without_held, held), _current_f1(held, assets)))
    return Trained({MODEL: _adapted(rows, importance, start).to_bytes()}, len(examples), scores)


def rebuild(data: Path) -> dict[str, bytes]:
    from weblode.content.training.networks.opinion import fit_network, network_file  # these need PyTorch
    from weblode.content.training.networks.opinion_encoder import fit_encoder

    sentences, passages = read_sentences(data, tuning=False), read_passages(data, held_out=False)
    patterns = list(pattern_examples())
    rows = [*sentences, *passages, *patterns]
    shares = np.r_[
        np.where(_labels(sentences), 1, NEUTRAL_WEIGHT),
        np.where(_labels(passages), 1, NEUTRAL_PASSAGE_WEIGHT),
        np.full(len(patterns), NEUTRAL_WEIGHT),
    ]
    file = network_file([fit_network(_pairs(rows), _labels(rows), shares, seed) for seed in range(NETWORKS)])
    tuning, network = read_sentences(data, tuning=True), Network(np.load(io.BytesIO(file)))
    model = fit_shipped(sentences, passages, tuning, network)
    encoder = fit_encoder(*encoder_sentences(data, model)).to_bytes()
    model = with_blend(model, tuning, network, Encoder(np.load(io.BytesIO(encoder))))
    return {MODEL: model.to_bytes(), NETWORK: file, ENCODER: encoder}


def fit_shipped(sentences: Examples, passages: Examples, tuning: Examples, network: Network) -> Model:
    """Sentences get calibrated chances. Passages are too few for that, and weigh the three polarities alike."""
    of_sentences = _linear(sentences, np.where(_labels(sentences), 1, NEUTRAL_WEIGHT))
    labels = _labels(passages)
    of_passages = _linear(passages, len(labels) / len(POLARITIES) / np.bincount(labels)[labels])
    first_pass = feature_matrix(_pairs(tuning)) @ of_sentences.T
    linear_weight, network_weight, *bias = _calibrate(first_pass, network.scores(_pairs(tuning)), _labels(tuning))
    return Model(
        np.stack([linear_weight * of_sentences, (1 - PASSAGE_NETWORK_WEIGHT) * of_passages]).round(3),
        np.array([[0, *bias], [0, 0, 0]]),
        np.array([network_weight, PASSAGE_NETWORK_WEIGHT]),
        np.array([LEAST_CHANCE, 0]),
        np.zeros(4),
        np.zeros_like(of_sentences),
    )


def encoder_sentences(data: Path, model: Model) -> tuple[list[LabelledSentence], np.ndarray]:
    """What the encoder learns from, and each sentence's chance to be drawn."""
    sentences = judged_sentences(data, tuning=False)
    owners = [number for number, each in enumerate(sentences) for _ in each.polarities]
    pairs = [(each.text, name) for each in sentences for name in each.polarities]
    linear = feature_matrix(pairs) @ model.weights[SENTENCE].T
    is_plausible = np.bincount(owners, linear[:, 1:].max(axis=1) > linear[:, 0] - PLAUSIBLE) > 0
    has_verdict = [set(each.polarities.values()) != {"neutral"} for each in sentences]
    shares = np.where(has_verdict, 1, np.where(is_plausible, PLAUSIBLE_SHARE, PLAIN_SHARE))
    for text, name, polarity in pattern_examples():
        start = text.index(name)
        sentences.append(LabelledSentence(text, [(start, start + len(name), "person")], {name: polarity}))
    return sentences, np.r_[shares, np.full(len(sentences) - len(shares), PATTERN_WEIGHT)]


def with_blend(model: Model, tuning: Examples, network: Network, encoder: Encoder) -> Model:
    """Calibrated on the sentences that the encoder will be given."""
    scores = feature_matrix(_pairs(tuning)) @ model.weights[SENTENCE].T + model.bias[SENTENCE]
    scores += model.network_weight[SENTENCE] * network.scores(_pairs(tuning))
    likely = list(compress(tuning, is_likely(scores)))
    return replace(model, blend=_calibrate(scores[is_likely(scores)], encoder.scores(_pairs(likely)), _labels(likely)))


def macro_f1(model: Model, examples: Examples) -> float:
    found = model.polarities(_pairs(examples))
    return float(f1_score([example.polarity for example in examples], found, average="macro"))


def _linear(examples: Examples, importance: np.ndarray) -> np.ndarray:
    rows = [*examples, *pattern_examples()]
    importance = np.r_[importance, np.full(len(rows) - len(examples), PATTERN_WEIGHT)]
    return fit_linear(_pairs(rows), _labels(rows), importance, COST)


def _calibrate(first: np.ndarray, second: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The two weights, and the bias of positive and negative, under which the labels are likeliest."""

    def loss(values: np.ndarray) -> float:
        logs = log_softmax(blended(values, first, second), axis=1)
        return -logs[np.arange(len(labels)), labels].mean()

    return minimize(loss, np.array([0.5, 0.5, 0, 0])).x


def _adapted(rows: Examples, importance: np.ndarray, start: np.ndarray) -> Model:
    """Always from the shipped model, so that training twice on one file gives one model."""
    shipped = opinion_model(Assets())
    # A name that is only part of a Latin word is never found, and its row has no finite score.
    added = fit_linear(_pairs(rows), _labels(rows), importance, USER_COST, np.nan_to_num(start, neginf=0))
    return replace(shipped, taught=added.round(3))


def _current_f1(examples: Examples, assets: Assets) -> float:
    try:
        return macro_f1(opinion_model(assets), examples)
    except WeblodeError:  # training again is how a damaged model is replaced
        return 0.0


def _pairs(examples: Examples) -> list[Pair]:
    return [(example.text, example.entity) for example in examples]


def _labels(examples: Examples) -> np.ndarray:
    return np.array([POLARITIES.index(example.polarity) for example in examples])
