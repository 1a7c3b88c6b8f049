import json
import subprocess
import sys

import numpy as np
import pytest

import onepass as op


@pytest.fixture
def photo() -> np.ndarray:
    return np.random.default_rng(1).integers(0, 256, (45, 64, 3), np.uint8)


@pytest.fixture
def gpu() -> None:
    if problem := op.devices()[1].problem:
        pytest.skip(problem)


@pytest.fixture(scope="session")
def examples() -> list[tuple[dict, dict, str]]:
    """For each step: its descriptor, values for its required arguments, and the text form with those."""
    made = []
    for step in json.loads(subprocess.check_output([sys.executable, "-m", "onepass", "ops", "--json"])):
        required = [each for each in step["arguments"] if "default" not in each]
        values = {each["name"]: "a" if each.get("text") else each.get("choices", [3])[0] for each in required}
        made.append((step, values, " ".join([step["name"], *(f"{k}={json.dumps(v)}" for k, v in values.items())])))
    return made
