"""Running a study in the library, which has the defaults and the checks."""

import json
import operator
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._result import Result
from ._stations import station_options
from ._values import listed, plain
from ._warn import warn

Record: TypeAlias = tuple[int, int, bytes]
"""The results of the steps from a first up to an end."""


class Setup(NamedTuple):
    """Where a study runs, and who hears from it."""

    device: str
    threads: int
    """0 is one for each core."""
    warn: Callable[[str], None]
    cluster: Callable[..., Iterator[Record]] | None = None


cluster: ContextVar[Callable[..., Iterator[Record]] | None] = ContextVar("cluster", default=None)
"""While it is set, it runs the steps of long studies. See `distributed._spread`."""

# The keywords that take one of a few words, in any case, and those that take a dict for a TOML file.
_WORDS = ("earth", "format", "frame", "precession", "serving")
_TOML = ("constellation", "scenario")


def _options(keywords: dict[str, Any]) -> Any:
    options = keywords | station_options(keywords.get("stations"), keywords.get("stations_ecef"))
    for key, value in keywords.items():
        if key in _WORDS and isinstance(value, str):
            options[key] = value.lower()
        elif key in _TOML and isinstance(value, Mapping):
            options[key] = {"name": key, "table": value}
        elif key in ("elements", "merge"):
            options[key] = listed(value)
    return plain(options)


def _column(dtype: str, data: bytearray, labels: list[str] | None) -> NDArray[Any]:
    values = np.frombuffer(data, dtype)
    return values if labels is None else np.array(labels, dtype=object)[values]


def run(study: str, keywords: Mapping[str, Any]) -> Result:
    """Runs a study with the keywords of its function. None is the library's default."""
    options = dict(keywords)
    device, threads = options.pop("device", "auto"), options.pop("threads", None)
    if threads is not None and not 1 <= operator.index(threads) <= 1024:
        raise ValueError(f"`threads` is from 1 to 1024, not {threads}")
    setup, part = Setup(device, threads or 0, warn), options.pop("part", None)
    if spread := cluster.get():
        setup = setup._replace(cluster=partial(spread, study, device, threads))
    found = _native.run(study, _options(options), part, setup)
    grid = json.loads(found["grid"])
    return Result(
        summary=json.loads(found["summary"]),
        tables={
            name: {key: _column(*rest) for key, *rest in columns}
            for name, columns in found["tables"]
        },
        maps={
            name: np.frombuffer(data).reshape(grid["rows"], grid["columns"])
            for name, data in found["maps"]
        },
        grid=grid,
    )
