"""Fits the main-text model to pages whose article text is known."""

import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from weblode.archive.records import Response, read_responses
from weblode.page.features import Layout, Matrix, Numbers
from weblode.page.main_text import MODEL_FILE, MainTextModel, Network, with_guess
from weblode.page.page import Page
from weblode.urls import site_of

UNITS = 24
EPOCHS = 12
PENALTY = 0.03
MEMBERS = 3
INNER_FOLDS = 3
_GRAM = 4
_SHORT_LINE = 12
# Lines that are all link are most of a page and rarely in doubt, so a sample of them stands for the rest.
_LINK_SAMPLING = 5


@dataclass(frozen=True)
class Example:
    site: str
    layout: Layout
    features: Matrix
    is_content: Numbers
    weights: Numbers


def rebuild(data: Path) -> dict[str, bytes]:
    examples = [example(response, label["text"]) for response, label in labelled_pages(data) if "text" in label]
    return {MODEL_FILE: fit(examples).to_bytes()}


def labelled_pages(data: Path) -> Iterator[tuple[Response, dict[str, Any]]]:
    with (data / "pages/gold.jsonl").open(encoding="utf-8") as labels:
        yield from zip(read_responses(data / "pages/pages.warc.gz"), map(json.loads, labels), strict=True)


def example(response: Response, text: str) -> Example:
    layout = Page(response.body, response.url).layout
    is_content = _content_lines(layout.lines.strings, text)
    # The score is each page's F1 over characters, so a line counts by its share of its page's article.
    weights = (layout.size / max(is_content @ layout.size, 200)) ** 0.7
    is_sampled = (layout.lines.link_share > 0.9) & (is_content == 0)
    weights[is_sampled] *= _LINK_SAMPLING * (np.arange(is_sampled.sum()) % _LINK_SAMPLING == 0)
    if layout.headline is not None:
        weights[layout.headline] = 0  # some labels include it, and some do not
    return Example(site_of(response.url), layout, layout.line_features(), is_content, weights)


def fold_of(site: str, folds: int) -> int:
    return crc32(site.encode()) % folds


def fit(examples: Sequence[Example]) -> MainTextModel:
    """The revision learns from guesses made without the page's site, which err as they will on new sites."""
    guesses = []
    revised: dict[int, Matrix] = {}
    for fold in range(INNER_FOLDS):
        others = [each for each in examples if fold_of(each.site, INNER_FOLDS) != fold]
        guesses.append(_fit_network(others, [each.features for each in others], fold))
        for number, each in enumerate(examples):
            if fold_of(each.site, INNER_FOLDS) == fold:
                revised[number] = with_guess(each.layout, each.features, guesses[-1].chances(each.features))
    features = [revised[number] for number in range(len(examples))]
    return MainTextModel(
        _averaged(guesses), _averaged([_fit_network(examples, features, seed) for seed in range(MEMBERS)])
    )


def _fit_network(examples: Sequence[Example], features: Sequence[Matrix], seed: int) -> Network:
    weights = np.concatenate([each.weights for each in examples])
    kept = weights > 0
    rows = np.concatenate(features, axis=1).T[kept]
    targets = np.concatenate([each.is_content for each in examples])[kept]
    mean = rows.mean(axis=0)
    network = MLPClassifier(
        (UNITS,), alpha=PENALTY, batch_size=512, learning_rate_init=0.005, max_iter=EPOCHS, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is meant
        network.fit(rows - mean, targets, sample_weight=weights[kept] / weights[kept].mean())
    hidden, output = network.coefs_
    bias = network.intercepts_[0] - mean @ hidden
    return Network(
        np.c_[hidden.T, bias].astype(np.float32), np.r_[output[:, 0], network.intercepts_[1]].astype(np.float32)
    )


def _averaged(networks: Sequence[Network]) -> Network:
    """One wider network whose log-odds are the mean of theirs."""
    outputs = np.array([network.output for network in networks]) / len(networks)
    hidden = np.concatenate([network.hidden for network in networks])
    return Network(hidden, np.append(outputs[:, :-1], outputs[:, -1].sum()))


def _content_lines(strings: Sequence[str], text: str) -> Numbers:
    """A long line is content if most of it is in the text. A short one may be there by chance, so it needs more."""
    wanted = "".join(text.split())
    grams = {wanted[start : start + _GRAM] for start in range(len(wanted))}
    paragraphs = {"".join(paragraph.split()) for paragraph in text.split("\n")}
    packed = ["", *("".join(string.split()) for string in strings), ""]
    found = []
    for before, line, after in zip(packed, packed[1:], packed[2:], strict=False):
        if len(line) < _SHORT_LINE:
            found.append(line in paragraphs or before[-6:] + line in wanted or line + after[:6] in wanted)
        else:
            starts = range(len(line) - _GRAM + 1)
            found.append(sum(line[start : start + _GRAM] in grams for start in starts) > 0.75 * len(starts))
    return np.array(found, float)
