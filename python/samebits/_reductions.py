"""Sums, dot products and extremes.

The result of a whole array is a NumPy scalar, also for an array on a GPU. With `axis`, each line
along that axis is a launch of its own.
"""

import numpy as np

from ._launch import converted, float_type, launch
from ._libraries import Array, Dtype, NumPy, library_of


def _one(library: NumPy, name: str, arrays: list[Array], dtype: Dtype, device: str) -> Array:
    answer = launch(library, (name, dtype.char, 0), arrays, [], device)
    if isinstance(answer, int):
        return np.intp(answer)
    return dtype.type(complex(*answer) if dtype.kind == "c" else answer[0])


def _reduce(name: str, a: Array, axis: int | None, device: str) -> Array:
    library = library_of(a)
    a = library.take(a)
    dtype = float_type(library.dtype(a))
    a = converted(library, a, dtype)
    if axis is None:
        return _one(library, name, [a], dtype, device)
    lines = library.xp.moveaxis(a, axis, -1)
    results = np.empty(lines.shape[:-1], np.intp if name.startswith("arg") else dtype)
    for index in np.ndindex(results.shape):
        results[index] = _one(library, name, [lines[index]], dtype, device)
    return library.take(results) if results.ndim else results[()]


def dot(a: Array, b: Array, *, device: str = "auto") -> Array:
    """The exact sum of the products of two vectors, rounded once. Neither is conjugated."""
    library = library_of(a, b)
    a, b = library.take(a), library.take(b)
    if a.ndim != 1 or a.shape != b.shape:
        shapes = f"{tuple(a.shape)} and {tuple(b.shape)}"
        raise ValueError(f"`dot` takes two vectors of one length, not the shapes {shapes}")
    dtype = float_type(library.dtype(a), library.dtype(b))
    return _one(library, "dot", [converted(library, x, dtype) for x in (a, b)], dtype, device)


def sum(a: Array, axis: int | None = None, *, device: str = "auto") -> Array:
    """The exact sum, rounded once, and so the same in any order."""
    return _reduce("sum", a, axis, device)


def min(a: Array, axis: int | None = None, *, device: str = "auto") -> Array:
    """The least element, or NaN if there is one."""
    return _reduce("min", a, axis, device)


def max(a: Array, axis: int | None = None, *, device: str = "auto") -> Array:
    """The greatest element, or NaN if there is one."""
    return _reduce("max", a, axis, device)


def argmin(a: Array, axis: int | None = None, *, device: str = "auto") -> Array:
    """The index of the first NaN or else of the first least element, counted in C's order."""
    return _reduce("argmin", a, axis, device)


def argmax(a: Array, axis: int | None = None, *, device: str = "auto") -> Array:
    """The index of the first NaN or else of the first greatest element, counted in C's order."""
    return _reduce("argmax", a, axis, device)
