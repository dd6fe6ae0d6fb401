"""The two lists of corrections in `lists/`, changed a row at a time. Other rows, columns and comments stay."""

import csv
import io
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from weblode.apps.setup.settings_file import with_entry
from weblode.base.assets import Assets
from weblode.base.errors import WeblodeError
from weblode.base.formats.delimited import HEADER_WITHIN, Column, find_header
from weblode.base.formats.rows import text_rows
from weblode.base.formats.text import read_head
from weblode.base.messages import _
from weblode.content.language.categories import corrections as categories
from weblode.content.language.categories.categorize import taxonomy_of
from weblode.content.language.categories.taxonomy_file import read_taxonomy
from weblode.content.language.list_files import ListFile, user_list
from weblode.content.language.opinion import corrections as opinions
from weblode.home import Home

Entry = dict[str, Any]
_FORMULA_OR_COMMENT = "=+-@#＃` "  # with which no cell starts; corrections are matched without punctuation


class CorrectionsList(ABC):
    usual_name: str
    columns: tuple[Column, ...]

    def __init__(self, home: Home) -> None:
        self._assets = home.assets()
        self._header = ",".join(column.name for column in self.columns)
        self._list = user_list(self._assets, self.usual_name) or ListFile(self.usual_name, b"")
        if not self._list.content.strip():
            self._list = ListFile(self._list.name, f"{self._header}\n".encode())
        self.file = home.path / self._list.name
        rows = list(self._rows(self._list))
        self._lines = [int(where.rpartition(" ")[2]) for where, _entry in rows]
        self.entries = [entry for _where, entry in rows]

    def changed(self, place: int | None, entry: Entry | None) -> bytes:
        """As `SettingsList.changed`."""
        text = self._list.decoded() if self.file.suffix.lower() in (".csv", ".tsv", ".txt") else ""
        header = find_header(text.encode(), self.columns, "utf-8")
        separator = header and next((mark for mark in ",\t;|，" if header.cells in _first_rows(text, mark)), None)
        if not (header and separator):
            raise self._cannot_be_changed()
        lines = io.StringIO(text, newline="").readlines()
        ending = "\r\n" if "\r\n" in text else "\n"
        lines[-1] += "" if lines[-1].endswith(("\n", "\r")) else ending
        start = len(lines) if place is None else self._lines[place] - 1
        reader, written = csv.reader(lines[start:], delimiter=separator), io.StringIO()
        cells = next(reader, [])
        if entry is not None:
            cells += [""] * (len(header.cells) - len(cells))
            for name, cell in self._cells(entry).items():
                cells[header.places[name]] = cell.lstrip(_FORMULA_OR_COMMENT)
            csv.writer(written, delimiter=separator, lineterminator=ending).writerow(cells)
        lines[start : start + reader.line_num] = [written.getvalue()]
        # Excel needs the byte-order mark.
        after = replace(self._list, content="".join(lines).encode(self._assets.list_encoding or "utf-8-sig"))
        found = [each for _where, each in self._rows(after)]
        at = len(self.entries) if place is None else place
        if (found if entry is None else with_entry(found, at, None)) != with_entry(self.entries, at, None):
            raise self._cannot_be_changed()
        self._check(replace(self._assets, user_files=self._assets.user_files | {after.name: after.content}))
        return after.content

    def _cannot_be_changed(self) -> WeblodeError:
        message = _(
            "To change %(file)s here, save it as CSV with the header %(header)s.",
            file=self._list.name,
            header=self._header,
        )
        return WeblodeError(message)

    @abstractmethod
    def _rows(self, file: ListFile) -> Iterator[tuple[str, Entry]]:
        """Each with where it is, which ends in its line's number."""

    @abstractmethod
    def _cells(self, entry: Entry) -> dict[str, str]: ...

    @abstractmethod
    def _check(self, assets: Assets) -> None:
        """Reads the list as a run would."""


class OpinionCorrections(CorrectionsList):
    usual_name, columns = opinions.OPINIONS, opinions.COLUMNS

    def _rows(self, file: ListFile) -> Iterator[tuple[str, Entry]]:
        for where, row in file.rows(self.columns, ""):
            polarity = opinions.parse_polarity(row["polarity"], where)
            yield where, {"text": row["text"], "entity": row["entity"], "polarity": polarity}

    def _cells(self, entry: Entry) -> dict[str, str]:
        return entry

    def _check(self, assets: Assets) -> None:
        opinions.Corrections(assets)


class CategoryCorrections(CorrectionsList):
    usual_name = categories.CATEGORIES
    columns = (Column("keywords", ("keyword", "关键词", "关键字")), Column("category", ("分类", "类别", "类目")))

    def _rows(self, file: ListFile) -> Iterator[tuple[str, Entry]]:
        return ((row.where, {"keywords": row.keywords, "category": row.category}) for row in read_taxonomy(file))

    def _cells(self, entry: Entry) -> dict[str, str]:
        return entry | {"keywords": "、".join(entry["keywords"])}

    def _check(self, assets: Assets) -> None:
        categories.Corrections(assets, taxonomy_of(self._assets))


def _first_rows(text: str, separator: str) -> list[list[str] | None]:
    return [cells for _line, cells in islice(text_rows(read_head(text.encode(), "utf-8"), separator), HEADER_WITHIN)]
