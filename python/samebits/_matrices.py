"""Determinants, inverses and solutions for stacks of matrices of 2 × 2 to 4 × 4."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._launch import I64, common_shape, converted, float_type, launch, output, returned, spread
from ._libraries import HOST, Array, Dtype, NumPy, library_of
from ._warn import warn

I32, U8 = np.dtype(np.int32), np.dtype(np.uint8)

# The kind and the words of a warning, for each status code that the kernels write.
_KINDS = {
    2: ("singular", "singular, so the result is NaN"),
    3: ("not_finite", "not finite, so the result is NaN"),
    1: ("ill_conditioned", "ill-conditioned beyond 1/ε"),
}
_INDICES_SHOWN = 20


class MatrixWarning(RuntimeWarning):
    """Some matrices of an `inv` or `solve` have no result, or one that their last bits decide."""

    kind: str
    """"singular", "not_finite" or "ill_conditioned"."""
    indices: NDArray[np.intp]
    """Which they are, counted through the stack in C's order."""


def _side(a: Array) -> int:
    shape = a.shape
    if len(shape) < 2 or shape[-1] != shape[-2] or not 2 <= shape[-1] <= 4:
        raise ValueError(f"the shape {tuple(shape)} is not (..., n, n) with n of 2, 3 or 4")
    return int(shape[-1])


def _real_type(*dtypes: Dtype) -> Dtype:
    dtype = float_type(*dtypes)
    if dtype.kind == "c":
        raise ValueError("complex matrices are not supported")
    return dtype


def _report(library: NumPy, status: Array) -> None:
    with library.scope():
        if not status.any():
            return
        codes = library.to_host(status).ravel()
    for code, (kind, words) in _KINDS.items():
        if (indices := np.flatnonzero(codes == code)).size:
            shown = ", ".join(map(str, indices[:_INDICES_SHOWN]))
            more = f", … ({indices.size} in all)" if indices.size > _INDICES_SHOWN else ""
            noun = "matrix" if indices.size == 1 else "matrices"
            warning = MatrixWarning(f"{words}: {noun} {shown}{more}")
            warning.kind, warning.indices = kind, indices
            warn(warning)


def _whole_numbers(limbs: NDArray[np.int64]) -> NDArray[Any]:
    """Python's integers from their 64-bit limbs, which lie along the last axis, lowest first."""
    each = limbs.astype("<i8").reshape(-1, limbs.shape[-1])
    numbers = [int.from_bytes(one.tobytes(), "little", signed=True) for one in each]
    return np.array(numbers, dtype=object).reshape(limbs.shape[:-1])


def _integer_det(library: NumPy, a: Array, side: int, out: Array | None, device: str) -> Array:
    own, batch = library.dtype(a), tuple(a.shape[:-2])
    dtype, code, count = (I32, "i", 3) if np.can_cast(own, I32) else (I64, "q", 5)
    a = converted(library, a, dtype)
    result, limbs = output(library, out, batch, I64), output(library, None, (*batch, count), I64)
    with library.scope():
        if own.kind == "u" and (a < 0).any():
            raise ValueError("an element is too large for i64")
        launch(library, ("det", code, side), [a], [limbs], device)
        is_large = (limbs[..., 1:] != limbs[..., :1] >> 63).any(-1)
        if not is_large.any():
            result[...] = limbs[..., 0]
        elif library is HOST and out is None:
            result = _whole_numbers(limbs)
        else:
            first = library.to_host(is_large).argmax()
            raise ValueError(f"the determinant of matrix {first} is too large for i64")
    return returned(library, result, out)


def det(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The determinants of matrices of shape (..., n, n).

    Those of floats are correctly rounded. Those of integers are exact: int64, or Python's integers
    if one does not fit. On a GPU or with `out`, one that does not fit raises ValueError.
    """
    library = library_of(a, out)
    a = library.take(a)
    side, own = _side(a), library.dtype(a)
    if own.kind in "biu":
        return _integer_det(library, a, side, out, device)
    dtype = _real_type(own)
    result = output(library, out, a.shape[:-2], dtype)
    launch(library, ("det", dtype.char, side), [converted(library, a, dtype)], [result], device)
    return returned(library, result, out)


def inv(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The inverses of matrices of shape (..., n, n), with each element within 1 ULP.

    ULP is a unit in the last place. A singular matrix gives NaN and a `MatrixWarning`, and does not
    affect the others.
    """
    library = library_of(a, out)
    a = library.take(a)
    side, dtype = _side(a), _real_type(library.dtype(a))
    result, status = output(library, out, a.shape, dtype), output(library, None, a.shape[:-2], U8)
    inputs = [converted(library, a, dtype)]
    launch(library, ("inv", dtype.char, side), inputs, [result, status], device)
    _report(library, status)
    return result


def solve(a: Array, b: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The x of each `a @ x == b`, with each element within 1 ULP. It warns as `inv` does.

    As in NumPy 2, `b` is one vector of shape (n,), or else matrices of shape (..., n, k). A vector
    for each matrix is `b[..., None]`.
    """
    library = library_of(a, b, out)
    a, b = library.take(a), library.take(b)
    side, dtype = _side(a), _real_type(library.dtype(a), library.dtype(b))
    columns = b[:, None] if b.ndim == 1 else b
    if columns.ndim < 2 or columns.shape[-2] != side:
        wanted = f"({side},) or (..., {side}, k); a vector for each matrix is b[..., None]"
        raise ValueError(f"the shape {tuple(b.shape)} of `b` is not {wanted}")
    batch, count = common_shape(a.shape[:-2], columns.shape[:-2]), columns.shape[-1]
    result = output(library, out, (*batch, side) if b.ndim == 1 else (*batch, side, count), dtype)
    # The kernel takes a matrix for each vector, so each is repeated for every column of `b`.
    each = (*batch, count, side)
    inputs = [
        spread(library, converted(library, a, dtype)[..., None, :, :], (*each, side)),
        spread(library, converted(library, columns, dtype).swapaxes(-1, -2), each),
    ]
    status = output(library, None, each[:-1], U8)
    outputs = [result if b.ndim == 1 else result.swapaxes(-1, -2), status]
    launch(library, ("solve", dtype.char, side), inputs, outputs, device)
    if count:
        _report(library, status if count == 1 else library.xp.amax(status, -1))
    return result
