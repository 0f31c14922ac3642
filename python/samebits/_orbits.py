"""Studies of satellites. Each keyword is the command's option of that name, with its default."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._alpha import Earth
from ._request import Duration, File, Files, Instant, Request, Stations
from ._result import Result
from ._run import run

_INPUTS = ("mask", "limits")
_OUTPUTS = ("output", "distribution", "plot", "checkpoint")
_LISTS = ("within", "gso_lon")


def _study(command: str, arguments: dict[str, Any]) -> Result:
    options = dict(arguments)
    request = Request([command], options.pop("threads"), options)
    request.add_satellites(options.pop("elements"), options.pop("constellation", None))
    request.add_stations(options.pop("stations", None), options.pop("stations_ecef", None))
    request.inputs += [(key, file) for key in _INPUTS if (file := options.pop(key, None))]
    request.local = {key: options.pop(key, None) for key in _OUTPUTS}
    for key in _LISTS:
        if options.get(key) is not None:
            options[key] = np.ravel(options[key]).tolist()
    return run(request)


def survey(
    elements: Files | None = None,
    *,
    constellation: File | None = None,
    stations: Stations | None = None,
    stations_ecef: ArrayLike | None = None,
    earth: Earth | None = None,
    min_elevation: float | None = None,
    within: float | Sequence[float] | None = None,
    rows: bool = False,
    below: float | None = None,
    output: File | None = None,
    plot: File | None = None,
    start: Instant | None = None,
    duration: Duration | None = None,
    step: Duration | None = None,
    skip_bad: bool = False,
    no_checksum: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Alpha of every satellite from some stations over a run, as `samebits alpha` gives it.

    The satellites are `elements`, one or more TLE or OMM files, or else a `constellation`, by name
    or as a TOML file. `stations` is one (lat, lon[, height_m]) in degrees and metres, a list of
    them, a mapping of names to them, a DataFrame or a CSV file. `duration` and `step` are
    timedeltas or texts such as "90min", and a `start` with no zone is in UTC.

    The summary has statistics for the angles `within`. With `rows` or `below`, the table
    "sightings" has every sighting, or those with alpha under `below`. With `output` that table is
    streamed to a file instead.
    """
    arguments = dict(locals())
    if arguments.pop("rows") or below is not None:
        arguments["output"] = output or "-"
    return _study("alpha", arguments)


def propagate(
    elements: Files,
    *,
    frame: Literal["ecef", "teme"] = "ecef",
    output: File | None = None,
    start: Instant | None = None,
    duration: Duration | None = None,
    step: Duration | None = None,
    skip_bad: bool = False,
    no_checksum: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Positions and velocities by SGP4, as the table "states", or else in the file `output`."""
    return _study("propagate", {**locals(), "output": output or "-"})


def events(
    elements: Files | None = None,
    *,
    constellation: File | None = None,
    stations: Stations | None = None,
    stations_ecef: ArrayLike | None = None,
    earth: Earth | None = None,
    within: float,
    gso_lon: float | None = None,
    min_elevation: float | None = None,
    output: File | None = None,
    checkpoint: File | None = None,
    start: Instant | None = None,
    duration: Duration | None = None,
    skip_bad: bool = False,
    no_checksum: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Every time that a satellite is `within` some degrees of the arc, or of its point `gso_lon`.

    Satellites, stations and times are as for `survey`. The table "events" has a row for each, to
    the millisecond, unless they go to the file `output`. A run resumes from its `checkpoint`.
    """
    return _study("events", {**locals(), "output": output or "-"})


def coverage(
    elements: Files | None = None,
    *,
    constellation: File | None = None,
    stations: Stations | None = None,
    stations_ecef: ArrayLike | None = None,
    earth: Earth | None = None,
    grid: float | None = None,
    exclusion: float | None = None,
    min_elevation: float | None = None,
    serving: Literal["random", "highest"] = "random",
    seed: int | None = None,
    output: File | None = None,
    distribution: File | None = None,
    plot: File | None = None,
    checkpoint: File | None = None,
    start: Instant | None = None,
    duration: Duration | None = None,
    step: Duration | None = None,
    skip_bad: bool = False,
    no_checksum: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """What an `exclusion` angle costs in service, at stations or on a world `grid` of degrees.

    Satellites, stations and times are as for `survey`. The tables are "places" and "distribution",
    and a grid has a map of each figure. A run resumes from its `checkpoint`.
    """
    return _study("coverage", locals())


def epfd(
    elements: Files | None = None,
    *,
    constellation: File | None = None,
    stations: Stations | None = None,
    stations_ecef: ArrayLike | None = None,
    earth: Earth | None = None,
    mask: File,
    dish: float,
    gso_lon: float | Sequence[float],
    exclusion: float | None = None,
    min_elevation: float | None = None,
    nco: int | None = None,
    limits: File | None = None,
    frequency_mhz: float | None = None,
    precession: Literal["even", "printed"] | None = None,
    output: File | None = None,
    plot: File | None = None,
    checkpoint: File | None = None,
    start: Instant | None = None,
    duration: Duration | None = None,
    step: Duration | None = None,
    skip_bad: bool = False,
    no_checksum: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Downlink EPFD by S.1503's time simulation, for a pfd `mask` and a `dish` in metres.

    Satellites and stations are as for `survey`, and the step and duration are by default the
    Recommendation's. The summary has the margins and the verdict, which holds for this dish at the
    geometries tested: "pass", "fail", "undecided", or "incomplete" if the tables under
    "not_examined" hold too. The table is "distribution". This is not the ITU's validated software.
    """
    return _study("epfd", locals())
