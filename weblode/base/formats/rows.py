"""The numbered rows of delimited text and of workbooks."""

import csv
import io
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook

from weblode.base.errors import WeblodeError
from weblode.base.formats.text import LONGEST_LINE, Source, name_of, open_bytes

Row = tuple[int, list[str] | None]  # the line that it starts on, and its cells; None if the row is too long

MOST_LINES_A_ROW = 50  # so that a quote left open cannot swallow the file
MOST_LINES_OF_PROSE = 2000  # where a cell holds an article, perhaps as indented HTML
LARGEST_WORKBOOK = 512 << 20  # bytes, unpacked; a sheet is held in memory
FENCES = ("```", "~~~")  # of Markdown, around a table that was copied from a page or a chat
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls


def text_rows(text: str, separator: str) -> Iterator[Row]:
    """Of a short text whose lines all end in a line feed."""
    lines, at = text.split("\n")[:-1], 0
    while at < len(lines):
        cells, used = row_at(lines, at, separator)
        yield at + 1, cells
        at += used


def row_at(
    lines: list[str], at: int, separator: str, most_lines: int = MOST_LINES_A_ROW
) -> tuple[list[str] | None, int]:
    """The cells of the row that starts on a line, and how many lines it takes."""
    line = lines[at]
    if line.startswith(FENCES):
        return [], 1
    if len(line) > LONGEST_LINE:
        return None, 1
    if '"' in line:
        return _quoted_row(lines[at : at + most_lines], separator)
    return line.split(separator), 1


def is_workbook(source: Source) -> bool:
    with open_bytes(source) as stream:
        return stream.read(4) in _WORKBOOK_STARTS


def sheets(source: Source) -> Iterator[Iterator[Row]]:
    with open_bytes(source) as stream:
        stored = io.BytesIO(stream.read(LARGEST_WORKBOOK + 1))
    try:
        if _unpacked_size(stored) > LARGEST_WORKBOOK:
            raise WeblodeError(f"{name_of(source)} unpacks to over {LARGEST_WORKBOOK >> 20} MB. Save it as CSV.")
        stored.seek(0)
        workbook = CalamineWorkbook.from_filelike(stored)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.height:
                yield enumerate(([_cell_text(cell) for cell in row] for row in sheet.iter_rows()), start=1)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise WeblodeError(
            f"{name_of(source)} is not a readable workbook ({error}). If it is a zip archive, unpack it first."
        ) from None


def _quoted_row(lines: list[str], separator: str) -> tuple[list[str] | None, int]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):  # its first line must not pass for the whole cell
            return None, 1
        return lines[0].split(separator), 1  # the quote was part of the text


def _unpacked_size(stored: io.BytesIO) -> int:
    if not zipfile.is_zipfile(stored):
        return stored.getbuffer().nbytes
    return sum(member.file_size for member in zipfile.ZipFile(stored).infolist())


def _cell_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
