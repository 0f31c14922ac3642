"""The program on a card that another process has nearly filled."""

import subprocess

from conftest import PROGRAM

COMMANDS = [
    "alpha --constellation starlink-gen1 --station 9,9 --duration 1h -o out.parquet",
    "epfd --constellation steam-2 --station 9,9 --mask mask.xml --dish 0.6 --gso-lon 0 --duration 99d --step 1s",
    "lava hazard --runs 40 --steps 300 -o map",
]


def run(words):
    command = [PROGRAM, *words.split(), "--json", "--quiet", "--device=gpu"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_result_is_right_or_the_error_is_clear(gpu, folder):
    import cupy

    runtime, codes = cupy.cuda.runtime, set()
    expected = [run(words).stdout for words in COMMANDS]
    for megabytes in [50, 750, 2000]:
        taken = runtime.malloc(runtime.memGetInfo()[0] - (megabytes << 20))
        try:
            each = [run(words) for words in COMMANDS]
        finally:
            runtime.free(taken)
        for ran, right in zip(each, expected, strict=True):
            is_clear = ran.returncode == 1 and "memory" in ran.stderr and not ran.stdout
            assert is_clear or (ran.returncode == 0 and ran.stdout == right), ran
            codes.add(ran.returncode)
    assert codes == {0, 1}
