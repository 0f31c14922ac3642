"""A crate's kernels, called on each library's arrays and compared with NumPy's answers.

cargo builds the crate in `kernels`, unless SAMEBITS_TEST_KERNELS names its library.
"""

import inspect
import math
import os
import signal
import threading
import time

import numpy as np
import pytest
import samebits
from conftest import ROOT
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.testing import assert_allclose
from test_resident import Library, assert_same


@pytest.fixture(scope="module")
def kernels():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARGO_TARGET_DIR", str(ROOT / "target/tutorial"))
        return samebits.load(os.environ.get("SAMEBITS_TEST_KERNELS", ROOT / "python/tests/kernels"))


class Place:
    """Where a test's arrays are, and where its kernels run."""

    def __init__(self, name):
        self.library = None if name.startswith("numpy") else Library(name)
        self.is_torch = name == "torch"
        self.on = {"device": "gpu"} if name == "numpy-gpu" else {}

    def put(self, array):
        if not self.library:
            return array.copy()
        if not array.dtype.names:
            return self.library.put(array.copy())
        its_bytes = self.library.put(array.copy()[..., None].view(np.uint8))
        if not self.is_torch:
            return self.library.xp.ndarray(array.shape, array.dtype, its_bytes.data)
        is_body = array.dtype.names == ("position", "mass")
        return its_bytes.view(self.library.xp.float64) if is_body else its_bytes

    def get(self, array, records=None):
        if not self.library:
            assert type(array) is np.ndarray
            return array
        if isinstance(array, dict):
            assert tuple(array) == records.names
            whole = np.empty(array[records.names[0]].shape, records)
            for name, part in array.items():
                whole[name] = self.library.get(part)
            return whole
        if records is not None and self.is_torch:
            return self.library.get(array).view(records)[..., 0]
        return self.library.get(array)


@pytest.fixture(params=["numpy", "numpy-gpu", "cupy", "torch"])
def place(request):
    if request.param != "numpy":
        request.getfixturevalue("gpu")
    return Place(request.param)


@pytest.fixture
def bodies(kernels, random):
    return random.random((1000, 4)).view(kernels.Body)[:, 0]


def test_structs_are_dtypes(kernels):
    assert kernels.Body == np.dtype([("position", "f8", 3), ("mass", "f8")])
    assert kernels.Tagged == np.dtype([("value", "f8"), ("type", "u4"), ("pair", "i2", 2)])
    turn = [("columns", "f8", (3, 3))]
    assert kernels.Frame == np.dtype([("turn", turn), ("bodies", kernels.Body, 2)])
    assert {"Body", "Norm", "kick", "heat"} <= set(dir(kernels))


def test_a_kernel_has_a_signature_and_help(kernels):
    assert str(inspect.signature(kernels.kick)) == "(dt, all, x, v, potential, *, device='auto')"
    assert kernels.kick.__doc__.startswith('Accelerates a point by "every" body \\ and\ngives its')
    assert "v: array of float64[3], updated in place" in kernels.kick.__doc__
    assert "x: array of float32 or float64" in kernels.axpy.__doc__
    assert kernels.awkward(lambda_=1, out_=1, in_=1, argument_3=[16, 8]) == 15


def test_in_place_with_a_table(kernels, place, bodies, random):
    x, v = random.normal(size=(2, 5, 7, 3))
    to = bodies["position"] - x[..., None, :]
    distance = np.linalg.norm(to, axis=-1)
    own_v, potential = place.put(v), place.put(np.ones((5, 7)))
    arrays = {"potential": potential, "v": own_v, "x": place.put(x)}
    assert kernels.kick(0.5, place.put(bodies), **arrays, **place.on) is None
    pull = (to * (bodies["mass"] / distance**3)[..., None]).sum(axis=-2)
    assert_allclose(place.get(own_v), v + 0.5 * pull, rtol=1e-10)
    assert_allclose(place.get(potential), -(bodies["mass"] / distance).sum(axis=-1), rtol=1e-13)
    kernels.kick(0.5, bodies, x, v, np.ones((5, 7)), device="cpu")
    assert_same(place.get(own_v), v)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", [(0,), (3, 5), (300_001,)])
