"""Every Python example in the manual, each as a script of its own."""

import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT
from distributed import LocalCluster

EXAMPLES = [
    pytest.param(code, id=f"{page.stem}-{index}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for index, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_it_runs(code, folder):
    shutil.copy("sets.tle", "starlink.tle")
    (folder / "example.py").write_text(code)
    command = [sys.executable, "example.py"]
    if "scheduler.json" in code:
        scheduler = {"scheduler_file": str(folder / "scheduler.json")}
        with LocalCluster(
            host="127.0.0.1", dashboard_address="127.0.0.1:0", scheduler_kwargs=scheduler
        ):
            ran = subprocess.run(command, capture_output=True, text=True, check=False)
    else:
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    # A comment after a call of print is what it prints.
    for said in re.findall(r"print\(.*\)  # (.*)", code):
        assert said in ran.stdout.splitlines(), ran.stdout
