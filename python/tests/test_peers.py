"""A ratio in the benchmarks means something only if the peer computes what we do."""

import runpy

import numpy as np
import samebits
from conftest import ROOT


def test_the_peers_alpha_is_ours():
    peers = runpy.run_path(str(ROOT / "python/benches/gpu_peers.py"))
    satellites = peers["satellites_around_station"](1 << 18)
    ours = samebits.alpha(peers["STATION_M"], satellites)
    assert np.abs(peers["newton_alpha"](np, satellites) - ours).max() < 1e-6
