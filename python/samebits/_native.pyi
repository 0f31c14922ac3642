from collections.abc import Sequence
from typing import Any, Self, final

__all__ = [
    "VERSION",
    "Bound",
    "Code",
    "ConvergenceError",
    "Unfit",
    "launch",
    "launch_bound",
    "open_library",
    "run",
    "run_steps",
]

VERSION: str

class ConvergenceError(RuntimeError): ...
class Unfit(BufferError): ...

@final
class Code: ...

@final
class Bound:
    def __new__(
        cls, code: Code, slots: Sequence[tuple[str, bool, Sequence[int]]], tables: int
    ) -> Self: ...

def open_library(path: str) -> list[tuple[str, Code]]: ...
def launch_bound(
    kernel: Bound, arrays: Sequence[object], inputs: int, device: str, settings: Any
) -> bytes: ...
def launch(
    kernel: tuple[str, str, int],
    arrays: Sequence[object],
    inputs: int,
    device: str,
    number: tuple[float, float] | None,
) -> Any: ...
def run(study: str, options: dict[str, Any], part: str | None, setup: Any) -> dict[str, Any]: ...
def run_steps(
    study: str, job: bytes, start: int, end: int, setup: Any
) -> list[tuple[int, int, bytes]]: ...
