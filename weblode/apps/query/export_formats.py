"""Writers of rows to a stream, one for each format."""

import json
import logging
from collections.abc import Callable, Iterable
from datetime import date
from itertools import groupby
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from weblode.base.errors import WeblodeError

log = logging.getLogger(__name__)

EXCEL_ROWS = 1_048_576  # of a sheet
EXCEL_CELL_LENGTH = 32_767  # in UTF-16's units


def write_jsonl(rows: pa.RecordBatchReader, out: BinaryIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=lambda moment: moment.isoformat()).encode
    for batch in rows:
        out.write("".join(f"{encode(row)}\n" for row in batch.to_pylist()).encode())


def write_csv(rows: pa.RecordBatchReader, out: BinaryIO) -> None:
    """For Excel: the byte-order mark tells it UTF-8, and no cell is a formula."""
    out.write("\ufeff".encode())
    empty = _for_spreadsheet(pa.RecordBatch.from_pylist([], rows.schema))
    with pyarrow.csv.CSVWriter(out, empty.schema) as writer:
        for batch in rows:
            writer.write_batch(_for_spreadsheet(batch))


def write_xlsx(rows: pa.RecordBatchReader, out: BinaryIO) -> None:
    """Unlike in a CSV file, an id of digits stays text when Excel opens it."""
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm", "remove_timezone": True}
    with xlsxwriter.Workbook(out, options) as workbook:
        sheet = workbook.add_worksheet()
        sheet.set_column(0, max(len(rows.schema) - 1, 0), 18)  # or Excel shows a time as ####
        days = workbook.add_format({"num_format": "yyyy-mm-dd"})
        sheet.add_write_handler(date, lambda sheet, row, column, day, *_: sheet.write_datetime(row, column, day, days))
        sheet.add_write_handler(str, _write_text)
        sheet.write_row(0, 0, rows.schema.names)
        cells = (row for batch in rows for row in zip(*(_joined(c).to_pylist() for c in batch.columns), strict=True))
        for number, row in enumerate(cells, start=1):
            if number >= EXCEL_ROWS:
                raise WeblodeError(f"A sheet holds {EXCEL_ROWS:,} rows, and there are more. Export CSV instead.")
            sheet.write_row(number, 0, row)


def _write_text(sheet: Any, row: int, column: int, text: str, *_: object) -> int:
    """Never as a formula or a link. The library would take a leading `<r>` for its own markup, and not escape it."""
    if len(units := text.encode("utf-16-le")) > 2 * EXCEL_CELL_LENGTH:  # or the library drops the rest of the row
        log.warning("Cell %s is cut to what Excel holds. jsonl has its whole text.", xl_rowcol_to_cell(row, column))
        text = units[: 2 * (EXCEL_CELL_LENGTH - 1)].decode("utf-16-le", errors="ignore") + "…"
    if text.startswith("<r>"):
        return int(sheet.write_rich_string(row, column, "<", "r", text[2:]))
    return int(sheet.write_string(row, column, text))


def write_parquet(rows: pa.RecordBatchReader, out: BinaryIO) -> None:
    with pq.ParquetWriter(out, rows.schema, compression="zstd") as writer:
        for batch in rows:
            writer.write_batch(batch)


def write_words(rows: pa.RecordBatchReader, out: BinaryIO) -> None:
    """`user word weight word weight ...`, a line for each reader. Spaces inside a name become underscores."""
    word = "keyword" if "keyword" in rows.schema.names else "category"
    if not {"user_id", word, "weight"} <= set(rows.schema.names):
        raise WeblodeError("--format words is for user_interests, user_keywords and user_categories.")

    def entries() -> Iterable[tuple[str, str, float]]:
        for batch in rows:
            names = (pc.replace_substring_regex(batch[name], r"[\s\pZ]+", "_") for name in ("user_id", word))
            yield from zip(*(column.to_pylist() for column in (*names, batch["weight"])), strict=True)

    for user, weighed in groupby(entries(), key=lambda entry: entry[0]):
        pairs = (f"{name} {weight:.6f}".rstrip("0").rstrip(".") for _, name, weight in weighed)
        out.write(f"{user} {' '.join(pairs)}\n".encode())


def _for_spreadsheet(batch: pa.RecordBatch) -> pa.RecordBatch:
    names = _cells(pa.array(batch.schema.names)).to_pylist()  # a pivot makes them of the data
    return pa.record_batch([_cells(_joined(column)) for column in batch.columns], names=names)


def _joined(column: pa.Array) -> pa.Array:
    """A cell holds no list."""
    return pc.binary_join(column.cast(pa.list_(pa.string())), ", ") if pa.types.is_list(column.type) else column


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(column.type):
        return pc.strftime(column.cast(pa.timestamp("s", column.type.tz), safe=False), "%Y-%m-%d %H:%M:%S")
    if pa.types.is_string(column.type):
        return pc.replace_substring_regex(column, r"^([\s\pZ]*[=+\-@＝＋－＠]|[\t\r])", r"'\1")
    return column


WRITERS: dict[str, Callable[[pa.RecordBatchReader, BinaryIO], None]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "xlsx": write_xlsx,
    "parquet": write_parquet,
    "words": write_words,
}
