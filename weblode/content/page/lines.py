"""A page as its visible lines, with the markup over them held in arrays."""

import re
from collections.abc import Callable
from operator import add, itemgetter

import numpy as np
import turbohtml
from numpy.typing import NDArray

from weblode.base.characters import INVISIBLE, ODD, normalised, standard_characters
from weblode.content.page.grams import SLOTS, code_points, hashed
from weblode.content.page.render import FIRST_INLINE_LABEL, LABELS, Rendered

Integers = NDArray[np.intp]
Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]

MOST_LINES = 50_000  # whatever follows is read as part of the last line
_LONGEST_LINK = 500  # characters; a longer one is an article behind an unclosed <a>

_CHARACTERS = {
    "blank": " \t\n\r\f\v\xa0\u3000\u2002\u2003\u2009\u200c\u200d" + INVISIBLE,
    "latin": "abcdefghijklmnopqrstuvwxyz",
    "capital": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "digit": "0123456789０１２３４５６７８９",
    "stop": "。！？；!?",
    "dot": ".",
    "comma": "，,、",
    "colon": ":：",
    "quote": '“”"「」『』《》',
    "bracket": "()（）[]【】",
    "divider": "|｜>＞→»›/\\_-·",
    "sign": "©@…",
}
CLASSES = {name: number for number, name in enumerate((*_CHARACTERS, "han", "other"))}
_CLASS_OF = np.full(0x10000, CLASSES["other"], np.uint8)
_CLASS_OF[0x3400:0xA000] = CLASSES["han"]
for _name, _members in _CHARACTERS.items():
    _CLASS_OF[[ord(character) for character in _members]] = CLASSES[_name]
# The same, but for a mark on each character that `normalised` may change. The last stands for all that follow it.
_ODD_MARK = 255
_CLASS_OR_ODD = _CLASS_OF.copy()
_CLASS_OR_ODD[[0xFFFF, *map(ord, ODD.findall("".join(map(chr, range(0x10000)))))]] = _ODD_MARK
_CHINESE = "[\u2e80-\u2fd5\u3001-\u9fff\uff01-\uff5e“”‘’…—]"
_GAP = re.compile(f" (?<={_CHINESE} )(?={_CHINESE})")
_BLANKS = _CHARACTERS["blank"]
_BARE_LABELS = ("box", "p", "h1", "heading", "item", "quote", "main", "section", "article", "content", "title", "bold")
_IS_BARE_LABEL = np.array([name in _BARE_LABELS for name in LABELS])


