"""Studies on a Dask cluster: the functions of `samebits`, with a `distributed.Client` first.

The result has the bytes of one machine's, on any mix of CPU and GPU workers. Input files are sent
to the workers, and output files are written where the client is. Dask's setting `samebits.parts`
is the number of tasks.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from math import ceil
from typing import Concatenate, ParamSpec
from uuid import uuid4

import dask
from distributed import Client, as_completed

from . import _native, _orbits, lava
from ._result import Result
from ._run import Record, Setup, cluster

__all__ = ["coverage", "epfd", "events", "hazard", "survey"]

_P = ParamSpec("_P")

# A part is about this long on one core, so that little is lost with a worker.
_PART_SECONDS = 60
_MOST_PARTS = 4096


class _Job:
    """All that a worker needs. Dask does not look inside such an object."""

    def __init__(self, study: str, device: str, threads: int | None, data: bytes) -> None:
        # Dask gives a task one thread.
        self.study, self.device, self.threads, self.data = study, device, threads or 1, data


def _held(job: _Job) -> _Job:
    return job


def _work(steps: range, job: _Job) -> list[Record]:
    # The client has read the same input, and given its warnings.
    setup = Setup(job.device, job.threads, warn=lambda _: None)
    return _native.run_steps(job.study, job.data, steps.start, steps.stop, setup)


def _cut(steps: list[tuple[int, int]], core_seconds: float, threads: int) -> list[range]:
    """Cuts some ranges of steps into the ranges of tasks, for a cluster of so many threads."""
    usual = min(max(ceil(core_seconds / _PART_SECONDS), 4 * threads, 16), _MOST_PARTS)
    wanted = dask.config.get("samebits.parts", usual)
    if not (isinstance(wanted, int) and wanted >= 1):
        raise ValueError(f"samebits.parts is a whole number from 1, not {wanted}")
    total, parts = sum(end - start for start, end in steps), []
    for start, end in steps:
        count = min(ceil(wanted * (end - start) / total), end - start)
        edges = (start + (end - start) * k // count for k in range(count + 1))
        parts += [range(*pair) for pair in pairwise(edges)]
    return parts


def _spread(
    client: Client,
    study: str,
    device: str,
    threads: int | None,
    data: bytes,
    steps: list[tuple[int, int]],
    core_seconds: float,
) -> Iterator[Record]:
    """Runs some steps on the workers. The last three arguments are the library's order."""
    parts, name = _cut(steps, core_seconds, sum(client.nthreads().values())), uuid4().hex
    # A task, unlike scattered data, is made again if the worker that holds it dies.
    job = client.submit(_held, _Job(study, device, threads, data), key=f"samebits-input-{name}")
    keys = [f"samebits-part-{name}{index:x}" for index in range(len(parts))]
    waiting = set(client.map(_work, parts, key=keys, job=job))
    try:
        for future in as_completed(waiting, loop=client.loop):
            yield from future.result()
            waiting.remove(future)
            future.release()
    finally:
        client.cancel([*waiting, job])


def _on_cluster(study: Callable[_P, Result]) -> Callable[Concatenate[Client, _P], Result]:
    def run(client: Client, /, *arguments: _P.args, **options: _P.kwargs) -> Result:
        token = cluster.set(partial(_spread, client))
        try:
            return study(*arguments, **options)
        finally:
            cluster.reset(token)

    run.__name__ = run.__qualname__ = study.__name__
    run.__doc__ = f"After the client, the arguments of the same function on one machine.\n\n    {study.__doc__}"
    return run


coverage = _on_cluster(_orbits.coverage)
epfd = _on_cluster(_orbits.epfd)
events = _on_cluster(_orbits.events)
hazard = _on_cluster(lava.hazard)
survey = _on_cluster(_orbits.survey)
