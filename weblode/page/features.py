"""What the main-text model sees of each line. Nothing here knows a site."""

import numpy as np
from numpy.typing import NDArray

from weblode.page.lines import CLASSES, LABELS, Lines

Numbers = NDArray[np.float64]
Matrix = NDArray[np.float32]  # a row for each feature, a column for each line

# A Han character says about as much as two and a half letters, so one model serves both scripts.
_CLASS_SIZE = np.array([1.0 if name == "han" else 0.4 for name in CLASSES])
_ENDINGS = np.array([CLASSES[name] for name in ("stop", "dot", "colon", "quote", "bracket", "digit", "sign")])[:, None]


class Layout:
    """The lines in their boxes, and how much each reads like prose."""

    def __init__(self, lines: Lines, headline: int | None) -> None:
        self.lines, self.headline = lines, headline
        self.size = _CLASS_SIZE @ lines.class_counts
        counts = lines.class_counts
        self.is_sentence = (lines.last_class == CLASSES["stop"]) | (lines.last_class == CLASSES["dot"])
        pauses = counts[CLASSES["stop"]] + counts[CLASSES["comma"]] + self.is_sentence
        self.prose = self.size * (1 - lines.link_share) ** 2 * np.minimum(0.1 + pauses * 0.3, 1)
        self.first, self.past = lines.boxes()
        self.box = np.zeros(lines.count, np.intp)  # the smallest around each line
        parents = []
        for number, (first, past) in enumerate(zip(self.first.tolist(), self.past.tolist(), strict=True)):
            parents.append(self.box[first])
            self.box[first:past] = number
        self.parent = np.array(parents)
        outer = self.parent[self.box]
        self.ancestors = np.array([self.box, outer, self.parent[outer]])

    def box_sums(self, values: Numbers) -> Numbers:
        running = _running(values)
        return running[self.past] - running[self.first]

    def line_features(self) -> Matrix:
        lines, size = self.lines, self.size
        spans = lines.spans
        running = _running(self.prose)
        # A label on an element that holds most of the page's prose, such as class="has-sidebar", says little.
        locality = 1 - (running[spans.past] - running[spans.first]) / (running[-1] + 1)
        own = np.array([np.log1p(size) / 4, lines.link_share, self.is_sentence, lines.share_inside("bold")])
        box_size = self.box_sums(size)
        box_lines = self.past - self.first
        boxes = np.array(
            [
                self.box_sums(size * lines.link_share) / box_size,
                self.box_sums(self.prose) / box_size,
                np.log(box_lines) / 4,
                np.log1p(box_size / box_lines) / 4,
            ]
        )
        seen: dict[str, int] = {}
        original = np.array([seen.setdefault(string, number) for number, string in enumerate(lines.strings)])
        rows = [
            own,
            _neighbours(own),
            np.sqrt(lines.class_counts[1:] / lines.length),
            lines.last_class == _ENDINGS,
            np.minimum(lines.covering(locality**2)[1:], 1),
            lines.nesting[[LABELS[name] for name in ("p", "main", "article", "content", "cell")]] > 0,
            boxes[:, self.ancestors].reshape(-1, lines.count),
            [original != np.arange(lines.count), np.bincount(original)[original] > 1],
            self._from_headline(running),
            self.surroundings(self.prose),
        ]
        return np.concatenate(rows, dtype=np.float32)

    def surroundings(self, mass: Numbers) -> Numbers:
        """Where each line stands toward the page's mass of text, be that prose or an earlier guess at the article."""
        count, running = self.lines.count, _running(mass)
        total = running[-1] + 1
        share = (running[self.past] - running[self.first]) / total
        direct = np.bincount(self.box, mass, len(self.first))
        gathered = direct + np.bincount(self.parent[1:], direct[1:], len(direct)) / 2
        best = gathered.argmax()
        places = np.zeros((3, count))
        places[0, self.first[best] : self.past[best]] = 1
        places[1, self.first[self.parent[best]] : self.past[self.parent[best]]] = 1
        places[2] = self.box == best
        before_in_box = (running[:-1] - running[self.first[self.box]]) / total
        padded = np.concatenate([np.zeros(4), running, np.full(4, running[-1])])
        nearby = np.array([padded[4:-5] - padded[:-9], padded[9:] - padded[5:-4], mass])
        return np.concatenate(
            [
                places,
                share[self.ancestors],
                (gathered / (gathered[best] + 1))[self.ancestors[:2]],
                np.log1p(nearby) / 5,
                np.sqrt(np.abs([running[:-1] / total, 1 - running[1:] / total, before_in_box])),
                [np.sqrt(np.abs(share[self.box] - before_in_box - mass / total)), np.full(count, np.log(total) / 8)],
            ]
        )

    def _from_headline(self, running: Numbers) -> Numbers:
        count = self.lines.count
        if self.headline is None:
            return np.zeros((5, count))
        distance = np.arange(count) - self.headline
        links = _running(self.lines.link_share)
        # The share of the page's prose in the smallest box that holds both the line and the headline.
        shared = np.ones(count)
        for box in ((self.first <= self.headline) & (self.past > self.headline)).nonzero()[0].tolist():
            first, past = self.first[box], self.past[box]
            shared[first:past] = (running[past] - running[first]) / (running[-1] + 1)
        return np.array(
            [
                np.sign(distance),
                1 / np.sqrt(1 + np.abs(distance)),
                np.log1p(np.abs(links[:-1] - links[self.headline])) / 4,
                np.log1p(np.abs(running[:-1] - running[self.headline])) / 8,
                shared,
            ]
        )


def _running(values: Numbers) -> Numbers:
    sums = np.zeros(len(values) + 1)
    values.cumsum(out=sums[1:])
    return sums


def _neighbours(rows: Numbers) -> Numbers:
    """The rows' values on the line before, and on the line after."""
    shifted = np.zeros((2 * len(rows), rows.shape[1]))
    shifted[: len(rows), 1:] = rows[:, :-1]
    shifted[len(rows) :, :-1] = rows[:, 1:]
    return shifted
