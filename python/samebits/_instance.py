"""One compiled instance of a crate's kernel, and a call of it on users' values."""

import keyword
import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from . import _native
from ._elements import Element, Param, element_of, joined, lengths, param_of, plain_name
from ._launch import common_shape, launch, output, spread
from ._libraries import HOST, Array, NumPy, Shape, library_of

OPTIONS: dict[str, dict[str, Any]] = {
    "zip": {"out": None},
    "reduce": {},
    "scatter": {"cells": None, "out": None},
    "filter": {"out": None},
    "scan": {"out": None},
    "grid": {"borders": "fixed", "steps": None, "tolerance": None, "test_every": 64},
}
"""The keywords that each shape of kernel has besides `device`, and their defaults."""
BORDERS = ("fixed", "periodic", "clamped")
MOST_STEPS = 1_000_000
"""The limit on a stencil that is given a tolerance and no number of steps."""
_NO_STENCIL = ((0, 0, 0), 0, None, 0)


@dataclass(frozen=True)
class Argument:
    """One of the arguments of a kernel's function."""

    name: str
    role: str
    """It is "param", "index", "table", "input" or "updated"."""
    kind: Any
    """A `Param` for a parameter, and for the rest an `Element`."""


class Instance:
    def __init__(self, description: dict[str, Any], code: _native.Code) -> None:
        self.path, self.line = plain_name(description["path"]), description["line"]
        self.name = self.path.rpartition("::")[2]
        self.generics: str = description["generics"]
        self.doc: str = description["doc"]
        self.shape: str = description["shape"]
        self.axes: int = description["axes"]
        entries = description["arguments"]
        self.types = [entry["type"] for entry in entries if entry["role"] != "total"]

        def having(*roles: str) -> list[Any]:
            return [entry for role in roles for entry in entries if entry["role"] == role]

        self.outputs = [element_of(entry["type"]) for entry in having("output")]
        self.total = next((element_of(entry["type"]) for entry in having("total")), None)
        self.options = OPTIONS[self.shape] | {"device": "auto"}
        if not self.outputs:
            self.options.pop("out", None)
        # A stencil's range is its grid.
        hidden = ("output", "total", "index" if self.shape == "grid" else "")
        self.arguments: list[Argument] = []
        for entry in entries:
            if entry["role"] not in hidden:
                self._add_argument(entry["name"], entry["role"], entry["type"])

        def places(role: str) -> list[tuple[int, Any]]:
            return [(at, own.kind) for at, own in enumerate(self.arguments) if own.role == role]

        self._ranges, self._tables = places("index"), places("table")
        self._inputs, self._updated = places("input"), places("updated")
        params: list[tuple[int, Param]] = places("param")
        offsets = (
            [at for at, _ in description["params"][1]] if len(params) > 1 else [0] * len(params)
        )
        self._params = [(at, offset, own.pack) for (at, own), offset in zip(params, offsets)]

        # The first output has a launch's last slot.
        outputs = having("output")
        slots = [
            (element_of(entry["type"]).number.char, entry["role"] == "updated", entry["layout"])
            for entry in having("table", "input", "updated") + outputs[1:] + outputs[:1]
        ]
        self._bound = _native.Bound(code, slots, len(self._tables))

    def _add_argument(self, name: str, role: str, kind: Any) -> None:
        name = name or ("shape" if role == "index" else f"argument_{len(self.arguments)}")
        taken = [*self.options, *(argument.name for argument in self.arguments)]
        while keyword.iskeyword(name) or name in taken:
            name += "_"
        self.arguments.append(
            Argument(name, role, (param_of if role == "param" else element_of)(kind))
        )

    def call(self, values: tuple[Any, ...], options: dict[str, Any]) -> Any:
        """Runs the kernel, given a value for each argument and each option."""
        given = self.given_outputs(options.get("out"))
        library = library_of(*values, *given)
        at, shape, size = 0, None, None
        params, tables, inputs, written = [], [], [], []
        # All that can be refused is, before anything is written.
        try:
            for at, offset, pack in self._params:
                params.append((offset, pack(values[at])))
            for at, element in self._tables:
                tables.append(array := element.read(library, values[at]))
                element.leading(array.shape)
            for at, element in self._ranges:
                shape = size = _range(element, values[at])
            for at, element in self._updated:
                written.append(array := element.written(library, values[at]))
                own = element.leading(array.shape)
                if shape is not None and own != shape:
                    raise ValueError(f"it must have {shape} elements, and has {own}")
                if self.shape == "grid" and len(own) != self.axes:
                    raise ValueError(
                        f"the grid must have {self.axes} axes, and has the shape {own}"
                    )
                shape = own
            is_fixed = shape is not None
            for at, element in self._inputs:
                inputs.append(array := element.read(library, values[at]))
                own = element.leading(array.shape)
                if own != shape:
                    common = own if shape is None else common_shape(shape, own)
                    if is_fixed and common != shape:
                        raise ValueError(f"its {own} elements do not broadcast to {shape}")
                    shape = common
        except ValueError as error:
            raise self.refusal(self.arguments[at].name, error) from None
        assert shape is not None
        for array, (_, element) in zip(inputs, self._inputs):
            tables.append(spread(library, array, shape + element.plain_axes))

        results = self._results(library, given, shape, options) if self.outputs else []
        stencil = _NO_STENCIL
        if self.shape == "grid":
            size, stencil = shape, self._stencil(options)
        settings = (joined(params), size and (1, 1, *size)[-3:], stencil)
        written += results[1:] + results[:1]
        try:
            answer = launch(
                library,
                self._bound,
                tables,
                written,
                options["device"],
                settings,
                _native.launch_bound,
            )
        except ValueError as error:
            raise ValueError(f"kernel `{self.name}`: {error}") from None

        if self.total:
            return self.total.unpack(answer)
        if self.shape == "filter":
            return self._kept(library, given[0], results[0], int.from_bytes(answer, "little"))
        for place, element in enumerate(self.outputs):
            if given[place] is not None:
                results[place] = given[place]
            else:
                results[place] = element.shown(library, results[place])
                # As in NumPy, a new result with no axes is a scalar.
                if library is HOST and not results[place].ndim:
                    results[place] = results[place][()]
        return results[0] if len(results) == 1 else tuple(results) or None

    def refusal(self, name: str, cause: object) -> ValueError:
        return ValueError(f"kernel `{self.name}`, argument `{name}`: {cause}")

    def given_outputs(self, out: Any) -> tuple[Any, ...]:
        """The array, or None, that `out` gives for each output."""
        count = len(self.outputs)
        if out is None:
            return (None,) * count
        given = out if isinstance(out, tuple) else (out,)
        if len(given) != count:
            raise self.refusal(
                "out", f"it must be a tuple with an array for each of {count} outputs"
            )
        return given

    def _results(
        self, library: NumPy, given: tuple[Any, ...], items: Shape, options: dict[str, Any]
    ) -> list[Array]:
        """A plain array for each output of a launch on items of that shape."""
        shape: Shape | None = items
        name, results = "cells", []
        try:
            if self.shape == "scatter":
                shape = None if options["cells"] is None else lengths(options["cells"])
                if shape is None and given[0] is None:
                    raise ValueError("give the number or shape of the cells, or else `out`")
            elif self.shape == "filter":
                shape = (math.prod(items),) if given[0] is None else None
            name = "out"
            for out, element in zip(given, self.outputs):
                if out is None:
                    assert shape is not None
                    results.append(
                        output(library, None, shape + element.plain_axes, element.number)
                    )
                    continue
                results.append(array := element.written(library, out))
                own = element.leading(array.shape)
                if shape is not None and own != shape:
                    raise ValueError(f"it must have {shape} elements, and has {own}")
                if self.shape == "filter" and len(own) != 1:
                    raise ValueError(f"it must be one row of elements, and has {own}")
        except ValueError as error:
            raise self.refusal(name, error) from None
        return results

    def _kept(self, library: NumPy, out: Any, result: Array, count: int) -> Array:
        """The elements that a filter has kept."""
        if out is not None:
            return out[:count]
        [element], kept = self.outputs, result[:count]
        # A view would keep all the room that was not used from being freed.
        if 4 * count < len(result):
            with library.scope():
                kept = library.copy(kept, element.number)
        return element.shown(library, kept)

    def _stencil(self, options: dict[str, Any]) -> tuple[Any, ...]:
        """The borders of three axes, the most steps, the tolerance, and the steps between its tests."""
        borders, tolerance = options["borders"], options["tolerance"]
        each = borders if isinstance(borders, list | tuple) else [borders] * self.axes
        if len(each) != self.axes or not all(isinstance(b, str) and b in BORDERS for b in each):
            cause = f"it must be one of {list(BORDERS)}, or {self.axes} of those, not {borders!r}"
            raise self.refusal("borders", cause)
        if tolerance is not None and not (isinstance(tolerance, Real) and float(tolerance) >= 0):
            raise self.refusal("tolerance", f"it must be a number from 0 up, not {tolerance!r}")

        def count(name: str, default: int, least: int) -> int:
            value = default if options[name] is None else options[name]
            if not isinstance(value, Integral) or not least <= int(value) < 1 << 64:
                raise self.refusal(
                    name, f"it must be a whole number from {least} up, not {value!r}"
                )
            return int(value)

        steps = count("steps", 1 if tolerance is None else MOST_STEPS, 0)
        codes = tuple(map(BORDERS.index, ("clamped", "clamped", *each)[-3:]))
        return codes, steps, tolerance, count("test_every", 64, 1)


def _range(index: Element, value: Any) -> Shape:
    """The size of an `#[index]`'s range."""
    [axes], size = index.axes, lengths(value)
    if len(size) != axes:
        raise ValueError(f"it must be {axes} lengths, not {value}")
    if max(size) >> 8 * index.dtype.itemsize:
        raise ValueError(f"{max(size)} does not fit in the index's {index.dtype}")
    return size
