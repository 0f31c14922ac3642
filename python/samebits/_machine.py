"""This machine's devices."""

from typing import Any

from ._request import Request
from ._run import run


def devices() -> dict[str, Any]:
    """The CPU and the GPUs, or under "no_gpu" why there is none."""
    return run(Request(["devices"], None, {})).summary


def verify(*, device: str = "auto") -> dict[str, Any]:
    """Checks that every workload gives the release's bits here, on every device or on one.

    Returns each check, and raises RuntimeError on any difference.
    """
    return run(Request(["verify"], None, {"device": device})).summary
