"""Tables with a header, as spreadsheets save them: CSV in its dialects, or a workbook."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weblode.base.errors import WeblodeError
from weblode.base.formats.row_batches import batched, text_batches
from weblode.base.formats.rows import MOST_LINES_A_ROW, MOST_LINES_OF_PROSE, Row, is_workbook, sheets, text_rows
from weblode.base.formats.text import Source, name_of, read_blocks, read_head

HEADER_WITHIN = 50  # rows
_SEPARATORS = (",", "\t", ";", "|", "，")
_NOT_OF_A_NAME = re.compile(r"\s*\(.*\)$|[\W_]+")


@dataclass(frozen=True)
class Column:
    name: str
    synonyms: tuple[str, ...] = ()  # where a file has several, the name wins, then the earliest synonym
    required: bool = True
    answers_to_name: bool = True  # false where only the synonyms may match
    place: int | None = None  # from 0, for a column that is known by its place and not by a name
    is_prose: bool = False  # its cells may have many lines

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.synonyms) if self.answers_to_name else self.synonyms


@dataclass(frozen=True)
class Header:
    cells: list[str]
    places: dict[str, int]  # of the wanted columns that the file has
    line: int


def read_table(source: Source, columns: Sequence[Column], encoding: str | None = None) -> Iterator[pa.RecordBatch]:
    """Stream batches of `line`, `fault` and the wanted columns, as trimmed strings, null where empty or absent.

    `fault` is null, `too_long` or `extra_cells`. Title rows, empty rows and repeats of the header are left out.
    A file with nothing in it has no batches; one without the header is a WeblodeError.
    """
    found = _open_table(source, columns, encoding)
    if found:
        header, batches = found
        yield from (_wanted(batch, header, columns) for batch in batches if len(batch))
    elif is_workbook(source) or read_head(source, encoding).strip():
        wanted = "; ".join(" or ".join(c.names[:5]) for c in columns if c.required)
        raise WeblodeError(f"{name_of(source)} has no header in its first {HEADER_WITHIN} rows. It needs: {wanted}.")


def find_header(source: Source, columns: Sequence[Column], encoding: str | None = None) -> Header | None:
    found = _open_table(source, columns, encoding)
    return found[0] if found else None


def match_names(names: Sequence[str], columns: Iterable[Column]) -> dict[str, int]:
    """Where each column is among the names, whatever their case, width, spacing or note in brackets."""
    places = {_bare(name[:100]): place for place, name in reversed(list(enumerate(names)))}
    return {
        column.name: places[present[0]] if column.place is None else column.place
        for column in columns
        if (present := [name for name in map(_bare, column.names) if name and name in places])
        or (column.place is not None and column.place < len(names))
    }


@lru_cache(maxsize=1024)
def _bare(name: str) -> str:
    return _NOT_OF_A_NAME.sub("", unicodedata.normalize("NFKC", name).strip()).casefold()


def _open_table(
    source: Source, columns: Sequence[Column], encoding: str | None
) -> tuple[Header, Iterator[pa.RecordBatch]] | None:
    """The header, and the rows after it."""
    if is_workbook(source):
        tables = ((header, batched(rows)) for rows in sheets(source) if (header := _skip_to_header(rows, columns)))
        return next(tables, None)
    head = read_head(source, encoding)
    declared = re.match(r'"?sep=(.)"?\n', head, re.IGNORECASE)
    separators = (declared[1],) if declared and declared[1] not in '" ' else _SEPARATORS
    headers = {s: header for s in separators if (header := _skip_to_header(text_rows(head, s), columns))}
    if not headers:
        return None
    separator = max(headers, key=lambda s: len(headers[s].places))
    header = headers[separator]
    has_prose = any(column.is_prose for column in columns if column.name in header.places)
    most_lines = MOST_LINES_OF_PROSE if has_prose else MOST_LINES_A_ROW
    batches = text_batches(read_blocks(source, encoding), separator, len(header.cells), most_lines)
    return header, (batch[int(np.searchsorted(batch["line"], header.line, "right")) :] for batch in batches)


def _skip_to_header(rows: Iterator[Row], columns: Sequence[Column]) -> Header | None:
    for line, cells in islice(rows, HEADER_WITHIN):
        places = match_names(cells or [], columns)
        if cells and places and all(column.name in places for column in columns if column.required):
            return Header(cells, places, line)
    return None


def _wanted(chunk: pa.RecordBatch, header: Header, columns: Sequence[Column]) -> pa.RecordBatch:
    rows = chunk["cells"]
    cells = pc.utf8_trim_whitespace(rows.values)
    filled = pc.not_equal(cells, "")
    cells = pc.if_else(filled, cells, None)
    starts, ends = rows.offsets.to_numpy()[:-1], rows.offsets.to_numpy()[1:]
    filled_before = np.concatenate([[0], np.cumsum(filled.to_numpy(zero_copy_only=False))])

    def filled_from(place: int) -> np.ndarray:
        return filled_before[ends] > filled_before[np.minimum(starts + place, ends)]

    found = {name: cells.take(pa.array(starts + at, mask=starts + at >= ends)) for name, at in header.places.items()}
    is_header = np.logical_and.reduce(
        [
            pc.equal(found[name], header.cells[at].strip()).fill_null(False).to_numpy(zero_copy_only=False)
            for name, at in header.places.items()
        ]
    )
    batch = pa.record_batch(
        {
            "line": chunk["line"],
            "fault": pc.if_else(
                rows.is_null(), "too_long", pc.if_else(filled_from(len(header.cells)), "extra_cells", None)
            ),
            **{column.name: found.get(column.name, pa.nulls(len(chunk), pa.string())) for column in columns},
        }
    )
    return batch.filter(pc.or_(rows.is_null(), filled_from(0) & ~is_header))
