"""Studies, against the program's own summaries and files."""

import inspect
import os
import re
import tomllib
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import samebits

PLACES = [(48.85, 2.35), (-33.9, -70.7, 520)]
PLACE_WORDS = "--station 48.85,2.35 --station -33.9,-70.7,520"


def read_exactly(path):
    """Some releases of pandas parse the last digit of a float wrongly."""
    return pd.DataFrame(np.genfromtxt(path, delimiter=",", names=True, dtype=None))


def assert_table(result, path, name=None):
    read = pd.read_parquet(path) if path.endswith("parquet") else read_exactly(path)
    assert len(read) > 1
    pd.testing.assert_frame_equal(result.to_pandas(name), read, check_exact=True)


def test_survey(device, cli):
    result = samebits.survey(
        "sets.tle", stations=PLACES, step="1min", within=[5, 40], below=60, device=device
    )
    assert result.summary == cli.json(
        f"alpha sets.tle {PLACE_WORDS} --step 1min --within 5,40 --below 60 -o out.parquet"
    )
    assert_table(result, "out.parquet")
    assert not samebits.survey("sets.tle", stations=PLACES, step="1h", device=device).tables


def test_propagate(device, cli):
    result = samebits.propagate([Path("sets.tle")], frame="teme", step="1h", device=device)
    assert result.summary == cli.json("propagate sets.tle --frame teme --step 1h -o out.parquet")
    assert_table(result, "out.parquet", "states")
    streamed = samebits.propagate(
        "sets.tle", frame="teme", step="1h", output="own.parquet", device=device
    )
    assert Path("own.parquet").read_bytes() == Path("out.parquet").read_bytes()
    with pytest.raises(ValueError, match="wrote them to a file"):
        streamed.to_pandas()


def test_events(device, cli):
    result = samebits.events(
        constellation="kuiper",
        stations=(20, 5),
        within=4,
        gso_lon=-15,
        duration="2h",
        device=device,
    )
    words = "events --constellation kuiper --station 20,5 --within 4 --gso-lon -15 --duration 2h"
    assert result.summary == cli.json(f"{words} -o out.parquet")
    assert_table(result, "out.parquet")


def test_coverage(device, cli):
    result = samebits.coverage(
        constellation="steam-2", grid=20, duration="9min", seed=0, output="own.tif", device=device
    )
    words = "coverage --constellation steam-2 --grid 20 --duration 9min --seed 0"
    assert result.summary == cli.json(f"{words} -o out.parquet --distribution alpha.parquet")
    assert_table(result, "out.parquet")
    assert_table(result, "alpha.parquet", "distribution")
    cli.json(f"{words} -o out.tif")
    assert Path("own.tif").read_bytes() == Path("out.tif").read_bytes()
    cells = result.to_pandas().pivot(index="lat_deg", columns="lon_deg", values="mean_usable")
    np.testing.assert_array_equal(result.maps["mean_usable"], cells[::-1])


def test_epfd(device, cli):
    result = samebits.epfd(
        constellation="steam-2",
        stations=(35, 10),
        mask="mask.xml",
        dish=1.2,
        gso_lon=np.array([-5, 60]),
        duration="10min",
        device=device,
    )
    words = (
        "epfd --constellation steam-2 --station 35,10 --mask mask.xml --dish 1.2 --gso-lon -5,60"
    )
    assert result.summary == cli.json(f"{words} --duration 10min -o out.parquet")
    assert_table(result, "out.parquet")


def assert_maps(result, folder, count):
    assert len(result.maps) == count
    for name, values in result.maps.items():
        read = np.loadtxt(f"{folder}/{name}.asc", skiprows=6)
        np.testing.assert_array_equal(values, np.where(read == -9999, np.nan, read))
    assert (result.grid["cell"], result.grid["west"], result.grid["south"]) == (10, 0, 0)


@pytest.mark.filterwarnings("ignore:lava reached the edge")
def test_lava(device, cli):
    samebits.lava.run("hill.toml", steps=40, output="first", device=device)
    flow = samebits.lava.run(resume="first", until=timedelta(hours=2), device=device)
    assert flow.summary == cli.json("lava run hill.toml --until 2h -o flow")
    assert_maps(flow, "flow", 5)

    hazard = samebits.lava.hazard("hill.toml", runs=9, seed=3, steps=200, device=device)
    assert hazard.summary == cli.json("lava hazard hill.toml --runs 9 --seed 3 --steps 200 -o map")
    assert_maps(hazard, "map", 3)
    assert_table(hazard, "map/runs.csv")

    fit = samebits.lava.calibrate(
        "hill.toml",
        observed="flow/thickness.asc",
        observed_at="2h",
        runs=16,
        output="own.toml",
        device=device,
    )
    words = "lava calibrate hill.toml --observed flow/thickness.asc --observed-at 2h --runs 16"
    assert fit.summary == cli.json(f"{words} -o fit.toml")
    assert Path("own.toml").read_text() == Path("fit.toml").read_text()


