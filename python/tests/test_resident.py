"""CuPy's and PyTorch's arrays, which stay on the GPU."""

import ctypes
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


def test_totals_of_integers_are_exact(library):
    a = library.put(np.array([[2**62, 2**62, 1], [2**53, 1, 0]]))
    assert samebits.sum(a) == 2**63 + 2**53 + 2 and samebits.dot(a[1], a[1]) == 2**106 + 1
    assert_same(library.get(samebits.sum(a, 0)), np.array([2**62 + 2**53, 2**62 + 1, 1]))
    with pytest.raises(ValueError, match="too large for i64"):
        samebits.sum(a, 1)


def test_a_broadcast_view_takes_no_result(library):
    out = library.xp.broadcast_to(library.put(np.zeros(1)), (3,))
    with pytest.raises(ValueError, match="share their memory"):
        samebits.neg(library.put(np.arange(3.0)), out=out)


@pytest.fixture
def cupy(gpu):
    return importlib.import_module("cupy")


@pytest.fixture
def torch(gpu):
    return importlib.import_module("torch")


def test_the_other_librarys_views_keep_their_values(cupy, torch):
    z = torch.tensor([1 + 2j, 3 - 4j], device="cuda", dtype=torch.complex128)
    assert samebits.add(cupy.zeros(1), z.conj().imag).tolist() == [-2, 4]
    assert samebits.add(cupy.zeros(1), z.conj()).tolist() == [1 - 2j, 3 + 4j]
    assert samebits.add(cupy.zeros(1), z[1].conj().imag).tolist() == [4]
    assert samebits.add(z.real, cupy.array([10.0, 20.0])[::-1]).tolist() == [21, 13]
    assert samebits.add(z.real[:1], cupy.array([10.0, 20.0])[:0:-1]).tolist() == [21]
    assert samebits.add(z.real[:0], cupy.array([10.0, 20.0])[::-1][:0]).tolist() == []
    out = torch.zeros_like(z)
    samebits.add(z, 1, out=out.conj())
    assert out.tolist() == [2 - 2j, 4 + 4j]


def test_a_view_as_a_wider_type_is_read_by_its_bytes(cupy, torch):
    flat = cupy.arange(13, dtype="f4")
    between = flat[:12].reshape(4, 3)[:, :2].view("c8")
    assert samebits.sum(between) == 18 + 22j
    assert samebits.sum(flat[1:].view("c8")) == 36 + 42j
    assert samebits.neg(flat[1:3].view("c8")[0]).item() == -1 - 2j
    zero = torch.zeros(1, device="cuda")
    assert samebits.add(zero, between[::-1]).ravel().tolist() == [9 + 10j, 6 + 7j, 3 + 4j, 1j]
    with pytest.raises(ValueError, match="not aligned"):
        samebits.neg(cupy.ones((4, 1), "c8"), out=between)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tensor_with_no_plain_memory_is_refused(cupy, torch):
    dense = torch.arange(4.0, device="cuda")
    for tensor in [
        torch.masked.masked_tensor(dense, dense > 1),
        dense.to_sparse(),
        torch.nested.nested_tensor([dense, dense[:2]]),
        torch._efficientzerotensor(4, device="cuda"),
    ]:
        with pytest.raises(ValueError, match="dense"):
            samebits.sum(tensor)
    with pytest.raises(ValueError, match="dense"):
        samebits.add(cupy.zeros(4), torch.masked.masked_tensor(dense, dense > 1))
    with pytest.raises(ValueError, match="dense"):
        samebits.neg(dense, out=torch.masked.masked_tensor(dense, dense > 1))
    freed = cupy.cuda.runtime.malloc(1 << 22)
    stale = cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(freed, 1 << 22, None), 0)
    cupy.cuda.runtime.free(freed)
    with pytest.raises(ValueError, match="not in the memory of gpu:0"):
        samebits.sum(cupy.ndarray(9, "f8", stale))
    assert dense.sum().item() == samebits.sum(dense) == 6


def test_a_capsules_type_and_flags_are_heeded(cupy):
    def negate(a, out):
        return samebits._native.launch(("neg", "d", 0), [a, out], 1, "auto", None)

    def capsule(array):
        return array.__dlpack__(max_version=(1, 0))

    a, out = cupy.ones(4), cupy.zeros(4)
    with pytest.raises(ValueError, match="not its dtype"):
        negate(capsule(a.astype("i8")), capsule(out))
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    # The flags follow the version and two pointers, and their first bit is "read only".
    locked = capsule(out)
    ctypes.c_uint64.from_address(pointer_of(locked, b"dltensor_versioned") + 24).value = 1
    with pytest.raises(BufferError):
        negate(capsule(a), locked)
    assert not out.any()
    negate(a.__dlpack__(), out.__dlpack__())
    assert out.tolist() == [-1] * 4


def test_a_gradient_is_not_dropped_silently(cupy, torch):
    weight = torch.nn.Parameter(torch.ones(3, device="cuda"))
    for call in [
        lambda: samebits.exp(weight),
        lambda: samebits.add(cupy.ones(3), weight),
        lambda: samebits.exp(weight.detach(), out=weight),
    ]:
        with pytest.raises(BufferError, match="gradient"):
            call()
    with torch.autograd.forward_ad.dual_level(), pytest.raises(BufferError, match="gradient"):
        samebits.exp(torch.autograd.forward_ad.make_dual(weight.detach(), weight.detach()))
    with torch.no_grad():
        assert samebits.sum(weight) == 3 and samebits.add(cupy.ones(3), weight).tolist() == [2] * 3
        assert samebits.mul(weight, 5, out=weight) is weight
        with torch.cuda.stream(torch.cuda.Stream()):
            samebits.add(torch.ones(3, device="cuda"), 6, out=weight)
    assert weight.tolist() == [7] * 3
    with torch.inference_mode():
        fresh = torch.ones(3, device="cuda")
        assert samebits.neg(fresh, out=fresh).tolist() == [-1] * 3


def test_writing_over_a_saved_tensor_stops_backward(torch):
    weight, saved = torch.ones(3, device="cuda", requires_grad=True), torch.ones(3, device="cuda")
    loss = (weight * saved).sum()
    samebits.add(torch.ones(3, device="cuda"), 8, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
