"""Time scatters, filters, running sums, stencils and random draws beside their peers.

    own_kernels.py TIMINGS LIBRARY [gpu] [cpu] [--bits N]

TIMINGS is the `timings` program of tests/user-crate, which gives the rates from Rust and those of
plain Rust loops. LIBRARY is that crate, or its built library, for the rates from Python. It prints
rows of docs/benchmarks.md, in G items a second. The GPU's rows need CuPy and PyTorch.
"""

import argparse
import json
import subprocess
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import samebits
from gpu_peers import Array, Run, wall_seconds

# A kind of work, its number of items, our call from Python, and the peers' calls by name.
Row = tuple[str, int, Run, dict[str, Run]]

HEAT = """extern "C" __global__ void heat(const double *u, double *next, int side) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= side - 1 || y >= side - 1) return;
    size_t i = (size_t)y * side + x;
    next[i] = 0.25 * (u[i - side] + u[i + side] + u[i - 1] + u[i + 1]);
}"""
# The shapes of block that the CUDA C++ stencil is tried with. The best counts.
BLOCKS = [(32, 8), (64, 4), (128, 2), (256, 1)]
# The side of each grid, and its steps on the CPU. The GPU takes 50 times as many.
GRIDS = [(8192, 2), (512, 100)]
CELL_BITS = [0, 10, 20]


