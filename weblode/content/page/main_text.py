"""Which lines are the article. A linear model judges each line's wording, and a small network adds its setting."""

import io
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from weblode.base.assets import Assets
from weblode.content.page.features import Layout, Matrix, line_features
from weblode.content.page.lines import CLASSES, Mask, Numbers

MODEL_FILE = "models/main-text.npz"
MIN_PROBABILITY = 0.5  # of a line that is kept: more likely main text than not
_FURNITURE = ("hidden", "comment", "crumb", "related", "tool", "footer", "menu", "aside", "form")
_MOST_LINKS_IN_LISTING = 0.3  # of its text; set by judgement
_SHORTEST_TEXT = 50  # Chinese characters
_ITEM = re.compile(r"[(（]?(?:\d\d?|[一二三四五六七八九十]{1,2})[)）、.．](?!\d)\s*\w|[①-⑳•●·◆■]\s*\w")


@dataclass(frozen=True)
class MainTextModel:
    """The last entry of each array, along its last axis, is the bias."""

    wording: Matrix
    hidden: Matrix
    output: Matrix

    def chances(self, layouts: Sequence[Layout]) -> list[Numbers]:
        """For each page, the chance that each of its lines is main text."""
        features = line_features(layouts, wording_chances(self.wording, layouts))
        edges = accumulate((layout.lines.count for layout in layouts), initial=0)
        # A page at a time: BLAS rounds a line differently by its place in the matrix.
        return [self._network(features[:, first:past]) for first, past in pairwise(edges)]

    def _network(self, features: Matrix) -> Numbers:
        units = np.maximum(self.hidden[:, :-1] @ features + self.hidden[:, -1:], 0)
        return _logistic(self.output[:-1] @ units + self.output[-1])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, *astuple(self))
        return buffer.getvalue()


@cache
def shipped_model() -> MainTextModel:
    return MainTextModel(*np.load(io.BytesIO(Assets().read(MODEL_FILE))).values())


def wording_chances(weights: Matrix, layouts: Sequence[Layout]) -> Numbers:
    sums = np.concatenate([layout.lines.summed(weights) for layout in layouts])
    return _logistic(sums / np.sqrt(np.concatenate([layout.lines.length for layout in layouts])) + weights[-1])


def choose(layout: Layout, chances: Numbers) -> Mask:
    """The lines at least half as likely as the best one, but for the headline."""
    if layout.headline is not None:
        chances = chances.copy()
        chances[layout.headline] = 0
    chosen = chances > MIN_PROBABILITY * chances.max()
    # Labels disagree on subheadings, so the model does too. Keywords need them.
    is_subheading = layout.lines.inside("heading") & (layout.lines.link_share == 0) & (chances > 0)
    chosen[1:-1] |= is_subheading[1:-1] & chosen[:-2] & chosen[2:]
    if chosen.any():
        _drop_asides(layout, chosen)
        _add_listings(layout, chosen, int((chances * layout.size).argmax()))
    return chosen


def _drop_asides(layout: Layout, chosen: Mask) -> None:
    """Comments, dialogs and notices after a text can be better prose than the text itself."""
    depth = layout.lines.depth(("hidden", "comment", "footer"))
    is_aside = depth > depth[chosen].min()
    first_aside = int((chosen & is_aside).argmax())
    if layout.size[:first_aside] @ chosen[:first_aside] > _SHORTEST_TEXT:
        chosen &= ~is_aside


def _add_listings(layout: Layout, chosen: Mask, surest: int) -> None:
    """An article's lists and tables have short lines, as furniture has. Their place amid its text tells them apart."""
    lines, body = layout.lines, chosen.nonzero()[0]
    start, end = lines.box_around(body[0], body[-1])
    furniture = lines.depth(_FURNITURE)
    is_plain = furniture <= furniture[surest]
    for first, past in sorted(lines.ranges("listing")):
        if start <= first and past <= end and not first <= surest < past and past - first > 1:
            follows_text = chosen[max(first - 2, 0) : past].any()  # a heading or a caption may come between
            opens_text = past == body[0] and (layout.headline is None or layout.headline < start)
            sizes = layout.size[first:past]
            is_text = sizes @ lines.link_share[first:past] < _MOST_LINKS_IN_LISTING * sizes.sum()
            if (follows_text or opens_text) and is_text and is_plain[first:past].all():
                chosen[first:past] = True
                chosen[first - 1] |= first > body[0] and is_plain[first - 1] and not lines.link_share[first - 1]
    # A list may also be typed as paragraphs: after a colon, or with a number or a bullet in front of each.
    is_open = ~chosen & is_plain & (lines.link_share == 0)
    is_after_colon = False
    for number in (is_open[body[0] + 1 : end].nonzero()[0] + body[0] + 1).tolist():
        if chosen[number - 1]:
            is_after_colon = lines.last_class[number - 1] == CLASSES["colon"] or (
                is_after_colon and is_open[number - 1]
            )
            chosen[number] = (is_after_colon and number < body[-1]) or bool(_ITEM.match(lines.string(number)))
    if layout.headline is not None:
        chosen[layout.headline] = False


def _logistic(odds: Numbers | Matrix) -> Numbers:
    return 0.5 + 0.5 * np.tanh(odds / 2, dtype=float)
