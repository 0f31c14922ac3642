"""Stations whose coordinates have labels are read by those labels, in any container."""

import numpy as np
import pandas as pd
import pytest
import samebits

EXPECTED = [("Paris", 48.85, 2.35), ("Madrid", 40.4, -3.7), ("# 3", 52.5, 13.4)]
FRAME = pd.DataFrame(EXPECTED, columns=["name", "lat", "lon"])[["lon", "lat", "name"]]
INDEXED = FRAME.set_index("name")


def stations_of(**given):
    result = samebits.survey(constellation="oneweb", duration="0s", device="cpu", **given)
    return [(one["name"], one["lat_deg"], one["lon_deg"]) for one in result.summary["stations"]]


@pytest.mark.parametrize(
    "stations",
    [
        FRAME,
        FRAME.to_dict("list"),
        FRAME.to_dict("series"),
        FRAME.to_dict(),
        FRAME.to_dict("records"),
        FRAME.to_records(index=False),
        list(FRAME.itertuples()),
        [row for _, row in INDEXED.iterrows()],
        dict(INDEXED.iterrows()),
        INDEXED.to_dict(),
        INDEXED.to_dict("index"),
        pd.Series({name: place for name, *place in EXPECTED}),
    ],
)
def test_a_table_in_any_form(stations):
    assert stations_of(stations=stations) == EXPECTED


def test_columns_without_names():
    columns = {"lat_deg": [48.85, 40.4, 52.5], "lon_deg": np.array([2.35, -3.7, 13.4])}
    assert [one[1:] for one in stations_of(stations=columns)] == [one[1:] for one in EXPECTED]


@pytest.mark.parametrize("row", [FRAME.iloc[0], INDEXED.loc["Paris"], FRAME.iloc[0].to_dict()])
def test_a_row_is_read_by_its_labels(row):
    assert stations_of(stations=row) == EXPECTED[:1]


def test_what_has_no_labels_is_read_in_order():
    assert stations_of(stations=pd.Series([48.85, 2.35]))[0][1:] == (48.85, 2.35)
    names = {"Latina": (41.5, 12.9), "Long Beach": (33.8, -118.2)}
    assert stations_of(stations=names) == [(name, *place) for name, place in names.items()]


def test_earth_fixed_labels():
    row = pd.Series({"z_m": 0, "x_m": 0, "y_m": 6378145})
    assert stations_of(stations_ecef=row)[0][1:] == (0, 90)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"stations": {"lat": [1, 2, 3], "lon": [1, 2]}}, "differ in length"),
        ({"stations": {"lat_rad": [0.1, 0.2], "lon_rad": [0.1, 0.2]}}, "no header row names"),
        ({"stations": [{"lat": 1, "lon": 2}, {"lat": 1, "lng": 3}]}, "the same columns"),
        ({"stations": pd.Series({"east": 2.35, "north": 48.85})}, "is not"),
        ({"stations_ecef": pd.Series({"x_km": 6378.145, "y_km": 0, "z_km": 0})}, "in metres"),
    ],
)
def test_doubtful_labels_are_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        stations_of(**given)
