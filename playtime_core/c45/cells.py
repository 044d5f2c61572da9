"""Reduce a sparse matrix to cells, for both C4.5 and CFS.

A cell is the rows that share one column's value and a class. Event counts take few distinct
values, so there are far fewer cells than non-zero entries, and only cells are ever sorted.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from playtime_core.compiling import kernel

GOLDEN = -0x61C8864680B583EB  # 2**64 over the golden ratio, the multiplier of Fibonacci hashing.

# For kernels that only other kernels call. Without an entry from Python they compile much sooner.
inner = partial(kernel, no_cpython_wrapper=True, no_cfunc_wrapper=True)
# For inner kernels that allocate nothing, and so need no reference counts.
uncounted = partial(inner, _nrt=False)
# For the hottest of those.
inlined = partial(uncounted, forceinline=True)

unsigned = np.uint64  # An index of this type is not checked for being negative.


class Compressed(NamedTuple):
    """A CSR matrix, in the one form that the kernels are compiled for."""

    starts: np.ndarray
    indices: np.ndarray
    values: np.ndarray


class Cells(NamedTuple):
    """Column j has cells `starts[j]:starts[j + 1]`, by ascending value, with NaN last.

    A cell's value is `levels[rank]`. Every column has one cell, with no rows, that marks the place
    of zero. `of_entry` is the cell of each entry of the CSR matrix.
    """

    starts: np.ndarray
    features: np.ndarray
    ranks: np.ndarray
    labels: np.ndarray
    levels: np.ndarray
    zero_rank: int
    of_entry: np.ndarray


class Columns(NamedTuple):
    """Column j's non-zero rows, ascending, and their cells are in `starts[j]:starts[j + 1]`."""

    starts: np.ndarray
    rows: np.ndarray
    cells: np.ndarray
    cell_values: np.ndarray


def compressed(matrix: sparse.csr_array) -> Compressed:
    return Compressed(
        np.require(matrix.indptr, np.int64, ["C", "W"]),
        np.require(matrix.indices, np.int32, ["C", "W"]),
        np.require(matrix.data, np.float64, ["C", "W"]),
    )


def transpose(matrix: sparse.csr_array, cells: Cells) -> Columns:
    turned = sparse.csr_array((cells.of_entry, matrix.indices, matrix.indptr), matrix.shape).tocsc()
    starts, rows = turned.indptr.astype(np.int64), turned.indices.astype(np.int32, copy=False)
    return Columns(starts, rows, turned.data, cells.levels[cells.ranks])


def find_cells(by_row: Compressed, labels: np.ndarray, n_features: int) -> Cells:
    n_classes, n_cells, hash_bits = int(labels.max()) + 1, -1, 15
    of_entry = np.empty(len(by_row.values), np.uint32)
    while n_cells < 0:
        hash_bits = min(hash_bits + 3, len(of_entry).bit_length() + 2)
        found = np.empty((2 ** (hash_bits - 1), 2), np.int64)
        n_cells = _number_cells(by_row, labels, n_classes, hash_bits, found, of_entry)
    values = np.concatenate([found[:n_cells, 0].view(np.float64), np.zeros(n_features), [np.nan]])
    levels, ranks = np.unique(values, return_inverse=True)
    features, classes = np.divmod(
        np.append(found[:n_cells, 1], np.arange(n_features) * n_classes), n_classes
    )
    shape = n_features, len(levels), n_classes
    keys, places = np.unique(
        np.ravel_multi_index((features, ranks[:-1], classes), shape), return_inverse=True
    )
    features, cell_ranks, classes = np.unravel_index(keys, shape)
    _renumber(of_entry, places)
    return Cells(
        starts=np.searchsorted(features, np.arange(n_features + 1)),
        features=features.astype(np.uint32),
        ranks=cell_ranks.astype(np.int32),
        labels=classes.astype(np.uint32),
        levels=levels,
        zero_rank=int(ranks[n_cells]),
        of_entry=of_entry,
    )


@kernel
def _number_cells(
    by_row: Compressed,
    labels: np.ndarray,
    n_classes: int,
    hash_bits: int,
    found: np.ndarray,
    of_entry: np.ndarray,
) -> int:
    """Number the cells as they are met, and give their count, or -1 if `found` is too short.

    `found` gets each cell's value, as bits, and its column and class. This is `pandas.factorize` on
    three keys at once, without the several copies of the matrix that joining them would take.
    """
    bits, n_cells = by_row.values.view(np.int64), 0
    slots = np.zeros(1 << hash_bits, np.uint32)  # A cell's number plus one, or 0 if free.
    for row in range(len(labels)):
        for i in range(by_row.starts[row], by_row.starts[row + 1]):
            place = by_row.indices[i] * n_classes + labels[row]
            mixed = (bits[i] ^ bits[i] >> 32) * GOLDEN + place
            slot = mixed * GOLDEN >> (64 - hash_bits) & len(slots) - 1
            while slots[slot] and (
                found[slots[slot] - 1, 0] != bits[i] or found[slots[slot] - 1, 1] != place
            ):
                slot = (slot + 1) & len(slots) - 1
            if not slots[slot]:
                if n_cells == len(found):
                    return -1
                found[n_cells, 0], found[n_cells, 1], n_cells = bits[i], place, n_cells + 1
                slots[slot] = n_cells
            of_entry[i] = slots[slot] - 1
    return n_cells


@kernel
def _renumber(of_entry: np.ndarray, places: np.ndarray) -> None:
    for i in range(len(of_entry)):
        of_entry[i] = places[of_entry[i]]
