"""The types of a crate's kernels as NumPy sees them, and the conversion of users' values to them.

A description of a type is the JSON that `samebits_kernels::shared::Type` displays.
"""

import operator
import struct
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ._launch import losslessly
from ._libraries import HOST, Array, Dtype, NumPy, Shape, library_of

Description: TypeAlias = list[Any]
BYTE = np.dtype(np.uint8)
PYTHON_NUMBERS = (bool, int, float, complex)


def plain_name(rust_name: str) -> str:
    """A Rust name or path, without the marks of raw identifiers."""
    return rust_name.replace("r#", "")


@dataclass(frozen=True)
class Element:
    """One value of a shared type: a number or a record, or some trailing axes of those."""

    dtype: Dtype
    axes: Shape = ()
    """The trailing axes, in the order of memory."""
    is_matrix: bool = False
    """Whether the last two axes are columns and then rows, so that users see them swapped."""
    fields: Mapping[str, "Element"] = field(default_factory=dict)
    name: str = ""
    """A struct's path in Rust."""

    @cached_property
    def shown_axes(self) -> Shape:
        """The trailing axes of users' arrays."""
        return (*self.axes[:-2], *self.axes[:-3:-1]) if self.is_matrix else self.axes

    @cached_property
    def sole_number(self) -> Dtype | None:
        """The type of all its numbers, if they have but one and their order needs no explaining."""
        if not self.fields:
            return None if self.is_matrix else self.dtype
        numbers = {part.sole_number for part in self.fields.values()}
        return numbers.pop() if len(numbers) == 1 else None

    @cached_property
    def number(self) -> Dtype:
        """The type of the plain arrays that a launch takes. A record is a last axis of these."""
        if not self.fields:
            return self.dtype
        return BYTE if self.sole_number is None else self.sole_number

    @cached_property
    def plain_axes(self) -> Shape:
        """The trailing axes of those plain arrays."""
        width = self.dtype.itemsize // self.number.itemsize
        return (*self.axes, width) if self.fields else self.axes

    @cached_property
    def as_field(self) -> Dtype:
        """Its type in a record. A field cannot have strides, so a matrix says that it is columns."""
        if self.is_matrix:
            return np.dtype(([("columns", self.dtype, self.axes[-2:])], self.axes[:-2]))
        return np.dtype((self.dtype, self.axes))

    def __str__(self) -> str:
        name = self.name.rpartition("::")[2] or str(self.dtype)
        return f"{name}{list(self.shown_axes)}" if self.axes else name

    def structs(self) -> Iterator["Element"]:
        """The structs that it consists of, at any depth."""
        if self.name:
            yield self
        for part in self.fields.values():
            yield from part.structs()

    def leading(self, shape: Shape) -> Shape:
        """The shape, in elements, of a plain array with its matrices' axes in the order of memory."""
        count = len(shape) - len(self.plain_axes)
        if count >= 0 and shape[count:] == self.plain_axes:
            return tuple(shape[:count])
        if self.is_matrix and len(shape) > 1:
            shape = (*shape[:-2], shape[-1], shape[-2])
        axes = ", ".join(map(str, self.plain_axes if self.fields else self.shown_axes))
        wanted = f"{self.number} of shape (..., {axes})"
        either = f"records of {self}, or " if self.fields else ""
        raise ValueError(f"it must be {either}{wanted}, and has the shape {tuple(shape)}")

    def read(self, library: NumPy, value: Any) -> Array:
        """A plain array of `library` with the values of an input, none of which is rounded."""
        if type(value) in PYTHON_NUMBERS and not self.fields:
            value = _rounded(value, self.dtype)
        elif self.fields and (isinstance(value, Mapping) or _is_records(value)):
            value = self._flattened(value)
        elif self.fields and isinstance(value, list) and value and self._is_one(value[0]):
            records = np.empty(len(value), self.dtype)
            replace(self, axes=records.shape)._store(records, value, may_round=False)
            value = self._flattened(records)
        array = library.take(value)
        if self.number is BYTE and self.fields and library.dtype(array) != BYTE:
            raise ValueError(f"it must be records of {self}, not {library.dtype(array)}")
        array = losslessly(library, array, self.number, isinstance(value, list | tuple))
        return array.swapaxes(-1, -2) if self.is_matrix and array.ndim > 1 else array

    def _is_one(self, value: Any) -> bool:
        """Whether a value has the form of a single record."""
        is_tuple = isinstance(value, tuple) and len(value) == len(self.fields)
        return is_tuple or isinstance(value, Mapping | np.void)

    def _flattened(self, records: Any) -> Array:
        """Records, or a mapping of their fields, as a plain array on the records' own device."""
        if isinstance(records, Mapping):
            shapes = [np.shape(part) for part in self._parts(records)]
            axes = [len(part.shown_axes) for part in self.fields.values()]
            leading = (shape[: len(shape) - count] for shape, count in zip(shapes, axes))
            shape = np.broadcast_shapes(*leading)
        elif (owner := library_of(records)) is not HOST:
            return owner.as_numbers(self._checked(records), self.number)
        elif (records := HOST.take(records)).dtype == self.dtype:
            return HOST.as_numbers(records, self.number)
        else:
            shape = records.shape
        own = np.empty(shape, self.dtype)
        self._store(own, records, may_round=False)
        return HOST.as_numbers(own, self.number)

    def _checked(self, records: Array) -> Array:
        if records.dtype != self.dtype:
            raise ValueError(f"it must be records of {self}, {self.dtype}, not {records.dtype}")
        return records

    def written(self, library: NumPy, value: Any) -> Array:
        """A plain view of an array that a kernel writes. Nothing is converted."""
        array = library.writable(value)
        if self.fields and _is_records(array):
            array = library.as_numbers(self._checked(array), self.number)
        elif library.dtype(array) != self.number:
            own = library.dtype(array)
            raise ValueError(f"it is written, so it must be of {self}, and not of {own}")
        library.check_output(array, "it")
        return array.swapaxes(-1, -2) if self.is_matrix and array.ndim > 1 else array

    def shown(self, library: NumPy, plain: Array) -> Array:
        """A view of a new plain array, in the form that users get."""
        if self.fields:
            return library.as_records(plain, self.dtype, self.sole_number is not None)
        return plain.swapaxes(-1, -2) if self.is_matrix else plain

    def unpack(self, data: bytes) -> Any:
        """The scalar, array or record that has these bytes."""
        plain = np.frombuffer(bytearray(data), self.number).reshape(self.plain_axes)
        return self.shown(HOST, plain)[()]

    def pack(self, value: Any) -> bytes:
        """The bytes of a parameter. Floats are rounded to its precision, as literals are."""
        is_array = type(value) in (np.ndarray, np.void)
        if is_array and value.dtype == self.dtype and value.shape == self.shown_axes:
            return bytes((value.swapaxes(-1, -2) if self.is_matrix else value).tobytes())
        own = np.empty(self.axes, self.dtype)
        self._store(own, value, may_round=True)
        return own.tobytes()

    def _parts(self, value: Any) -> list[Any]:
        """The value of each field, from a record or a mapping by name, or from a tuple in order."""
        if isinstance(value, Mapping) or _is_records(value):
            names = list(value if isinstance(value, Mapping) else value.dtype.names)
            if set(names) == self.fields.keys():
                return [value[name] for name in self.fields]
            raise ValueError(f"{self} has the fields {list(self.fields)}, not {names}")
        if isinstance(value, tuple) and len(value) == len(self.fields):
            if hasattr(value, "_asdict"):
                return self._parts(value._asdict())
            return list(value)
        raise ValueError(f"it must be a record, tuple or dict of the fields {list(self.fields)}")

    def _store(self, into: Array, value: Any, may_round: bool) -> None:
        """Writes a value on the host to an array of `dtype`, whose last axes are `axes`."""
        if self.fields and self.axes and isinstance(value, list | tuple):
            if len(value) != self.axes[0]:
                raise ValueError(f"it must be {self}, and has {len(value)} items")
            inner = replace(self, axes=self.axes[1:])
            for row, item in enumerate(value):
                inner._store(into[(..., row, *[slice(None)] * len(inner.axes))], item, may_round)
        elif self.fields:
            for (name, part), item in zip(self.fields.items(), self._parts(value), strict=True):
                try:
                    target = into[name]["columns"] if part.is_matrix else into[name]
                    part._store(target, item, may_round)
                except ValueError as error:
                    raise ValueError(f"field `{name}`: {error}") from None
        else:
            if self.is_matrix and _is_records(value):
                value = value["columns"].swapaxes(-1, -2)
            if may_round or type(value) in PYTHON_NUMBERS:
                array = _rounded(value, self.dtype)
            else:
                is_list = isinstance(value, list | tuple)
                array = losslessly(HOST, HOST.take(value), self.dtype, is_list)
            if (
                array.shape[array.ndim - len(self.axes) :] != self.shown_axes
                or array.ndim > into.ndim
            ):
                raise ValueError(f"it must be {self}, and has the shape {array.shape}")
            into[...] = array.swapaxes(-1, -2) if self.is_matrix else array


