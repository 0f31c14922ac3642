"""CuPy's and PyTorch's arrays, which stay on the GPU."""

import importlib

import numpy as np
import pytest
import samebits


class Library:
    def __init__(self, name):
        self.xp, self.is_torch = importlib.import_module(name), name == "torch"

    def put(self, array):
        return self.xp.from_numpy(array).cuda() if self.is_torch else self.xp.asarray(array)

    def get(self, array):
        assert isinstance(array, self.xp.Tensor if self.is_torch else self.xp.ndarray)
        return array.cpu().numpy() if self.is_torch else array.get()

    def address(self, array):
        return array.data_ptr() if self.is_torch else array.data.ptr

    def side_stream(self):
        if self.is_torch:
            return self.xp.cuda.stream(self.xp.cuda.Stream())
        return self.xp.cuda.Stream(non_blocking=True)


@pytest.fixture(params=["cupy", "torch"])
def library(request, gpu):
    return Library(request.param)


def assert_same(got, expected):
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()


def test_det_has_the_commands_bits(library, cli, random):
    a = random.random((1 << 23, 3, 3))
    out = library.put(np.zeros(len(a)))
    address = library.address(out)
    assert samebits.det(library.put(a), out=out) is out and library.address(out) == address
    assert_same(library.get(out), cli.array("matrix det", a))


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "i4", "i8"])
def test_results_stay_in_the_library(dtype, library, random):
    parts = 3 * random.normal(size=(2, 1001, 4, 4)) + 40 * np.eye(4)
    a = (parts[0] + 1j * parts[1] if dtype[0] == "c" else parts[0]).astype(dtype)
    calls = [
        samebits.abs,
        samebits.log,
        lambda x: samebits.div(2, x[:, :1, :1]),
        lambda x: samebits.mul(x, 3),
    ]
    calls += [lambda x: samebits.add(x, a[0]), lambda x: samebits.sum(x[:5], axis=0)]
    if dtype[0] != "c":
        calls += [samebits.det, samebits.inv, lambda x: samebits.solve(x, x[0])]
    for call in calls:
        assert_same(library.get(call(library.put(a))), call(a))
    assert_same(samebits.sum(library.put(a)), samebits.sum(a))


def test_views_give_the_same_bits(library, random):
    flat = random.normal(size=4001)
    views = [
        lambda x: x[1:].reshape(-1, 2, 2),
        lambda x: x[:4000].reshape(-1, 4, 4).swapaxes(1, 2),
        lambda x: x[:4000].reshape(-1, 4, 4)[::3, 1:, 1:],
        lambda x: x[:4].reshape(2, 2),
        lambda x: x[:0].reshape(0, 2, 2),
    ]
    for view in views:
        assert_same(
            library.get(samebits.det(view(library.put(flat)))), np.asarray(samebits.det(view(flat)))
        )
    line = library.put(flat)
    samebits.add(line[:-1], line[1:], out=line[1:])
    assert_same(library.get(line)[1:], flat[:-1] + flat[1:])
    pairs = flat[1:].view(complex)
    assert_same(library.get(samebits.neg(library.put(pairs).conj())), -pairs.conj())


def test_nothing_is_copied(gpu):
    import cupy

    a, out = cupy.ones((1 << 16, 3, 3))[1:], cupy.empty((1 << 16) - 1)

    def refuse(size):
        raise AssertionError(f"{size} bytes were allocated")

    with cupy.cuda.using_allocator(refuse):
        samebits.det(a, out=out)
    assert not out.any()


def test_calls_are_ordered_with_the_callers_stream(library):
    a = library.put(np.zeros(1 << 27))
    samebits.add(a[:9], 1)
    for round in range(1, 6):
        with library.side_stream():
            # The card is still at this when the call comes.
            for _ in range(40):
                a += 1
            result = samebits.mul(a, 2)
            assert (float(result.min()), float(result.max())) == (80 * round, 80 * round)


def test_alpha_and_warnings(library, random):
    stations = np.array([[[6378137.0, 0, 0]], [[0, 6378137.0, 0]]])
    satellites = 7e6 + 1e6 * random.random((999, 3))
    for where in [stations, stations[0, 0]]:
        assert_same(
            library.get(samebits.alpha(where, library.put(satellites))),
            samebits.alpha(where, satellites),
        )
    satellites[77] /= 1000
    with pytest.raises(ValueError, match="position 77: the satellite is deep inside"):
        samebits.alpha(stations[0, 0], library.put(satellites))
    with pytest.warns(samebits.MatrixWarning, match="matrix 1$"):
        samebits.inv(library.put(np.array([np.eye(2), np.ones((2, 2))])))


def test_another_device_is_refused(library):
    with pytest.raises(ValueError, match="the arrays are on gpu:0"):
        samebits.neg(library.put(np.ones(3)), device="cpu")
    with pytest.raises(ValueError, match="`out` must be an array of"):
        samebits.neg(library.put(np.ones(3)), out=np.ones(3))


def test_a_gradient_is_not_dropped_silently(gpu):
    import torch

    with pytest.raises(BufferError, match="gradient"):
        samebits.exp(torch.ones(3, device="cuda", requires_grad=True))
