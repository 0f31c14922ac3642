from collections.abc import Sequence
from typing import Any, Self, final

__all__ = ["CONSTELLATIONS", "VERSION", "Command", "Unfit", "launch"]

VERSION: str
CONSTELLATIONS: list[str]

class Unfit(BufferError): ...

def launch(
    kernel: tuple[str, str, int],
    arrays: Sequence[object],
    inputs: int,
    device: str,
    number: tuple[float, float] | None,
) -> Any: ...

@final
class Command:
    def __new__(
        cls,
        words: Sequence[str],
        threads: int,
        leads: bool,
        task: tuple[int, int, bytes, bytes] | None,
    ) -> Self: ...
    def receive(self) -> tuple[Any, ...] | None: ...
    def give(self, start: int, end: int, words: bytes) -> bool: ...
    def close(self) -> None: ...
