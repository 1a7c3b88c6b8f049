"""On a local cluster of two worker processes."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import onepass as op

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")
from onepass.dask import map_batches, map_files, map_tiles  # noqa: E402


@pytest.fixture(scope="module", autouse=True)
def cluster() -> Iterator[None]:
    with distributed.Client(n_workers=2, threads_per_worker=1, processes=True, dashboard_address=None):
        yield


@pytest.mark.parametrize(
    "chain",
    [
        op.parse("gray | gaussian sigma=1.1 | gradient_magnitude | compare value=40 when=greater"),
        op.parse("box size=[6,2] border=mirror | median size=5 border=reflect | convert type=f32 | planar"),
        op.parse("dilate size=[1,4] | filter kernel=[[1,-1]] border=constant value=9 | add value=[1,2,3]"),
        op.filter(np.eye(3) / 3) | op.normalize(np.array([1, 2, 3]), 2),
    ],
    ids=str,
)
def test_tiles_give_the_whole_result(photo: np.ndarray, chain: op.Chain) -> None:
    tiled = map_tiles(chain, da.from_array(photo, (14, 31, 2)))
    assert tiled.npartitions >= 6
    assert_array_equal(tiled.compute(), chain(photo).numpy(), strict=True)


def test_an_image_larger_than_memory_is_never_whole() -> None:
    image = da.ones((10**6, 10**6), dtype=np.uint8, chunks=(10**6 // 20, 10**6 // 20))
    assert map_tiles(op.box(3) | op.convert("f32"), image).nbytes == 4 * 10**12


@pytest.mark.parametrize(
    ("chain", "words"),
    [
        (op.gray() | op.resize(9, 9), "resize cannot run in tiles"),
        (op.box(3, border="wrap"), "box cannot run in tiles: a wrap"),
        (op.sharpen() | op.sum(), "sum cannot run in tiles: .* whole image"),
        (op.warp_affine([[1, 0, 1], [0, 1, 0]]), "warp_affine cannot run in tiles"),
        (op.add(np.zeros((45, 64, 3), np.uint8)), "add cannot run in tiles: .* second array"),
    ],
)
def test_what_cannot_be_tiled_is_refused_by_name(photo: np.ndarray, chain: op.Chain, words: str) -> None:
    with pytest.raises(op.Error, match=words):
        map_tiles(chain, da.from_array(photo, 20))


def test_batches(photo: np.ndarray) -> None:
    batch = np.stack([photo // k for k in range(1, 6)])
    chunks = da.from_array(batch, (2, 20, 20, 3))
    chain = op.resize(8, 6) | op.planar()
    assert_array_equal(map_batches(chain, chunks).compute(), chain(batch).numpy(), strict=True)
    assert_array_equal(map_batches(op.max_index(), chunks).value.compute(), batch.max((1, 2)))


def test_files(photo: np.ndarray, tmp_path: Path) -> None:
    paths = [tmp_path / f"{k}.png" for k in range(3)]
    for k, path in enumerate(paths):
        op.write(path, photo[k:])
    assert_array_equal(
        map_files(op.sum(), paths, files_per_task=2).compute(), [photo[k:].sum((0, 1)) for k in range(3)]
    )
    written = map_files(op.transpose(), paths, tmp_path / "out", format="npy").compute()
    assert_array_equal(np.load(written[2]), photo[2:].transpose(1, 0, 2))
    with pytest.raises(op.Error, match="both be written"):
        map_files(op.copy(), [paths[0], tmp_path / "0.jpg"], tmp_path / "out", format="npy")
    with pytest.raises(op.Error, match="overwritten"):
        map_files(op.copy(), paths, tmp_path)


def test_every_step_that_is_accepted_tiles_exactly(photo: np.ndarray, examples: list[tuple[dict, dict, str]]) -> None:
    tiled = set()
    for (step, _, text), image in itertools.product(examples, (photo, photo[..., 0].astype(np.float32))):
        try:
            chain = op.parse(text)
            tiles = map_tiles(chain, da.from_array(image, (23, 33, 3)[: image.ndim]))
        except op.Error:
            continue
        (parts,) = dask.compute(list(tiles) if isinstance(tiles, tuple) else tiles, scheduler="synchronous")
        assert_array_equal(parts, chain(image), err_msg=str(chain))
        tiled.add(step["name"])
    assert {"gaussian", "median", "add", "convert"} <= tiled
