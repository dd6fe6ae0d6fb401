"""The user's own names and aliases, which override the model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from weblode.base.assets import Assets
from weblode.base.errors import WeblodeError
from weblode.content.language.list_files import ListFile, user_list
from weblode.content.language.phrases import Phrases
from weblode.content.language.script import simplified

NAMES = "lists/names.csv"
NOT_A_NAME = "none"

_TYPES = {
    "person": "person people per 人 人名 人物",
    "organization": "organization organisation org company 机构 机构名 组织 组织机构 公司 企业",
    "place": "place location loc gpe 地名 地点 地区",
    NOT_A_NAME: "none ignore 无 忽略",
}
_TYPE_OF = {spelling: kind for kind, spellings in _TYPES.items() for spelling in spellings.split()}
_BETWEEN_ALIASES = re.compile(r"[|｜;；,，、\n]")
_FOLDED = {code: chr(code - 0xFEE0).lower() for code in range(0xFF01, 0xFF5F)}
_FOLDED |= {code: chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}
_FOLDED |= dict.fromkeys(map(ord, "•・‧"), "·") | dict.fromkeys(map(ord, "\xa0\u3000"), " ")


@dataclass(frozen=True)
class Listed:
    name: str
    type: str


class UserNames:
    def __init__(self, by_spelling: dict[str, Listed]) -> None:
        self.by_spelling = by_spelling
        self._phrases = Phrases(by_spelling)
        self.listed = set(by_spelling.values())

    def find(self, text: str) -> Iterator[tuple[int, int, Listed]]:
        """The listed names in a text of simplified script, whatever the case and width of their letters."""
        if self.by_spelling:
            folded = text.translate(_FOLDED)
            yield from ((start, end, self.by_spelling[folded[start:end]]) for start, end in self._phrases.find(folded))

    def get(self, name: str) -> Listed | None:
        return self.by_spelling.get(name.translate(_FOLDED)) if self.by_spelling else None


@cache
def user_names(assets: Assets) -> UserNames:
    by_spelling: dict[str, Listed] = {}
    file = user_list(assets, NAMES)
    for where, listed, aliases in _rows(file) if file else ():
        for spelling in (listed.name, *aliases):
            other = by_spelling.setdefault(spelling.translate(_FOLDED), listed)
            if other != listed:
                raise WeblodeError(
                    f"{where}: {spelling!r} already stands for the {other.type} {other.name!r}. Keep one of the two."
                )
    return UserNames(by_spelling)


def name_type(spelt: str) -> str | None:
    """person for PER or 人名, and so on."""
    return _TYPE_OF.get(simplified(spelt.strip()).translate(_FOLDED))


def _rows(file: ListFile) -> Iterator[tuple[str, Listed, list[str]]]:
    # Imported here, since loading Arrow would double the start-up of those who have no list.
    from weblode.base.formats.delimited import Column

    columns = [
        Column("name", ("entity", "名称", "名字", "姓名", "实体")),
        Column("type", ("kind", "类型", "类别")),
        Column("aliases", ("alias", "别名", "别称", "简称"), required=False),
    ]
    for where, row in file.rows(columns, advice="Put aliases in one cell, separated by |."):
        kind = name_type(row["type"] or "")
        if not row["name"]:
            raise WeblodeError(f"{where} has no name. Fill it in, or remove the row.")
        if not kind:
            raise WeblodeError(f"{where}: the type is {row['type'] or ''!r}, not one of {', '.join(_TYPES)}.")
        name, *aliases = (
            " ".join(simplified(spelling).split())
            for spelling in (row["name"], *_BETWEEN_ALIASES.split(row["aliases"] or ""))
        )
        yield where, Listed(name, kind), list(filter(None, aliases))
