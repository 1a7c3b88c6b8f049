"""Signals and matrices, beside NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import onepass as op


@pytest.fixture(params=["cpu", "cuda"])
def on(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return lambda array: op.asarray(array).to(request.param)


def drawn(shape, dtype, seed=1):
    real, imaginary = np.random.default_rng(seed).uniform(-3, 3, (2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_close(result, expected, dtype):
    tolerance = 16 * np.finfo(dtype).eps
    assert_allclose(result.numpy().squeeze(), expected, tolerance, tolerance * np.abs(expected).max())


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_operators_give_the_same_bits(on, dtype):
    m, row, column = drawn((37, 53), dtype), drawn((53,), dtype, 2), drawn((37, 1), dtype, 3)
    result = op.run(2 - (on(m) * on(row) + on(column)) / 1.5)
    assert_array_equal(result.numpy(), 2 - (m * row + column) / 1.5)


def test_functions(on):
    x = drawn((1001,), "f8")
    for step, expected in [
        (op.abs() | op.sqrt(), np.sqrt(abs(x))),
        (op.abs() | op.log(), np.log(abs(x))),
        (op.cbrt(), np.cbrt(x)),
        (op.exp(), np.exp(x)),
        (op.atan(), np.arctan(x)),
        (op.tanh(), np.tanh(x)),
        (op.sigmoid(), 1 / (1 + np.exp(-x))),
        (op.softplus(), np.logaddexp(0, x)),
        (op.softsign(), x / (1 + abs(x))),
    ]:
        assert_close(step(on(x)), expected, "f8")


@pytest.mark.parametrize(("along", "axis"), [("all", None), ("rows", 1), ("columns", 0)])
def test_reductions(on, along, axis):
    a, b = drawn((37, 53), "f8"), drawn((37, 53), "f8", 2)
    for step, expected in [
        (op.sum(along=along), a.sum(axis)),
        (op.mean(along=along), a.mean(axis)),
        (op.min_value(along=along), a.min(axis)),
        (op.norm(along=along), np.linalg.norm(a, axis=axis)),
        (op.norm(kind="l1", along=along), abs(a).sum(axis)),
        (op.dot(on(b), along=along), (a * b).sum(axis)),
        (op.max_error(on(b), along=along), abs(a - b).max(axis)),
        (op.mse(on(b), along=along), ((a - b) ** 2).mean(axis)),
    ]:
        assert_allclose(step(on(a)).numpy().squeeze(), expected, 1e-10)
    assert_allclose(op.mean_stddev(along=along)(on(a)).stddev.numpy().squeeze(), a.std(axis), 1e-12)
    found = op.max_index(magnitude=True, along=along)(on(a))
    place = found.y.item() * 53 + found.x.item() if axis is None else found.index.numpy()
    assert_array_equal(place, abs(a).argmax(axis))


def test_running_sums_and_counts(on):
    x = np.random.default_rng(1).integers(-(2**31), 2**31, 5003).astype("i4")
    assert_array_equal(op.running_sum()(on(x)).numpy(), x.cumsum(dtype="i8"))
    assert op.zero_crossings()(on(x)).item() == np.count_nonzero(np.diff(np.sign(x)))
    assert_array_equal(op.histogram(16, -(2**31), 2**31)(on(x)).numpy(), np.histogram(x, 16, (-(2**31), 2**31))[0])


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8", "c16"])
def test_products(on, dtype):
    a, b, x = drawn((19, 31), dtype), drawn((23, 31), dtype, 2).T, drawn((31,), dtype, 3)
    exact = a.astype(np.result_type(dtype, "f8"))
    assert_close(op.run(on(a) @ on(b)), exact @ b, dtype)
    assert_close(op.run(on(a) @ on(x)), exact @ x, dtype)
    assert_close(op.outer(on(x))(on(a[0])), np.outer(exact[0], x), dtype)
