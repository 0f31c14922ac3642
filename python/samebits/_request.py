"""From Python's values to the words of a command, which has the defaults and the checks."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._native import CONSTELLATIONS
from ._stations import in_xyz_order, places_of, table_of

File: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = File | Sequence[File]
Duration: TypeAlias = str | timedelta | np.timedelta64
Instant: TypeAlias = str | datetime | np.datetime64
Stations: TypeAlias = File | Mapping[str, Any] | Sequence[Mapping[str, Any]] | ArrayLike


class Content(NamedTuple):
    """A file that is held in memory."""

    name: str
    data: bytes


def _text(value: object) -> str:
    if isinstance(value, timedelta):
        value = np.timedelta64(value)
    if isinstance(value, np.timedelta64):
        # Not through timedelta64[ns], which would wrap.
        unit, count = np.datetime_data(value.dtype)
        return f"{int(value.astype(np.int64)) * count}{'months' if unit == 'M' else unit}"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _words(options: Mapping[str, object]) -> list[str]:
    """None and False leave an option out, and a list repeats it."""
    words = []
    for key, given in options.items():
        option = "--" + key.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                words.append(option if value is True else f"{option}={_text(value)}")
    return words


@dataclass
class Request:
    """A command. The key "" stands for a word that follows no option."""

    command: list[str]
    threads: int | None
    options: dict[str, object]
    inputs: list[tuple[str, File | Content]] = field(default_factory=list)
    local: dict[str, File | None] = field(default_factory=dict)
    """Files that a cluster's workers have no use for."""

    def words(self, folder: Path) -> list[str]:
        """Files that are held in memory are written in `folder`."""
        named, plain = _words(self.options), []
        for index, (key, file) in enumerate([*self.inputs, *self.local.items()]):
            if isinstance(file, Content):
                path = folder / str(index) / file.name
                path.parent.mkdir()
                path.write_bytes(file.data)
                file = path
            if key:
                named += _words({key: file})
            elif file is not None:
                plain.append(os.fspath(file))
        return [*self.command, *named, "--", *plain]

    def portable(self) -> "Request":
        """The same for a worker, which may not see these files."""

        def held(file: File | Content) -> Content:
            if isinstance(file, Content):
                return file
            return Content(Path(file).name, Path(file).read_bytes())

        inputs: list[tuple[str, File | Content]] = [(key, held(file)) for key, file in self.inputs]
        return Request(self.command, self.threads, self.options, inputs)

    def add_satellites(self, elements: Files | None, constellation: File | None) -> None:
        if elements is not None:
            files = [elements] if isinstance(elements, str | os.PathLike) else elements
            self.inputs += [("", file) for file in files]
        if constellation is None or os.fspath(constellation).lower() in CONSTELLATIONS:
            self.options["constellation"] = constellation
        else:
            self.inputs.append(("constellation", constellation))

    def add_stations(self, stations: Stations | None, stations_ecef: ArrayLike | None) -> None:
        if stations_ecef is not None:
            self.options["station_ecef"] = places_of(in_xyz_order(stations_ecef), (3,), "(x, y, z)")
        if isinstance(stations, str | os.PathLike):
            self.inputs.append(("stations", stations))
        elif (text := table_of(stations)) is not None:
            self.inputs.append(("stations", Content("stations.csv", text.encode())))
        elif stations is not None:
            self.options["station"] = places_of(
                stations, (2, 3), "(lat, lon) or (lat, lon, height_m)"
            )
