"""The program on a card that another process has nearly filled."""

import subprocess
from contextlib import contextmanager

from conftest import PROGRAM

COMMANDS = [
    "alpha --constellation starlink-gen1 --station 9,9 --duration 1h -o out.parquet",
    "epfd --constellation steam-2 --station 9,9 --mask mask.xml --dish 0.6 --gso-lon 0 --duration 99d --step 1s",
    "lava hazard --runs 40 --steps 300 -o map",
]


def run(words, device="gpu"):
    command = [PROGRAM, *words.split(), "--json", "--quiet", f"--device={device}"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@contextmanager
def with_only(megabytes):
    from cupy.cuda import runtime

    taken = runtime.malloc(runtime.memGetInfo()[0] - (megabytes << 20))
    try:
        yield
    finally:
        runtime.free(taken)


def test_the_result_is_right_or_the_error_is_clear(gpu, folder):
    expected, codes = [run(words).stdout for words in COMMANDS], set()
    for megabytes in [50, 750, 2000]:
        with with_only(megabytes):
            each = [run(words) for words in COMMANDS]
        for ran, right in zip(each, expected, strict=True):
            is_clear = ran.returncode == 1 and "memory" in ran.stderr and not ran.stdout
            assert is_clear or (ran.returncode == 0 and ran.stdout == right), ran
            codes.add(ran.returncode)
    assert codes == {0, 1}


def test_auto_takes_the_cpu_and_says_why(gpu, folder):
    long = "alpha --constellation starlink-gen2 --station 9,9 --duration 6h --threads 1"
    expected = run(long, "auto")
    assert expected.stdout and not expected.stderr
    for megabytes in [50, 750]:
        with with_only(megabytes):
            ran = run(long, "auto")
        assert ran.stdout == expected.stdout and "using the CPU" in ran.stderr, ran
        assert "memory" in ran.stderr
