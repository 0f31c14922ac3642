"""Elementwise functions of real and complex arrays.

Operands broadcast. Arrays are float32, float64, complex64 or complex128, and others become the
narrowest of those that holds them. A Python number takes the array's precision. `out` takes the
result, and may be an operand. Errors are stated in units in the last place (ULP).
"""

import numpy as np

from ._launch import C64, common_shape, converted, float_type, launch, output, returned, spread
from ._libraries import Array, library_of

_NUMBERS = (bool, int, float, complex)


def _unary(name: str, a: Array, out: Array | None, device: str) -> Array:
    library = library_of(a, out)
    a = library.take(a)
    dtype = float_type(library.dtype(a))
    result_type = np.finfo(dtype).dtype if name in ("abs", "arg") else dtype
    result = output(library, out, a.shape, result_type)
    launch(library, (name, dtype.char, 0), [converted(library, a, dtype)], [result], device)
    return returned(library, result, out)


def _binary(name: str, a: Array, b: Array, out: Array | None, device: str) -> Array:
    library = library_of(a, b, out)
    operands = [x if type(x) in _NUMBERS else library.take(x) for x in (a, b)]
    dtype = float_type(*(library.dtype(x) for x in operands if type(x) not in _NUMBERS))
    if complex in (type(a), type(b)):
        dtype = float_type(dtype, C64)
    number = (operands.pop().real, b.imag) if type(b) in _NUMBERS else None
    arrays = [library.take(np.array(x, dtype)) if type(x) in _NUMBERS else x for x in operands]
    shape = common_shape(arrays[0].shape, arrays[-1].shape)
    inputs = [spread(library, converted(library, array, dtype), shape) for array in arrays]
    result = output(library, out, shape, dtype)
    launch(library, (name, dtype.char, 0), inputs, [result], device, number)
    return returned(library, result, out)


def add(a: Array, b: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """`a + b`, correctly rounded."""
    return _binary("add", a, b, out, device)


def sub(a: Array, b: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """`a - b`, correctly rounded."""
    return _binary("sub", a, b, out, device)


def mul(a: Array, b: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """`a * b`, correctly rounded, as is each part of a complex product."""
    return _binary("mul", a, b, out, device)


def div(a: Array, b: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """`a / b`, correctly rounded; complex parts are within 1 ULP, with no overflow on the way."""
    return _binary("div", a, b, out, device)


def neg(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """`-a`."""
    return _unary("neg", a, out, device)


def abs(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The magnitudes; of complex numbers within 1 ULP, with no overflow on the way."""
    return _unary("abs", a, out, device)


def sqrt(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The square roots, correctly rounded; complex parts are within 2.5 ULP."""
    return _unary("sqrt", a, out, device)


def exp(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The exponentials, within 1 ULP; complex parts within 5."""
    return _unary("exp", a, out, device)


def log(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The natural logarithms, within 1 ULP; complex parts within 3."""
    return _unary("log", a, out, device)


def sin(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The sines of real radians, within 2 ULP for every finite angle."""
    return _unary("sin", a, out, device)


def cos(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The cosines of real radians, within 2 ULP for every finite angle."""
    return _unary("cos", a, out, device)


def conj(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The conjugates of complex numbers."""
    return _unary("conj", a, out, device)


def arg(a: Array, *, out: Array | None = None, device: str = "auto") -> Array:
    """The angles of complex numbers in radians, within 2.5 ULP."""
    return _unary("arg", a, out, device)