def test_dtypes_choose_the_instance(kernels, place, random, dtype, shape):
    x, y = random.normal(size=(2, *shape)).astype(dtype)
    assert_same(place.get(kernels.axpy(0.1, place.put(x), place.put(y), **place.on)), 0.1 * x + y)
    for side in (2, 3):
        matrices = random.integers(9, size=(*shape, side, side)).astype(dtype)
        traces = kernels.trace(place.put(matrices), **place.on)
        assert_same(place.get(traces), np.trace(matrices, axis1=-2, axis2=-1))


def test_inputs_broadcast_and_widen(kernels, place, random):
    x, y = random.normal(size=(4, 1)).astype("f4"), random.normal(size=5)
    assert_same(place.get(kernels.axpy(2, place.put(x), y, **place.on)), 2 * x + y)
    assert_same(place.get(kernels.axpy(2, place.put(x), 0.1, **place.on)), 2 * x + np.float32(0.1))
    assert_same(
        place.get(kernels.axpy(2, place.put(np.arange(5)), y, **place.on)), np.arange(0, 10, 2) + y
    )
    assert_same(kernels.axpy(2, 3, 0.1, **place.on), np.float64(6.1))


def test_an_index_names_an_instance_or_a_module(kernels, device):
    assert [kernels[name](2, device=device) for name in ("power<2>", "power<3>")] == [4, 8]
    assert kernels["axpy<f32>"](1, 1, 1).dtype == np.float32
    assert [kernels[name](0, device=device) for name in ("gas::step", "dust::step")] == [1, 2]
    with pytest.raises(ValueError, match=r'name one, as in kernels\["power<2>"\]'):
        kernels.power(2)
    with pytest.raises(AttributeError, match="ambiguous.*dust::step.*gas::step"):
        _ = kernels.step
    with pytest.raises(AttributeError, match="no `kik`.* kick,"):
        _ = kernels.kik


def test_several_outputs(kernels, place, random):
    x, count = random.normal(size=99), random.integers(256, size=99, dtype="u1")
    z, total, out = (x + 2j).astype("c8"), place.put(np.ones(99, "i4")), place.put(np.zeros(99))
    results = kernels.three(
        *map(place.put, (x, count, z)), total, out=(out, None, None), **place.on
    )
    assert results[0] is out
    expected = (-x, 2 * count.astype("u2"), z.conj(), 1 + count.astype("i4"))
    for result, answer in zip((*results, total), expected, strict=True):
        assert_same(place.get(result), answer)


def test_ranges(kernels, place, random):
    expected = (10 * np.arange(3)[:, None] + np.arange(5)).astype("u4")
    assert_same(kernels.table(shape=(3, 5), step=10, **place.on), expected)
    out = place.put(np.zeros((3, 5), "u4"))
    assert_same(place.get(kernels.table((3, 5), 10, out=out, **place.on)), expected)
    targets = 99 * random.random(50)
    least = place.get(kernels.closest(50, place.put(targets), **place.on), kernels.Least)
    assert_same(least["index"], targets.round().astype("u8"))
    assert_same(least["value"], abs(targets.round() - targets))


def test_over(kernels, place, bodies, random):
    points = random.random((20, 3))
    least = place.get(kernels.nearest(place.put(points), bodies, **place.on), kernels.Least)
    distances = np.linalg.norm(bodies["position"] - points[:, None], axis=-1)
    assert least["index"].tolist() == distances.argmin(axis=1).tolist()


def test_flags_and_enums(kernels, device):
    assert kernels.size(True, kernels.Norm.Sum, 200, 2.0, [3, 4], device=device) == 186
    assert kernels.size(np.False_, "Most", np.int64(1), 3, [3, 4], device=device) == 13


def test_a_struct_parameter_is_a_record_a_tuple_or_a_dict(kernels, device):
    body, tag = ((1, 2, 3), 4.0), {"pair": [0, -5], "type": 7, "value": 0.5}
    record = np.array([body], kernels.Body)[0]
    for form in (body, record, {"mass": 4, "position": np.array([1.0, 2, 3])}):
        assert kernels.weigh(form, tag, [11.0, 0, 0], device=device) == 42.5


