"""The user's files in `lists/`, under the names and in the forms that editors and spreadsheets give them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from weblode.base.assets import Assets, subject_of
from weblode.base.errors import WeblodeError
from weblode.base.formats.rows import is_workbook, sheets
from weblode.base.formats.text import decode, detect_encoding, open_bytes

if TYPE_CHECKING:
    from weblode.base.formats.delimited import Column

LARGEST_LIST = 16 << 20  # bytes, unpacked; jieba's largest dictionary has 8 MB, and each Spark worker holds a copy

_INVISIBLE = re.compile("[\0\u200b\u200e\u200f\u2060\ufeff]")
_COMMENT = re.compile(r'(^"?|\s)[#＃].*|^```.*|^"?sep=."?$')
_AS_TEXT = re.compile(r"""^("?)['=](?=-)""")  # how a spreadsheet keeps a cell that starts with a minus


@dataclass(frozen=True)
class ListFile:
    name: str
    content: bytes
    encoding: str | None = None

    def lines(self) -> Iterator[tuple[int, str]]:
        """Those that say something, by number and without comments. A workbook's cells are separated by tabs."""
        for number, line in enumerate(self._text().splitlines(), start=1):
            if line.lstrip('"').startswith("#NAME?"):
                raise WeblodeError(
                    f"{self.name}, line {number}: a spreadsheet took the entry for a formula. Type ' before it."
                )
            line = _COMMENT.sub("", _AS_TEXT.sub(r"\1", line)).rstrip()
            if line.strip(',;，； \t"'):
                yield number, line

    def rows(self, columns: Sequence["Column"], advice: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Of a list with a header: where each row is, and its cells. `advice` is for a row with too many."""
        # Imported here, since loading Arrow would double the start-up of those who have no list.
        from weblode.base.formats.delimited import read_table

        content = self.content if is_workbook(self.content) else self.decoded().encode()
        try:
            rows = [row for batch in read_table(content, columns, "utf-8") for row in batch.to_pylist()]
        except WeblodeError as error:
            raise WeblodeError(f"{self.name}: {error}") from None
        for row in rows:
            row.update({column.name: _visible(row[column.name]) for column in columns if row[column.name]})
            where = f"{self.name}, line {row['line']}"
            if next(filter(None, (row[column.name] for column in columns)), "").startswith(("#", "```")):
                continue
            if row["fault"] == "too_long":
                raise WeblodeError(f"{where} is too long, or has a quote that is never closed. Mend that line.")
            if row["fault"]:
                raise WeblodeError(f"{where} has more cells than the header. {advice}")
            yield where, row

    def _text(self) -> str:
        if is_workbook(self.content):
            try:
                rows = next(sheets(self.content), ())
            except WeblodeError as error:
                raise WeblodeError(f"{self.name}: {error}") from None
            text = "\n".join("\t".join(" ".join(cell.split()) for cell in cells or ()) for _, cells in rows)
        else:
            text = self.decoded()
        return _visible(text)

    def decoded(self) -> str:
        """Of a list that is no workbook. A few damaged characters cost only their own entries."""
        text = decode(self.content, self.encoding or detect_encoding(self.content) or "utf-8")
        if text.startswith("{\\rtf") or text.count("\0") + text.count("\ufffd") > max(2, len(text) // 50):
            raise WeblodeError(
                f"{self.name} is not plain text in a known encoding. "
                "Save it as UTF-8 text, or set `list_encoding` in weblode.toml."
            )
        return text


def _visible(text: str) -> str:
    """Texts that look the same become the same."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def shipped_list(name: str) -> ListFile:
    return ListFile(name, Assets().read(name), "utf-8")


def user_list(assets: Assets, name: str) -> ListFile | None:
    """`name` is the usual one, such as lists/stopwords.txt, but Stop_Words.csv and stopwords.xlsx serve too."""
    found = list(assets.spellings(name))
    if len(found) > 1:
        raise WeblodeError(f"{' and '.join(found)} are the same list. Keep one in that folder.")
    if not found:
        return None
    try:
        with open_bytes(assets.user_files[found[0]]) as stream:
            content = stream.read(LARGEST_LIST + 1)
    except WeblodeError as error:
        raise WeblodeError(f"{found[0]}: {error}") from None
    if len(content) > LARGEST_LIST:
        raise WeblodeError(f"{found[0]} is over the limit of {LARGEST_LIST >> 20} MB. Keep its most useful entries.")
    return ListFile(found[0], content, assets.list_encoding)


def unknown_lists(assets: Assets, known: Iterable[str]) -> list[str]:
    subjects = set(map(subject_of, known))
    return [own for own in assets.user_files if own.startswith("lists/") and subject_of(own) not in subjects]
