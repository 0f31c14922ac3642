"""Lava flows by the SCIARA-fv2 automaton.

A `scenario` is a TOML file, a dict with that file's keys, or the .cfg of a SCIARA file set. A dict's
paths lead from the working folder. None is a built-in volcano. Each keyword is the option of that
name, and None is its default.
"""

from typing import Literal

from . import _run
from ._result import Result
from ._values import Duration, File, Files, Toml

__all__ = ["calibrate", "hazard", "run"]


def run(
    scenario: Toml | None = None,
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
    return _run.run("run", locals())


def hazard(
    scenario: Toml | None = None,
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
    part: str | None = None,
    merge: Files | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """An ensemble of `runs` eruptions, drawn as the scenario's [hazard] table says.

    The maps are "probability", "max_thickness" and "earliest_arrival", and the table is "runs".
    `checkpoint`, `part` and `merge` are as for `samebits.survey`.
    """
    return _run.run("hazard", locals())


def calibrate(
    scenario: Toml,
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
    return _run.run("calibrate", locals())
