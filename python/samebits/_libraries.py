"""What differs between NumPy, CuPy and PyTorch. Results are made in the library of the input."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = Any
"""An array of NumPy, CuPy or PyTorch. As an input, also whatever `numpy.asarray` takes."""
Dtype: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

# DLPack's name for CUDA's legacy default stream. The producer makes that stream wait for its own,
# our kernels wait for that, and a call returns only when they are done.
LEGACY_STREAM = 1


class NumPy:
    """Arrays on the host."""

    xp: Any = np

    def holds(self, value: object) -> bool:
        return isinstance(value, np.ndarray)

    def take(self, value: Array) -> Array:
        """The value as an array of this library, without a copy if it is one."""
        if type(value) is np.ndarray:
            return value
        if isinstance(value, np.ma.MaskedArray) and np.ma.getmaskarray(value).any():
            raise ValueError("the array has masked elements; use its .filled() or .compressed()")
        return np.asarray(value)

    def dtype(self, array: Array) -> Dtype:
        dtype: Dtype = array.dtype
        return dtype

    def copy(self, array: Array, dtype: Dtype) -> Array:
        return array.astype(dtype, order="C")

    def empty(self, shape: Shape, dtype: Dtype) -> Array:
        return self.xp.empty(shape, dtype)

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def export(self, array: Array) -> object:
        """What the native side borrows the memory from, or None if only a copy can serve."""
        return array if array.ndim else array.reshape(1)

    def scope(self) -> AbstractContextManager[object]:
        """Makes the arrays' card the library's current one."""
        return nullcontext()


HOST = NumPy()


class CuPy(NumPy):
    def __init__(self, module: Any, card: int) -> None:
        self.xp, self.card = module, card

    def holds(self, value: object) -> bool:
        return isinstance(value, self.xp.ndarray)

    def take(self, value: Array) -> Array:
        if self.holds(value):
            return value
        if library_of(value) is not HOST:
            return self.xp.from_dlpack(value)
        array = HOST.take(value)
        with self.scope():
            return self.upload(HOST.copy(array, array.dtype.newbyteorder("=")))

    def upload(self, array: NDArray[Any]) -> Array:
        return self.xp.asarray(array)

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array.get())

    def export(self, array: Array) -> object:
        return array.__dlpack__(stream=LEGACY_STREAM)

    def scope(self) -> AbstractContextManager[object]:
        scope: AbstractContextManager[object] = self.xp.cuda.Device(self.card)
        return scope


@cache
def _of_torch(dtype: object) -> Dtype:
    name = str(dtype).removeprefix("torch.")
    # NumPy lacks bfloat16. Both it and float16 are computed as float32.
    return np.dtype("float16" if name == "bfloat16" else name)


class PyTorch(CuPy):
    def holds(self, value: object) -> bool:
        return isinstance(value, self.xp.Tensor) and value.is_cuda

    def upload(self, array: NDArray[Any]) -> Array:
        return self.xp.from_numpy(array).cuda(self.card)

    def dtype(self, array: Array) -> Dtype:
        return _of_torch(array.dtype)

    def copy(self, array: Array, dtype: Dtype) -> Array:
        return self.empty(array.shape, dtype).copy_(array)

    def empty(self, shape: Shape, dtype: Dtype) -> Array:
        return self.xp.empty(shape, dtype=getattr(self.xp, dtype.name), device=f"cuda:{self.card}")

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array.cpu())

    @cached_property
    def is_on_legacy_stream(self) -> bool:
        return bool(self.xp.cuda.current_stream(self.card).cuda_stream == 0)

    def export(self, array: Array) -> object:
        # The memory of such a view does not hold its values.
        if array.is_conj() or array.is_neg():
            return None
        if self.is_on_legacy_stream and not array.requires_grad:
            # With no stream to wait for, this does the same in a fraction of the time.
            return self.xp.utils.dlpack.to_dlpack(array)
        with self.xp.cuda.device(self.card):
            return super().export(array)

    def scope(self) -> AbstractContextManager[object]:
        """PyTorch's functions go by their arrays' card."""
        return nullcontext()


def library_of(*values: object) -> NumPy:
    """That of the first value that is on a GPU, or else the host's."""
    cupy, torch = sys.modules.get("cupy"), sys.modules.get("torch")
    for value in values:
        if cupy and isinstance(value, cupy.ndarray):
            return CuPy(cupy, value.device.id)
        if torch and isinstance(value, torch.Tensor) and value.is_cuda:
            return PyTorch(torch, value.get_device())
    return HOST
