"""The host's time for one call of a four-step chain on a GPU, in microseconds, for each library that is installed."""

import importlib.util
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import onepass as op


def host_time(call: Callable[[], Any]) -> float:
    calls = 200  # few enough not to fill the GPU's queue
    times = []
    for _ in range(21):
        call().numpy()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        times.append((time.perf_counter() - start) * 1e6 / calls)
    return statistics.median(times)


def uploaders() -> Iterator[tuple[str, Callable[[Any], Any]]]:
    yield "onepass", lambda array: op.asarray(array).to("cuda")
    if importlib.util.find_spec("torch"):
        import torch

        yield "PyTorch", lambda array: torch.from_numpy(array).cuda()
    if importlib.util.find_spec("cupy"):
        import cupy

        yield "CuPy", cupy.asarray
    if importlib.util.find_spec("jax"):
        import jax

        yield "JAX", jax.numpy.asarray


def report(library: str, upload: Callable[[Any], Any]) -> None:
    chain = op.subtract(10) | op.multiply(5, scale=2) | op.add(3) | op.divide(2)
    image, out = (upload(np.zeros((64, 64, 3), np.uint8)) for _ in range(2))
    into = "" if library == "JAX" else f"{host_time(lambda: chain(image, out=out)):10.1f}"
    print(f"{library:<10} {host_time(lambda: chain(image)):10.1f} {into}")


if __name__ == "__main__":
    print(f"{'input':<10} {'new result':>10} {'out=':>10}")
    for name, uploader in uploaders():
        report(name, uploader)
