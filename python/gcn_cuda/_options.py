"""Keyword arguments as the library's options and device."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._core import InputError


def assign(given: Mapping[str, Any], *groups: object) -> None:
    """Sets each field of the groups for which there is a value other than None."""
    for group in groups:
        for name, value in given.items():
            if value is None or not hasattr(group, name):
                continue
            try:
                setattr(group, name, value.item() if isinstance(value, np.generic) else value)
            except TypeError:
                kind = type(getattr(group, name)).__name__
                raise InputError(f"{name} is {value!r}, which is not a valid {kind}") from None


def open_device(name: str, threads: int, precision: str = "fp32") -> _core.Device:
    match = re.fullmatch(r"auto|cpu|cuda(?::(\d{1,9}))?", str(name))
    if match is None:
        raise InputError(f"device is {name!r}; it must be 'auto', 'cpu', 'cuda' or 'cuda:N'")
    gpu = None if match[0] == "auto" else match[0] != "cpu"
    return _core.Device(gpu, int(match[1] or 0), threads, precision)
