"""Row-wise work on sparse and dense matrices. Of equal values, the one in the earlier column wins."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

ROWS_A_BLOCK = 250  # that are scored together; set by judgement, and it changes no result


def blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + ROWS_A_BLOCK] for start in range(0, len(rows), ROWS_A_BLOCK)]


def row_numbers(matrix: csr_array) -> np.ndarray:
    """Of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def scaled(matrix: csr_array, rows: np.ndarray | None = None, columns: np.ndarray | None = None) -> csr_array:
    values = matrix.data if rows is None else matrix.data * np.repeat(rows, np.diff(matrix.indptr))
    values = values if columns is None else values * columns[matrix.indices]
    return csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(matrix: csr_array) -> csr_array:
    squares = np.bincount(row_numbers(matrix), matrix.data**2, matrix.shape[0])
    return scaled(matrix, rows=np.maximum(squares, 1e-12) ** -0.5)


def ones(matrix: csr_array) -> csr_array:
    return csr_array((np.ones_like(matrix.data), matrix.indices, matrix.indptr), matrix.shape)


def at_least(counts: csr_array, least: int) -> csr_array:
    """`counts >= least`, for which scipy would sort every row first."""
    return csr_array((counts.data >= least, counts.indices, counts.indptr), counts.shape)


def heaviest(matrix: csr_array, most: int) -> csr_array:
    """Each row with its greatest values alone. None may be negative."""
    matrix = matrix.copy()
    for row in np.flatnonzero(np.diff(matrix.indptr) > most):
        span = slice(matrix.indptr[row], matrix.indptr[row + 1])
        values = matrix.data[span]
        least = np.partition(values, -most)[-most]
        values *= values >= least
        if least and (surplus := np.count_nonzero(values) - most):
            tied = np.flatnonzero(values == least)
            values[tied[np.argsort(matrix.indices[span][tied])[-surplus:]]] = 0
    matrix.eliminate_zeros()
    matrix.sort_indices()
    return matrix


def best_columns(scores: csr_array, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's positive cells, best first: their columns, and their values. Short rows are filled with 0 and -inf."""
    scores = heaviest(scores, most)
    is_held = np.arange(most) < np.diff(scores.indptr)[:, None]
    columns, values = np.zeros(is_held.shape, np.int32), np.full(is_held.shape, -np.inf, np.float32)
    columns[is_held], values[is_held] = scores.indices, scores.data
    order = np.argsort(-values, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(values, order, axis=1)


def cells(matrix: csr_array, columns: np.ndarray) -> np.ndarray:
    """Each row's values at its own row of `columns`."""
    found, line = np.empty(columns.shape, np.float32), np.zeros(matrix.shape[1], np.float32)
    for row, (start, end) in enumerate(pairwise(matrix.indptr)):  # scipy's look-up would sort every row first
        line[matrix.indices[start:end]] = matrix.data[start:end]
        found[row] = line[columns[row]]
        line[matrix.indices[start:end]] = 0
    return found


def sparse_products(vectors: csr_array, numbers: np.ndarray, queries: csr_array) -> np.ndarray:
    """Like `products`."""
    named, line = vectors[numbers.ravel()], np.zeros(vectors.shape[1], np.float32)
    spans = pairwise(named.indptr[:: numbers.shape[1]])
    for (start, end), (first, last) in zip(pairwise(queries.indptr), spans, strict=True):
        line[queries.indices[start:end]] = queries.data[start:end]
        named.data[first:last] *= line[named.indices[first:last]]
        line[queries.indices[start:end]] = 0
    return named.sum(axis=1).reshape(numbers.shape)


def products(vectors: np.ndarray, numbers: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Of each query with the vectors that its row of `numbers` names. A row at a time, they stay in the cache."""
    return np.array([vectors[named] @ query for named, query in zip(numbers, queries, strict=True)])


def unit_vectors(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.sqrt(np.vecdot(rows, rows))[:, None], np.float32(1e-6))


def earlier_equals(values: np.ndarray) -> np.ndarray:
    """For each cell, how many before it in its row have its value."""
    return np.tril(values[:, :, None] == values[:, None, :], -1).sum(axis=2)
