"""This machine's devices."""

from typing import Any

from ._run import run


def devices() -> dict[str, Any]:
    """The CPU and the GPUs, or under "no_gpu" why there is none."""
    return run("devices", {}).summary


def verify(
    *, exhaustive: bool = False, spoil: bool = False, device: str = "auto"
) -> dict[str, Any]:
    """Checks that every workload gives the release's bits here, on every device or on one.

    Returns each check, and raises RuntimeError on any difference. `exhaustive` instead compares
    the CPU with a GPU on every float32, which takes minutes, and `spoil` makes one check fail.
    """
    return run("verify", locals()).summary
