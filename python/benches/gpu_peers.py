"""Measure the card's own limits, and what a user would run instead of samebits.

    gpu_peers.py [GROUP...]      groups: ceilings arrays linalg alpha sgp4 (default: all)

It prints one JSON object per line. Each rate is a median, on random data that is already on the
card and is several times the size of its L2 cache. It needs CuPy, PyTorch and JAX, and the sgp4
group also needs sgp4 and sgp4jax. `cargo xtask bench` embeds this file, so it imports no other.
"""

import json
import math
import operator
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

# An array of NumPy, CuPy, PyTorch or JAX.
Array = Any
# One run of the work being timed.
Run = Callable[[], object]

ARC_RADIUS_M = 42_164_200.0
# The Earth-fixed position of latitude 45° N, longitude 0 on the WGS84 ellipsoid.
STATION_LAT_DEG = 45.0
STATION_M = (4_517_590.878848932, 0.0, 4_487_348.40886592)
# Four steps give alpha to 1e-6° in all but about one direction in a million, where the iteration
# starts badly. The peer is not charged for curing those.
NEWTON_STEPS = 4


def device_seconds(run: Run, repeats: int = 11) -> float:
    """The median time on the card of work that is queued on its default stream."""
    cuda = import_module("cupy").cuda
    run()
    times: list[float] = []
    for _ in range(repeats):
        start, stop = cuda.Event(), cuda.Event()
        start.record()
        run()
        stop.record()
        stop.synchronize()
        times.append(cuda.get_elapsed_time(start, stop) / 1e3)
    return statistics.median(times)


def wall_seconds(run: Run, repeats: int = 7) -> float:
    """The median wall time, after a warm-up, of a call that returns when its work is done."""
    run()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def load_jax() -> Any:
    """JAX in double precision, leaving the card's memory free for the other libraries."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = import_module("jax")
    jax.config.update("jax_enable_x64", True)
    return jax


def jax_seconds(compiled: Callable[..., Array], *arguments: object) -> float:
    """The time of one call. Ten are queued at once, which hides JAX's cost of dispatch."""

    def ten_calls() -> None:
        for _ in range(10):
            result = compiled(*arguments)
        result.block_until_ready()

    return wall_seconds(ten_calls, 5) / 10


def report(work: str, peer: str, amount: float, seconds: float, unit: str) -> None:
    rate = float(f"{amount / seconds / 1e9:.4g}")
    print(json.dumps({"work": work, "peer": peer, "rate": rate, "unit": unit}), flush=True)