def gpu_rows(kernels: Any, count: int) -> Iterator[Row]:
    cupy, torch = import_module("cupy"), import_module("torch")
    values = torch.randn(count, dtype=torch.float64, device="cuda")
    out = torch.empty_like(values)
    yield (
        "normal draws",
        count,
        partial(kernels.normals, 1, count, out=out),
        {"PyTorch": out.normal_},
    )

    def index_add(sums: Array, cells: Array, is_deterministic: bool) -> None:
        torch.use_deterministic_algorithms(is_deterministic)
        sums.zero_().index_add_(0, cells, values[: len(cells)])
        torch.use_deterministic_algorithms(False)

    for bits in CELL_BITS:
        cells = torch.randint(1 << bits, (count,), dtype=torch.int32, device="cuda")
        unsigned, sums = cells.view(torch.uint32), values.new_empty(1 << bits)
        peers: dict[str, Run] = {"racy `index_add_`": partial(index_add, sums, cells, False)}
        # To one cell, the deterministic form takes seconds.
        if bits > 0:
            peers["deterministic `index_add_`"] = partial(index_add, sums, cells, True)
        ours = partial(kernels.scatter, unsigned, values, out=sums)
        yield f"scatter-sum to 2^{bits} cells", count, ours, peers
        if bits == 10:
            ours, peer = partial(kernels.bins, unsigned, 1024), partial(torch.bincount, cells)
            yield "histogram of 2^10 bins", count, ours, {"PyTorch": peer}

    ours = partial(kernels.above, 0.0, values)
    yield "filter", count, ours, {"`v[v > 0]`": lambda: values[values > 0]}
    ours, peer = partial(kernels.so_far, values, out=out), partial(torch.cumsum, values, 0, out=out)
    yield "running sum", count, ours, {"PyTorch": peer}
    vectors = values[: count // 3 * 3].view(-1, 3)
    yield (
        "sum of vectors",
        count // 3,
        partial(kernels.total, vectors),
        {"PyTorch": partial(vectors.sum, 0)},
    )

    step = cupy.RawKernel(HEAT, "heat")

    def plain(arrays: list[Array], steps: int, block: tuple[int, int]) -> None:
        side = len(arrays[0])
        grid, arguments = (side // block[0], side // block[1]), np.int32(side)
        for done in range(steps):
            step(grid, block, (arrays[done % 2], arrays[1 - done % 2], arguments))

    for side, steps in GRIDS:
        arrays, steps = [cupy.random.random((side, side)) for _ in range(2)], 50 * steps
        peers = {f"CUDA C++ {block}": partial(plain, arrays, steps, block) for block in BLOCKS}
        ours = partial(kernels.heat, arrays[0], steps=steps)
        yield f"heat on {side}^2", side * side * steps, ours, peers


def numpy_heat(u: Array, steps: int) -> None:
    """Steps a grid in place, with one temporary array."""
    total = np.empty_like(u[1:-1, 1:-1])
    for _ in range(steps):
        np.add(u[:-2, 1:-1], u[2:, 1:-1], out=total)
        total += u[1:-1, :-2]
        total += u[1:-1, 2:]
        np.multiply(total, 0.25, out=u[1:-1, 1:-1])


def cpu_rows(kernels: Any, count: int) -> Iterator[Row]:
    generator = np.random.default_rng(1)
    values, out = generator.standard_normal(count), np.empty(count)
    ours, peer = (
        partial(kernels.normals, 1, count, out=out),
        partial(generator.standard_normal, out=out),
    )
    yield "normal draws", count, ours, {"NumPy": peer}
    for bits in CELL_BITS:
        # NumPy has the type of index that it is quickest with.
        cells = generator.integers(1 << bits, size=count, dtype=np.intp)
        unsigned = cells.astype(np.uint32)
        ours = partial(kernels.scatter, unsigned, values, 1 << bits)
        yield (
            f"scatter-sum to 2^{bits} cells",
            count,
            ours,
            {"NumPy": partial(np.bincount, cells, values)},
        )
        if bits == 10:
            ours = partial(kernels.bins, unsigned, 1024)
            yield "histogram of 2^10 bins", count, ours, {"NumPy": partial(np.bincount, cells)}
    yield (
        "filter",
        count,
        partial(kernels.above, 0.0, values),
        {"NumPy": lambda: values[values > 0]},
    )
    ours = partial(kernels.so_far, values, out=out)
    yield "running sum", count, ours, {"NumPy": partial(np.cumsum, values, out=out)}
    vectors = values[: count // 3 * 3].reshape(-1, 3)
    yield (
        "sum of vectors",
        count // 3,
        partial(kernels.total, vectors),
        {"NumPy": partial(vectors.sum, 0)},
    )
    for side, steps in GRIDS:
        u = generator.random((side, side))
        ours = partial(kernels.heat, u, steps=steps)
        yield (
            f"heat on {side}^2",
            side * side * steps,
            ours,
            {"NumPy": partial(numpy_heat, u, steps)},
        )


def from_rust(timings: str, bits: int, devices: list[str]) -> dict[str, dict[str, float]]:
    """The rates that the `timings` program measures, by kind of work and then by device."""
    rates: dict[str, dict[str, float]] = {}
    for line in subprocess.check_output([timings, "shapes", str(bits), *devices]).splitlines():
        row = json.loads(line)
        rates.setdefault(row["work"], {})[row["on"]] = row["rate"]
    return rates


def print_rows(
    rates: dict[str, dict[str, float]], rows: Iterator[Row], wait: Run, repeats: int
) -> None:
    for work, items, ours, peers in rows:
        for name, run in {"Python": ours, **peers}.items():
            seconds = wall_seconds(lambda run=run: (run(), wait()), repeats)  # type: ignore[misc]
            rates[work][name] = items / seconds / 1e9
    for work, row in rates.items():
        print(f"| {work} |", " | ".join(f"{name}: {rate:.3g}" for name, rate in row.items()), "|")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("timings")
    parser.add_argument("library")
    parser.add_argument("devices", nargs="+", choices=["gpu", "cpu"])
    parser.add_argument("--bits", type=int, default=26, help="there are 2^BITS items")
    options = parser.parse_args()
    kernels, count = samebits.load(options.library), 1 << options.bits
    if "gpu" in options.devices:
        rates = from_rust(options.timings, options.bits, ["GPU"])
        print_rows(rates, gpu_rows(kernels, count), import_module("torch").cuda.synchronize, 15)
    if "cpu" in options.devices:
        rates = from_rust(options.timings, options.bits, ["one core", "all cores"])
        print_rows(rates, cpu_rows(kernels, count), lambda: None, 3)


if __name__ == "__main__":
    main()
