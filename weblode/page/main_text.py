"""Which lines are the article: two small networks, the second of which revises the first's guess in context."""

import io
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from weblode.assets import Assets
from weblode.page.features import Layout, Matrix, Numbers

MODEL_FILE = "models/main-text.npz"
THRESHOLD = 0.5


@dataclass(frozen=True)
class Network:
    """One hidden layer. The last column of each matrix is its bias."""

    hidden: Matrix
    output: Matrix

    def chances(self, features: Matrix) -> Numbers:
        units = np.maximum(self.hidden[:, :-1] @ features + self.hidden[:, -1:], 0)
        return 0.5 + 0.5 * np.tanh((self.output[:-1] @ units + self.output[-1]) / 2, dtype=float)


@dataclass(frozen=True)
class MainTextModel:
    guess: Network
    revision: Network

    def chances(self, layout: Layout) -> Numbers:
        features = layout.line_features()
        return self.revision.chances(with_guess(layout, features, self.guess.chances(features)))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, self.guess.hidden, self.guess.output, self.revision.hidden, self.revision.output)
        return buffer.getvalue()


@cache
def shipped_model() -> MainTextModel:
    arrays = list(np.load(io.BytesIO(Assets().read(MODEL_FILE))).values())
    return MainTextModel(Network(*arrays[:2]), Network(*arrays[2:]))


def with_guess(layout: Layout, features: Matrix, guess: Numbers) -> Matrix:
    mass = guess * layout.size
    purity = layout.box_sums(mass) / layout.box_sums(layout.size)
    padded = np.concatenate([[0], guess, [0]])
    rows = [features, layout.surroundings(mass), purity[layout.ancestors], [padded[:-2], guess, padded[2:]]]
    return np.concatenate(rows, dtype=np.float32)


def choose(layout: Layout, chances: Numbers) -> NDArray[np.bool_]:
    """The likely lines but for the headline. On a page with none, those nearly as likely as the best."""
    if layout.headline is not None:
        chances = chances.copy()
        chances[layout.headline] = 0
    return chances > min(THRESHOLD, chances.max() / 2)
