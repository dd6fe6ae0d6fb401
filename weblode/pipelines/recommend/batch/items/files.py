"""Items from JSON Lines, a table, or a saved OAI-PMH response."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from weblode.base.errors import WeblodeError
from weblode.base.formats.delimited import Column, find_header, match_names, read_table
from weblode.base.formats.json_lines import LONGEST_LINE
from weblode.base.formats.rows import is_workbook
from weblode.base.formats.text import read_head, read_lines
from weblode.base.formats.times import AmbiguousDate
from weblode.content.language.script import SURROGATE
from weblode.pipelines.recommend.batch.items.oai import read_saved_response
from weblode.pipelines.recommend.batch.items.record import Record, are_works, day_of, split_subjects, web_address
from weblode.settings.recommend import RecommendSettings

COLUMNS = (
    Column("id", ("item_id", "item", "handle", "identifier", "编号")),
    Column("title", ("dc.title", "name", "标题", "题名"), required=False),
    Column("abstract", ("dc.description.abstract", "description", "summary", "摘要"), required=False, is_prose=True),
    Column("keywords", ("keyword", "subjects", "subject", "dc.subject", "tags", "关键词", "主题词"), required=False),
    Column("url", ("dc.identifier.uri", "uri", "link", "链接"), required=False),
    Column("added", ("added_on", "added_at", "dc.date.accessioned", "date", "入库日期"), required=False),
    Column("owners", ("owner", "submitter", "depositor", "提交者"), required=False),
    Column("aliases", ("uuid",), required=False),
    Column("collections", ("collection", "合集"), required=False),
    Column("types", ("type", "dc.type", "类型"), required=False),
    Column("entity", ("dspace.entity.type",), required=False),
    Column("available", required=False),
    Column("withdrawn", ("deleted",), required=False),
    Column("restricted", required=False),
)
_YES, _NO = {"true", "t", "yes", "y", "1", "是"}, {"false", "f", "no", "n", "0", "否"}
# DSpace's export has a column for each language of a field, and for each scheme of subjects but those of numbers.
_DSPACE_FIELD = re.compile(
    r"(dc\.subject(?!\.(?:ddc|lcc|classification))|dc\.[\w.]+|dspace\.entity\.type)[\w.]*(?:\[.*\])?", re.IGNORECASE
)
_AUTHORITY = re.compile(r"::.*::-?\d+$")  # after a value of a controlled vocabulary
_HANDLE_ADDRESS = re.compile(r"https?://(?:hdl\.handle\.net|\S+/handle)/(\S+/\S+)")
Fields = dict[str, Any]


def read_items(path: Path, settings: RecommendSettings, zone: ZoneInfo) -> Iterator[Record]:
    start = "" if is_workbook(path) else read_head(path, settings.encoding).lstrip()
    if start.startswith("<"):
        yield from read_saved_response(path, zone)
        return
    if re.match(r"\[\s*\{|\{\s*\n", start):
        raise WeblodeError(f"{path} is one JSON document. Write JSON Lines: one item's {{...}} a line.")
    is_json = re.search(r'^\s*\{\s*"', start[:10_000], re.MULTILINE)
    for line, fields in (_json_rows if is_json else _table_rows)(path, settings.encoding):
        try:
            yield _record(f"{path.name}:{line}", fields, zone, settings.date_order)
        except AmbiguousDate as error:
            raise WeblodeError(f"{path}, line {line}: {error}") from None


def _table_rows(path: Path, encoding: str | None) -> Iterator[tuple[int, Fields]]:
    header = find_header(path, COLUMNS, encoding)
    merged = _dspace_places(header.cells if header else [])
    extra = [Column(str(place), required=False, place=place) for places in merged.values() for place in places]
    for batch in read_table(path, [*COLUMNS, *extra], encoding):
        for row in batch.to_pylist():
            yield (
                row["line"],
                row
                | {
                    name: _dspace_values([row[str(at)] for at in places]) or row[name]
                    for name, places in merged.items()
                },
            )


def _dspace_places(names: list[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for place, name in enumerate(names):
        if field := _DSPACE_FIELD.fullmatch(name.strip()):
            for column in _keys((field[1],)):
                places[column].append(place)
    return places


def _dspace_values(cells: list[str | None]) -> list[str]:
    return [_AUTHORITY.sub("", value.strip()) for cell in cells if cell for value in cell.split("||")]


def _json_rows(path: Path, encoding: str | None) -> Iterator[tuple[int, Fields]]:
    for number, line in enumerate(read_lines(path, encoding, longest_line=LONGEST_LINE), start=1):
        if not line.strip():
            continue
        try:
            given = json.loads(line.rstrip(", "))
        except (ValueError, RecursionError):
            given = None
        if isinstance(given, dict):
            yield number, {name: given[key] for name, key in _keys(tuple(given)).items()}
        else:
            yield number, {"fault": "not_json"}


@lru_cache(maxsize=256)
def _keys(given: tuple[str, ...]) -> dict[str, str]:
    return {name: given[place] for name, place in match_names(given, COLUMNS).items()}


def _record(place: str, fields: Fields, zone: ZoneInfo, date_order: str | None) -> Record:
    def text(name: str) -> str:
        return "\n".join(_texts(fields.get(name)))

    flags = {name: text(name).lower() for name in ("available", "withdrawn", "restricted")}
    if fields.get("fault") or not text("id"):
        return Record(place, reason=fields.get("fault") or "no_id")
    if set(flags.values()) - _YES - _NO - {""}:
        return Record(place, reason="not_yes_or_no")
    title, *other_titles = _texts(fields.get("title")) or [""]
    addresses, added = _texts(fields.get("url")), _texts(fields.get("added"))
    handles = [found[1] for found in map(_HANDLE_ADDRESS.fullmatch, addresses) if found and found[1] != text("id")]
    types = split_subjects(_texts(fields.get("types")))
    is_closed = flags["available"] in _NO or {flags["withdrawn"], flags["restricted"]} & _YES
    return Record(
        place,
        item_id=text("id"),
        title=title or None,
        abstract="\n".join([*other_titles, *_texts(fields.get("abstract"))]) or None,
        url=web_address(addresses),
        subjects=_listed(fields.get("keywords")),
        aliases=_listed(fields.get("aliases")) + handles,
        collections=split_subjects(_texts(fields.get("collections"))),
        types=types,
        owners=_listed(fields.get("owners")),
        added_on=day_of(added[0], zone, date_order) if added else None,
        available=not is_closed and are_works(_texts(fields.get("entity")), types),
    )


def _listed(value: object) -> list[str]:
    """In one cell or string, commas separate where nothing else does."""
    parts = split_subjects(_texts(value))
    if isinstance(value, str) and len(parts) == 1:
        bare = (part.strip(" '\"") for part in re.split("[,，]", parts[0].removeprefix("[").removesuffix("]")))
        return list(filter(None, bare))
    return parts


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    texts = (str(one).strip() for one in values if isinstance(one, str | int | float))
    return [text if text.isascii() else SURROGATE.sub("\ufffd", text) for text in texts if text]
