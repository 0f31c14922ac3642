"""Print the items a second of NumPy's det or of math.fsum: time_numpy.py det|fsum."""

import math
import sys
import timeit

import numpy as np

COUNT = 1 << 20


def main() -> None:
    random = np.random.default_rng(0)
    matrices = random.random((COUNT, 3, 3))
    # fsum is fastest on a list.
    numbers = random.random(COUNT).tolist()
    runs = {"det": lambda: np.linalg.det(matrices), "fsum": lambda: math.fsum(numbers)}
    print(COUNT / min(timeit.repeat(runs[sys.argv[1]], number=1, repeat=5)))


if __name__ == "__main__":
    main()
