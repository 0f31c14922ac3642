"""Running a command, and gathering what it says."""

import json
import operator
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._native import Command
from ._request import Request
from ._result import Result
from ._warn import warn

Record: TypeAlias = tuple[int, int, bytes]
"""The results from a first step up to another."""


class Order(NamedTuple):
    """What a study wants run by others."""

    steps: list[tuple[int, int]]
    core_seconds: float
    identity: bytes
    cargo: bytes


Cluster: TypeAlias = Callable[[Request, Order], Generator[Record, None, None]]
cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)
"""While it is set, it runs the steps of studies."""


@contextmanager
def started(
    request: Request, leads: bool = False, task: tuple[int, int, bytes, bytes] | None = None
) -> Iterator[Command]:
    if request.threads is not None and not 1 <= operator.index(request.threads) <= 1024:
        raise ValueError(f"`threads` is from 1 to 1024, not {request.threads}")
    with TemporaryDirectory(prefix="samebits-") as folder:
        words = request.words(Path(folder))
        with closing(Command(words, request.threads or 0, leads, task)) as command:
            yield command


def _column(dtype: str, data: bytearray, labels: list[str] | None) -> NDArray[Any]:
    values = np.frombuffer(data, dtype)
    return values if labels is None else np.array(labels, dtype=object)[values]


def run(request: Request) -> Result:
    result, others = Result(), cluster.get()
    with started(request, leads=others is not None) as command:
        for message in iter(command.receive, None):
            match message:
                case ("warning", text):
                    warn(text)
                case ("summary", text):
                    result.summary = json.loads(text)
                case ("table", name, columns):
                    result.tables[name] = {key: _column(*rest) for key, *rest in columns}
                case ("map", name, text, data):
                    result.grid = grid = json.loads(text)
                    result.maps[name] = np.frombuffer(data).reshape(grid["rows"], grid["columns"])
                case ("order", *order) if others:
                    with closing(others(request, Order(*order))) as records:
                        # A command that has failed takes no more, and says why next.
                        all(command.give(*record) for record in records)
    return result
