import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import samebits

ROOT = Path(__file__).parents[2]
PROGRAM = os.path.abspath(os.environ.get("SAMEBITS_BIN", ROOT / "target/release/samebits"))

HILL = """
dem = "maps/hill.asc"
set = "A"
[[vent]]
x_m = 300
y_m = 300
rate_m3_s = 3
duration = "3h"
[hazard]
x_m = [200, 400]
y_m = [200, 400]
rate_m3_s = [1, 6]
"""


def code_blocks(markdown, language):
    """The text of each fenced block in that language."""
    return re.findall(rf"```{language}\n(.*?)```", markdown, re.DOTALL)


def assert_prints_its_comments(code, ran):
    """In the manual's Python examples, a comment after a call of print is what it prints."""
    assert ran.returncode == 0, ran.stderr
    for said in re.findall(r"print\(.*\)  # (.*)", code):
        assert said in ran.stdout.splitlines(), ran.stdout


@pytest.fixture(scope="session")
def gpu():
    """Skips a test where there is no GPU, or fails it if SAMEBITS_REQUIRE_GPU=1."""
    if why := samebits.devices()["no_gpu"]:
        (pytest.fail if os.environ.get("SAMEBITS_REQUIRE_GPU") == "1" else pytest.skip)(why)
    return "gpu"


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    return request.getfixturevalue("gpu") if request.param == "gpu" else "cpu"


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with sets.tle, mask.xml and hill.toml."""
    shutil.copy(ROOT / "tests/data/sets.tle", tmp_path)
    shutil.copy(ROOT / "examples/example-mask.xml", tmp_path / "mask.xml")
    (tmp_path / "hill.toml").write_text(HILL)
    (tmp_path / "maps").mkdir()
    rows, columns = np.mgrid[:50, :70]
    ground = 500 - 2 * rows + 3 * np.sin(columns / 3)
    ground[40:, :4] = -9999
    header = "ncols 70\nnrows 50\nxllcorner 0\nyllcorner 0\ncellsize 10\nNODATA_value -9999"
    np.savetxt(tmp_path / "maps/hill.asc", ground, header=header, comments="")
    monkeypatch.chdir(tmp_path)
    return tmp_path


class Cli:
    """Runs the command-line program on the CPU, to compare the package with."""

    def run(self, words):
        command = [PROGRAM, *words.split(), "--device=cpu", "--quiet"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def json(self, words):
        ran = self.run(words + " --json")
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout)

    def error(self, words):
        ran = self.run(words)
        assert ran.returncode == 2, ran.stderr
        return ran.stderr.removeprefix("error: ").strip()

    def array(self, words, *arrays):
        for index, array in enumerate(arrays):
            np.save(f"{index}.npy", array)
        self.json(f"{words} {' '.join(f'{i}.npy' for i in range(len(arrays)))} -o out.npy")
        return np.load("out.npy")


@pytest.fixture
def cli(folder):
    return Cli()