def ceilings() -> None:
    """The rates of copying, of f64 arithmetic, and of the bus to the host."""
    cupy = import_module("cupy")
    x = cupy.random.random(1 << 28)
    y = cupy.empty_like(x)
    report("copy", "device", 2 * x.nbytes, device_seconds(lambda: cupy.copyto(y, x)), "GB/s")
    chains = cupy.RawKernel(
        """extern "C" __global__ void chains(double *x) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            double k = x[i], a = k, b = k + 1, c = k + 2, d = k + 3;
            #pragma unroll 32
            for (int j = 0; j < 2048; j++) {
                a = fma(a, k, k); b = fma(b, k, k); c = fma(c, k, k); d = fma(d, k, k);
            }
            x[i + gridDim.x * blockDim.x] = a + b + c + d;
        }""",
        "chains",
    )
    threads = 1 << 23
    seconds = device_seconds(lambda: chains((threads // 256,), (256,), (x,)))
    report("f64 fma", "device", threads * 4 * 2048, seconds, "G instructions/s")
    pinned = np.frombuffer(cupy.cuda.alloc_pinned_memory(x.nbytes), np.float64, x.size)
    report("to device, pinned", "bus", x.nbytes, device_seconds(lambda: x.set(pinned), 3), "GB/s")
    report("to host, pinned", "bus", x.nbytes, device_seconds(lambda: x.get(out=pinned), 3), "GB/s")


def arrays() -> None:
    """Elementwise functions and reductions, in bytes read and written."""
    cupy, torch = import_module("cupy"), import_module("torch")
    reals = cupy.random.random(1 << 28)
    others = cupy.random.random(reals.size)
    inputs = reals, reals.astype("f4"), reals.view("c16"), others.view("c16")
    size = reals.nbytes
    for peer, library, wrap in (
        ("CuPy", cupy, cupy.asarray),
        ("PyTorch", torch, torch.from_dlpack),
    ):
        doubles, singles, a, b = map(wrap, inputs)
        for work, moved, run in (
            ("add scalar f32", size, partial(operator.add, singles, 1)),
            ("add scalar f64", 2 * size, partial(operator.add, doubles, 1)),
            ("mul c128", 3 * size, partial(operator.mul, a, b)),
            ("div c128", 3 * size, partial(operator.truediv, a, b)),
            ("abs c128", 1.5 * size, partial(library.abs, a)),
            ("sum f64", size, doubles.sum),
            ("argmin f64", size, doubles.argmin),
        ):
            report(work, peer, moved, device_seconds(run), "GB/s")


def linalg() -> None:
    """Determinants and inverses of stacks of small matrices."""
    cupy, torch, jax = import_module("cupy"), import_module("torch"), load_jax()
    count, unit = 1 << 23, "G matrices/s"
    for size in (3, 4):
        stack = cupy.random.random((count, size, size))
        tensor, in_jax = torch.from_dlpack(stack), jax.numpy.asarray(stack.get())
        for name in ("det", "inv"):
            work = f"{name} {size}x{size} f64"
            for peer, library, array in (("CuPy", cupy, stack), ("PyTorch", torch, tensor)):
                run = partial(getattr(library.linalg, name), array)
                report(work, peer, count, device_seconds(run, 5), unit)
            compiled = jax.jit(getattr(jax.numpy.linalg, name))
            report(work, "JAX", count, jax_seconds(compiled, in_jax), unit)


def satellites_around_station(count: int) -> Array:
    """Earth-fixed positions 1000 km from the station, in uniformly random directions."""
    directions = np.random.default_rng(1).standard_normal((count, 3))
    directions *= 1e6 / np.linalg.norm(directions, axis=1, keepdims=True)
    return directions + STATION_M


def newton_alpha(xp: Any, satellites: Array) -> Array:
    """Alpha in degrees from the station, by Newton's method in the array library `xp`.

    In units of the arc's radius, the station is at P = (px, 0, pz), the arc at
    G = (cos θ, sin θ, 0), and the sight line is u. The cosine of the angle is proportional to
    N / √D, where N = u · (G - P) and D = |G - P|². It is stationary where N' D - N px sin θ = 0.
    With t = tan(θ / 2) that is a quartic, so the iteration needs no trigonometry.
    """
    px, _, pz = (metres / ARC_RADIUS_M for metres in STATION_M)
    ux, uy, uz = (satellites[:, axis] - STATION_M[axis] for axis in range(3))
    # The arc is symmetric about the station's meridian, so take every satellite to be east of it.
    uy = xp.abs(uy)
    # The arc sets where (G - P) · up = 0.
    t_end = math.tan(math.acos(px + pz * math.tan(math.radians(STATION_LAT_DEG))) / 2)

    # The quartic is c0 + c1 t + c3 t³ + c4 t⁴.
    square, along = 1 + px * px + pz * pz, ux * px + uz * pz
    near, far = square - 2 * px, square + 2 * px
    c0, c4 = uy * near, -uy * far
    c1 = -2 * (ux * near + px * (ux - along))
    c3 = -2 * (ux * far - px * (ux + along))

    # Start where the sight line, seen from above the pole, crosses the arc.
    level = ux * ux + uy * uy
    reach = (xp.sqrt(level - (px * uy) ** 2) - px * ux) / level
    t = xp.minimum(reach * uy / (1 + px + reach * ux), t_end)
    # Dividing by the slope's size makes each step go towards a smaller angle.
    for _ in range(NEWTON_STEPS):
        value = c0 + t * (c1 + t * t * (c3 + t * c4))
        slope = c1 + t * t * (3 * c3 + 4 * t * c4)
        t = xp.clip(t + value / xp.abs(slope), 0.0, t_end)

    # G - P, scaled by 1 + t².
    gx, gy, gz = (1 - px) - (1 + px) * t * t, 2 * t, -pz * (1 + t * t)
    cross = (uy * gz - uz * gy) ** 2 + (uz * gx - ux * gz) ** 2 + (ux * gy - uy * gx) ** 2
    return xp.degrees(xp.arctan2(xp.sqrt(cross), ux * gx + uy * gy + uz * gz))


def compiled_alpha(jax: Any) -> Any:
    """`newton_alpha` compiled by JAX, which fuses its steps."""
    return jax.jit(partial(newton_alpha, jax.numpy))


def alpha() -> None:
    """Alpha of an array of positions. resident.py checks that this peer agrees with samebits."""
    jax, count = load_jax(), 1 << 26
    satellites = jax.numpy.asarray(satellites_around_station(count))
    seconds = jax_seconds(compiled_alpha(jax), satellites)
    report("alpha", "Newton's method in JAX", count, seconds, "G angles/s")


def shell_tles(planes: int) -> Iterator[tuple[str, str]]:
    """The two-line element sets of one satellite in each plane of a shell like Starlink's."""
    api, exporter = import_module("sgp4.api"), import_module("sgp4.exporter")
    # In sgp4init's order: the epoch in days from 1950, B*, the mean motion's two derivatives, the
    # eccentricity, the argument of perigee, the inclination, the mean anomaly and the mean motion.
    elements = 27000.0, 1e-4, 0, 0, 1.4e-4, 1.5, 0.925, 0.0, 0.0657
    for plane in range(planes):
        satellite = api.Satrec()
        satellite.sgp4init(api.WGS72, "i", plane + 1, *elements, math.tau * plane / planes)
        satellite.classification, satellite.intldesg = "U", "24001A"
        yield exporter.export_tle(satellite)


def sgp4(satellites: int = 8192, steps: int = 8192) -> None:
    """SGP4 positions, without velocities, by sgp4jax's propagator for low orbits."""
    jax, planes = load_jax(), 64
    sgp4jax = import_module("sgp4jax")
    few = sgp4jax.tles_to_satrec(list(shell_tles(planes)))
    fleet = jax.tree.map(lambda field: jax.numpy.tile(field, satellites // planes), few)
    minutes = jax.numpy.linspace(0.0, 1440.0, steps)

    def position(satellite: object, minute: Array) -> Array:
        return sgp4jax.propagate_leo(satellite, minute)[0]

    compiled = jax.jit(jax.vmap(jax.vmap(position, (None, 0)), (0, None)))
    seconds = jax_seconds(compiled, fleet, minutes)
    report("sgp4 f64", "sgp4jax", satellites * steps, seconds, "G positions/s")


GROUPS: dict[str, Run] = {
    "ceilings": ceilings,
    "arrays": arrays,
    "linalg": linalg,
    "alpha": alpha,
    "sgp4": sgp4,
}

if __name__ == "__main__":
    for group in sys.argv[1:] or GROUPS:
        GROUPS[group]()
        import_module("cupy").get_default_memory_pool().free_all_blocks()
