"""Rows in Arrow batches of `line` and `cells`. pyarrow parses the clean lines, and Python only the others."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from weblode.base.formats.rows import FENCES, MOST_LINES_A_ROW, Row, row_at
from weblode.base.formats.text import LONGEST_LINE

SCHEMA = pa.schema({"line": pa.int64(), "cells": pa.list_(pa.string())})
BATCH_ROWS = 20_000
BATCH_SIZE = 4 << 20  # cells and characters, so that wide rows make shorter batches
_MOST_CLEAN_CELLS = 200  # RE2 limits the size of a pattern


def batched(rows: Iterable[Row]) -> Iterator[pa.RecordBatch]:
    chunk, size = [], 0
    for row in rows:
        chunk.append(row)
        size += len(",".join(row[1] or ()))
        if size >= BATCH_SIZE or len(chunk) >= BATCH_ROWS:
            yield _batch(chunk)
            chunk, size = [], 0
    if chunk:
        yield _batch(chunk)


def text_batches(
    blocks: Iterable[str], separator: str, width: int, most_lines: int = MOST_LINES_A_ROW
) -> Iterator[pa.RecordBatch]:
    """The rows of `text_rows`, a batch for each block of whole lines. Most rows are expected to have `width` cells."""
    lines, first = pa.array([], pa.string()), 1
    for block in chain(blocks, [""]):
        lines = pa.concat_arrays([lines, pc.split_pattern(pa.array([block]), "\n").values[:-1]])
        stop = len(lines) - (most_lines if block else 0)  # the last ones may open a row that the next block ends
        if stop <= 0:
            continue
        is_clean = _are_clean(lines[:stop], separator, width)
        others = np.flatnonzero(~is_clean).tolist()
        texts, rows, past = lines.to_pylist() if others else [], list[Row](), 0
        for at in others:
            if at >= past:
                cells, used = row_at(texts, at, separator, most_lines)
                rows.append((first + at, cells))
                past = at + used
                is_clean[at:past] = False
        batch = _batch(rows)
        if is_clean.any():
            cells = _parsed(lines[:stop].filter(is_clean), separator, width)
            clean = pa.record_batch([first + np.flatnonzero(is_clean), cells], schema=SCHEMA)
            batch = pa.concat_batches([batch, clean]).sort_by("line") if rows else clean
        yield batch
        lines, first = lines[max(stop, past) :], first + max(stop, past)


def _batch(rows: list[Row]) -> pa.RecordBatch:
    return pa.record_batch([[line for line, _ in rows], [cells for _, cells in rows]], schema=SCHEMA)


def _are_clean(lines: pa.Array, separator: str, width: int) -> np.ndarray:
    """Whether each line is a whole row of `width` cells, which pyarrow and `row_at` read alike."""
    if not separator.isascii() or width > _MOST_CLEAN_CELLS:
        return np.zeros(len(lines), bool)
    mark = rf"\x{ord(separator):02x}"
    cell = f'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
    is_clean = pc.match_substring_regex(lines.cast(pa.binary()), f"^{cell}(?:{mark}{cell}){{{width - 1}}}$")
    for opening in (*FENCES, "\ufeff"):
        is_clean = pc.and_not(is_clean, pc.starts_with(lines, opening))
    return np.array(pc.and_(is_clean, pc.less_equal(pc.binary_length(lines), LONGEST_LINE)))


def _parsed(lines: pa.Array, separator: str, width: int) -> pa.Array:
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer().to_pybytes() + b"\n"
    names = list(map(str, range(width)))
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
        pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    by_column = pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])
    by_row = by_column.take(np.arange(len(by_column)).reshape(width, -1).T.ravel())
    return pa.ListArray.from_arrays(np.arange(0, len(by_row) + 1, width, dtype=np.int32), by_row)
