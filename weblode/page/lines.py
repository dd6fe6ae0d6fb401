"""A page as its visible lines, with the markup over them held in arrays."""

from dataclasses import dataclass

import numpy as np
import turbohtml
from numpy.typing import NDArray

from weblode.page.roles import ROLE_ATTRIBUTE, ROLES, mark_roles

Integers = NDArray[np.intp]

_TAGS = {
    "box": ("div", "section", "ul", "dl"),
    "p": ("p",),
    "h1": ("h1",),
    "heading": ("h2", "h3", "h4", "h5", "h6"),
    "item": ("li", "dd", "dt"),
    "quote": ("blockquote", "pre"),
    "figure": ("figure",),
    "main": ("article", "main"),
    "aside": ("aside", "nav", "footer", "header"),
    "hidden": ("noscript",),
    "link": ("a#href",),
    "bold": ("b", "strong", "mark", "big", "font#color"),
    "italic": ("i", "em"),
}
_BOX_LABELS = 9  # the labels before "hidden" are of elements that hold whole lines
LABELS = {name: number for number, name in enumerate(dict.fromkeys((*_TAGS, "cell", "form", *ROLES)))}
# A label is one character, so that all of a page's labels become an array in one step.
_RULES = {tag: [chr(LABELS[name])] for name, tags in _TAGS.items() for tag in tags} | {
    f"#{ROLE_ATTRIBUTE}={role}": [chr(LABELS[role])] for role in ("cell", "form", *ROLES)
}
_IS_BARE_LABEL = np.array([name in ("p", "h1", "heading", "quote", "main", "bold", "italic") for name in LABELS])
_LAYOUT = turbohtml.PlainText(layout="strict", bullet="")
# turbohtml would flatten a table's cells, number an <ol> and run the others into their neighbours.
_RENAMED = {"ol": "ul"} | dict.fromkeys(("table", "tr", "td", "th", "caption", "center", "form", "fieldset"), "div")

_CHARACTERS = {
    "blank": " \t\n\r\f\v\xa0\u3000\u2002\u2003\u2009\u200b\u200c\u200d\ufeff",
    "latin": "abcdefghijklmnopqrstuvwxyz",
    "capital": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "digit": "0123456789０１２３４５６７８９",
    "stop": "。！？；!?",
    "dot": ".",
    "comma": "，,、",
    "colon": ":：",
    "quote": '“”"「」『』《》',
    "bracket": "()（）[]【】",
    "divider": "|｜>»›/\\_-·",
    "sign": "©@…",
}
CLASSES = {name: number for number, name in enumerate((*_CHARACTERS, "han", "other"))}
_CLASS_OF = np.full(0x10000, CLASSES["other"], np.intp)
_CLASS_OF[0x3400:0xA000] = CLASSES["han"]
for _name, _members in _CHARACTERS.items():
    _CLASS_OF[[ord(character) for character in _members]] = CLASSES[_name]
_BLANKS = _CHARACTERS["blank"]


@dataclass(frozen=True, slots=True)
class Spans:
    """The elements that hold any text: where each lies in the page's text, and which lines it covers."""

    label: Integers
    start: Integers
    end: Integers
    first: Integers
    past: Integers  # the line after its last


