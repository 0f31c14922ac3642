"""Warnings that point at the user's line."""

import inspect
import warnings


def warn(warning: Warning | str) -> None:
    """Issues a warning, and attributes it to the nearest caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
