"""Times `samebits.det` on resident arrays beside PyTorch's, and what a call costs."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module

import numpy as np
import samebits

MATRICES = 1 << 23


def median_seconds(call: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main() -> None:
    cupy, torch = import_module("cupy"), import_module("torch")
    a, out = cupy.random.random((MATRICES, 3, 3)), cupy.empty(MATRICES)
    tensors = torch.from_dlpack(a), torch.from_dlpack(out)

    def peer() -> None:
        torch.linalg.det(tensors[0], out=tensors[1])
        torch.cuda.synchronize()

    ours, theirs = median_seconds(lambda: samebits.det(a, out=out), 51), median_seconds(peer, 21)
    rates = [f"{MATRICES / seconds / 1e9:.3g} G/s" for seconds in (ours, theirs)]
    print(
        f"| GPU: det 3×3 f64 of a CuPy array | {rates[0]} | torch.linalg.det: {rates[1]} | {theirs / ours:.1f}× |"
    )
    for name, (stack, result) in [
        ("CuPy", (a, out)),
        ("PyTorch", tensors),
        ("NumPy", (np.ones((1, 3, 3)), np.empty(1))),
    ]:
        seconds = median_seconds(partial(samebits.det, stack[:1], out=result[:1]), 10_001)
        print(f"| A whole call on one matrix of {name} | {seconds * 1e6:.1f} µs | | |")


if __name__ == "__main__":
    main()