class Lines:
    def __init__(self, tree: turbohtml.Document) -> None:
        mark_roles(tree)
        _make_blocks(tree)
        self.text, found = tree.to_annotated_text(_RULES, _LAYOUT)
        self.codes = np.frombuffer(f"{self.text}\n".encode("utf-32-le", "replace"), np.uint32)
        classes = _CLASS_OF.take(self.codes, mode="clip")
        visible = classes.nonzero()[0]
        self.visible, classes = visible, classes[visible]
        row = (self.codes == ord("\n")).cumsum()[visible]
        opens = np.ones(len(row) + 1, bool)
        opens[1:-1] = row[1:] != row[:-1]
        # From here on, a position counts visible characters only.
        self.bounds = opens.nonzero()[0]
        self.line_of = opens[:-1].cumsum() - 1
        self.length = self.bounds[1:] - self.bounds[:-1]
        self.count = len(self.length)
        self.start, self.end = visible[self.bounds[:-1]], visible[self.bounds[1:] - 1] + 1
        self.strings = [self.text[start:end] for start, end in zip(self.start.tolist(), self.end.tolist(), strict=True)]
        self.last_class = classes[self.bounds[1:] - 1]
        cells = np.bincount(classes * self.count + self.line_of, minlength=len(CLASSES) * self.count)
        self.class_counts = cells.reshape(len(CLASSES), self.count)
        self.spans = self._spans(found)
        self.nesting = self.covering(None)
        self.link_share = self.share_inside("link")

    def covering(self, weights: NDArray[np.float64] | None) -> NDArray[np.float64]:
        """For each label and line, the summed weight of that label's spans over the line."""
        width = self.count + 1
        offset, size = self.spans.label * width, len(LABELS) * width
        steps = np.bincount(offset + self.spans.first, weights, size) - np.bincount(
            offset + self.spans.past, weights, size
        )
        return steps.cumsum().reshape(len(LABELS), width)[:, :-1].astype(float, copy=False)

    def inside(self, label: str) -> NDArray[np.bool_]:
        return self.nesting[LABELS[label]] > 0

    def share_inside(self, label: str) -> NDArray[np.float64]:
        """How much of each line lies in spans of the label."""
        chosen = self.spans.label == LABELS[label]
        size = len(self.codes) + 1
        steps = np.bincount(self.spans.start[chosen], minlength=size) - np.bincount(
            self.spans.end[chosen], minlength=size
        )
        return np.bincount(self.line_of, steps.cumsum()[self.visible] > 0, self.count) / self.length

    def runs(self, label: str, within: NDArray[np.bool_]) -> list[str]:
        """The texts of a label's spans that begin on the chosen lines."""
        chosen = self.spans.label == LABELS[label]
        start, end = self.spans.start[chosen], self.spans.end[chosen]
        line = self.end.searchsorted(start, "right").clip(max=self.count - 1)
        end = np.minimum(end, self.end[line])
        kept = within[line]
        pairs = sorted(set(zip(start[kept].tolist(), end[kept].tolist(), strict=True)))
        return [run for start, end in pairs if (run := self.text[start:end].strip(_BLANKS))]

    def is_bare(self) -> bool:
        """Headings and paragraphs alone, with no link, list or box: there is no furniture to take away."""
        return bool(_IS_BARE_LABEL[self.spans.label].all())

    def boxes(self) -> tuple[Integers, Integers]:
        """The distinct ranges of two or more lines that an element holds, outer before inner, the page first."""
        spans, width = self.spans, self.count + 1
        chosen = (spans.label < _BOX_LABELS) & (spans.past - spans.first > 1)
        keys = np.array(sorted({0, *(spans.first[chosen] * width + self.count - spans.past[chosen]).tolist()}))
        return keys // width, self.count - keys % width

    def _spans(self, found: list[tuple[int, int, str]]) -> Spans:
        starts, ends, labels = zip(*found, strict=True) if found else ((), (), ())
        start, end = np.fromiter(starts, np.intp, len(found)), np.fromiter(ends, np.intp, len(found))
        label = np.frombuffer("".join(labels).encode(), np.uint8).astype(np.intp)
        middle = (self.start + self.end - 1) // 2
        return Spans(label, start, end, middle.searchsorted(start), middle.searchsorted(end))


def _make_blocks(tree: turbohtml.Document) -> None:
    for element in list(tree.iter_elements(tuple(_RENAMED))):
        tag = element.tag
        element.tag = _RENAMED[tag]
        if tag in ("td", "form") and element.attr(ROLE_ATTRIBUTE) is None:
            element.attrs[ROLE_ATTRIBUTE] = "cell" if tag == "td" else "form"
