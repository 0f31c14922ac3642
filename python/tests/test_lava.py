"""Lava outside the model's range is refused in Python as on the command line."""

from pathlib import Path

import pytest
import samebits

SCENARIO = """dem = "maps/hill.asc"
set = "B"
[[vent]]
x_m = 355
y_m = 405
rate_m3_s = {rate}
duration = "3h"
[hazard]
duration = ["1h", "2h"]
"""


@pytest.mark.usefixtures("folder")
def test_a_rate_that_the_cells_cannot_carry_is_refused() -> None:
    Path("fast.toml").write_text(SCENARIO.format(rate=1000))
    with pytest.raises(ValueError, match=r"carry at most 133\.3 m³/s"):
        samebits.lava.run("fast.toml", device="cpu")
    with pytest.raises(ValueError, match=r"carry at most 133\.3 m³/s"):
        samebits.lava.hazard("fast.toml", runs=2, device="cpu")


@pytest.mark.usefixtures("folder")
def test_a_fit_after_the_end_of_the_run_is_refused() -> None:
    Path("slow.toml").write_text(SCENARIO.format(rate=1))
    samebits.lava.run("slow.toml", steps=5, output="flow", device="cpu")
    with pytest.raises(ValueError, match="mapped at step 120, but the run stops at step 60"):
        samebits.lava.run(
            "slow.toml", observed="flow/thickness.asc", observed_at="2h", until="1h", device="cpu"
        )
