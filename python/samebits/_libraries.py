"""Adapters for the arrays of NumPy, CuPy and PyTorch. A result is made in its input's library."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache, cached_property
from itertools import chain
from numbers import Integral
from types import SimpleNamespace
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
DLPACK_VERSION = (1, 0)


def _is_masked(value: object) -> bool:
    # The mask of records has their fields, and so is read as bytes.
    return isinstance(value, np.ma.MaskedArray) and b"\1" in np.ma.getmask(value).tobytes()


def _refuse_masked(values: list[Any] | tuple[Any, ...]) -> None:
    """Raises if any element is masked, even in nested lists, where NumPy silently drops masks."""
    while values:
        kinds = set(map(type, values))
        if any(issubclass(kind, np.ma.MaskedArray) for kind in kinds) and any(
            map(_is_masked, values)
        ):
            raise ValueError("the array has masked elements; use its .filled() or .compressed()")
        if not any(issubclass(kind, list | tuple) for kind in kinds):
            return
        values = list(chain.from_iterable(x for x in values if isinstance(x, list | tuple)))


def _refuse_rounded(given: Any, array: NDArray[Any]) -> None:
    """Lists and DataFrames may mix integers with floats, and NumPy then rounds the integers."""
    if array.dtype.char in "dD" and (is_large := np.abs(array.real) >= 2.0**53).any():
        exact = np.asarray(given.astype(object) if hasattr(given, "dtypes") else given, object)
        for number in exact[is_large]:
            if isinstance(number, Integral) and int(number) != float(number):
                raise not_a_float(number)


def not_a_float(number: object) -> ValueError:
    return ValueError(f"{number} is not exactly an f64; .astype(float) rounds it")


class NumPy:
    """Arrays on the host. The adapters of the GPU's libraries override what differs there."""

    xp: Any = np

    def holds(self, value: object) -> bool:
        return isinstance(value, np.ndarray)

    def take(self, value: Array) -> Array:
        """Any operand as a plain array of this library, without a copy if it is one."""
        return value if type(value) is np.ndarray else self.plain(value)

    def plain(self, value: Array) -> Array:
        """One of this library's own values, as an array with no mask, lazy flag or misalignment."""
        # NumPy also refuses a list that holds itself, which the search for masks could not.
        array = np.asarray(value)
        _refuse_masked([value])
        if isinstance(value, list | tuple) or hasattr(value, "dtypes"):
            _refuse_rounded(value, array)
        return array

    def check_output(self, out: Array, name: str = "`out`") -> None:
        """Refuses an array of this library that cannot take a result. It is about to be written."""
        if type(out) is not np.ndarray:
            _refuse_masked([out])
        if not out.flags.writeable:
            raise ValueError(f"{name} is read-only")

    def writable(self, value: Array) -> Array:
        """An array of this library with the value's own memory, which is about to be written."""
        if self.holds(value):
            return value
        torch = sys.modules.get("torch")
        if self is HOST and torch and isinstance(value, torch.Tensor):
            PyTorch(torch, 0).check_output(value, "it")
            return value.detach().numpy()
        raise ValueError(f"it is written, so it must be an array of {type(self).__name__}")

    def as_numbers(self, records: Array, number: Dtype) -> Array:
        """A view of records, each as a last axis of numbers."""
        return records[..., None].view(number)

    def as_records(self, numbers: Array, dtype: Dtype, is_uniform: bool) -> Array:
        """Undoes `as_numbers` for a contiguous array. A uniform record has one type of number."""
        return numbers.view(dtype)[..., 0]

    def dtype(self, array: Array) -> Dtype:
        dtype: Dtype = array.dtype
        return dtype

    def copy(self, array: Array, dtype: Dtype) -> Array:
        return array.astype(dtype, order="C")

    def in_order(self, array: Array) -> Array:
        """The array, or a copy if it is not contiguous in C's order."""
        return array if array.flags.c_contiguous else array.copy(order="C")

    def empty(self, shape: Shape, dtype: Dtype) -> Array:
        return self.xp.empty(shape, dtype)

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def overlap(self, a: Array, b: Array) -> bool:
        """Whether two arrays have any byte in common."""
        return np.shares_memory(a, b)

    def export(self, array: Array) -> object:
        """What the native side borrows the memory from, or None if only a copy can serve."""
        return array if array.ndim else array.reshape(1)

    def scope(self) -> AbstractContextManager[object]:
        """Makes the arrays' card the library's current one."""
        return nullcontext()


HOST = NumPy()


def _refuse_broadcast(name: str, shape: Shape, strides: Shape) -> None:
    if any(length > 1 and stride == 0 for length, stride in zip(shape, strides, strict=True)):
        raise ValueError(f"{name} is a broadcast view, whose elements share their memory")


