"""Fits the main-text model to pages whose article text is known."""

import json
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from weblode.base.urls import site_of
from weblode.content.archive.records import Response, read_responses
from weblode.content.page.features import Layout, Matrix, line_features
from weblode.content.page.grams import SLOTS
from weblode.content.page.kind import KIND_FILE
from weblode.content.page.lines import Numbers
from weblode.content.page.main_text import MODEL_FILE, MainTextModel, wording_chances
from weblode.content.page.page import Page
from weblode.content.training import page_kind

HIDDEN_UNITS = 24
EPOCHS = 14
PENALTY = 0.08
ENSEMBLE_SIZE = 2
WORDING_FOLDS = 4
WORDING_INVERSE_PENALTY = 1.0  # scikit-learn's C
LEARNING_RATE = 0.005
_GRAM = 4
_SHORT_LINE = 12
# Lines that are all link are most of a page and rarely in doubt, so a sample of them stands for the rest.
_LINK_SAMPLING = 5


@dataclass(frozen=True)
class LabelledLines:
    site: str
    layout: Layout
    grams: sparse.csr_array
    is_content: Numbers
    weights: Numbers


def rebuild(data: Path) -> dict[str, bytes]:
    pages = list(labelled_pages(data))
    examples = [example(response, label["text"]) for response, label in pages if "text" in label]
    model = fit(examples)
    return {
        MODEL_FILE: model.to_bytes(),
        KIND_FILE: page_kind.to_bytes(page_kind.fit(page_kind.examples(pages, model))),
    }


def labelled_pages(data: Path) -> Iterator[tuple[Response, dict[str, Any]]]:
    with (data / "pages/gold.jsonl").open(encoding="utf-8") as labels:
        yield from zip(read_responses(data / "pages/pages.warc.gz"), map(json.loads, labels), strict=True)


def example(response: Response, text: str) -> LabelledLines:
    layout = Page(response.body, response.url).layout
    is_content = _content_lines(layout.lines.strings(layout.size > 0), text)
    # The score is each page's F1 over characters, so a line counts by its share of its page's article.
    weights = (layout.size / max(is_content @ layout.size, 200)) ** 0.7
    is_sampled = (layout.lines.link_share > 0.9) & (is_content == 0)
    weights[is_sampled] *= _LINK_SAMPLING * (np.arange(is_sampled.sum()) % _LINK_SAMPLING == 0)
    if layout.headline is not None:
        weights[layout.headline] = 0  # some labels include it, and some do not
    return LabelledLines(site_of(response.url), layout, _gram_rows(layout), is_content, weights)


def fold_of(site: str, folds: int) -> int:
    return crc32(site.encode()) % folds


def fit(examples: Sequence[LabelledLines]) -> MainTextModel:
    """The network learns from wording judged without the page's site, which errs as it will on new sites."""
    wordings = [
        _fit_wording([each for each in examples if fold_of(each.site, WORDING_FOLDS) != fold])
        for fold in range(WORDING_FOLDS)
    ]
    features = [
        line_features([each.layout], wording_chances(wordings[fold_of(each.site, WORDING_FOLDS)], [each.layout]))
        for each in examples
    ]
    return MainTextModel(np.mean(wordings, axis=0), *_fit_network(examples, np.concatenate(features, axis=1).T))


def _fit_wording(examples: Sequence[LabelledLines]) -> Matrix:
    targets, weights = _targets(examples)
    kept = weights > 0
    rows = sparse.vstack([each.grams for each in examples], "csr")[kept]
    model = LogisticRegression(C=WORDING_INVERSE_PENALTY, solver="liblinear", dual=True, tol=0.01, random_state=0)
    model.fit(rows, targets[kept], sample_weight=weights[kept])
    return np.append(model.coef_, model.intercept_).astype(np.float32)


def _fit_network(examples: Sequence[LabelledLines], rows: Matrix) -> tuple[Matrix, Matrix]:
    """Several networks, joined into a wider one whose log-odds are the mean of theirs."""
    targets, weights = _targets(examples)
    kept = weights > 0
    mean = rows[kept].mean(axis=0)
    hidden, output, bias = [], [], 0.0
    for seed in range(ENSEMBLE_SIZE):
        network = MLPClassifier(
            (HIDDEN_UNITS,),
            alpha=PENALTY,
            batch_size=512,
            learning_rate_init=LEARNING_RATE,
            max_iter=EPOCHS,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is meant
            network.fit(rows[kept] - mean, targets[kept], sample_weight=weights[kept])
        hidden.append(np.c_[network.coefs_[0].T, network.intercepts_[0] - mean @ network.coefs_[0]])
        output.append(network.coefs_[1][:, 0] / ENSEMBLE_SIZE)
        bias += network.intercepts_[1][0] / ENSEMBLE_SIZE
    return np.concatenate(hidden, dtype=np.float32), np.append(output, bias).astype(np.float32)


def _targets(examples: Sequence[LabelledLines]) -> tuple[Numbers, Numbers]:
    """Each line's label and weight. A site with many pages counts for less than as many sites would."""
    pages = Counter(each.site for each in examples)
    weights = np.concatenate([each.weights / np.sqrt(pages[each.site]) for each in examples])
    return np.concatenate([each.is_content for each in examples]), weights / weights[weights > 0].mean()


def _gram_rows(layout: Layout) -> sparse.csr_array:
    lines = layout.lines
    values = (1 / np.sqrt(lines.length)).repeat(lines.length)
    offsets = np.append(lines.offset, len(values)).astype(np.int32)
    rows = sparse.csr_array((values, lines.slots.astype(np.int32), offsets), shape=(lines.count, SLOTS))
    rows.sum_duplicates()
    return rows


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