def test_records_in_and_out(kernels, place, bodies, random):
    tags = np.zeros(1000, kernels.Tagged)
    tags["value"], tags["type"] = random.normal(size=1000), np.arange(1000)
    tags["pair"] = random.integers(-99, 99, size=(1000, 2))
    own = place.put(bodies)
    result = place.get(kernels.retag(place.put(tags), own, **place.on), kernels.Tagged)
    assert_same(result["value"], -tags["value"])
    assert_same(result["type"], tags["type"] + 1)
    assert_same(result["pair"], tags["pair"][:, ::-1])
    assert_same(place.get(own, kernels.Body)["mass"], bodies["mass"] + tags["value"])


def test_other_forms_of_records_are_read_by_name(kernels, bodies):
    other = np.empty(1000, [("mass", ">f8"), ("position", "f8", 3)])
    columns = {"mass": bodies["mass"], "position": bodies["position"]}
    other["mass"], other["position"] = columns.values()
    for form in (
        other,
        columns,
        structured_to_unstructured(bodies),
        np.repeat(bodies, 2)[::2],
        bodies.tolist(),
        list(bodies),
        np.ma.array(bodies),
    ):
        assert_same(kernels.mass_of(form, [5, 999]), bodies["mass"][[5, 999]])


def test_masked_records_are_refused(kernels, bodies):
    masked = np.ma.array(bodies)
    masked["mass"][7] = np.ma.masked
    with pytest.raises(ValueError, match="`bodies`: the array has masked elements"):
        kernels.mass_of(masked, 0)


def test_a_matrix_is_indexed_by_row_and_then_column(kernels, place, random):
    turn, matrices, x = (
        random.integers(9, size=n).astype(float) for n in [(3, 3), (6, 2, 3), (6, 3)]
    )
    expected = np.einsum("nij,jk,nk->ni", matrices, turn, x), turn * x[:, :1, None]
    out = (None, place.put(np.zeros((6, 3, 3))))
    for given, own in [(None, turn), (out, turn.tolist())]:
        results = kernels.project(own, place.put(matrices), place.put(x), out=given, **place.on)
        for result, answer in zip(results, expected, strict=True):
            assert_same(place.get(result), answer)


def test_matrices_in_structs_and_transforms(kernels, random):
    a, b = random.integers(9, size=(2, 3, 3)).astype(float)
    own = np.zeros(1, kernels.Frame)
    own["turn"]["columns"], own["bodies"]["position"][:, 1] = b.T, [1, 2, 3]
    frame = {"turn": a, "bodies": [((4, 5, 6), 0), ((0, 0, 0), 0)]}
    assert_same(kernels.framed(frame, own)[0], a @ [1, 2, 3] + b @ [4, 5, 6])
    assert_same(kernels.framed(own[0], own)[0], b @ [1, 2, 3])
    # NumPy cannot take a matrix for the field, and so cannot transpose it unseen.
    with pytest.raises((ValueError, TypeError)):
        np.array([(a, frame["bodies"])], kernels.Frame)

    half_turn = {"rotation": [0, 0, 1, 0], "translation": [10, 20, 30]}
    moved = kernels.moved(np.column_stack([a, b[0]]), half_turn, [1, 2, 3])
    assert_same(moved, (a @ [1, 2, 3] + b[0]) * [-1, -1, 1] + [10, 20, 30])


def test_strided_misaligned_and_overlapping_arrays(kernels, place, bodies, random):
    values = random.normal(size=2001)
    own = place.put(values)
    kernels.axpy(2, own[:-1:2], own[1::2], out=own[1:1001], **place.on)
    values[1:1001] = 2 * values[:-1:2] + values[1::2]
    kernels.axpy(2, own[:-1], own[:-1], out=own[1:], **place.on)
    values[1:] = 3 * values[:-1]
    assert_same(place.get(own), values)

    # The bodies are a table too, which keeps the values that it had before the launch.
    flat, x = structured_to_unstructured(bodies[:50]), random.normal(size=(50, 3))
    own, v, potential = place.put(flat), flat[:, :3].copy(), np.empty(50)
    kernels.kick(1, own, place.put(x), own[:, :3], own[:, 3], **place.on)
    kernels.kick(1, flat, x, v, potential)
    assert_same(place.get(own), np.column_stack([v, potential]))

    with pytest.raises(ValueError, match="`kick`: two arrays that are written overlap"):
        kernels.kick(1, flat, x, own[:, :3], own[:, 2], **place.on)

    own = place.put(np.arange(41, dtype="f4"))
    kernels.double(own[1:].reshape(10, 4), **place.on)
    assert_same(
        place.get(own)[1:].reshape(10, 4)[:, :3],
        2 * np.arange(1, 41, dtype="f4").reshape(10, 4)[:, :3],
    )


