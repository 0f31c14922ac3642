"""The forms that a study's keywords may take, and their plain equivalents."""

import os
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

File: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = File | Sequence[File]
Toml: TypeAlias = File | Mapping[str, Any]
"""A TOML file, or a dict with what the file would hold."""
Duration: TypeAlias = str | timedelta | np.timedelta64
Instant: TypeAlias = str | datetime | np.datetime64
Stations: TypeAlias = File | Mapping[str, Any] | Sequence[Mapping[str, Any]] | ArrayLike


def plain(value: Any) -> Any:
    """A value in Python's built-in types alone, with times as text. A mapping loses its Nones."""
    if isinstance(value, str | os.PathLike):
        # A file's name need not be valid Unicode, and Rust's text must be.
        text = os.fspath(value)
        return os.fsencode(text) if any("\ud800" <= c <= "\udfff" for c in text) else text
    if isinstance(value, timedelta | np.timedelta64):
        # In its own unit, since a cast to nanoseconds could wrap.
        value = np.timedelta64(value)
        unit, count = np.datetime_data(value.dtype)
        return f"{int(value.astype(np.int64)) * count}{'months' if unit == 'M' else unit}"
    if isinstance(value, date | np.datetime64):
        return str(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, np.floating):
        # By its digits, so that float32(0.6) is 0.6.
        return float(str(value))
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return float(value) if hasattr(value, "__float__") and not isinstance(value, int) else value


def listed(value: Any) -> Any:
    """A list of what may be one file or number, or several."""
    if value is None:
        return None
    return (
        [value] if isinstance(value, str | os.PathLike) or not np.iterable(value) else list(value)
    )