def _is_records(value: Any) -> bool:
    return getattr(getattr(value, "dtype", None), "names", None) is not None


def _rounded(value: Any, dtype: Dtype) -> Array:
    """A value as an array on the host. Floats may lose precision, but nothing else may change."""
    array = HOST.take(value)
    if (
        array.dtype.kind in "fc"
        and dtype.kind in "fc"
        and np.can_cast(array.dtype, dtype, "same_kind")
    ):
        with np.errstate(over="ignore"):
            narrow = array.astype(dtype)
        if dtype.itemsize < array.itemsize and (np.isinf(narrow) & np.isfinite(array)).any():
            raise ValueError(f"{value} is too large for {dtype}")
        return narrow
    return losslessly(HOST, array, dtype, False)


def element_of(description: Description) -> Element:
    match description:
        case ["scalar", "()"] | ["struct", _, []]:
            return Element(BYTE, (0,))
        case ["scalar", name]:
            return Element(np.dtype(f"{name[0]}{int(name[1:]) // 8}"))
        case ["complex", ["scalar", "f32" | "f64" as name]]:
            return Element(np.dtype("F" if name == "f32" else "D"))
        case ["complex", part]:
            return element_of(["array", part, 2])
        case ["array", part, length]:
            inner = element_of(part)
            return replace(inner, axes=(length, *inner.axes))
        case ["matrix", part, [rows, columns]]:
            inner = element_of(part)
            if not (inner.axes or inner.fields):
                return Element(inner.dtype, (columns, rows), is_matrix=True)
            whole = ["array", ["array", part, rows], columns]
            return element_of(["struct", "", [["columns", whole]]])
        case ["struct", path, parts]:
            fields = {plain_name(name): element_of(part) for name, part in parts}
            dtype = np.dtype([(name, part.as_field) for name, part in fields.items()])
            return Element(dtype, fields=fields, name=plain_name(path))
    raise ValueError(f"{description} is not a shared type")


