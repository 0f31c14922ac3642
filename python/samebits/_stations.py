"""Converts stations, in any of the forms that Python users hold them, to the library's options.

Anything with labels becomes CSV text, so that the library reads its columns by name, with the
checks that it makes on a file. Bare numbers become lists of coordinates.
"""

import csv
import io
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


def _quantity(label: object) -> str:
    """A column's label without its unit or the word "station": "Station lat (deg)" gives "lat"."""
    ignored = {"station", "site", "deg", "degrees", "rad", "m", "metres", "meters", "km"}
    words = re.findall(r"[^\W_]+", str(label).lower())
    return "_".join(word for word in words if word not in ignored)


def _are_coordinates(labels: Iterable[object]) -> bool:
    """Whether some labels are a table's columns, rather than the names of stations."""
    found = set(map(_quantity, labels))
    angles = {"lat", "latitude", "lon", "long", "lng", "longitude"}
    return bool(found & angles) or found >= {"x", "y", "z"}


def _labelled(value: Any) -> dict[Any, Any] | None:
    """A mapping, or any library's labelled row or table, as a dict. None if it has no labels."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "to_pydict"):
        return dict(value.to_pydict())
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    if hasattr(value, "items"):
        # A pandas Series that is indexed by position has no names.
        items = dict(value.items())
        return items if any(isinstance(label, str) for label in items) else None
    names = getattr(getattr(value, "dtype", None), "names", None) or getattr(value, "columns", None)
    return None if names is None else {name: value[name] for name in names}


def _record(place: Any, name: object = None) -> dict[Any, Any]:
    """One station as a dict by column. With no labels, its values are (lat, lon[, height_m])."""
    record = _labelled(place)
    if record is None:
        if np.shape(place) not in ((2,), (3,)):
            raise ValueError(f"the station `{name}` is not (lat, lon) or (lat, lon, height_m)")
        record = dict(
            zip(["lat_deg", "lon_deg", "height_m"], [*map(float, place), 0.0], strict=False)
        )
    # A DataFrame's row has its index as `name`.
    label = getattr(place, "name", None) if hasattr(place, "iloc") else None
    if name is not None:
        unnamed = {key: cell for key, cell in record.items() if _quantity(key) != "name"}
        return unnamed | {"name": str(name)}
    is_named = any(_quantity(key) in ("name", "") for key in record)
    return record | {"name": label} if isinstance(label, str) and not is_named else record


def _records(stations: Any) -> list[dict[Any, Any]] | None:
    """Each station as a dict by column. None if neither stations nor coordinates have labels."""
    items = _labelled(stations)
    if items is None:
        rows = list(stations) if np.iterable(stations) else []
        return [_record(row) for row in rows] if any(map(_labelled, rows)) else None
    if not _are_coordinates(items):  # {name: place}
        return [_record(place, name) for name, place in items.items()]
    if not any(np.ndim(cells) or isinstance(cells, Mapping) for cells in items.values()):
        return [_record(stations)]  # {column: value}, which is one station
    if all(isinstance(cells, Mapping) for cells in items.values()):  # {column: {row: value}}
        labels = dict.fromkeys(label for cells in items.values() for label in cells)
        rows = [{key: cells.get(label) for key, cells in items.items()} for label in labels]
        return [
            _record(row, label if isinstance(label, str) else None)
            for row, label in zip(rows, labels, strict=True)
        ]
    # {column: values}, where a single value stands for every row.
    lengths = {len(cells) for cells in items.values() if np.ndim(cells)}
    if len(lengths) != 1:
        raise ValueError("the columns of the stations differ in length")
    count = lengths.pop()
    columns = [list(cells) if np.ndim(cells) else [cells] * count for cells in items.values()]
    return [dict(zip(items, row, strict=True)) for row in zip(*columns, strict=True)]


def _table_of(stations: Any) -> str | None:
    """Stations as CSV, so that columns go by their names; None if nothing in them has a name."""
    if hasattr(stations, "to_csv") and stations.ndim == 2:
        return str(stations.to_csv(index=any(stations.index.names), quoting=csv.QUOTE_NONNUMERIC))
    if (records := _records(stations)) is None:
        return None
    if any(record.keys() != records[0].keys() for record in records):
        raise ValueError("the stations do not all have the same columns")
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(records[0] if records else ["lat_deg", "lon_deg"]), quoting=csv.QUOTE_ALL
    )
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def _in_xyz_order(given: Any) -> Any:
    """Earth-fixed stations, with any labelled coordinates put in the order x, y, z."""
    if (records := _records(given)) is None:
        return given
    places = [{_quantity(label): cell for label, cell in record.items()} for record in records]
    if not all(place.keys() >= {"x", "y", "z"} for place in places):
        raise ValueError("a station is (x, y, z), or has labels such as x_m, y_m and z_m")
    return [[place[axis] for axis in "xyz"] for place in places]


def _places_of(given: Any, widths: tuple[int, ...], form: str) -> list[list[float]]:
    """One station or several, as lists whose lengths are in `widths`. `form` is for the error."""
    is_one = np.iterable(given) and not any(map(np.iterable, given))
    places = [given] if is_one or not np.iterable(given) else list(given)
    if any(np.ndim(place) != 1 or len(place) not in widths for place in places):
        raise ValueError(f"a station is {form}")
    return [[float(number) for number in place] for place in places]


def station_options(stations: Any, stations_ecef: Any) -> dict[str, Any]:
    """The library's options for a study's `stations` and `stations_ecef` keywords."""
    options: dict[str, Any] = {"stations": None, "stations_ecef": None}
    if stations_ecef is not None:
        options["station_ecef"] = _places_of(_in_xyz_order(stations_ecef), (3,), "(x, y, z)")
    if stations is None or isinstance(stations, str | os.PathLike):
        options["stations"] = stations
    elif (text := _table_of(stations)) is not None:
        options["stations"] = {"name": "stations", "content": text.encode()}
    else:
        options["station"] = _places_of(stations, (2, 3), "(lat, lon) or (lat, lon, height_m)")
    return options
