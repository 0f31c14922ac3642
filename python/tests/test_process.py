"""Long calls beside signals, threads and forks."""

import multiprocessing
import os
import signal
import threading
import time
import warnings

import numpy as np
import pytest
import samebits

YEARS = {"constellation": "starlink-gen2", "stations": (10, 10), "duration": "30y"}


LONG_CALLS = {
    "survey": lambda device: samebits.survey(**YEARS, below=1e-6, output="out.csv", device=device),
    "events": lambda device: samebits.events(**YEARS, within=0.01, device=device),
    "coverage": lambda device: samebits.coverage(
        constellation="starlink-gen2", exclusion=9, duration="9d", output="out.tif", device=device
    ),
    "epfd": lambda device: samebits.epfd(
        **YEARS, mask="mask.xml", dish=3, gso_lon=0, exclusion=9, nco=1, device=device
    ),
    "hazard": lambda device: samebits.lava.hazard(runs=100_000, device=device),
}


@pytest.fixture(autouse=True)
def heed_ctrl_c():
    """Started in the background of a script, Python ignores it, and these calls would not end."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


def seconds_to_answer(call, after=0.7):
    """A thread can send the signal only if the call has released the GIL."""
    sent = []

    def interrupt():
        sent.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    timer = threading.Timer(after, interrupt)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
    return time.monotonic() - sent[0]


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_stops_a_study_and_leaves_no_file(name, device, folder):
    before = sorted(folder.iterdir())
    assert seconds_to_answer(lambda: LONG_CALLS[name](device)) < 3
    assert sorted(folder.iterdir()) == before
    assert (
        samebits.survey("sets.tle", stations=(0, 0), duration="1s", device=device).summary["steps"]
        == 2
    )


def test_ctrl_c_stops_the_search_for_decay(folder):
    """Each of these Molniya orbits takes about a second, before any kernel runs."""
    header = "NORAD_CAT_ID,EPOCH,MEAN_MOTION,ECCENTRICITY,INCLINATION,RA_OF_ASC_NODE,"
    header += "ARG_OF_PERICENTER,MEAN_ANOMALY,BSTAR\n"
    rows = [f"{n},2026-06-01T00:00:00,2.006,0.7,63.4,10,270,0,0.0001\n" for n in range(1, 100)]
    (folder / "far.csv").write_text(header + "".join(rows))
    far = {"start": "2126-01-01", "duration": "1s", "threads": 1}
    assert seconds_to_answer(lambda: samebits.propagate("far.csv", **far)) < 3


def test_ctrl_c_stops_one_long_launch():
    # Singular matrices take the exact path.
    a = np.tile(np.arange(16, dtype="f4").reshape(4, 4), (1 << 23, 1, 1))
    out = np.zeros_like(a)
    assert seconds_to_answer(lambda: samebits.inv(a, out=out), after=0.15) < 1
    assert np.isnan(out[0]).all() and not out[-1].any()


def test_an_interrupted_study_resumes_from_its_checkpoint(folder):
    def study(**options):
        scene = {"constellation": "steam-2", "stations": (10, 10), "duration": "40d"}
        return samebits.epfd(**scene, mask="mask.xml", dish=0.6, gso_lon=0, device="cpu", **options)

    seconds_to_answer(lambda: study(checkpoint="kept", threads=1))
    assert (folder / "kept").stat().st_size > 1000
    assert study(checkpoint="kept").summary == study().summary


def large_sum(_=None):
    summary = samebits.survey(
        constellation="oneweb", stations=(0, 0), duration="1h", device="cpu"
    ).summary
    return samebits.sum(np.ones(1 << 20)), summary["steps"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_has_threads_of_its_own():
    assert large_sum() == (1 << 20, 3601)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(large_sum, range(2)).get(60) == [large_sum()] * 2


def long_survey(_=None):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        scene = {"constellation": "starlink-gen2", "stations": (0, 0), "duration": "6h"}
        return samebits.survey(**scene, threads=1).summary, [str(one.message) for one in caught]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_that_has_lost_the_gpu_says_so(gpu):
    summary, said = long_survey()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked, [warning] = pool.apply_async(long_survey).get(120)
    assert not said and forked == summary and "fork" in warning and "spawn" in warning
