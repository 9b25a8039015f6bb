"""Labels on their way to the library, and classes on their way back."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, floats, is_a, on_host
from ._core import InputError

# As in files: more whole numbers than this, if they seldom repeat, are amounts.
_FEW_CLASSES = 50
_UNLABELLED = -1


def set_targets(data: _core.Dataset, y: Any, kind: str | None) -> Array | None:
    """Returns the classes, if the labels are classes."""
    names = [str(name) for name in getattr(y, "columns", [])]
    labels = _with_gaps(y)
    if labels.ndim not in (1, 2):
        raise InputError(f"y has shape {labels.shape}; it must have 1 or 2 axes")
    if labels.ndim == 2 and labels.shape[1] != 1:
        table = floats(labels, "y", 2)
        known = np.nan_to_num(table)
        are_flags = np.all((known == 0) | (known == 1))
        is_one_hot = are_flags and np.all(known.sum(axis=1) <= 1)
        if kind == "class" and not is_one_hot:
            raise InputError("classes need one column of labels, or one-hot columns")
        if is_one_hot and kind in (None, "class"):
            numbers = np.where(known.any(axis=1), known.argmax(axis=1), _UNLABELLED)
            classes = np.array(names) if names else np.arange(table.shape[1])
            return _set_classes(data, numbers, classes)
        data.set_values(kind or ("multilabel" if are_flags else "value"), table, names)
        return None

    labels = labels.reshape(-1)
    present = _is_present(labels)
    values = labels[present]
    if len(values) == 0:
        raise InputError("y has no labels")
    if values.dtype == object:
        if len({isinstance(value, str) for value in values}) > 1:
            raise InputError("y mixes text and numbers")
        values = np.array(values.tolist())
    if (kind := kind or _kind_of(values)) != "class":
        column = np.full((len(labels), 1), np.nan, np.float32)
        column[present, 0] = floats(values, "y", 1)
        data.set_values(kind, column, names)
        return None
    if values.dtype.kind == "f" and _are_whole(values):
        values = values.astype(np.int64)
    classes, found = np.unique(values, return_inverse=True)
    if _marks_gaps(classes):
        classes, found = classes[1:], found - 1
    numbers = np.full(len(labels), _UNLABELLED)
    numbers[present] = found
    return _set_classes(data, numbers, classes)


def classes_of(model: _core.Model) -> Array:
    """A model holds its classes as text. Those that are all numbers or flags become so again."""
    names = model.output_names
    if not names:
        return np.arange(model.outputs)
    for parse in (int, float, "True".__eq__):
        try:
            values = [parse(name) for name in names]
        except ValueError:
            continue
        if [str(value) for value in values] == names:
            return np.array(values)
    return np.array(names)


def _set_classes(data: _core.Dataset, numbers: Array, classes: Array) -> Array:
    data.set_classes(numbers.astype(np.int32), [str(name) for name in classes.tolist()])
    return classes


def _with_gaps(y: Any) -> Array:
    """An array that has None or NaN where there is no label."""
    if isinstance(y, np.ndarray) and y.dtype.kind == "S":
        y = np.strings.decode(y)
    if isinstance(y, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(y), None, y.data)
    if is_a(y, "pandas", "DataFrame", "Series"):
        return np.where(y.isna(), None, y.to_numpy(object))
    labels = on_host(y)
    # NumPy turns a NaN among texts into "nan".
    return np.array(y, object) if labels.dtype.kind == "U" else labels


def _is_present(labels: Array) -> Array:
    if labels.dtype == object:
        return np.array([v is not None and v == v and v != "" for v in labels.tolist()], bool)
    return labels == labels


def _are_whole(values: Array) -> bool:
    return bool(np.all(np.abs(values) < 2**63) and np.all(values % 1 == 0))


def _kind_of(values: Array) -> str:
    if values.dtype.kind not in "iuf":
        return "class"
    distinct = np.unique(values)
    varied = len(distinct) > _FEW_CLASSES and 4 * len(distinct) > len(values)
    return "value" if varied or not _are_whole(distinct.astype(float)) else "class"


def _marks_gaps(classes: Array) -> bool:
    """-1 is no label, except beside 1 alone."""
    is_lowest = classes.dtype.kind == "i" and classes[:1].tolist() == [_UNLABELLED]
    return bool(is_lowest and classes.tolist() != [-1, 1])
