"""Brings other libraries' arrays to the host, in the types that the library takes."""

import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import InputError

Array: TypeAlias = NDArray[Any]

_DLPACK_CPU = 1


def is_a(value: object, module: str, *classes: str) -> bool:
    """As `isinstance`, without importing a module that the program has not."""
    loaded = sys.modules.get(module)
    return loaded is not None and any(isinstance(value, getattr(loaded, c)) for c in classes)


def on_host(values: Any) -> Array:
    if is_a(values, "torch", "Tensor"):
        values = values.detach().cpu().to_dense()
        is_narrow = values.is_floating_point() and values.itemsize < 4  # NumPy has no bfloat16.
        return (values.float() if is_narrow else values).numpy()
    if is_a(values, "scipy.sparse", "sparray", "spmatrix"):
        return values.toarray()
    if hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] != _DLPACK_CPU:
        return np.from_dlpack(values, device="cpu")
    return np.asarray(values)


def floats(values: Any, name: str, axes: int) -> Array:
    array = on_host(values)
    if array.dtype.kind not in "biufO":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    if array.ndim != axes:
        raise InputError(f"{name} has shape {array.shape}; it must have {axes} axes")
    return np.ascontiguousarray(array, np.float32)


def positions(values: Any, name: str, count: int) -> Array:
    """Whole numbers below `count`. They are checked here, since narrowing them could wrap."""
    array = on_host(values)
    if array.ndim != 1:
        raise InputError(f"{name} has shape {array.shape}; it must have one axis")
    if array.size == 0:
        return np.empty(0, np.int32)
    if array.dtype.kind not in "iuf" or (array.dtype.kind == "f" and np.any(array % 1 != 0)):
        raise InputError(f"{name} must hold whole numbers; for names, use a NetworkX graph")
    count = min(count, np.iinfo(np.int32).max)
    for value in (array.min(), array.max()):
        if not 0 <= value < count:
            raise InputError(f"{name} has {value}, which is outside 0 to {count - 1}")
    return np.ascontiguousarray(array, np.int32)


def is_keyed_by(values: Any, keys: Any) -> bool:
    """A dict, or a pandas object whose index has some of the keys."""
    if is_a(values, "pandas", "DataFrame", "Series"):
        return bool(values.index.isin(keys).any())
    return isinstance(values, Mapping)


def in_order_of(keys: Any, values: Any, name: str, noun: str, owner: str) -> Any:
    """A row per key, of values that are keyed by them. A row that they lack is None or NaN."""
    is_dict = isinstance(values, Mapping)
    if unknown := set(values if is_dict else values.index) - set(keys):
        raise InputError(f"{name} names {noun} {next(iter(unknown))!r}, which {owner} lacks")
    if not is_dict:
        return values.reindex(keys)
    shape = next((np.shape(value) for value in values.values() if value is not None), ())
    absent = np.full(shape, np.nan) if shape else None
    return [absent if (value := values.get(key)) is None else value for key in keys]


def is_sparse(values: Any) -> bool:
    if is_a(values, "torch", "Tensor"):
        return bool(values.layout != sys.modules["torch"].strided)
    return is_a(values, "scipy.sparse", "sparray", "spmatrix")


def entries(matrix: Any, name: str) -> tuple[Array, Array, Array]:
    """The rows, columns and values of what is not zero, sorted by row, with repeats added up."""
    if len(matrix.shape) != 2:
        raise InputError(f"{name} has shape {tuple(matrix.shape)}; it must have 2 axes")
    if not is_sparse(matrix):
        dense = floats(matrix, name, 2)
        rows, columns = dense.nonzero()
        return rows, columns, dense[rows, columns]
    if is_a(matrix, "torch", "Tensor"):
        listed = matrix.detach().to_sparse_coo().coalesce()
        (rows, columns), values = on_host(listed.indices()), listed.values()
    else:
        compressed = matrix.tocsr(copy=True)
        compressed.sum_duplicates()
        listed = compressed.tocoo()
        rows, columns, values = listed.row, listed.col, listed.data
    values = floats(values, name, 1)
    kept = values != 0
    return rows[kept], columns[kept], values[kept]


def compressed(matrix: Any, name: str) -> _core.SparseMatrix:
    rows, columns, values = entries(matrix, name)
    height, width = matrix.shape
    offsets = np.searchsorted(rows, np.arange(height + 1))
    return _core.SparseMatrix(width, offsets, positions(columns, name, width), values)
