"""Lava flows by the SCIARA-fv2 automaton.

A `scenario` is a TOML file or the .cfg of a SCIARA file set, and None is a built-in volcano. Each
keyword is the command's option of that name, with its default.
"""

from typing import Any, Literal

from . import _run
from ._request import Duration, File, Request
from ._result import Result

__all__ = ["calibrate", "hazard", "run"]

_FILES = ("output", "plot", "checkpoint", "observed", "resume")


def _lava(command: str, arguments: dict[str, Any]) -> Result:
    options = dict(arguments)
    local = {key: options.pop(key, None) for key in _FILES}
    # A cluster's workers get the scenario as it was read, and write no grids.
    local |= {"": options.pop("scenario"), "format": options.pop("format", None)}
    return _run.run(Request(["lava", command], options.pop("threads"), options, [], local))


def run(
    scenario: File | None = None,
    *,
    steps: int | None = None,
    until: Duration | None = None,
    sea_level: float | None = None,
    observed: File | None = None,
    observed_at: Duration | None = None,
    resume: File | None = None,
    snapshots: Duration | None = None,
    output: File | None = None,
    format: Literal["asc", "tif"] | None = None,
    plot: File | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """One flow, until it cools or for at most `steps` or the time `until`.

    The maps are "thickness", "solidified", "temperature", "altitude" and "arrival_time". The folder
    `output` gets them too, and the state that a later run can `resume` from. They replace an earlier
    run's results and snapshots there.
    """
    return _lava("run", locals())


def hazard(
    scenario: File | None = None,
    *,
    runs: int,
    seed: int | None = None,
    steps: int | None = None,
    until: Duration | None = None,
    sea_level: float | None = None,
    output: File | None = None,
    format: Literal["asc", "tif"] | None = None,
    plot: File | None = None,
    checkpoint: File | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """An ensemble of `runs` eruptions, drawn as the scenario's [hazard] table says.

    The maps are "probability", "max_thickness" and "earliest_arrival", and the table is "runs".
    """
    return _lava("hazard", locals())


def calibrate(
    scenario: File,
    *,
    output: File,
    observed: File | None = None,
    observed_at: Duration | None = None,
    runs: int | None = None,
    seed: int | None = None,
    sea_level: float | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Searches for the rheology and cooling that best fit the `observed` flow.

    The summary has the parameters and their fit, and `output` becomes a scenario with them.
    """
    return _lava("calibrate", locals())
