"""The examples in the manual of release 0.1.0, run against this build.

The pages come from git, so these tests are skipped in a shallow clone or an archive. The files that
the examples name are small stand-ins, except for those that the pages themselves show.
"""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, assert_prints_its_comments, code_blocks
from distributed import Client, LocalCluster

RELEASE = "c17a32a"

# Commands that are not run, by their start, and why.
LEFT_OUT = {"samebits verify --exhaustive": "It needs a GPU, and minutes on one."}

# Commands that are long on a CPU however small their input, by their start, and the options that are
# added to cut the work down. Their own options all stay.
SHORTENED = {
    "samebits coverage starlink.tle": "--grid 30",
    "samebits $study": "--grid 60",
    "samebits epfd": "--duration 1h",
    "samebits lava hazard": "--steps 20",
    "samebits lava calibrate": "--runs 16",
}


def git(*words):
    return subprocess.check_output(["git", "-C", ROOT, *words], text=True, stderr=subprocess.PIPE)


try:
    NAMES = git("ls-tree", "-r", "--name-only", RELEASE, "README.md", "docs").split()
except (FileNotFoundError, subprocess.CalledProcessError):
    pytest.skip(f"this checkout's history lacks commit {RELEASE}", allow_module_level=True)
PAGES = {
    Path(name).stem: git("show", f"{RELEASE}:{name}") for name in NAMES if name.endswith(".md")
}


def script_of(block):
    """The lines of a shell block that run the program, or that set a variable for those."""
    lines = []
    for line in block.replace("\\\n", "").splitlines():
        line = line.split(" #")[0].replace("cargo run --release --", "samebits")
        if re.match(r"samebits |\w+=", line) and not line.startswith(tuple(LEFT_OUT)):
            added = [options for start, options in SHORTENED.items() if line.startswith(start)]
            lines.append(" ".join([line, *added]))
    return "\n".join(lines)


def examples(language, prepare=str):
    return [
        pytest.param(example, id=f"{name}-{index}")
        for name, page in PAGES.items()
        for index, example in enumerate(map(prepare, code_blocks(page, language)))
        if example
    ]


def write_lava_files():
    """The page's own scenario, on a small tilted plane around its vent."""
    scenario, hazard = code_blocks(PAGES["lava"], "toml")
    Path("etna.toml").write_text(scenario + hazard)
    Path("revised.toml").write_text(scenario.replace("2.5]", "4]"))
    # A map's format is told from its content, so ASCII grids can stand in for the GeoTIFFs.
    header = "ncols 12\nnrows 12\nxllcorner 500200\nyllcorner 4177560\ncellsize 10"
    rows, _ = np.mgrid[:12, :12]
    np.savetxt("etna.tif", 2000 - 3 * rows, header=header, comments="")
    np.savetxt("vent-density.tif", np.ones_like(rows), header=header, comments="")
    ring = [[500240, 4177580], [500290, 4177580], [500260, 4177640], [500240, 4177580]]
    Path("flow.geojson").write_text(f'{{"type": "Polygon", "coordinates": [{ring}]}}')


@pytest.fixture
def inputs(folder, random):
    """The working folder, with every file that the examples name."""
    shutil.copy("sets.tle", "starlink.tle")
    Path("examples").mkdir()
    for name in ["mask.xml", "examples/example-mask.xml"]:
        Path(name).write_text(git("show", f"{RELEASE}:examples/example-mask.xml"))
    [stations] = code_blocks(PAGES["alpha"], "csv")
    Path("gateways.csv").write_text(stations)
    Path("pairs.csv").write_text(
        "station_x_m,station_y_m,station_z_m,sat_x_m,sat_y_m,sat_z_m\n6378137,0,0,7e6,0,621863\n"
    )
    np.save("matrices.npy", random.random((5, 3, 3)))
    np.savetxt("matrices.csv", random.random((5, 9)), delimiter=",")
    np.savetxt("vectors.csv", random.random((5, 3)), delimiter=",")
    np.savetxt("values.csv", random.random(5))
    np.savetxt("pairs.txt", random.random((5, 2)))
    random.random(5).tofile("values.bin")
    write_lava_files()
    return folder


@pytest.mark.parametrize("script", examples("sh", script_of))
def test_its_commands_run(script, inputs):
    ran = subprocess.run(
        ["sh", "-exc", f'samebits() {{ "$PROGRAM" "$@"; }}\n{script}'],
        env=os.environ | {"PROGRAM": PROGRAM},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.returncode == 0, ran.stderr
    for output in re.findall(r"(?:-o|--plot|--distribution) (\w\S*)", script):
        assert Path(output).stat().st_size > 0
    if "starlink-gen1" in script:
        [shown] = code_blocks(PAGES["README"], "text")
        assert set(shown.splitlines()) <= set(ran.stdout.splitlines()), ran.stdout


@pytest.mark.parametrize("code", examples("python"))
def test_its_python_runs(code, inputs):
    Path("example.py").write_text(code)
    with ExitStack() as stack:
        if "scheduler.json" in code:
            cluster = LocalCluster(1, host="127.0.0.1", dashboard_address=None)
            client = stack.enter_context(Client(stack.enter_context(cluster)))
            client.write_scheduler_file("scheduler.json")
        command = [sys.executable, "example.py"]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert_prints_its_comments(code, ran)


def test_its_constellation_and_limits_are_read(inputs, cli):
    [constellation] = code_blocks(PAGES["orbits"], "toml")
    [limits] = code_blocks(PAGES["epfd"], "csv")
    Path("example.toml").write_text(constellation)
    Path("limits.csv").write_text(limits)
    summary = cli.json(
        "epfd --constellation example.toml --limits limits.csv --mask mask.xml --dish 0.6"
        " --station 40,0 --gso-lon 0 --exclusion 10 --nco 1 --duration 1min"
    )
    assert summary["satellites"] == 72 * 22 + 1