@dataclass(frozen=True)
class Param:
    """The type of a `#[param]`."""

    text: str
    pack: Callable[[Any], bytes]
    """Gives the bytes of a value. They are always valid for the type, as a kernel may assume."""

    def __str__(self) -> str:
        return self.text


def _flag(value: Any) -> bytes:
    if isinstance(value, bool | np.bool_):
        return b"\1" if value else b"\0"
    raise ValueError(f"it must be True or False, not {value!r}")


def _choice(size: int, variants: list[tuple[str, int]]) -> Callable[[Any], bytes]:
    packed = {plain_name(name): (at % 256**size).to_bytes(size, "little") for name, at in variants}

    def pack(value: Any) -> bytes:
        if not isinstance(value, str) or value not in packed:
            raise ValueError(f"it must be one of {list(packed)}, not {value!r}")
        return bytes(packed[value])

    return pack


def _number(element: Element) -> Callable[[Any], bytes]:
    """`element.pack`, with a short cut for the Python numbers that need no more than a range check."""
    usual = float if element.dtype.kind == "f" else int
    code = element.dtype.char.replace("l", "q").replace("L", "Q")
    quick = struct.Struct(f"={code}").pack

    def pack(value: Any) -> bytes:
        # Every float type holds the integers under 2²⁴.
        is_quick = isinstance(value, usual) or (type(value) is int and abs(value) < 1 << 24)
        try:
            return quick(value) if is_quick else element.pack(value)
        except (struct.error, OverflowError):
            raise ValueError(f"{value} does not fit in {element}") from None

    return pack


def joined(parts: list[tuple[int, bytes]]) -> bytes:
    """Puts each part at its offset, with zeros between them."""
    whole = b""
    for offset, part in sorted(parts):
        whole = whole.ljust(offset, b"\0") + part
    return whole


def param_of(description: Description) -> Param:
    match description:
        case ["scalar", "bool"]:
            return Param("bool", _flag)
        case ["enum", path, size, variants]:
            return Param(plain_name(path).rpartition("::")[2], _choice(size, variants))
        case ["tuple", parts]:
            params = [(offset, param_of(part)) for offset, part in parts]

            def pack(value: Any) -> bytes:
                if not isinstance(value, tuple) or len(value) != len(params):
                    raise ValueError(f"it must be a tuple of {len(params)} values")
                return joined([(at, own.pack(item)) for (at, own), item in zip(params, value)])

            return Param(f"({', '.join(param.text for _, param in params)})", pack)
        case ["unknown"]:

            def refuse(_: Any) -> bytes:
                raise ValueError("its type implements `Param` by hand; mark it #[shared]")

            return Param("unknown", refuse)
    element = element_of(description)
    is_number = element.dtype.kind in "iuf" and not element.axes
    return Param(str(element), _number(element) if is_number else element.pack)


def lengths(value: Any) -> Shape:
    """A whole number or a sequence of them, as a shape."""
    try:
        shape = tuple(map(operator.index, value if np.iterable(value) else [value]))
    except TypeError:
        raise ValueError(f"it must be a whole number or a tuple of them, not {value!r}") from None
    if any(length < 0 for length in shape):
        raise ValueError(f"{value} is negative")
    return shape
