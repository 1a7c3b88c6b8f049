"""Times the sweep's cases through Python and the command, beside C++, and lists those that lose most on the way."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import onepass as op

DTYPES = {"u8": "uint8", "u16": "uint16", "i16": "int16", "f16": "float16", "f32": "float32"}
CALLS = 16


def median_us(work: Callable[[], Any]) -> float:
    work()
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1e6)
    return statistics.median(times)


def noise_for(case: dict[str, Any]) -> np.ndarray[Any, Any]:
    dtype = np.dtype(DTYPES[case["type"]])
    random = np.random.default_rng(1)
    if dtype.kind == "f":
        return np.asarray(random.random(case["shape"]), dtype)
    return np.asarray(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max + 1, case["shape"]), dtype)


def through_python(steps: str, image: np.ndarray[Any, Any], device: str) -> float:
    stream = op.Stream(device)
    chain = op.parse(steps)
    uploaded = op.asarray(image).to(stream.device)

    def calls() -> None:
        for _ in range(CALLS):
            chain(uploaded, stream=stream)
        stream.wait()

    return median_us(calls) / CALLS


def through_command(command: Path, steps: str, image: np.ndarray[Any, Any], device: str) -> float:
    """The whole process, with its files."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/in.npy", image)
        words = [str(command), "run", steps, f"{folder}/in.npy", "-o", f"{folder}/out.npy", "--device", device]
        return median_us(lambda: subprocess.run(words, check=True, capture_output=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="cases, with * for any text")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the folder of onepass-bench and onepass")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--variant", default="vga", choices=["64", "vga", "4k", "16k"])
    parser.add_argument("--worst", type=int, default=12, help="rows in each table")
    options = parser.parse_args()
    build = options.build.resolve()

    sweep = [str(build / "onepass-bench"), "--sweep", "--json", "--no-peers", "--variants", options.variant]
    rows = []
    for case in json.loads(subprocess.check_output([*sweep, "--device", options.device, *options.names])):
        if case["variant"] == options.variant and case["noise"] and "@" not in case["steps"]:
            image = noise_for(case)
            case["Python"] = through_python(case["steps"], image, options.device)
            case["the command"] = through_command(build / "onepass", case["steps"], image, options.device)
            rows.append(case)
    for way in ("Python", "the command"):
        extras = sorted(((row[way] - row["us"], row["name"], row["us"]) for row in rows), reverse=True)
        print(f"{way} adds a median of {statistics.median(each[0] for each in extras):.0f} us to {len(rows)} cases")
        for extra, name, us in extras[: options.worst]:
            print(f"{extra:10.0f}  {name:<28} C++ takes {us:.1f}")


if __name__ == "__main__":
    main()
