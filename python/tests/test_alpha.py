"""Alpha of arrays of positions."""

import numpy as np
import pandas as pd
import pytest
import samebits

NAMES = [f"{who}_{axis}_m" for who in ("station", "sat") for axis in "xyz"]
EQUATOR = np.array([6378137.0, 0, 0])


def around(random, count, radius):
    directions = random.normal(size=(count, 3))
    return radius * directions / np.linalg.norm(directions, axis=-1, keepdims=True)


def on_the_ground(random, count, earth):
    places = around(random, count, 6378145.0)
    return places * [1, 1, 1 - 1 / 298.257] if earth == "wgs84" else places


@pytest.mark.parametrize("earth", ["wgs84", "s1503"])
def test_it_has_the_commands_bits_however_it_broadcasts(earth, device, cli, random):
    stations, satellites = on_the_ground(random, 200, earth), around(random, 60, 7e6)
    pairs = np.concatenate(np.broadcast_arrays(stations[:, None], satellites), -1)
    pd.DataFrame(pairs.reshape(-1, 6), columns=NAMES).to_csv("pairs.csv", index=False)
    cli.json(f"alpha --positions pairs.csv --earth {earth} -o out.parquet")
    expected = pd.read_parquet("out.parquet")["alpha_deg"].to_numpy().reshape(200, 60)
    assert 0 < np.isnan(expected).sum() < expected.size / 20

    options = {"earth": earth, "device": device}
    every = samebits.alpha(
        stations[:, None].astype(">f8"), np.asfortranarray(satellites), **options
    )
    np.testing.assert_array_equal(every, expected, strict=True)
    np.testing.assert_array_equal(
        [samebits.alpha(one, satellites, **options) for one in stations], expected
    )
    np.testing.assert_array_equal(
        samebits.alpha(stations, satellites[0], **options), expected[:, 0]
    )


def test_known_values(device):
    satellites = EQUATOR + [[5e5, 0, 0], [5e5, 0, 5e5], [np.nan, 0, 0]]
    for stations in [EQUATOR, [EQUATOR] * 3]:
        np.testing.assert_allclose(
            samebits.alpha(stations, satellites, device=device), [0, 45, np.nan], atol=1e-12
        )
    assert np.isnan(samebits.alpha([np.nan, 0, 0], satellites, device=device)).all()
    assert samebits.alpha(EQUATOR, np.zeros((0, 3)), device=device).shape == (0,)


@pytest.mark.parametrize(
    ("station", "satellite"),
    [
        (EQUATOR / 1000, 2 * EQUATOR),
        (0 * EQUATOR, 2 * EQUATOR),
        (EQUATOR - [1001, 0, 0], 2 * EQUATOR),
        (EQUATOR + [3.1e7, 0, 0], 2 * EQUATOR),
        (EQUATOR, EQUATOR / 900),
        (EQUATOR, EQUATOR * 1e9),
        (EQUATOR, EQUATOR),
    ],
)
def test_an_impossible_position_has_the_commands_message(station, satellite, device, cli):
    pd.DataFrame([[*station, *satellite]], columns=NAMES).to_csv("pairs.csv", index=False)
    cause = cli.error("alpha --positions pairs.csv -o out.csv").removeprefix("pairs.csv, line 2: ")
    good = [[np.nan] * 3, 2 * EQUATOR]
    for stations, where in [([EQUATOR, EQUATOR, station], "position 2: "), (station, "")]:
        with pytest.raises(ValueError) as caught:
            samebits.alpha(stations, [*good, satellite], device=device)
        assert str(caught.value).endswith(where + cause.replace("--earth", "`earth`"))


def test_a_high_station_gets_a_warning(device):
    high = EQUATOR + [19200, 0, 0]
    for stations in [high, [EQUATOR, high]]:
        with pytest.warns(UserWarning, match="19.2 km above the WGS84 ellipsoid"):
            assert not samebits.alpha(stations, 2 * EQUATOR, device=device).any()


def test_other_shapes_are_refused():
    with pytest.raises(ValueError, match=r"\(..., 3\)"):
        samebits.alpha([48.85, 2.35], 2 * EQUATOR)
