"""Converts users' arrays to the plain, contiguous ones that kernels take, and launches those."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from . import _native
from ._libraries import HOST, Array, Dtype, NumPy, Shape, not_a_float

F32, F64, C64, C128 = (np.dtype(code) for code in "fdFD")
I64 = np.dtype(np.int64)
MOST_ALIGNMENT = 256
"""The greatest alignment of a shared type, in bytes."""


def float_type(*dtypes: Dtype) -> Dtype:
    """The narrowest of the kernels' four types that holds arrays of all these."""
    is_single, is_complex = bool(dtypes), False
    for dtype in dtypes:
        if dtype.kind not in "biufc" or dtype.itemsize > (16 if dtype.kind == "c" else 8):
            raise ValueError(f"arrays of {dtype} are not supported")
        is_single &= dtype.char in "efF"
        is_complex |= dtype.kind == "c"
    return (C64 if is_single else C128) if is_complex else (F32 if is_single else F64)


def converted(library: NumPy, array: Array, dtype: Dtype) -> Array:
    """The array in that type. It raises ValueError rather than round an integer."""
    own = library.dtype(array)
    if own == dtype:
        return array
    if own.kind in "iu" and own.itemsize == 8 and dtype.kind in "fc":
        whole = library.to_host(array)
        # The greatest integers round up to a float that does not convert back.
        near = np.minimum(whole.astype(F64), np.nextafter(float(np.iinfo(own).max), 0))
        rounded = whole[near.astype(own) != whole]
        if rounded.size:
            raise not_a_float(rounded[0])
    with library.scope():
        return library.copy(array, dtype)


def losslessly(library: NumPy, array: Array, dtype: Dtype, is_literal: bool) -> Array:
    """The array in any type of number. It raises ValueError rather than change a value.

    Integers are narrowed if they all fit. Floats are only if they are literals, as in a list, whose
    type the user did not choose.
    """
    own = library.dtype(array)
    if own == dtype:
        return array
    if own.kind in "biufc" and np.can_cast(own, dtype):
        return converted(library, array, dtype)
    if own.kind in "iu" and dtype.kind in "iu":
        whole, limits = library.to_host(array), np.iinfo(dtype)
        changed = whole[(whole < limits.min) | (whole > limits.max)]
    elif own.kind in "iu" or (is_literal and np.can_cast(own, dtype, "same_kind")):
        whole = library.to_host(converted(library, array, F64) if own.kind in "iu" else array)
        with np.errstate(over="ignore"):
            changed = whole[(whole.astype(dtype) != whole) & ~np.isnan(whole)]
    elif is_literal and 0 in array.shape:
        changed = np.empty(0)
    else:
        raise ValueError(f"it must be of {dtype}, which cannot hold {own}; convert it yourself")
    if changed.size:
        raise ValueError(f"{dtype} cannot hold {changed[0]} exactly; convert it yourself")
    with library.scope():
        return library.copy(array, dtype)


def spread(library: NumPy, array: Array, shape: Shape) -> Array:
    """The array, broadcast to a shape."""
    return array if array.shape == shape else library.xp.broadcast_to(array, shape)


def common_shape(a: Shape, b: Shape) -> Shape:
    try:
        return tuple(a) if a == b else np.broadcast_shapes(a, b)
    except ValueError:
        raise ValueError(f"the shapes {tuple(a)} and {tuple(b)} do not broadcast") from None


def output(library: NumPy, out: Array | None, shape: Shape, dtype: Dtype) -> Array:
    """`out`, if it can take such a result, or for None a new array."""
    if out is None:
        with library.scope():
            return library.empty(shape, dtype)
    if not library.holds(out):
        raise ValueError(f"`out` must be an array of {type(library).__name__} beside the input")
    if out.shape != shape or library.dtype(out) != dtype:
        given = f"{library.dtype(out)} of shape {tuple(out.shape)}"
        raise ValueError(f"`out` must be {dtype} of shape {tuple(shape)}, not {given}")
    library.check_output(out)
    return out


def returned(library: NumPy, result: Array, out: Array | None) -> Array:
    """As in NumPy, a new result with no axes is a scalar."""
    return result[()] if library is HOST and out is None and result.ndim == 0 else result


def _fully_aligned(array: Array) -> Array:
    """A copy on the host for a struct that needs more alignment than NumPy gives."""
    room = np.empty(array.nbytes + MOST_ALIGNMENT, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, room, -room.ctypes.data % MOST_ALIGNMENT)
    copy[...] = array
    return copy


def _copy_back(outputs: list[Array], stand_ins: list[Array]) -> None:
    for out, stand_in in zip(outputs, stand_ins, strict=True):
        if stand_in is not out:
            out[...] = stand_in


def launch(
    library: NumPy,
    kernel: tuple[str, str, int] | _native.Bound,
    inputs: list[Array],
    outputs: list[Array],
    device: str,
    settings: Any = None,
    run: Callable[..., Any] = _native.launch,
) -> Any:
    """Runs a kernel. Copies stand in for arrays that are strided, misaligned or overlapping.

    `kernel` is the operation's name, NumPy's code for the inputs' type, and a variant: the side of
    a matrix, 1 for alpha on S.1503's sphere, or else 0. `settings` are the real and imaginary parts
    of a second operand that is not an array. For a crate's kernel, `run` is `_native.launch_bound`,
    which takes a kernel and settings of its own.
    """
    arrays, copied = inputs + outputs, list[int]()
    with library.scope():
        while True:
            try:
                memory = [library.export(array) for array in arrays]
                answer = run(kernel, memory, len(inputs), device, settings)
                break
            except _native.Unfit as unfit:
                [index] = unfit.args
                if not copied and any(library.overlap(*two) for two in combinations(outputs, 2)):
                    raise ValueError("two arrays that are written overlap") from None
                copied.append(index)
                if copied.count(index) == 1:
                    arrays[index] = library.copy(arrays[index], library.dtype(arrays[index]))
                elif copied.count(index) == 2 and library is HOST:
                    arrays[index] = _fully_aligned(arrays[index])
                else:
                    raise
            except _native.ConvergenceError:
                _copy_back(outputs, arrays[len(inputs) :])
                raise
        if copied:
            _copy_back(outputs, arrays[len(inputs) :])
    return answer