def stations_of(**given):
    result = samebits.survey(constellation="oneweb", duration="0s", **given)
    keys = ("name", "lat_deg", "lon_deg", "height_m")
    return [tuple(station[key] for key in keys) for station in result.summary["stations"]]


def test_stations_in_every_form(folder):
    assert (
        stations_of(stations=np.array([[10, -20]]))
        == stations_of(stations=(10, -20))
        == [("10N 20W", 10, -20, 0)]
    )
    expected = [('#1, "Å"', 48.85, 2.35, 0), ("Quito", -1.125, 7, 520)]
    assert stations_of(stations={name: place for name, *place in expected}) == expected
    frame = pd.DataFrame(expected, columns=["name", "lat", "lon", "height_m"])
    for other in [frame[["lon", "height_m", "lat", "name"]], frame.set_index("name")]:
        assert stations_of(stations=other) == expected
    assert stations_of(stations_ecef=[0, 6378145, 0])[0][1:] == (0, 90, 0)


@pytest.mark.parametrize(
    ("start", "step"),
    [
        ("2026-06-01T12:00:00Z", "90s"),
        (datetime(2026, 6, 1, 12, tzinfo=UTC), timedelta(minutes=1.5)),
        (datetime(2026, 6, 1, 14, tzinfo=timezone(timedelta(hours=2))), np.timedelta64(90, "s")),
        (np.datetime64("2026-06-01T12:00"), np.timedelta64(90_000, "ms")),
        (pd.Timestamp("2026-06-01 08:00", tz="America/New_York"), pd.Timedelta("90s")),
    ],
)
def test_times_in_every_form(start, step, folder):
    times = samebits.propagate("sets.tle", start=start, step=step, duration=step).to_pandas()["utc"]
    assert list(times.unique()) == [
        pd.Timestamp("2026-06-01T12:00Z"),
        pd.Timestamp("2026-06-01T12:01:30Z"),
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"elements": "absent.tle", "stations": (0, 0)}, "absent.tle --station 0,0"),
        ({"elements": "mask.xml", "stations": (0, 0)}, "mask.xml --station 0,0"),
        ({"elements": "sets.tle", "stations": (95, 0)}, "sets.tle --station 95.0,0.0"),
        ({"constellation": "none", "stations": (0, 0)}, "--constellation none --station 0,0"),
        (
            {"elements": "sets.tle", "stations": (0, 0), "output": "a.xls"},
            "sets.tle --station 0,0 -o a.xls",
        ),
    ],
)
def test_bad_input_has_the_commands_message(options, words, cli):
    with pytest.raises(ValueError) as caught:
        samebits.survey(**options)
    assert str(caught.value) == cli.error(f"alpha {words}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stations": None}, "give a station with `stations`"),
        ({"step": 60}, "`step`: `60` is not a duration with a unit"),
        ({"within": 200}, "`within` takes angles above 0 and up to 180, not 200"),
        ({"earth": "flat"}, "`earth`: unknown variant `flat`, expected `wgs84` or `s1503`"),
        ({"part": "1/2"}, "`part` needs `checkpoint`"),
    ],
)
def test_a_message_names_keywords_and_not_flags(options, message, folder):
    with pytest.raises(ValueError, match=f"^{re.escape(message)}"):
        samebits.survey("sets.tle", **{"stations": (0, 0), **options})


# Each function's command, the flags that it has no use for, and the keywords that it adds.
FUNCTIONS = {
    samebits.survey: ("alpha", {"positions"}, {"rows"}),
    samebits.propagate: ("propagate", set(), set()),
    samebits.events: ("events", {"step"}, set()),
    samebits.coverage: ("coverage", set(), set()),
    samebits.epfd: ("epfd", set(), set()),
    samebits.lava.run: ("lava run", set(), set()),
    samebits.lava.hazard: ("lava hazard", set(), set()),
    samebits.lava.calibrate: ("lava calibrate", set(), set()),
    samebits.verify: ("verify", {"threads"}, set()),
}


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_flag_is_a_keyword(function, cli):
    """The command line does not compile without a flag for each of the library's options."""
    command, unused, added = FUNCTIONS[function]
    listed = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", cli.run(f"{command} -h").stdout, re.MULTILINE)
    renamed = {"station": "stations", "station_ecef": "stations_ecef"}
    flags = {renamed.get(name, name) for name in (flag.replace("-", "_") for flag in listed)}
    keywords = set(inspect.signature(function).parameters) - {"elements", "scenario"}
    assert flags - {"help", "json", "quiet"} - unused == keywords - added


