from collections.abc import Sequence
from typing import Any

__all__ = ["VERSION", "Unfit", "launch", "run", "run_steps"]

VERSION: str

class Unfit(BufferError): ...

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
