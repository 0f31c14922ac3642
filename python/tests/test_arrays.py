"""Matrices, elementwise functions and reductions of NumPy's arrays."""

import math

import numpy as np
import pandas
import pytest
import samebits

BINARY = ["add", "sub", "mul", "div"]
UNARY = ["neg", "abs", "sqrt", "exp", "log"]


def assert_same(got, expected):
    got, expected = np.asarray(got), np.asarray(expected)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()


def layouts(a):
    """The same values as people's arrays hold them."""
    wide = np.zeros((*a.shape[:-1], 2 * a.shape[-1]), a.dtype)
    wide[..., ::2] = a
    shifted = np.zeros(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape)
    shifted[...] = a
    field = np.zeros(a.shape, [("flag", "u1"), ("value", a.dtype)])["value"]
    field[...] = a
    frozen = a.copy()
    frozen.flags.writeable = False
    swapped = a.astype(a.dtype.newbyteorder(">"))
    return [
        wide[..., ::2],
        np.asfortranarray(a),
        swapped,
        a[::-1].copy()[::-1],
        shifted,
        field,
        frozen,
    ]


def test_known_values(device):
    assert_same(samebits.det([[14.0, 2], [10, 0]], device=device), np.float64(-20))
    whole = [[90, 567, 34], [67, 756, 767], [457, 74, 66]]
    assert_same(samebits.det(whole, device=device), np.int64(184041263))
    assert samebits.sum([1e100, 1, -1e100], device=device) == 1
    assert samebits.add(0.1, 1, device=device) == 1.1
    assert samebits.div(1, 1e300 + 1e300j, device=device) == pytest.approx(
        5e-301 - 5e-301j, rel=1e-15, abs=0
    )
    assert type(samebits.sqrt(4, device=device)) is np.float64


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_every_function_has_the_commands_bits(dtype, device, cli, random):
    is_complex = dtype[0] == "c"
    parts = random.normal(size=(2, 2, 300, 70))
    a, b = (parts[0] + 1j * parts[1] if is_complex else parts[0]).astype(dtype)
    own = ["conj", "arg"] if is_complex else ["sin", "cos", "min", "max", "argmin", "argmax"]
    for name in [*UNARY, *own, "sum"]:
        assert_same(getattr(samebits, name)(a, device=device), cli.array(f"array {name}", a))
    for name in BINARY:
        assert_same(getattr(samebits, name)(a, b, device=device), cli.array(f"array {name}", a, b))
    assert_same(samebits.dot(a[0], b[0], device=device), cli.array("array dot", a[0], b[0]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("side", [2, 3, 4])
def test_matrices_have_the_commands_bits(side, dtype, device, cli, random):
    a = (random.normal(size=(40, 50, side, side)) + 9 * np.eye(side)).astype(dtype)
    b = random.normal(size=(40, 50, side)).astype(dtype)
    assert_same(samebits.det(a, device=device), cli.array("matrix det", a))
    assert_same(samebits.inv(a, device=device), cli.array("matrix inv", a))
    assert_same(
        samebits.solve(a, b[..., None], device=device)[..., 0], cli.array("matrix solve", a, b)
    )


@pytest.mark.parametrize("name", ["det", "inv", "exp", "sum", "argmin"])
def test_no_layout_changes_a_result(name, device, random):
    a, function = random.normal(size=(5, 4, 3, 3)), getattr(samebits, name)
    for other in [*layouts(a), a.tolist()]:
        assert_same(function(other, device=device), function(a))


def test_operands_broadcast_and_keep_their_precision(device, random):
    a, b = random.normal(size=(4, 1, 3)), random.normal(size=(5, 1)).astype("f4")
    for x, y in [
        (a, b),
        (b, 0.1),
        (2, b),
        (b, np.float64(0.1)),
        (b, 1j),
        (a, np.arange(3)),
        (a[:0], b),
    ]:
        assert_same(samebits.sub(x, y, device=device), np.subtract(x, y))
    assert_same(samebits.mul(b.astype("f2"), 2, device=device), b.astype("f2").astype("f4") * 2)


def test_out_may_have_any_layout_and_overlap_the_input(device, random):
    a = random.normal(size=(50, 600))
    for out in layouts(np.zeros_like(a)):
        if out.dtype.isnative and out.flags.writeable:
            assert samebits.neg(a, out=out, device=device) is out
            assert_same(out, -a)
    line = a.ravel()
    expected = line[:-1] + line[1:]
    samebits.add(line[:-1], line[1:], out=line[1:], device=device)
    assert_same(line[1:], expected)


@pytest.mark.parametrize("shape", [(3,), (3, 3), (3, 1), (3, 3, 2), (5, 1, 3, 4), (3, 0)])
def test_solve_takes_numpys_shapes(shape, device, random):
    a, b = random.normal(size=(3, 3, 3)) + 5 * np.eye(3), random.normal(size=shape)
    np.testing.assert_allclose(
        samebits.solve(a, b, device=device), np.linalg.inv(a) @ b, atol=1e-14, strict=True
    )


def test_singular_matrices_are_named(device):
    a = np.array([np.eye(3), [[1, 2, 1], [-2, -3, 1], [3, 5, 0]], 2 * np.eye(3)])
    for call in [
        lambda: samebits.inv(a, device=device),
        lambda: samebits.solve(a, np.eye(3), device=device),
    ]:
        with pytest.warns(
            samebits.MatrixWarning, match="singular, so the result is NaN: matrix 1$"
        ) as caught:
            result = call()
        [warning] = caught
        assert (warning.filename, warning.message.kind) == (__file__, "singular")
        assert list(warning.message.indices) == [1]
        assert np.isnan(result[1]).all() and (result[2] == np.eye(3) / 2).all()


def test_integer_determinants_never_wrap(device):
    for dtype in ["i1", "u1", "i4", "u4", ">i8"]:
        most = int(np.iinfo(dtype).max)
        a = np.array([np.eye(4, dtype=int), np.eye(4, dtype=int)[[1, 0, 2, 3]] * most]).astype(
            dtype
        )
        assert samebits.det(a, device=device).tolist() == [1, -(most**4)]
    with pytest.raises(ValueError, match="matrix 1 is too large"):
        samebits.det(a, out=np.zeros(2, np.int64), device=device)


def test_reductions_along_an_axis(device, random):
    a = random.normal(size=(3, 4, 50)) * 10.0 ** random.integers(-20, 20, 50)
    assert_same(samebits.sum(a, -1, device=device), np.apply_along_axis(math.fsum, -1, a))
    for name in ["min", "max", "argmin", "argmax"]:
        assert_same(getattr(samebits, name)(a, axis=1, device=device), getattr(np, name)(a, axis=1))
    assert_same(samebits.sum([], device=device), np.float64(0))
    assert samebits.det(np.zeros((0, 2, 3, 3)), device=device).shape == (0, 2)


def test_totals_of_integers_are_exact(device, random):
    assert_same(samebits.sum(np.array([2**53, 1]), device=device), np.int64(2**53 + 1))
    assert_same(samebits.sum([True, True, False], device=device), np.int64(2))
    for dtype in ["i1", "u4", "i8", "u8", ">i8"]:
        limits = np.iinfo(dtype)
        a = random.integers(limits.min, limits.max, (3, 999), dtype.strip(">")).astype(dtype)
        exact = a.astype(object)
        assert int(samebits.sum(a, device=device)) == exact.sum()
        assert samebits.sum(a, 1, device=device).tolist() == exact.sum(1).tolist()
    x, y = random.integers(-(2**52), 2**52, (2, 999))
    assert samebits.dot(x, y, device=device) == (x.astype(object) * y.astype(object)).sum()
    assert_same(samebits.dot([2**30 + 1], [2**30 + 1], device=device), np.int64(2**60 + 2**31 + 1))
    # What a float holds exactly may stand beside floats, and a mask that hides nothing is no fault.
    assert samebits.sum([2**60, 256.0, np.ma.array(256.0)], device=device) == 2**60 + 512


ONES = np.ones(3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: samebits.det(np.ones((5, 5))), "2, 3 or 4"),
        (lambda: samebits.det(np.ones(9)), r"\(9,\) is not"),
        (lambda: samebits.det(np.eye(2) * 1j), "complex matrices are not supported"),
        (lambda: samebits.det(np.full((2, 2), 2**63, "u8")), "too large for i64"),
        (lambda: samebits.solve(np.ones((5, 3, 3)), np.ones((5, 3))), r"b\[..., None\]"),
        (lambda: samebits.add(ONES, np.ones(4)), r"\(3,\) and \(4,\) do not broadcast"),
        (lambda: samebits.dot(np.eye(2), np.eye(2)), "two vectors"),
        (lambda: samebits.neg([2**53 + 1]), "9007199254740993 is not exactly an f64"),
        (lambda: samebits.max([2**63 - 1]), "not exactly"),
        (lambda: samebits.sum([2**53 + 1, 0.5]), "9007199254740993 is not exactly an f64"),
        (lambda: samebits.sum([[1j], [np.int64(-(2**53) - 1)]]), "not exactly"),
        (lambda: samebits.sum([np.array([2**53 + 1]), np.array([0.5])]), "not exactly"),
        (lambda: samebits.sum([2**63 + 1, -1]), "not exactly"),
        (lambda: samebits.sum(pandas.DataFrame({"n": [2**53 + 1], "x": [0.5]})), "not exactly"),
        (lambda: samebits.dot([2**60], [2**60]), "too large"),
        (lambda: samebits.sum([ONES, np.ma.masked_equal(ONES, 1)]), "masked"),
        (lambda: samebits.sum([[(np.ma.masked_equal(ONES, 1),)]]), "masked"),
        (lambda: samebits.neg(ONES, out=np.ma.masked_equal(ONES, 1)), "masked"),
        (lambda: samebits.sum(["1"]), "not supported"),
        (lambda: samebits.sum(np.ma.masked_equal([1.0, 2.0], 2)), "masked"),
        (lambda: samebits.min([]), "an empty array has no least"),
        (lambda: samebits.sin(ONES * 1j), "`sin` is not for complex"),
        (lambda: samebits.neg(ONES, out=np.ones(3, "f4")), "must be float64 of shape"),
        (lambda: samebits.neg(ONES, out=np.broadcast_to(0.0, 3)), "read-only"),
        (lambda: samebits.neg(ONES, device="tpu"), "the devices are auto, cpu"),
    ],
)
def test_bad_input_is_a_value_error(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_missing_card_is_named():
    with pytest.raises(RuntimeError, match="no NVIDIA driver|no GPU|no gpu:99"):
        samebits.neg(ONES, device="gpu:99")