@pytest.mark.parametrize("function", [one for one in FUNCTIONS if one != samebits.verify])
def test_every_keyword_reaches_the_library(function, folder):
    parameters = inspect.signature(function).parameters
    required = {name: None for name, one in parameters.items() if one.default is one.empty}
    # These are read before the options, and any object counts as true for the last three.
    others = {
        "device",
        "threads",
        "part",
        "stations",
        "stations_ecef",
        "rows",
        "exhaustive",
        "spoil",
    }
    for name in parameters.keys() - others:
        with pytest.raises(ValueError, match=f"^`{name}`: "):
            function(**required | {name: [object()]})


def test_parts_merge(device, folder):
    study = {"elements": "sets.tle", "stations": PLACES, "step": "1min", "below": 60}
    for part in (1, 2):
        made = samebits.survey(**study, part=f"{part}/2", checkpoint=f"p{part}", device=device)
        assert made.summary == {"checkpoint": f"p{part}"}
    merged, whole = samebits.survey(**study, merge=["p2", Path("p1")]), samebits.survey(**study)
    assert merged.summary == whole.summary
    pd.testing.assert_frame_equal(merged.to_pandas(), whole.to_pandas(), check_exact=True)


@pytest.mark.filterwarnings("ignore:lava reached the edge")
def test_a_dict_stands_for_a_toml_file(folder):
    shell = {"altitude_km": np.float32(550.1), "inclination_deg": 53, "planes": np.int64(6)}
    system = {"name": "mine", "nco": None, "shell": [shell | {"satellites_per_plane": 9}]}
    Path("mine.toml").write_text(
        "[[shell]]\naltitude_km = 550.1\ninclination_deg = 53\nplanes = 6\nsatellites_per_plane = 9"
    )
    of_dict, of_file = (
        samebits.survey(constellation=given, stations=PLACES, duration="1h").summary
        for given in (system, "mine.toml")
    )
    assert of_dict == of_file and of_dict["satellites"] == 54
    with pytest.raises(ValueError, match=r"^constellation: at `shell\[0\]`: missing field"):
        samebits.survey(constellation={"shell": [shell]}, stations=PLACES)

    scenario = tomllib.loads(Path("hill.toml").read_text()) | {"name": "hill"}
    scenario["dem"], scenario["vent"][0]["duration"] = Path(scenario["dem"]), timedelta(hours=3)
    flow = samebits.lava.run(scenario, steps=60, output="flow")
    assert flow.summary == samebits.lava.run("hill.toml", steps=60).summary
    samebits.lava.calibrate(scenario, observed="flow/thickness.asc", runs=16, output="fit.toml")
    assert samebits.lava.run("fit.toml", steps=60).summary["fit"]["mapped_cells"] > 0


def test_a_files_name_need_not_be_unicode(folder):
    name = os.fsdecode(b"caf\xe9")
    Path("sets.tle").rename(name)
    assert samebits.propagate(name, duration="0s", output=f"{name}.csv").summary["rows"] == 2
    assert Path(f"{name}.csv").exists()


def test_months_are_not_minutes(folder):
    with pytest.raises(ValueError, match="not a duration"):
        samebits.propagate("sets.tle", duration=np.timedelta64(1, "M"))


def test_a_name_that_starts_with_a_dash_is_a_file(folder):
    Path("sets.tle").rename("--sets.tle")
    assert samebits.propagate("--sets.tle", duration="0s").summary["rows"] == 2


def test_warnings_point_at_the_call(folder):
    with pytest.warns(UserWarning, match="20.0 km above") as caught:
        samebits.survey("sets.tle", stations=(0, 0, 20_000), duration="1s")
    assert [warning.filename for warning in caught] == [__file__]


def test_verify(device):
    checks = samebits.verify(device=device)
    assert checks["same"] and all(each["setting"].startswith(device) for each in checks["settings"])
    with pytest.raises(RuntimeError, match="the bits differ in 1 of the checks"):
        samebits.verify(spoil=True, device=device)
