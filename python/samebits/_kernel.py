"""A crate's kernel as a Python function: its signature, its help, and the choice of an instance."""

import textwrap
from collections.abc import Callable
from contextlib import suppress
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from ._elements import PYTHON_NUMBERS, Element
from ._instance import MOST_STEPS, Instance
from ._libraries import HOST, Dtype, Shape, library_of

_ROLES = {
    "param": "{}",
    "index": "the size of the range of indices",
    "table": "table of {}",
    "input": "array of {}",
    "updated": "array of {}, updated in place",
}
_OPTIONS = {
    "cells": "the number or shape of the output's cells, unless `out` gives it",
    "out": "the array that takes the result, or a tuple for several; by default a new one",
    "borders": '"fixed", "periodic" or "clamped", or one of those for each axis',
    "steps": f"the number of steps, by default 1; with a tolerance the most, by default {MOST_STEPS}",
    "tolerance": "stop once no number changes by more than this in a step",
    "test_every": "the number of steps between tests of the tolerance",
    "device": '"auto", which is where the arrays are, or "cpu", "gpu" or "gpu:N"',
}


def _help(instances: list[Instance]) -> str:
    def either(kinds: Any) -> str:
        return " or ".join(dict.fromkeys(kinds))

    first, lines = instances[0], []
    for place, argument in enumerate(first.arguments):
        kinds = either(str(instance.arguments[place].kind) for instance in instances)
        lines.append(f"{argument.name}: {_ROLES[argument.role].format(kinds)}")
    lines += [f"{name}: {_OPTIONS[name]}" for name in first.options]
    if first.total:
        fields = f", a record of {' and '.join(first.total.fields)}" if first.total.fields else ""
        lines.append(f"Returns {either(str(instance.total) for instance in instances)}{fields}.")
    for place in range(len(first.outputs)):
        lines.append(f"Returns an array of {either(str(own.outputs[place]) for own in instances)}.")
    return "\n".join([textwrap.dedent(first.doc), *lines]).strip()


def _cost(element: Element, dtype: Dtype, shape: Shape, is_written: bool) -> int | None:
    """Ranks the conversion of an array to an element's type. It is None if there is none."""
    axes = element.plain_axes if element.fields and not dtype.names else element.shown_axes
    if axes and shape[-len(axes) :] != axes:
        return None
    wanted = element.dtype if dtype.names else element.number
    if dtype == wanted:
        return 0
    if is_written or dtype.names or dtype.kind not in "biufc":
        return None
    if np.can_cast(dtype, wanted):
        return 1 if dtype.kind == wanted.kind else 3
    return (2 if wanted.kind in "iu" else 4) if dtype.kind in "iu" else None