class CuPy(NumPy):
    def __init__(self, module: Any, card: int) -> None:
        self.xp, self.card = module, card

    def holds(self, value: object) -> bool:
        return isinstance(value, self.xp.ndarray)

    def take(self, value: Array) -> Array:
        if self.holds(value):
            return self.plain(value)
        owner = library_of(value)
        array = owner.plain(value)
        if owner is HOST:
            with self.scope():
                return self.upload(HOST.copy(array, array.dtype.newbyteorder("=")))
        # Each library has strides that the other cannot take: PyTorch aborts on a negative one.
        with owner.scope():
            return self.xp.from_dlpack(owner.in_order(array))

    def is_aligned(self, array: Array) -> bool:
        """False for some views as a wider type, on which CuPy faults and which DLPack misstates."""
        size = array.itemsize
        if array.flags.c_contiguous:
            return not array.data.ptr % size
        return not any(offset % size for offset in (array.data.ptr, *array.strides))

    def plain(self, value: Array) -> Array:
        if self.is_aligned(value):
            return value
        with self.scope():
            return self.as_numbers(value, np.dtype(np.uint8)).copy().view(value.dtype)[..., 0]

    def as_numbers(self, records: Array, number: Dtype) -> Array:
        shape = (*records.shape, records.itemsize // number.itemsize)
        with self.scope():
            return self.xp.ndarray(shape, number, records.data, (*records.strides, number.itemsize))

    def as_records(self, numbers: Array, dtype: Dtype, is_uniform: bool) -> Array:
        with self.scope():
            return self.xp.ndarray(numbers.shape[:-1], dtype, numbers.data)

    def check_output(self, out: Array, name: str = "`out`") -> None:
        if not self.is_aligned(out):
            raise ValueError(f"{name} is a view whose elements are not aligned")
        if not out.flags.c_contiguous:
            _refuse_broadcast(name, out.shape, out.strides)

    def placement(self, array: Array) -> tuple[int, Shape]:
        """An array's address, and its strides in bytes."""
        return array.data.ptr, array.strides

    def overlap(self, a: Array, b: Array) -> bool:
        def outline(array: Array) -> NDArray[Any]:
            # NumPy compares only the addresses, and reads nothing there.
            (address, strides), typestr = self.placement(array), self.dtype(array).str
            form = {"shape": tuple(array.shape), "strides": strides, "typestr": typestr}
            interface = form | {"data": (address, True), "version": 3}
            return np.asarray(SimpleNamespace(__array_interface__=interface))

        return 0 not in (*a.shape, *b.shape) and np.shares_memory(outline(a), outline(b))

    def upload(self, array: NDArray[Any]) -> Array:
        return self.xp.asarray(array)

    def to_host(self, array: Array) -> NDArray[Any]:
        return np.asarray(array.get())

    def export(self, array: Array) -> object:
        try:
            return array.__dlpack__(stream=LEGACY_STREAM, max_version=DLPACK_VERSION)
        except TypeError:
            # This is how DLPack has a library say that it is from before the versioned capsule.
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

    def check(self, tensor: Array) -> None:
        torch = self.xp
        # A subclass that dispatches for itself, such as a masked tensor, keeps its values elsewhere.
        is_wrapper = type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
        if is_wrapper or tensor.layout != torch.strided or tensor.is_nested or tensor.is_quantized:
            raise ValueError("the tensor is masked, sparse, nested or the like; pass a dense one")
        has_tangent = torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
        if has_tangent or (tensor.requires_grad and torch.is_grad_enabled()):
            raise BufferError("samebits gives no gradient; use torch.no_grad() or .detach()")

    def plain(self, value: Array) -> Array:
        self.check(value)
        # A conjugate or a negative may be only a flag on the tensor.
        return (value.detach() if value.requires_grad else value).resolve_conj().resolve_neg()

    def check_output(self, out: Array, name: str = "`out`") -> None:
        self.check(out)
        if not out.is_contiguous():
            _refuse_broadcast(name, out.shape, out.stride())
        # Autograd then refuses to go back through the values that it had saved.
        self.xp.autograd.graph.increment_version(out)

    def as_records(self, numbers: Array, dtype: Dtype, is_uniform: bool) -> Array:
        """PyTorch has no records. Unless their numbers will do, this gives a dict of their fields."""
        if is_uniform:
            return numbers
        base = dtype.base
        its_bytes = numbers.unflatten(-1, (*dtype.shape, base.itemsize))
        if base.fields is None:
            return its_bytes.view(getattr(self.xp, base.name))[..., 0]
        return {
            name: self.as_records(its_bytes[..., start : start + part.itemsize], part, False)
            for name, (part, start, *_) in base.fields.items()
        }

    def placement(self, array: Array) -> tuple[int, Shape]:
        return array.data_ptr(), tuple(step * array.element_size() for step in array.stride())

    def in_order(self, array: Array) -> Array:
        return array.contiguous()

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
        # `out` may be such a view, whose memory does not hold its values.
        if array.is_conj() or array.is_neg():
            return None
        if self.is_on_legacy_stream:
            # With no stream to wait for, this does the same in a fiftieth of the time.
            return getattr(self.xp._C, "_to_dlpack_versioned", self.xp.utils.dlpack.to_dlpack)(
                array
            )
        with self.xp.cuda.device(self.card):
            return super().export(array.detach())

    def scope(self) -> AbstractContextManager[object]:
        """Does nothing, since PyTorch's functions run on their arrays' card."""
        return nullcontext()


def library_of(*values: object) -> NumPy:
    """The adapter for the first value that is on a GPU, or else that for the host."""
    cupy, torch = sys.modules.get("cupy"), sys.modules.get("torch")
    for value in values:
        if cupy and isinstance(value, cupy.ndarray):
            return CuPy(cupy, value.device.id)
        if torch and isinstance(value, torch.Tensor) and value.is_cuda:
            return PyTorch(torch, value.get_device())
    return HOST
