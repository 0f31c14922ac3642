"""Print the seconds astroz takes for TEME positions: time_astroz.py TLE_FILE STEPS.

Steps are a second apart. The elements are parsed beforehand, and the grid is cut
into whichever size of chunk astroz is fastest with.
"""

import statistics
import sys
import time
from datetime import UTC, datetime, timedelta

import astroz
import numpy as np

UNIX_EPOCH_JD = 2440587.5
CHUNKS = (16, 32, 64, 128, 256, 1024)


def main() -> None:
    constellation = astroz.Constellation(sys.argv[1])
    days = statistics.median(constellation.epochs) - UNIX_EPOCH_JD
    start = datetime.fromtimestamp(0, UTC) + timedelta(days=days)

    def seconds(steps: int, chunk: int) -> float:
        minutes = np.arange(steps) / 60
        began = time.perf_counter()
        for first in range(0, steps, chunk):
            part = minutes[first : first + chunk]
            astroz.propagate(constellation, part, start_time=start, output="teme")
        return time.perf_counter() - began

    best = min(CHUNKS, key=lambda chunk: min(seconds(2048, chunk) for _ in range(2)))
    print(statistics.median(seconds(int(sys.argv[2]), best) for _ in range(3)))


if __name__ == "__main__":
    main()
