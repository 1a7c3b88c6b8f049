"""Chains on a Dask cluster: over files, over batches, and over an image in tiles.

Each function only builds Dask's graph. Its tasks take and give NumPy arrays, and compute on the worker's `device`.
"""

import functools
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import dask.array
import dask.bag
import numpy as np
from dask.delayed import delayed

from onepass import _core, _files, _support
from onepass._core import Chain, Error


def _on_host(result: Any) -> Any:
    if isinstance(result, _core.Array):
        return result.numpy()
    return _support.make_parts(result._fields, [part.numpy() for part in result])


def _run(chain: Chain, axes: str, device: str, block: Any) -> Any:
    return _on_host(chain(_core.asarray(np.asarray(block, block.dtype.newbyteorder("=")), axes=axes).to(device)))


def _stand_in(array: Any, axes: str | None, shape: tuple[int, ...] | None = None) -> _core.Array:
    """An array of the same shape that takes no memory, to build expressions on."""
    shape = shape or array.shape
    if any(math.isnan(extent) for extent in shape):
        raise Error("the array's chunk sizes are unknown; call compute_chunk_sizes() first")
    return _core.asarray(np.broadcast_to(np.zeros((), array.dtype.newbyteorder("=")), shape), axes=axes)


def _run_on_file(chain: Chain, device: str, paths: tuple[str, str | None]) -> Any:
    source, target = paths
    image = _files.read(source, device=device)
    try:
        result = chain(image)
    except Error as error:
        raise Error(f"{source}: {error}") from None
    if target is None:
        return _on_host(result)
    if not isinstance(result, _core.Array):
        raise Error(f"the result has the parts {', '.join(result._fields)}, so leave out output to get them")
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    _files.write(target, result)
    return target


def map_files(
    chain: Chain,
    paths: Iterable[_files.FilePath],
    output: _files.FilePath | None = None,
    *,
    format: str | None = None,
    device: str = "cpu",
    files_per_task: int = 16,
) -> Any:
    """A bag of each file's result; or, with an `output` folder, of the paths that the results are written to.

    A result takes its input's name, with the extension `format` if that is given. Every worker must see the paths.
    """
    if isinstance(paths, str):
        raise TypeError("expected a list of paths, got one")
    sources = [os.path.abspath(path) for path in paths]
    targets: list[str | None] = [None] * len(sources)
    written: dict[str, str] = {}
    for k, source in enumerate(sources if output is not None else []):
        name = Path(source) if format is None else Path(source).with_suffix(f".{format.lstrip('.')}")
        targets[k] = target = os.path.abspath(os.path.join(output or "", name.name))
        if target in written:
            raise Error(f"{written[target]} and {source} would both be written to {target}")
        if os.path.realpath(target) == os.path.realpath(source):
            raise Error(f"{source} would be overwritten; choose another folder")
        written[target] = source
    tasks = dask.bag.from_sequence(list(zip(sources, targets, strict=True)), partition_size=files_per_task)
    return tasks.map(functools.partial(_run_on_file, chain, device))


def map_batches(chain: Chain, array: Any, *, axes: str | None = None, device: str = "cpu") -> Any:
    """Runs the chain on each chunk of items of a Dask array. Gives a Dask array, or a named tuple of them."""
    axes = _stand_in(array, axes).axes
    if not axes.startswith("n"):
        raise Error(f"expected a batch, got the axes '{axes}'; name them, as in axes='nhw'")
    array = array.rechunk(dict.fromkeys(range(1, array.ndim), -1))
    exprs = {count: _stand_in(array, axes, (count, *array.shape[1:])) | chain for count in set(array.chunks[0])}
    work = delayed(functools.partial(_run, chain, axes, device), pure=True)
    results = [work(block) for block in array.to_delayed().ravel()]

    def gathered(part: str | None) -> Any:
        blocks = []
        for result, count in zip(results, array.chunks[0], strict=True):
            expr = exprs[count].part(part) if part else exprs[count]
            if not expr.axes.startswith("n") or expr.shape[0] != count:
                raise Error(f"'{chain}' does not give a result for each item, so it cannot run on chunks of them")
            blocks.append(dask.array.from_delayed(getattr(result, part) if part else result, expr.shape, expr.dtype))
        return dask.array.concatenate(blocks)

    parts = exprs[array.chunks[0][0]].parts
    return _support.make_parts(parts, [gathered(part) for part in parts]) if len(parts) > 1 else gathered(None)


def map_tiles(chain: Chain, array: Any, *, axes: str | None = None, device: str = "cpu") -> Any:
    """Runs the chain on each chunk of an image, with as much overlap as its steps need to give the whole's result.

    Raises an error that names the step if there is one that no overlap is enough for.
    """
    whole = _stand_in(array, axes)
    reach = dict(zip("wh", _core.tile_overlap(whole, chain), strict=True))
    result = whole | chain
    extents = dict(zip(whole.axes, whole.shape, strict=True))
    cut = {axis for axis in "wh" if axis in extents and reach[axis] < extents[axis]}

    def depth(names: str) -> dict[int, int]:
        return {k: reach[axis] if axis in cut else 0 for k, axis in enumerate(names)}

    array = array.rechunk({k: -1 for k, axis in enumerate(whole.axes) if axis not in cut and axis != "n"})
    tiles = dask.array.overlap.overlap(array, depth(whole.axes), boundary="none")
    work = functools.partial(_run, chain, whole.axes, device)

    def mapped(function: Any, expr: _core.Expr) -> Any:
        channels = {"c": expr.shape[expr.axes.index("c")]} if "c" in expr.axes else {}
        sizing = {"adjust_chunks" if "c" in whole.axes else "new_axes": channels}
        meta = np.empty((0,) * len(expr.axes), expr.dtype)
        blocks = dask.array.blockwise(function, expr.axes, tiles, whole.axes, concatenate=True, meta=meta, **sizing)
        return dask.array.overlap.trim_internal(blocks, depth(expr.axes), boundary="none")

    if len(result.parts) <= 1:
        return mapped(work, result)
    parts = [mapped(functools.partial(_part_of, work, name), result.part(name)) for name in result.parts]
    return _support.make_parts(result.parts, parts)


def _part_of(work: Any, name: str, block: Any) -> Any:
    return getattr(work(block), name)
