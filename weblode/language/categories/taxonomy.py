"""The tree of categories and their keywords, from the shipped list and the user's `lists/taxonomy.txt`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from weblode.assets import Assets
from weblode.errors import WeblodeError
from weblode.files.text import decode
from weblode.language.script import simplified

TAXONOMY = "lists/taxonomy.txt"
OTHER = "其他"
HEADER_WITHIN = 10  # lines
DEEPEST = 20  # levels; every ancestor of a category is stored and reported, so cost grows with the square

_CATEGORY_HEADING = re.compile("category|分类|类别|类目")
_KEYWORD_HEADING = re.compile(r"(keywords?|关键[词字])\d*")
_LEVEL = re.compile(r"[/>›»\\]")
_CATEGORY_END = re.compile(r"[:=,;\t]")
_LIST_MARK = re.compile(r"[,;、|\t]")
_SPACE_BESIDE_CHINESE = re.compile(r"(?<=[^\x00-\x7f])\s+|\s+(?=[^\x00-\x7f])")


def key_of(keyword: str) -> str:
    """The spelling under which scripts, letter cases, widths and spacings meet."""
    return simplified("".join(unicodedata.normalize("NFKC", keyword).casefold().split()))


def lineage(category: str) -> list[str]:
    """体育/足球 gives 体育 and 体育/足球."""
    names = category.split("/")
    return ["/".join(names[:depth]) for depth in range(1, len(names) + 1)]


def parent_of(category: str) -> str:
    """Empty for a top-level category."""
    return category.rpartition("/")[0]


@dataclass(frozen=True)
class Taxonomy:
    categories: frozenset[str]
    places: Mapping[str, tuple[str, ...]]  # a keyword's key -> the categories that list it

    @classmethod
    def of(cls, entries: Iterable[tuple[str, Iterable[str]]]) -> "Taxonomy":
        """From (category, keywords). A category's name is a keyword of it, unless another category lists it."""
        categories: set[str] = set()
        listed: dict[str, set[str]] = {}
        for category, keywords in entries:
            categories.update(lineage(category))
            for keyword in keywords:
                listed.setdefault(key_of(keyword), set()).add(category)
        places = {key: tuple(sorted(found)) for key, found in listed.items()}
        return cls(frozenset(categories), _by_name(categories) | places)

    def under(self, other: "Taxonomy") -> "Taxonomy":
        """Both trees, with `other` deciding where a keyword is in both."""
        return Taxonomy(self.categories | other.categories, {**self.places, **other.places})

    def without(self, removed: Iterable[str]) -> "Taxonomy":
        """Less these categories, all below them, and their keywords."""
        gone = set(removed)
        kept = frozenset(category for category in self.categories if gone.isdisjoint(lineage(category)))
        places = {key: tuple(filter(kept.__contains__, found)) for key, found in self.places.items()}
        return Taxonomy(kept, {key: found for key, found in places.items() if found})

    @cached_property
    def named(self) -> dict[str, tuple[str, ...]]:
        return _by_name(self.categories)


def _by_name(categories: Iterable[str]) -> dict[str, tuple[str, ...]]:
    named: dict[str, list[str]] = {}
    for category in sorted(categories):
        named.setdefault(key_of(category.rpartition("/")[2]), []).append(category)
    return {name: tuple(found) for name, found in named.items()}


@cache
def shipped_taxonomy() -> Taxonomy:
    return edited(Taxonomy.of([]), Assets().read(TAXONOMY))


def edited(base: Taxonomy, data: bytes) -> Taxonomy:
    """`base` with a file's lines applied: first its removals, then its categories."""
    entries, removed = [], []
    for where, line in _lines(data):
        head, *rest = _CATEGORY_END.split(line, maxsplit=1)
        category = _category(head.removeprefix("-"), where, alone=not rest)
        keywords = _keywords(rest[0]) if rest else []
        if head.startswith("-"):
            if keywords or (category != "*" and category not in base.categories):
                raise WeblodeError(f"{where} starts with `-`, so it must name only a category to remove, as `-体育`.")
            removed.append(category)
        else:
            entries.append((category, keywords))
    return base.without(base.categories if "*" in removed else removed).under(Taxonomy.of(entries))


def _lines(data: bytes) -> list[tuple[str, str]]:
    """The lines that say something, each with where it is. A spreadsheet's header and all above it do not."""
    lines: list[tuple[str, str]] = []
    text = re.sub('["\0]', "", unicodedata.normalize("NFKC", decode(data)))
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if not line.strip(",; \t") or line.startswith(("#", "```")):
            continue
        where = f"{TAXONOMY}, line {number}"
        cells = [key_of(cell) for cell in _LIST_MARK.split(line) if cell.strip()]
        if number > HEADER_WITHIN or not (
            any(map(_CATEGORY_HEADING.fullmatch, cells)) and any(map(_KEYWORD_HEADING.fullmatch, cells))
        ):
            lines.append((where, line))
        elif all(map(_KEYWORD_HEADING.fullmatch, cells[1:])):
            lines.clear()
        else:
            raise WeblodeError(f"{where} is a header of other columns. Put the category first, then only keywords.")
    return lines


def _category(text: str, where: str, alone: bool) -> str:
    names = [simplified(name.strip()) for name in _LEVEL.split(text) if name.strip()]
    if not names:
        raise WeblodeError(f"{where} names no category. Write it as in `体育/足球: 中超 英超`.")
    if len(names) > DEEPEST:
        raise WeblodeError(f"{where} has more than {DEEPEST} levels.")
    if _SPACE_BESIDE_CHINESE.search(names[-1]) or (alone and " " in names[-1]):
        raise WeblodeError(f"{where} has no colon after its category. Write it as in `体育/足球: 中超 英超`.")
    return "/".join(names)


def _keywords(text: str) -> list[str]:
    """Spaces separate keywords, except between Latin words on a line that uses commas or the like."""
    text = text.strip(":,; \t")
    if not _LIST_MARK.search(text):
        return text.split()
    return [keyword for keyword in _LIST_MARK.split(_SPACE_BESIDE_CHINESE.sub(",", text)) if keyword.strip()]