def test_a_struct_with_more_alignment_than_numpy_gives(kernels, place, random):
    for count in range(1, 9):
        pages = random.random((count, 32))
        own = place.put(pages)
        kernels.flip(own, **place.on)
        assert_same(place.get(own), pages[:, ::-1])


def test_reductions(kernels, place, bodies, random):
    own, on = place.put(bodies), place.on
    terms = bodies["position"] * bodies["mass"][:, None]
    assert_same(kernels.moment(own, **on), np.array([math.fsum(part) for part in terms.T]))
    assert_same(kernels.total(place.put(np.array([1e100, 1, -1e100])), **on), np.float64(1))
    assert_same(kernels.squares(1000, **on), np.uint64(sum(i * i for i in range(1000))))
    whole, x = random.integers(-999, 999, size=(9, 9), dtype="i2"), random.normal(size=999)
    assert_same(kernels.lowest(place.put(whole), **on), whole.min())
    assert_same(kernels.most(place.put(x.astype("f4")), **on), x.astype("f4").max())
    assert kernels.lightest(own, **on).item() == (bodies["mass"].argmin(), bodies["mass"].min())
    assert kernels.heaviest(own, **on)["index"] == bodies["mass"].argmax()
    assert_same(kernels.quarters(place.put(x), **on), np.histogram(x, 4, (0, 1))[0].astype("u8"))


def test_scatters(kernels, place, bodies, random):
    cells, amounts = random.integers(12, size=1000), random.normal(size=1000)
    own, on = (place.put(cells), place.put(amounts)), place.on
    expected = np.array([math.fsum(amounts[cells == cell]) for cell in range(12)])
    assert_same(place.get(kernels.deposit(*own, 12, **on)), expected)
    assert_same(place.get(kernels.deposit(*own, cells=(3, 4), **on)), expected.reshape(3, 4))
    out = place.put(np.ones((6, 2)))
    assert kernels.deposit(*own, out=out, **on) is out
    assert_same(place.get(out), expected.reshape(6, 2))
    counts = np.bincount(cells, minlength=20).astype("u8")
    assert_same(place.get(kernels.counts(own[0], 20, **on)), counts)
    sums = [[math.fsum(part) for part in bodies["position"][cells == cell].T] for cell in range(12)]
    assert_same(place.get(kernels.currents(own[0], bodies, 12, **on)), np.array(sums))


@pytest.mark.parametrize("limit", [-1, 0.5, 0.9, 2])
def test_filter(kernels, place, bodies, limit):
    expected = bodies[bodies["mass"] > limit]
    for out in (None, place.put(np.zeros(len(expected) + 1, kernels.Body))):
        kept = kernels.heavy(limit, place.put(bodies.reshape(10, 100)), out=out, **place.on)
        assert_same(place.get(kept, kernels.Body), expected)


def test_running_sum(kernels, place, random):
    x = random.integers(1 << 31, size=(70, 1000), dtype="i4")
    assert_same(place.get(kernels.running(place.put(x), **place.on)), x.cumsum().reshape(x.shape))


@pytest.mark.parametrize("borders", ["fixed", "periodic", "clamped", ("periodic", "clamped")])
def test_stencil(kernels, place, random, borders):
    u = random.random((37, 53))
    own = place.put(u)
    stepped = kernels.heat(own, borders=borders, steps=9, **place.on)
    for _ in range(9):
        wide, before = u, u.copy()
        for axis, border in enumerate([borders] * 2 if isinstance(borders, str) else borders):
            widths = [(int(axis == 0),) * 2, (int(axis == 1),) * 2]
            wide = np.pad(wide, widths, "wrap" if border == "periodic" else "edge")
        inner = (slice(1, -1),) * 2 if borders == "fixed" else ...
        u[inner] = (0.25 * (wide[:-2, 1:-1] + wide[2:, 1:-1] + wide[1:-1, :-2] + wide[1:-1, 2:]))[
            inner
        ]
    assert_same(place.get(own), u)
    assert stepped.item() == (9, abs(u - before).max())


