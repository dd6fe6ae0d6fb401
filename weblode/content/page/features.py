"""What the main-text model sees of each line. Nothing here knows a site.

Pages are laid end to end, since a call of numpy costs more than its work on the hundred lines of one page.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from weblode.content.page.lines import CLASSES, Integers, Lines, Numbers, covering
from weblode.content.page.render import FIRST_INLINE_LABEL, LABELS

Matrix = NDArray[np.float32]  # a row for each feature, a column for each line

# A Han character says about as much as two and a half letters, so one model serves both scripts.
_CLASS_SIZE = np.array([1.0 if name == "han" else 0.4 for name in CLASSES])
_ENDINGS = np.array([CLASSES[name] for name in ("stop", "dot", "colon", "quote", "bracket", "digit", "sign")])[:, None]
_CONTAINERS = [LABELS[name] for name in ("p", "main", "article", "content", "cell", "comment", "hidden")]
_FOOTER_LINES = 10
_REACH = 4  # lines on each side that count as nearby


class Layout:
    """A page's lines, with what the page says that it is about."""

    def __init__(self, lines: Lines, headline: int | None, title: str, description: str) -> None:
        self.lines, self.headline = lines, headline
        self.in_title, self.in_description = lines.shared_with(title), lines.shared_with(description)
        self.size = _CLASS_SIZE @ lines.class_counts


def line_features(layouts: Sequence[Layout], wording: Numbers) -> Matrix:
    """`wording` is the chance that each line is content, judged by its characters alone."""
    lines = _JoinedLines(layouts)
    boxes, size, unlinked = _Boxes(lines), lines.size, 1 - lines.link_share
    endings = lines.last_class == _ENDINGS
    is_sentence = endings[0] | endings[1]
    pauses = lines.class_counts[CLASSES["stop"]] + lines.class_counts[CLASSES["comma"]] + is_sentence
    prose = size * unlinked**2 * np.minimum(0.1 + pauses * 0.3, 1) * wording
    # A legal notice can be longer than a brief, and must not pass for the page's main prose.
    prose *= 1 - 0.95 * (lines.is_inside[LABELS["footer"]] & (lines.number >= lines.page_past - _FOOTER_LINES))
    summed = np.zeros((5, lines.count + 1))
    np.cumsum([prose, size * lines.link_share, size * wording, size, lines.in_title * unlinked], 1, out=summed[:, 1:])
    running = summed[0]
    page_prose = running[lines.page_past] - running[lines.page_first] + 1
    # A label on an element that holds most of the page's prose, such as class="has-sidebar", says little.
    locality = 1 - (running[lines.span_past] - running[lines.span_first]) / page_prose[lines.span_first]
    labels = covering(lines.span_label, lines.span_first, lines.span_past, lines.count, locality**2)
    own = np.array([np.log1p(size) / 4, lines.link_share, is_sentence, lines.bold_share, wording], np.float32)
    of_boxes, outer = _of_boxes(boxes, summed, prose), boxes.parent[boxes.of_line]
    rows = [
        own,
        np.roll(own, 1, 1) * (lines.number > lines.page_first),
        np.roll(own, -1, 1) * (lines.number < lines.page_past - 1),
        np.sqrt(np.divide(lines.class_counts[1:], lines.length, dtype=np.float32)),
        endings,
        np.minimum(labels[1:FIRST_INLINE_LABEL], 1, dtype=np.float32),
        lines.is_inside[_CONTAINERS],
        np.sqrt([lines.in_title / lines.length, lines.in_description / lines.length]),
        of_boxes.take([boxes.of_line, outer, boxes.parent[outer]], 1).reshape(-1, lines.count),
        _position(lines, boxes, running, page_prose),
        _from_headline(lines, boxes, running, summed[1], page_prose),
    ]
    return np.concatenate(rows, dtype=np.float32)


class _JoinedLines:
    """The arrays of Lines and Layout over several pages, whose lines are numbered straight through."""

    def __init__(self, layouts: Sequence[Layout]) -> None:
        pages = [layout.lines for layout in layouts]
        counts = np.array([page.count for page in pages])
        self.edges = np.append(0, counts.cumsum())
        self.count = int(self.edges[-1])
        self.number = np.arange(self.count)
        self.page_first, self.page_past = self.edges[:-1].repeat(counts), self.edges[1:].repeat(counts)
        self.has_headline = np.repeat([layout.headline is not None for layout in layouts], counts)
        self.headline = self.page_first + np.repeat([layout.headline or 0 for layout in layouts], counts)
        self.size = np.concatenate([layout.size for layout in layouts])
        self.in_title = np.concatenate([layout.in_title for layout in layouts])
        self.in_description = np.concatenate([layout.in_description for layout in layouts])
        self.length = np.concatenate([page.length for page in pages])
        self.last_class = np.concatenate([page.last_class for page in pages])
        self.link_share = np.concatenate([page.link_share for page in pages])
        self.bold_share = np.concatenate([page.bold_share for page in pages])
        self.class_counts = np.concatenate([page.class_counts for page in pages], 1)
        self.is_inside = np.concatenate([page.is_inside for page in pages], 1)
        shift = self.edges[:-1].repeat([len(page.span_label) for page in pages])
        label = np.concatenate([page.span_label for page in pages])
        first = np.concatenate([page.span_first for page in pages]) + shift
        past = np.concatenate([page.span_past for page in pages]) + shift
        blocks = ((label < FIRST_INLINE_LABEL) & (past > first)).nonzero()[0]
        self.span_label, self.span_first, self.span_past = label[blocks], first[blocks], past[blocks]


