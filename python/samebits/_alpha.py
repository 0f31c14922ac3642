"""Alpha for arrays of positions."""

from math import prod
from typing import Literal

from ._launch import F64, common_shape, converted, float_type, launch, output, returned, spread
from ._libraries import Array, library_of
from ._warn import warn

Earth = Literal["wgs84", "s1503"]
_EARTHS = ("wgs84", "s1503")


def alpha(
    station_ecef: Array,
    satellite_ecef: Array,
    *,
    earth: Earth = "wgs84",
    out: Array | None = None,
    device: str = "auto",
) -> Array:
    """The least angle in degrees, seen from a station, between a satellite and the visible arc.

    The arc is that of the geostationary orbit. Positions are Earth-centred, Earth-fixed (ECEF), in
    metres, of shape (..., 3), and broadcast. `earth` is the figure of the Earth, which sets the
    stations' horizon: the WGS 84 ellipsoid, or the sphere of Recommendation ITU-R S.1503. The
    result is float64. It is NaN where the station sees no arc, or a position has a NaN.
    """
    if earth.lower() not in _EARTHS:
        raise ValueError(f"`earth` is wgs84 or s1503, not {earth}")
    library = library_of(station_ecef, satellite_ecef, out)
    stations, satellites = library.take(station_ecef), library.take(satellite_ecef)
    for positions in (stations, satellites):
        if positions.shape[-1:] != (3,) or float_type(library.dtype(positions)).kind == "c":
            given = f"{library.dtype(positions)} of shape {tuple(positions.shape)}"
            raise ValueError(f"positions are real, of shape (..., 3), not {given}")
    shape = common_shape(stations.shape, satellites.shape)
    stations, satellites = (converted(library, x, F64) for x in (stations, satellites))
    if prod(stations.shape) != 3:
        stations = spread(library, stations, shape)
    result = output(library, out, shape[:-1], F64)
    kernel = ("alpha", F64.char, _EARTHS.index(earth.lower()))
    inputs = [stations, spread(library, satellites, shape)]
    if warning := launch(library, kernel, inputs, [result], device):
        warn(warning)
    return returned(library, result, out)