def test_stencil_of_vectors_with_inputs(kernels, place, random):
    u, source = random.random((4, 5, 6, 3)), random.random((6, 3))
    own = place.put(u)
    kernels.drift(0.5, source, own, borders="periodic", **place.on)
    expected = np.roll(u, (1, -1), (0, 2)) + source * 0.5 + np.arange(4)[:, None, None, None]
    assert_same(place.get(own), expected)


def test_convergence(kernels, place):
    plane = np.add.outer(np.arange(12.0), 2 * np.arange(15.0))
    start = plane.copy()
    start[1:-1, 1:-1] = 0
    own, three_steps = place.put(start), start.T.copy()
    with pytest.raises(samebits.ConvergenceError, match="`heat`.*after 3 steps"):
        kernels.heat(own.T, steps=3, tolerance=1e-12, **place.on)
    kernels.heat(three_steps, steps=3)
    assert_same(place.get(own), three_steps.T)
    assert kernels.heat(own, tolerance=1e-12, **place.on)["change"] <= 1e-12
    assert_allclose(place.get(own), plane, atol=1e-9)


def test_a_tensor_on_the_host_is_written_in_place(kernels):
    tensor = pytest.importorskip("torch").ones(5, 4)
    kernels.double(tensor)
    assert tensor[:, :3].tolist() == [[2.0] * 3] * 5 and tensor._version > 0


def test_a_panic_is_an_exception(kernels, place, bodies):
    index = np.zeros(500_000, "u4")
    index[-1] = 1000
    cause = "" if place.library or place.on else r" at .*lib.rs:\d+.*the index is 1000"
    with pytest.raises(RuntimeError, match=f"(?s)`mass_of` panicked{cause}"):
        kernels.mass_of(bodies, place.put(index), **place.on)
    assert kernels.mass_of(bodies, 1, **place.on) == bodies["mass"][1]


