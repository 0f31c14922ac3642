"""Time the Python package on arrays that are already on the GPU, beside its peers.

It prints rows of docs/benchmarks.md, and needs CuPy, PyTorch and JAX. Our times are of whole calls.
"""

from functools import partial
from importlib import import_module

import gpu_peers
import numpy as np
import samebits
from gpu_peers import Array, wall_seconds

POSITIONS = 1 << 26
MATRICES = 1 << 23
# A peer's time counts only if at most this share of its alphas is further than this from ours.
MOST_MISSED = 1e-5
TOLERANCE_DEG = 1e-6


def print_row(work: str, count: int, seconds: float, peer: str, peer_seconds: float) -> None:
    ours, theirs = (f"{count / time / 1e9:.3g} G/s" for time in (seconds, peer_seconds))
    print(f"| {work} | {ours} | {peer}: {theirs} | {peer_seconds / seconds:.1f}× |", flush=True)


def time_alpha(library: str, count: int) -> None:
    """`samebits.alpha` beside Newton's method, in plain array operations and compiled by JAX."""
    xp, jax = import_module(library.lower()), gpu_peers.load_jax()
    on_host = gpu_peers.satellites_around_station(count)
    station, satellites, out = xp.asarray(gpu_peers.STATION_M), xp.asarray(on_host), xp.empty(count)
    seconds = wall_seconds(lambda: samebits.alpha(station, satellites, out=out), 21)

    def row(peer: str, alphas: Array, peer_seconds: float) -> None:
        missed = count - int((xp.abs(alphas - out) <= TOLERANCE_DEG).sum())
        peer = f"{peer} ({missed} of {count:,} off by over {TOLERANCE_DEG}°)"
        if missed > MOST_MISSED * count:
            raise SystemExit(f"the peer does not agree with samebits: {peer}")
        print_row(f"`samebits.alpha` of a {library} array", count, seconds, peer, peer_seconds)

    plain = partial(gpu_peers.newton_alpha, xp, satellites)
    # Reading an element waits for the GPU.
    row(f"Newton's method in {library}", plain(), wall_seconds(lambda: float(plain()[-1])))
    compiled, in_jax = gpu_peers.compiled_alpha(jax), jax.numpy.asarray(on_host)
    alphas = xp.asarray(np.asarray(compiled(in_jax)))
    row("Newton's method in JAX", alphas, gpu_peers.jax_seconds(compiled, in_jax))


def time_det() -> None:
    """`samebits.det` beside PyTorch's, and the cost of a call from each library."""
    cupy, torch = import_module("cupy"), import_module("torch")
    a, out = cupy.random.random((MATRICES, 3, 3)), cupy.empty(MATRICES)
    tensors = torch.from_dlpack(a), torch.from_dlpack(out)

    def peer() -> None:
        torch.linalg.det(tensors[0], out=tensors[1])
        torch.cuda.synchronize()

    ours, theirs = wall_seconds(lambda: samebits.det(a, out=out), 51), wall_seconds(peer, 21)
    print_row("`samebits.det` of a CuPy array", MATRICES, ours, "`torch.linalg.det`", theirs)
    for name, (stack, result) in [
        ("CuPy", (a, out)),
        ("PyTorch", tensors),
        ("NumPy", (np.ones((1, 3, 3)), np.empty(1))),
    ]:
        seconds = wall_seconds(partial(samebits.det, stack[:1], out=result[:1]), 10_001)
        print(f"| A whole call on one matrix of {name} | {seconds * 1e6:.1f} µs | | |")


if __name__ == "__main__":
    time_det()
    time_alpha("CuPy", POSITIONS)
