"""From Python's values to the words of a command, which has the defaults and the checks."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._native import CONSTELLATIONS

File: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = File | Sequence[File]
Duration: TypeAlias = str | timedelta | np.timedelta64
Instant: TypeAlias = str | datetime | np.datetime64
Stations: TypeAlias = File | Mapping[str, Sequence[float]] | ArrayLike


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
            self.options["station_ecef"] = _places(stations_ecef, (3,), "(x, y, z)")
        if isinstance(stations, str | os.PathLike):
            self.inputs.append(("stations", stations))
        elif (text := _table_of(stations)) is not None:
            self.inputs.append(("stations", Content("stations.csv", text.encode())))
        elif stations is not None:
            self.options["station"] = _places(
                stations, (2, 3), "(lat, lon) or (lat, lon, height_m)"
            )


def _table_of(stations: Any) -> str | None:
    """A DataFrame or a mapping of names as CSV, so that columns go by their names."""
    if hasattr(stations, "to_csv") and stations.ndim == 2:
        return str(stations.to_csv(index=any(stations.index.names), quoting=csv.QUOTE_NONNUMERIC))
    if not isinstance(stations, Mapping):
        return None
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["name", "lat_deg", "lon_deg", "height_m"])
    for name, place in stations.items():
        if np.shape(place) not in ((2,), (3,)):
            raise ValueError(f"the station `{name}` is not (lat, lon) or (lat, lon, height_m)")
        writer.writerow([str(name), *map(float, place), 0.0][:4])
    return text.getvalue()


def _places(given: Any, widths: tuple[int, ...], form: str) -> list[str]:
    is_one = np.iterable(given) and not any(map(np.iterable, given))
    places = [given] if is_one or not np.iterable(given) else list(given)
    if any(np.ndim(place) != 1 or len(place) not in widths for place in places):
        raise ValueError(f"a station is {form}")
    return [",".join(str(float(number)) for number in place) for place in places]
