"""Steps, chains and expressions, on NumPy's arrays."""

import ast
import inspect
import keyword
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import onepass as op


def test_every_descriptor_is_a_documented_function_with_a_stub(examples: list[tuple[dict, dict, str]]) -> None:
    stubs = ast.parse(Path(op.steps.__file__).with_suffix(".pyi").read_text())
    stubbed = {node.name for node in stubs.body if isinstance(node, ast.FunctionDef)}
    own = ast.parse(Path(op.__file__).read_text())
    own_names = {name.asname for node in own.body if isinstance(node, ast.ImportFrom) for name in node.names}
    for step, required, text in examples:
        name = step["name"] + "_" * keyword.iskeyword(step["name"])
        function = getattr(op, name)
        assert name in stubbed - own_names
        assert " ".join(function.__doc__.split()).startswith(" ".join(step["summary"].split()))
        parameters = inspect.signature(function).parameters
        assert {each.rstrip("_") for each in parameters} == {each["name"] for each in step["arguments"]}
        # Python's defaults are those of the text form.
        chain = function(*required.values())
        assert chain == op.parse(text) == op.parse(str(chain)) == pickle.loads(pickle.dumps(chain))


def test_chains_print_and_parse() -> None:
    chain = op.letterbox(64, 48, antialias=True) | op.convert(np.float32) | op.filter([[1, 0.5], [2, -3]])
    assert (
        str(chain) == "letterbox width=64 height=48 antialias=true | convert type=f32 | filter kernel=[[1,0.5],[2,-3]]"
    )
    assert eval(repr(chain), {"onepass": op}) == chain != chain | op.gray()
    assert op.add(2**62 + 1).steps[0][1]["value"] == 2**62 + 1


def test_a_chain_pickles_with_its_arrays(photo: np.ndarray) -> None:
    chain = op.parse("abs_diff value=@other | filter kernel=@k", {"other": photo[::-1], "k": np.array([[0, 1, 1]]) / 2})
    assert_array_equal(pickle.loads(pickle.dumps(chain))(photo), chain(photo))
    with pytest.raises(TypeError, match="onepass.run"):
        pickle.dumps(op.add(photo | op.gray()))


def test_small_arrays_serve_as_numbers_or_as_arrays() -> None:
    image = np.arange(9, dtype=np.float32).reshape(3, 3)
    centre = np.zeros((3, 3), np.float32)
    centre[1, 1] = 2
    assert_array_equal(op.filter(centre)(image), 2 * image)
    assert_array_equal(op.add(centre)(image), image + centre)
    assert_array_equal(op.add(np.array([1, 2]))(np.ones((4, 4, 2), np.uint8)).numpy()[0, 0], [2, 3])
    assert_array_equal(op.remap(x=np.float32([[2, 0]]), y=np.float32([[1, 2]]))(image), [[5, 6]])


def test_operators_fuse() -> None:
    a, b, c = np.random.default_rng(2).integers(-9, 9, (3, 1000)).astype(np.float32)
    x = op.asarray(a)
    energy = (x * b + c) | op.square() | op.sum()
    assert op.run(energy).item() == ((a * b + c) ** 2).sum()
    assert "1 kernel" in op.explain(energy)
    assert_array_equal(op.run(b - (1 - 2 * x) / 4), b - (1 - 2 * a) / 4)
    assert_array_equal(op.run(x > b), 255 * (a > b))
    assert_array_equal(op.run(abs(-x) ** 2), a * a)
    bits = op.asarray(np.uint8([5, 12]))
    assert op.run(~(bits & 6) ^ 1).tolist() == [250, 250]
    left, right = a.reshape(40, 25), b.reshape(25, 40)
    assert_array_equal(op.run(left @ op.asarray(right)), left @ right)
    assert_array_equal(op.formula("max(a, b) * c", b=b, c=2)(a), np.maximum(a, b) * 2)
    with pytest.raises(TypeError, match="truth"):
        bool(x > b)


def test_several_inputs_results_and_parts(photo: np.ndarray) -> None:
    first, second = photo[..., 0], photo[..., 1]
    change = first | op.abs_diff(second)
    expected = abs(first.astype(int) - second)
    stored, peak = op.run(change, change | op.max_index())
    assert_array_equal(stored, expected)
    assert (peak.y.item(), peak.x.item()) == np.unravel_index(expected.argmax(), expected.shape)
    assert pickle.loads(pickle.dumps(peak)).value.item() == expected.max()
    assert_array_equal(op.run(change - (change | op.min_index()).value), expected - expected.min())
    assert_array_equal(op.subtract(peak.value)(np.full((2, 2), 255, np.uint8)), 255 - expected.max())


def test_lists_of_differing_sizes(photo: np.ndarray) -> None:
    images = [photo, photo[:20, :31], photo[::2]]
    chain = op.resize(16, 8) | op.planar()
    expected = [chain(image).numpy() for image in images]
    assert_array_equal(chain(images), expected)
    assert_array_equal(chain(images, stack=True), expected)
    out = np.zeros((3, 3, 8, 16), np.uint8)
    assert chain(images, out=out).axes == "nchw"
    assert_array_equal(out, expected)
    assert [each.shape for each in op.run([photo | op.crop(0, 0, k, 2) for k in (1, 5)])] == [(2, 1, 3), (2, 5, 3)]
    assert chain([]) == []
    with pytest.raises(op.Error, match="cannot stack item 1"):
        op.gray()(images, stack=True)
    with pytest.raises(op.Error, match="item 1: crop"):
        op.crop(0, 0, 40, 2)(images)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: op.parse("gausian sigma=1"), op.SyntaxError, "did you mean gaussian"),
        (lambda: op.parse("add value=@x"), op.SyntaxError, "files=True"),
        (lambda: op.resize(1, 1, interpolation="best"), op.SyntaxError, "resize: .* one of nearest"),
        (lambda: op.add("one"), TypeError, "add: value: expected"),
        (lambda: op.add([1, "2"]), TypeError, "a number"),
        (lambda: op.filter([[1, 2], [3]]), op.Error, "rows of one length"),
        (lambda: op.filter([1, [2, 3]]), op.Error, "rows of one length"),
        (lambda: op.gray()("photo.jpg"), TypeError, "expected an array, got str"),
        (lambda: op.gray()(np.zeros((3, 8, 8))), op.Error, 'axes="chw"'),
        (lambda: op.gray()(np.zeros((8, 8)), axes="wh"), op.Error, "expected the axes"),
        (lambda: op.copy()(np.zeros(3, np.uint64)), op.Error, "uint32"),
        (lambda: op.copy()(np.zeros(3), stream=5), TypeError, "onepass.Stream"),
        (lambda: op.copy()(np.zeros(3), out=np.zeros(4)), op.Error, "destination"),
        (lambda: op.copy()(np.zeros(3), out=np.broadcast_to(0.0, 3)), op.Error, "read-only"),
        (lambda: op.min_index()(np.zeros(3), out=np.zeros(1)), op.Error, "3 arrays"),
    ],
)
def test_mistakes_are_named(call: object, error: type, words: str) -> None:
    with pytest.raises(error, match=words):
        call()
