"""Studies on a real cluster of local processes."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask
import pytest
import samebits
import samebits.distributed
from distributed import Client, Nanny, Scheduler, SpecCluster

LOCAL = {"host": "127.0.0.1", "dashboard_address": None}
ONE = {"constellation": "steam-2", "stations": (35, 10)}
STUDIES = {
    "coverage": (
        samebits.coverage,
        {"elements": "sets.tle", "grid": 10, "exclusion": 9, "min_elevation": 5, "step": "1min"},
        "out.tif",
    ),
    "epfd": (
        samebits.epfd,
        {**ONE, "mask": "mask.xml", "dish": 0.6, "gso_lon": [0, 40], "duration": "6h"},
        "out.csv",
    ),
    "events": (
        samebits.events,
        {"constellation": "oneweb", "stations": {"home": (5, 5)}, "within": 9},
        "out.parquet",
    ),
    "survey": (
        samebits.survey,
        {"elements": "sets.tle", "stations": [(5, 5), (-40, 99)], "duration": "3d", "below": 50},
        "out.parquet",
    ),
    "hazard": (
        samebits.lava.hazard,
        {"scenario": "hill.toml", "runs": 41, "steps": 200, "format": "tif"},
        "out",
    ),
}


@pytest.fixture(scope="module")
def client():
    """Its workers cannot see a test's folder by the same names. The first alone may have a GPU."""
    workers = {
        index: {
            "cls": Nanny,
            "options": {**LOCAL, "nthreads": 1, "env": {"CUDA_VISIBLE_DEVICES": cards}},
        }
        for index, cards in enumerate(["0", "", ""])
    }
    scheduler = {
        "cls": Scheduler,
        "options": {**LOCAL, "dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with SpecCluster(workers, scheduler) as cluster, Client(cluster) as client:
        client.wait_for_workers(3)
        yield client


def contents(path):
    return (
        {file.name: file.read_bytes() for file in path.iterdir()}
        if path.is_dir()
        else path.read_bytes()
    )


def assert_same(spread, alone, output):
    assert spread.summary == alone.summary
    assert contents(Path(f"spread-{output}")) == contents(Path(output))


@pytest.mark.parametrize("name", STUDIES)
def test_a_cluster_gives_one_machines_bytes(name, client, folder):
    function, options, output = STUDIES[name]
    spread = getattr(samebits.distributed, name)(client, **options, output=f"spread-{output}")
    assert_same(spread, function(**options, output=output, device="cpu"), output)


def test_a_client_need_not_be_the_default(client, folder):
    script = """if True:
        import sys, distributed, samebits.distributed
        with distributed.Client(sys.argv[1], set_as_default=False) as client:
            study = samebits.distributed.coverage(client, "sets.tle", stations=(9, 9), exclusion=9,
                min_elevation=5, duration="1min")
        print(study.summary["steps"])"""
    command = [sys.executable, "-c", script, client.scheduler.address]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "61\n"


def test_the_workers_are_a_mix(gpu, client):
    found = client.run(samebits.devices).values()
    assert sorted(len(devices["gpus"]) for devices in found) == [0, 0, 1]


def finished_parts(dask_scheduler):
    return sum(
        group.states["memory"] + group.states["forgotten"]
        for name, group in dask_scheduler.task_groups.items()
        if "part" in name
    )


@pytest.mark.parametrize("name", ["epfd", "hazard"])
def test_a_worker_may_die_midway(name, client, folder):
    function, options, output = STUDIES[name]
    options = options | ({"duration": "9d"} if name == "epfd" else {"runs": 900, "steps": None})
    client.wait_for_workers(3)
    processes = client.run(os.getpid)
    with dask.config.set({"samebits.parts": 60}), ThreadPoolExecutor(1) as thread:
        call = getattr(samebits.distributed, name)
        running = thread.submit(call, client, **options, output=f"spread-{output}", device="cpu")
        while not running.done() and client.run_on_scheduler(finished_parts) < 9:
            time.sleep(0.01)
        busy = [worker for worker, tasks in client.processing().items() if tasks]
        os.kill(processes[busy[0]], signal.SIGKILL)
        assert not running.done()
        spread = running.result(300)
    client.wait_for_workers(3)
    assert processes[busy[0]] not in client.run(os.getpid).values()
    assert_same(spread, function(**options, output=output, device="cpu"), output)


def test_a_checkpoint_is_finished_on_the_cluster(client, cli):
    words = "lava hazard hill.toml --runs 20 --steps 100"
    cli.json(f"{words} --part 2/3 --checkpoint kept")
    spread = samebits.distributed.hazard(client, "hill.toml", runs=20, steps=100, checkpoint="kept")
    assert (
        spread.summary
        == cli.json(f"{words} -o whole")
        == cli.json(f"{words} --merge kept -o merged")
    )


def test_errors_reach_the_client(client, folder):
    with pytest.raises(ValueError, match="^out.xls: the output must end in"):
        samebits.distributed.coverage(client, **ONE, output="out.xls")
    with pytest.raises(RuntimeError, match="no NVIDIA driver|no GPU|no gpu:99"):
        samebits.distributed.coverage(client, **ONE, output="out.csv", device="gpu:99")
    assert not Path("out.csv").exists()
