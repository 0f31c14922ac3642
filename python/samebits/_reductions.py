"""Sums, dot products and extremes.

The result of a whole array is a NumPy scalar, also for an array on a GPU. With `axis`, each line
along that axis is a launch of its own. The sum or dot product of integers is exact: int64, or
Python's integer if that is too small.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._launch import F64, I64, converted, float_type, launch
from ._libraries import HOST, Array, Dtype, NumPy, library_of


def _one(library: NumPy, name: str, arrays: list[Array], dtype: Dtype, device: str) -> Array:
    answer = launch(library, (name, dtype.char, 0), arrays, [], device)
    if isinstance(answer, int):
        return np.intp(answer)
    return dtype.type(complex(*answer) if dtype.kind == "c" else answer[0])


def _is_whole(library: NumPy, arrays: list[Array]) -> bool:
    return all(library.dtype(array).kind in "biu" for array in arrays)


def _whole_total(library: NumPy, name: str, arrays: list[Array], device: str) -> int:
    """The exact sum or dot product of integers.

    The kernel's total of them as floats gives its leading bits. The library's total in int64, which
    wraps, gives it modulo 2⁶⁴. Only one integer agrees with both.
    """
    with library.scope():
        if name == "sum":
            # Rounding moves each by at most 2¹⁰, so their total by far less than 2⁶³.
            floats = [library.copy(arrays[0], F64)]
        else:
            floats = [converted(library, array, F64) for array in arrays]
        near = int(_one(library, name, floats, F64, device))
        if abs(near) >= 1 << 115:
            raise ValueError("the total of the integers is too large; .astype(float) rounds it")
        terms = [converted(library, array, I64) for array in arrays]
        wrapped = int((terms[0] if name == "sum" else terms[0] * terms[1]).sum())
    return near + (wrapped - near + (1 << 63)) % (1 << 64) - (1 << 63)


def _as_int64(total: int) -> Array:
    return np.int64(total) if -(1 << 63) <= total < 1 << 63 else total


def _each_line(
    library: NumPy, a: Array, axis: int, dtype: DTypeLike, reduce: Callable[[Array], Array]
) -> NDArray[Any]:
    """The result of each line along an axis, on the host."""
    lines = library.xp.moveaxis(a, axis, -1)
    results = np.empty(lines.shape[:-1], dtype)
    for index in np.ndindex(results.shape):
        results[index] = reduce(lines[index])
    return results


def _whole_sum(library: NumPy, a: Array, axis: int | None, device: str) -> Array:
    def total(line: Array) -> int:
        return _whole_total(library, "sum", [line], device)

    if axis is None:
        return _as_int64(total(a))
    totals = _each_line(library, a, axis, object, total)
    if not totals.ndim:
        return _as_int64(totals.item())
    try:
        return library.take(totals.astype(I64))
    except OverflowError:
        if library is HOST:
            return totals
        raise ValueError("a sum is too large for i64") from None


def _reduce(name: str, a: Array, axis: int | None, device: str) -> Array:
    library = library_of(a)
    a = library.take(a)
    if name == "sum" and _is_whole(library, [a]):
        return _whole_sum(library, a, axis, device)
    dtype = float_type(library.dtype(a))

    def reduce(line: Array) -> Array:
        return _one(library, name, [line], dtype, device)

    a = converted(library, a, dtype)
    if axis is None:
        return reduce(a)
    results = _each_line(library, a, axis, np.intp if name.startswith("arg") else dtype, reduce)
    return library.take(results) if results.ndim else results[()]


def dot(a: Array, b: Array, *, device: str = "auto") -> Array:
    """The exact sum of the products of two vectors, rounded once. Neither is conjugated."""
    library = library_of(a, b)
    a, b = library.take(a), library.take(b)
    if a.ndim != 1 or a.shape != b.shape:
        shapes = f"{tuple(a.shape)} and {tuple(b.shape)}"
        raise ValueError(f"`dot` takes two vectors of one length, not the shapes {shapes}")
    if _is_whole(library, [a, b]):
        return _as_int64(_whole_total(library, "dot", [a, b], device))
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
