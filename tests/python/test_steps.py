"""Every step, run from Python."""

import inspect
import json
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from step_samples import sample

import onepass as op

each_step = pytest.mark.parametrize("name", op.steps.__all__)


def parts_of(result):
    return result if isinstance(result, tuple) else (result,)


@each_step
def test_a_step_gives_what_the_command_gives(name: str, tmp_path: Path) -> None:
    image, arguments = sample(name)
    np.save(tmp_path / "in.npy", image)
    text = name
    for key, value in arguments.items():
        if isinstance(value, np.ndarray):
            np.save(tmp_path / f"{key}.npy", value)
        text += f" {key.rstrip('_')}=" + (f"@{key}.npy" if isinstance(value, np.ndarray) else json.dumps(value))
    program = Path(op.__file__).with_name("onepass")
    subprocess.run([program, "run", text, "in.npy", "-o", "out.npy", "--device", "cpu"], cwd=tmp_path, check=True)

    chain = getattr(op, name)(**arguments)
    alone = chain(image)
    files = [f"out.{part}.npy" for part in alone._fields] if isinstance(alone, tuple) else ["out.npy"]
    for result in (alone, chain([image, image])[1], pickle.loads(pickle.dumps(chain))(np.asfortranarray(image))):
        for part, file in zip(parts_of(result), files, strict=True):
            assert_array_equal(part, np.load(tmp_path / file), strict=True)


@each_step
def test_an_absurd_number_is_taken_or_refused_by_name(name: str) -> None:
    image, arguments = sample(name)
    step = getattr(op, name)
    for key, parameter in inspect.signature(step).parameters.items():
        if "Operand" not in parameter.annotation:
            continue
        for number in (1e300, -1e18, 2**63 - 1, 2**32 + 1, float("nan"), 1e-300, [2**32 + 1] * 5000):
            try:
                results = parts_of(step(**arguments | {key: number})(image))
            except op.Error as error:
                assert str(error).startswith(f"{name}: "), (key, number)
            else:
                assert sum(part.numpy().nbytes for part in results) < 1 << 20, (key, number)


def test_a_chain_has_a_limit() -> None:
    chain = op.parse(" | ".join(["copy"] * 50000))
    longest = chain | chain
    with pytest.raises(op.Error, match="at most 100000 steps"):
        longest | op.copy()


def test_a_resize_is_refused_before_its_weights_are_made() -> None:
    with pytest.raises(op.Error, match="over the limit of 268435456 weights"):
        op.resize(2**29, 1, interpolation="cubic")(np.zeros((4, 4), np.uint8))