ONES, CELLS = np.ones(3), np.ones((4, 4))
TAG = (0.0, 0, (0, 0))
REFUSALS = [
    ("size", (1, "Sum", 0, 0, [0, 0]), {}, "`negated`: it must be True or False"),
    ("size", (True, -3, 0, 0, [0, 0]), {}, r"`norm`: it must be one of \['Sum', 'Most'\]"),
    ("size", (True, "Sum", 256, 0, [0, 0]), {}, "`add`: 256 does not fit in uint8"),
    ("size", (True, "Sum", 1.5, 0, [0, 0]), {}, "`add`: it must be of uint8"),
    ("size", (True, "Sum", 0, 2**53 + 1, [0, 0]), {}, "`scale`: 9007199254740993 is not exactly"),
    ("size", (True, "Sum", 0, "1", [0, 0]), {}, "`scale`: it must be of float64"),
    (
        "size",
        (True, "Sum", 0, [1, 2], [0, 0]),
        {},
        r"`scale`: it must be float64, and has the shape",
    ),
    ("size", (True, "Sum", 0, 0, ONES), {}, r"`x`: it must be float64 of shape \(..., 2\)"),
    ("axpy<f32>", (1e39, 0, 0), {}, "`a`: 1e[+]39 does not fit"),
    ("axpy", (1, 1j * ONES, 0), {}, "none of axpy<f32>, axpy<f64> takes `x` of complex128"),
    ("axpy", (1, ONES, np.ones(2)), {}, "`y`: the shapes .* do not broadcast"),
    ("axpy", (1, ONES, ONES), {"out": np.ones(4)}, r"`out`: it must have \(3,\) elements"),
    ("axpy", (1, ONES, ONES), {"out": np.ones(3, "f4")}, "none of .* `out` of float32"),
    ("axpy", (1, np.ma.masked_equal(ONES, 1), 0), {}, "`x`: the array has masked"),
    ("most", (ONES,), {}, "`x`: it must be of float32, which cannot hold float64"),
    ("most", ([0.5, 0.1],), {}, "`x`: float32 cannot hold 0.1"),
    ("most", (np.array([2**24 + 1]),), {}, "`x`: float32 cannot hold 16777217"),
    ("counts", ([-1], 4), {}, "`bin`: uint32 cannot hold -1"),
    ("counts", ([1],), {}, "`cells`: give the number"),
    ("counts", ([1], 2.5), {}, "`cells`: it must be a whole number"),
    ("weigh", ({"mass": 1}, TAG, ONES), {}, "`body`: Body has the fields"),
    ("weigh", ((1, 1), TAG, ONES), {}, r"`body`: field `position`: it must be float64\[3\]"),
    ("retag", (np.ones((1, 16)), np.ones(4)), {}, "`tag`: it must be records of Tagged"),
    ("project", (np.eye(3), np.ones((3, 2)), ONES), {}, r"`matrix`: .*\(..., 2, 3\).*\(3, 2\)"),
    ("double", (np.ones(4),), {}, "`x`: it is written, so it must be of float32"),
    ("double", ([1.0] * 4,), {}, "`x`: it is written, so it must be an array"),
    ("double", (np.broadcast_to(np.float32(1), 4),), {}, "`x`: it is read-only"),
    ("kick", (1, CELLS, ONES, ONES, ONES), {}, r"`potential`: it must have \(\) elements"),
    ("kick", (1, CELLS, np.eye(3), ONES, np.ones(())), {}, "`x`: .* do not broadcast"),
    (
        "kick",
        (1, CELLS, ONES, ONES, ONES[:1].reshape(())),
        {},
        "two arrays that are written overlap",
    ),
    (
        "heavy",
        (0, CELLS),
        {"out": np.ones((3, 4))},
        "keeps 4 values, but the output has room for 3",
    ),
    ("table", (5, 1), {}, "`shape`: it must be 2 lengths"),
    ("squares", (1 << 32,), {}, "`i`: 4294967296 does not fit"),
    ("squares", (-1,), {}, "`i`: -1 is negative"),
    ("heat", (ONES,), {}, "`u`: the grid must have 2 axes"),
    ("heat", (CELLS,), {"borders": "open"}, "`borders`: it must be one of"),
    ("heat", (CELLS,), {"steps": 1.5}, "`steps`: it must be a whole number"),
    ("heat", (CELLS,), {"tolerance": math.nan}, "`tolerance`: it must be a number"),
]


@pytest.mark.parametrize(("name", "values", "options", "message"), REFUSALS)
def test_bad_input_names_the_kernel_and_the_argument(kernels, name, values, options, message):
    with pytest.raises(ValueError, match=f"kernel `{name.partition('<')[0]}`.*{message}"):
        kernels[name](*values, **options)


def test_a_call_that_does_not_fit_the_signature(kernels):
    for values, named in [
        ((1, 1), {}),
        ((1, 1, 1, 1), {}),
        ((1, 1, 1), {"a": 1}),
        ((1, 1), {"z": 1}),
    ]:
        with pytest.raises(TypeError, match="kernel `axpy`"):
            kernels.axpy(*values, **named)


def test_a_signal_stops_a_long_launch(kernels):
    def interrupt(*_):
        raise KeyboardInterrupt

    kernels.slow(1, np.ones(10))
    before = signal.signal(signal.SIGUSR1, interrupt)
    timer, start = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGUSR1]), time.monotonic()
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            kernels.slow(1000, np.ones(1 << 25))
    finally:
        timer.join()
        signal.signal(signal.SIGUSR1, before)
    assert time.monotonic() - start < 10


def test_a_built_library_loads_as_it_is(kernels, tmp_path):
    assert samebits.load(kernels.__file__).total([1, 2]) == 3
    (tmp_path / "text.so").write_text("not a library" * 10)
    for path, cause in [("text.so", "cannot load .*text.so: invalid ELF"), ("none", "no file")]:
        with pytest.raises(ValueError, match=cause):
            samebits.load(tmp_path / path)
    with pytest.raises(ValueError, match="not a library of samebits kernels"):
        samebits.load(np._core._multiarray_umath.__file__)
    assert [path.name for path in tmp_path.iterdir()] == ["text.so"]