class _Boxes:
    """Each page, and the distinct ranges of two or more lines that a block holds, outer before inner."""

    def __init__(self, lines: _JoinedLines) -> None:
        is_box, width = lines.span_past - lines.span_first > 1, lines.count + 1
        first = np.append(lines.span_first[is_box], lines.edges[:-1])
        past = np.append(lines.span_past[is_box], lines.edges[1:])
        self.first, from_end = np.divmod(np.unique(first * width + lines.count - past), width)
        self.past = lines.count - from_end
        self.count = len(self.first)
        self.roots = self.first.searchsorted(lines.edges[:-1])  # the pages themselves
        self.page = self.roots.searchsorted(np.arange(self.count), "right") - 1
        # The box at some depth over a line is the last of that depth to open before it.
        depth = np.arange(1, self.count + 1) - np.sort(self.past).searchsorted(self.first, "right")
        keys = depth * width + self.first
        order = keys.argsort()
        line_keys = _depths(self.first, self.past, lines.count) * width + lines.number
        self.of_line = order[keys[order].searchsorted(line_keys, "right") - 1]  # the smallest around each line
        self.parent = order[keys[order].searchsorted(keys - width, "right") - 1]
        self.parent[self.roots] = self.roots


def _depths(first: Integers, past: Integers, count: int) -> Integers:
    """How many of the ranges hold each line."""
    return (np.bincount(first, None, count + 1) - np.bincount(past, None, count + 1)).cumsum()[:-1]


def _of_boxes(boxes: _Boxes, summed: Numbers, prose: Numbers) -> Matrix:
    sums = summed.take(boxes.past, 1) - summed.take(boxes.first, 1)
    count, root = boxes.past - boxes.first, boxes.roots[boxes.page]
    direct = np.bincount(boxes.of_line, prose, boxes.count)
    gathered = direct + np.bincount(boxes.parent, direct * (root != np.arange(boxes.count)), boxes.count) / 2
    most = np.maximum.reduceat(gathered, boxes.roots)[boxes.page]
    with_most = (gathered == most).nonzero()[0]
    best = with_most[with_most.searchsorted(root)]
    rows = [
        *(sums[:3] / sums[3]),
        np.log(count) / 4,
        np.log1p(sums[3] / count) / 4,
        sums[0] / (sums[0, root] + 1),
        sums[4] / (sums[4, root] + 1),
        gathered / (most + 1),
        (boxes.first >= boxes.first[best]) & (boxes.past <= boxes.past[best]),
    ]
    return np.array(rows, np.float32)


def _position(lines: _JoinedLines, boxes: _Boxes, running: Numbers, page_prose: Numbers) -> Matrix:
    """How much prose lies before and after each line: nearby, in its box and on the page."""
    before, through = running[:-1], running[1:]
    rows = [
        through - before,
        before - running[np.maximum(lines.number - _REACH, lines.page_first)],
        running[np.minimum(lines.number + _REACH + 1, lines.page_past)] - through,
        before - running[boxes.first[boxes.of_line]],
        running[boxes.past[boxes.of_line]] - through,
        before - running[lines.page_first],
        running[lines.page_past] + 1 - through,
    ]
    amounts = np.array(rows, np.float32)
    return np.concatenate([np.log(1 + amounts) / 6, np.sqrt(amounts[3:] / page_prose.astype(np.float32))])


def _from_headline(lines: _JoinedLines, boxes: _Boxes, running: Numbers, links: Numbers, page_prose: Numbers) -> Matrix:
    distance, headline = lines.number - lines.headline, lines.headline[boxes.first]
    around = ((boxes.first <= headline) & (boxes.past > headline)).nonzero()[0]
    first, past = boxes.first[around], boxes.past[around]
    # Of the boxes around the headline, the smallest that also holds the line.
    shared = first.searchsorted(lines.page_first) + _depths(first, past, lines.count) - 1
    rows = [
        np.sign(distance),
        1 / np.sqrt(1 + np.abs(distance)),
        np.log(1 + np.abs(links[:-1] - links[lines.headline]), dtype=np.float32) / 6,
        np.log(1 + np.abs(running[:-1] - running[lines.headline]), dtype=np.float32) / 6,
        (running[past] - running[first])[shared] / page_prose,
    ]
    return np.array(rows, np.float32) * lines.has_headline