class Lines:
    """Each array has an entry for each line, but `slots` and the `span_` ones."""

    def __init__(self, tree: turbohtml.Document, rendered: Rendered) -> None:
        self.text, spans = rendered
        self._tree = tree
        codes = code_points(self.text)
        self._normalised: Callable[[str], str] = str  # most pages need nothing
        classes = _CLASS_OR_ODD.take(codes, mode="clip")
        if classes.max(initial=0) == _ODD_MARK:
            self._normalised = normalised
            codes = code_points(standard_characters(self.text))
            classes = _CLASS_OF.take(codes, mode="clip")
        visible = (classes != CLASSES["blank"]).nonzero()[0]
        breaks = visible.searchsorted((codes == ord("\n")).nonzero()[0])
        edges = np.concatenate(([0], breaks, [len(visible)]))
        self.offset = edges[:-1][edges[1:] > edges[:-1]][:MOST_LINES]
        after = np.concatenate((self.offset, edges[-1:]))[1:]
        self.slots = hashed(codes.take(visible))  # one for each visible character; a line's begin at its offset
        self.length = after - self.offset
        self.count = len(self.length)
        self._start, self._end = visible[self.offset], visible[after - 1] + 1
        self.last_class = classes[self._end - 1]
        cells = np.arange(0, self.count * len(CLASSES), len(CLASSES)).repeat(self.length) + classes.take(visible)
        self.class_counts = np.bincount(cells, minlength=self.count * len(CLASSES)).reshape(-1, len(CLASSES)).T

        starts, ends, labels = zip(*spans, strict=True) if spans and self.count else ((), (), ())
        self._span_start = np.fromiter(starts, np.intp, len(starts))
        self._span_end = np.fromiter(ends, np.intp, len(ends))
        self.span_label = np.frombuffer("".join(labels).encode(), np.uint8).astype(np.intp)
        is_unclosed = (self.span_label == LABELS["link"]) & (self._span_end - self._span_start > _LONGEST_LINK)
        self.span_label[is_unclosed] = LABELS["box"]
        # The lines that a span touches, up to but not including `span_past`.
        self.span_first = self._end.searchsorted(self._span_start, "right")
        self.span_past = self._start.searchsorted(self._span_end)
        self._nesting = covering(self.span_label, self.span_first, self.span_past, self.count)
        self.is_inside = self._nesting > 0
        self.link_share, self.bold_share = self._inline_shares()

    def string(self, number: int) -> str:
        return self._normalised(self.text[self._start[number] : self._end[number]])

    def strings(self, chosen: Mask) -> list[str]:
        return list(map(self._normalised, self.raw_strings(chosen)))

    def unwrapped(self, text: str) -> str:
        """Without the spaces that stand for the source's line breaks, which mean nothing inside Chinese."""
        gaps = [gap.start() for gap in _GAP.finditer(text)]
        if not gaps or not (body := self._tree.select_one("body")):
            return text
        source = body.text
        if self._normalised is str:  # then the source has the same characters, and only the gaps' stretch is read
            source = source[source.find(text[gaps[0] - 1]) : source.rfind(text[gaps[-1] + 1]) + 1]
        wraps = set(map(self._normalised, _pairs_around_breaks(source)))
        return _GAP.sub(lambda gap: "" if text[gap.start() - 1] + text[gap.end()] in wraps else " ", text)

    def raw_strings(self, chosen: Mask) -> list[str]:
        places = zip(self._start[chosen].tolist(), self._end[chosen].tolist(), strict=True)
        return [self.text[start:end] for start, end in places]

    def inside(self, label: str) -> Mask:
        return self.is_inside[LABELS[label]]

    def depth(self, labels: tuple[str, ...]) -> NDArray[np.number]:
        """How many elements with these labels are over each line."""
        return self._nesting.take([LABELS[label] for label in labels], 0).sum(axis=0)

    def ranges(self, label: str) -> list[tuple[int, int]]:
        """The first line of each element with the label, and the one past its last."""
        chosen = (self.span_label == LABELS[label]) & (self.span_past > self.span_first)
        return list(zip(self.span_first[chosen].tolist(), self.span_past[chosen].tolist(), strict=True))

    def summed(self, table: NDArray[np.generic]) -> Numbers:
        """For each line, the sum of the table's values at its slots."""
        return np.add.reduceat(table.take(self.slots), self.offset).astype(float)

    def shared_with(self, text: str) -> Numbers:
        """How many of each line's runs of characters occur in the text."""
        if not text:
            return np.zeros(self.count)
        table = np.zeros(SLOTS, bool)
        table[hashed(code_points("".join(text.split())))] = True
        shared = table.take(self.slots).nonzero()[0]  # few, so counting them is cheaper than `summed`
        return (shared.searchsorted(self.offset + self.length) - shared.searchsorted(self.offset)).astype(float)

    def bold_runs(self, within: Mask) -> list[str]:
        """The emphasised texts that lie inside one of the chosen lines."""
        spans = ((self.span_label == LABELS["bold"]) & (self.span_past - self.span_first == 1)).nonzero()[0]
        spans = spans[within[self.span_first[spans]]]
        places = sorted(set(zip(self._span_start[spans].tolist(), self._span_end[spans].tolist(), strict=True)))
        return [run for start, end in places if (run := self._normalised(self.text[start:end].strip(_BLANKS)))]

    def is_bare(self) -> bool:
        """With no link, and no part named as anything but text, there is no furniture to take away."""
        return bool(_IS_BARE_LABEL[self.span_label].all())

    def box_around(self, first: int, last: int) -> tuple[int, int]:
        """The range of the smallest block of two or more lines that holds both, or else of the page."""
        is_around = (self.span_first <= first) & (self.span_past > last) & (self.span_label < FIRST_INLINE_LABEL)
        places = zip(self.span_first[is_around].tolist(), self.span_past[is_around].tolist(), strict=True)
        boxes = [(start, end) for start, end in places if end - start > 1]
        return min(boxes, key=lambda box: box[1] - box[0], default=(0, self.count))

    def _inline_shares(self) -> Numbers:
        """How much of each line is link, and how much is bold. A span over several lines covers them whole."""
        is_within_line = self.span_past - self.span_first == 1
        chosen = ((self.span_label >= FIRST_INLINE_LABEL) & is_within_line).nonzero()[0]
        cells = (self.span_label[chosen] - FIRST_INLINE_LABEL) * self.count + self.span_first[chosen]
        inside = np.bincount(cells, (self._span_end - self._span_start)[chosen], 2 * self.count).reshape(2, -1)
        is_covered = self._nesting[FIRST_INLINE_LABEL:] > np.bincount(cells, None, 2 * self.count).reshape(2, -1)
        return np.minimum(inside / self.length + is_covered, 1)


def _pairs_around_breaks(source: str) -> set[str]:
    """The characters on either side of each line break."""
    pieces = list(filter(None, map(str.strip, source.split("\n"))))
    return set(map(add, map(itemgetter(-1), pieces), map(itemgetter(0), pieces[1:])))


def covering(
    label: Integers, first: Integers, past: Integers, count: int, weights: Numbers | None = None
) -> NDArray[np.number]:
    """For each label and each of `count` lines, the summed weight of the label's spans that touch the line."""
    offset, size = label * (count + 1), len(LABELS) * (count + 1)
    steps = np.bincount(offset + first, weights, size)
    steps -= np.bincount(offset + past, weights, size)
    return steps.cumsum().reshape(len(LABELS), -1)[:, :-1]
