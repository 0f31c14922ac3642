"""Launches every built-in kernel on the GPU, on small input, for .ci/sanitize."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import samebits

GPU = {"device": "gpu"}
SETS = Path(__file__).parents[2] / "tests/data/sets.tle"


def numbers(shape, dtype):
    """Some are extreme, and some repeat, so that the careful paths run too."""
    random = np.random.default_rng(1)
    choices = [0, 1, 1, 2, -3, 0.1, 7.5] + ([] if dtype[0] == "i" else [1e-38, 1e37, np.inf])
    values = random.choice(choices, shape).astype(dtype)
    if dtype[0] == "c":
        values.imag = random.choice(choices, shape)
    return values


def main():
    warnings.simplefilter("ignore")
    for dtype in ["f4", "f8", "c8", "c16"]:
        a = numbers(2077, dtype)
        own = "conj arg" if dtype[0] == "c" else "sin cos min max"
        for name in f"neg abs sqrt exp log sum {own}".split():
            getattr(samebits, name)(a, **GPU)
        for function in [samebits.add, samebits.sub, samebits.mul, samebits.div]:
            function(a, a[::-1], **GPU)
            function(a, 3, **GPU)
        samebits.dot(a, a[::-1], **GPU)
    for side in [2, 3, 4]:
        for dtype in ["f4", "f8", "i4", "i8"]:
            a = numbers((333, side, side), dtype)
            samebits.det(a, **GPU)
            if dtype[0] == "f":
                samebits.inv(a, **GPU)
                samebits.solve(a, a[0, 0], **GPU)
    station, satellites = [6378137.0, 0, 0], 7e6 + 1e5 * numbers((333, 3), "i4")
    samebits.alpha(station, satellites, **GPU)
    samebits.alpha([station] * 333, satellites, **GPU)
    with tempfile.TemporaryDirectory() as folder:
        samebits.survey(
            SETS, stations=(9, 9), step="1min", rows=True, plot=f"{folder}/sky.svg", **GPU
        )
    samebits.propagate(SETS, step="9min", **GPU)
    samebits.verify(**GPU)


if __name__ == "__main__":
    main()
