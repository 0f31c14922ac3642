"""Studies of satellites. Each keyword is the option of that name, and None is its default."""

from collections.abc import Sequence
from typing import Literal

from numpy.typing import ArrayLike

from ._alpha import Earth
from ._result import Result
from ._run import run
from ._values import Duration, File, Files, Instant, Stations, Toml, listed


def survey(
    elements: Files | None = None,
    *,
    constellation: Toml | None = None,
    stations: Stations | None = None,
    stations_ecef: ArrayLike | None = None,
    earth: Earth | None = None,
    min_elevation: float | None = None,
    within: float | Sequence[float] | None = None,
    rows: bool = False,
    below: float | None = None,
    output: File | None = None,
    plot: File | None = None,
    checkpoint: File | None = None,
    part: str | None = None,
    merge: Files | None = None,
    start: Instant | None = None,
    duration: Duration | None = None,
    step: Duration | None = None,
    skip_bad: bool = False,
    no_checksum: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Alpha of every satellite from some stations over a run, as `samebits alpha` gives it.

    The satellites are `elements`, one or more files of two-line element sets (TLE) or Orbit
    Mean-elements Messages (OMM), or else a `constellation`: a built-in name, a TOML file, or a dict
    with that file's keys. `stations` is one (lat, lon[, height_m]) in degrees and metres, a list of
    them, a mapping of names to them, a DataFrame or a CSV file. `duration` and `step` are
    timedeltas or texts such as "90min", and a `start` with no zone is in UTC.

    The summary has statistics for the angles `within`. With `rows` or `below`, the table
    "sightings" has every sighting, or those with alpha under `below`. With `output` that table is
    streamed to a file instead.

    A run saves its progress in `checkpoint`, and resumes from it. With a `part` such as "2/8" it runs
    only that much into the checkpoint, and `merge` gives the result of the parts' checkpoints.
    """
    within, rows = listed(within), rows or below is not None
    return run("survey", locals())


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
    return run("propagate", locals())


def events(
    elements: Files | None = None,
    *,
    constellation: Toml | None = None,
    stations: Stations | None = None,
    stations_ecef: ArrayLike | None = None,
    earth: Earth | None = None,
    within: float,
    gso_lon: float | None = None,
    min_elevation: float | None = None,
    output: File | None = None,
    checkpoint: File | None = None,
    part: str | None = None,
    merge: Files | None = None,
    start: Instant | None = None,
    duration: Duration | None = None,
    skip_bad: bool = False,
    no_checksum: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Every time that a satellite is `within` some degrees of the arc, or of its point `gso_lon`.

    Satellites, stations, times and parts are as for `survey`. The table "events" has a row for each, to
    the millisecond, unless they go to the file `output`.
    """
    return run("events", {**locals(), "rows": True})


def coverage(
    elements: Files | None = None,
    *,
    constellation: Toml | None = None,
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
    part: str | None = None,
    merge: Files | None = None,
    start: Instant | None = None,
    duration: Duration | None = None,
    step: Duration | None = None,
    skip_bad: bool = False,
    no_checksum: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """What an `exclusion` angle costs in service, at stations or on a world `grid` of degrees.

    Satellites, stations, times and parts are as for `survey`. The tables are "places" and "distribution",
    and a grid has a map of each figure.
    """
    return run("coverage", locals())


def epfd(
    elements: Files | None = None,
    *,
    constellation: Toml | None = None,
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
    part: str | None = None,
    merge: Files | None = None,
    start: Instant | None = None,
    duration: Duration | None = None,
    step: Duration | None = None,
    skip_bad: bool = False,
    no_checksum: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> Result:
    """Downlink equivalent power flux-density (EPFD), by the time simulation of ITU-R S.1503.

    `mask` is the satellites' power flux-density mask in XML, and `dish` a diameter in metres.
    Satellites, stations and parts are as for `survey`, and the step and duration are by default the
    Recommendation's. The summary has the margins and the verdict, which holds for this dish at the
    geometries tested: "pass", "fail", "undecided", or "incomplete" if the tables under
    "not_examined" hold too. The table is "distribution". This is not the ITU's validated software.
    """
    gso_lon = listed(gso_lon)
    return run("epfd", locals())