class _Chooser:
    """Finds the instance of a generic kernel that takes some arguments with the least conversion."""

    def __init__(self, instances: list[Instance]) -> None:
        self.instances, self.first = instances, instances[0]
        roles = [argument.role for argument in self.first.arguments]
        self.places = [at for at, role in enumerate(roles) if role not in ("param", "index")]
        self.depth = max(
            (len(element.plain_axes) for own in instances for element, _ in self._arrays(own)),
            default=0,
        )
        self.cheapest: dict[tuple[Any, ...], list[Instance]] = {}

    def _arrays(self, instance: Instance) -> list[tuple[Element, bool]]:
        """The element of each array and output, and whether it is written."""
        arguments = [instance.arguments[at] for at in self.places]
        own = [(argument.kind, argument.role == "updated") for argument in arguments]
        return own + [(element, True) for element in instance.outputs]

    def _form(self, value: Any) -> tuple[Dtype, Shape] | None:
        """A value's type and last axes, or None if it suits any instance."""
        if type(value) is np.ndarray:
            dtype = value.dtype
        elif value is None or type(value) in PYTHON_NUMBERS or isinstance(value, dict):
            return None
        elif (library := library_of(value)) is HOST:
            try:
                return self._form(np.asarray(value))
            except ValueError:
                # The call says what is wrong with it.
                return None
        else:
            dtype = library.dtype(value)
        return dtype, tuple(value.shape[-self.depth :]) if self.depth else ()

    def _rank(self, forms: tuple[Any, ...]) -> list[Instance]:
        totals = {}
        for instance in self.instances:
            pairs = zip(self._arrays(instance), forms, strict=True)
            costs = [
                _cost(own, form[0], form[1], written) for (own, written), form in pairs if form
            ]
            if None not in costs:
                totals[instance] = sum(filter(None, costs))
        return [instance for instance, total in totals.items() if total == min(totals.values())]

    def __call__(self, values: tuple[Any, ...], out: Any) -> Instance:
        arrays = (*[values[at] for at in self.places], *self.first.given_outputs(out))
        forms = tuple(map(self._form, arrays))
        if (found := self.cheapest.get(forms)) is None:
            found = self._rank(forms)
            if len(self.cheapest) < 1000:
                self.cheapest[forms] = found
        if len(found) > 1:
            found = [own for own in found if _takes_params(own, values)] or found[:1]
        # As in the package's own functions, what nothing else decides is in double precision.
        doubles = {instance.generics.replace("f32", "f64") for instance in found}
        if len(doubles) == 1:
            return max(found, key=lambda instance: instance.generics.count("f64"))
        name = self.first.name
        listed = ", ".join(f"{name}{own.generics}" for own in found or self.instances)
        if found:
            example = f'kernels["{name}{found[0].generics}"]'
            raise ValueError(
                f"kernel `{name}`: the arguments suit {listed}; name one, as in {example}"
            )
        names = [self.first.arguments[at].name for at in self.places] + ["out"] * len(forms)
        given = [
            f"`{at}` of {own[0]} {list(own[1]) or ''}".strip()
            for at, own in zip(names, forms)
            if own
        ]
        raise ValueError(f"kernel `{name}`: none of {listed} takes {', '.join(given)}")


def _takes_params(instance: Instance, values: tuple[Any, ...]) -> bool:
    with suppress(ValueError):
        for argument, value in zip(instance.arguments, values, strict=True):
            if argument.role == "param":
                argument.kind.pack(value)
        return True
    return False


def function_of(instances: list[Instance]) -> Callable[..., Any]:
    """The function that calls whichever of a kernel's instances suits its arguments."""
    instances = sorted(instances, key=lambda instance: instance.generics)
    first, choose = instances[0], _Chooser(instances) if len(instances) > 1 else None
    names, defaults = [argument.name for argument in first.arguments], first.options
    parameters = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names]
    for name, default in defaults.items():
        kind = Parameter.POSITIONAL_OR_KEYWORD if name == "cells" else Parameter.KEYWORD_ONLY
        parameters.append(Parameter(name, kind, default=default))
    signature = Signature(parameters)

    def bind(values: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        # `Signature.bind` is slower than a small launch, so it serves only to word the error.
        given = dict(zip(signature.parameters, values))
        bound = defaults | given | named
        is_surplus = len(values) > len(names) + ("cells" in defaults) or given.keys() & named.keys()
        if is_surplus or bound.keys() != signature.parameters.keys():
            try:
                signature.bind(*values, **named)
            except TypeError as error:
                raise TypeError(f"kernel `{first.name}`: {error}") from None
        return bound

    def kernel(*values: Any, **named: Any) -> Any:
        options = defaults | named
        if len(values) != len(names) or len(options) != len(defaults):
            options = bind(values, named)
            values = tuple([options[name] for name in names])
        return (choose(values, options.get("out")) if choose else first).call(values, options)

    kernel.__name__ = kernel.__qualname__ = first.name
    kernel.__module__, kernel.__doc__ = first.path.rpartition("::")[0], _help(instances)
    vars(kernel)["__signature__"] = signature
    return kernel
