"""Arrays in and out, their lifetimes, and waiting."""

import asyncio
import gc
import multiprocessing
import pickle
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import onepass as op


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "f4", "f8", "c8", "c16"])
def test_nothing_is_copied(dtype: str) -> None:
    source = np.arange(60).reshape(4, 5, 3).astype(dtype)[::-1, 1::2]
    array = op.asarray(source)
    assert (array.shape, array.axes, array.dtype) == ((4, 2, 3), "hwc", source.dtype)
    assert np.from_dlpack(array).__array_interface__ == source.__array_interface__
    assert_array_equal(op.copy()(array), source, strict=True)
    assert_array_equal(pickle.loads(pickle.dumps(array)), source, strict=True)


@pytest.mark.parametrize(
    "view",
    [
        lambda a: a[3:40, 5:50],
        lambda a: a[::-2, ::3, ::-1],
        lambda a: a.transpose(1, 0, 2),
        lambda a: a[:1, :, 1:2],
        lambda a: np.asfortranarray(a),
        lambda a: np.broadcast_to(a[:1], (2, *a.shape)),
    ],
)
def test_any_strides(photo: np.ndarray, view: object) -> None:
    chain = op.gaussian(1.0) | op.add(3)
    expected = chain(np.ascontiguousarray(view(photo))).numpy()
    assert_array_equal(chain(view(photo)), expected, strict=True)
    if (out := view(photo.copy())).flags.writeable:
        chain(out, out=out)
        assert_array_equal(out, expected)


def test_axes_order_and_alpha(photo: np.ndarray) -> None:
    gray = op.gray()(photo).numpy()
    planes = photo.transpose(2, 0, 1)
    assert_array_equal(op.gray()(planes, axes="chw"), gray)
    assert_array_equal(op.gray()(op.asarray(photo[..., ::-1], order="bgr")), gray)
    assert_array_equal(op.planar()(photo), planes)
    assert_array_equal(
        op.transpose()(op.planar()(photo), axes="nhw", out=np.zeros((3, 64, 45), np.uint8))[-1].numpy().squeeze(),
        planes[2].T,
    )
    assert op.add(1)(op.asarray(np.zeros((1, 1, 4), np.uint8), keep_alpha=True)).tolist() == [[[1, 1, 1, 0]]]
    assert op.copy()(np.zeros((0, 4))).shape == (0, 4)
    assert op.copy()(np.array([True, False])).tolist() == [1, 0]
    assert op.zeros((2, 3, 4), np.float16, axes="chw").view(1, 0, 3, 2).shape == (2, 2, 3)


def test_read_only_stays_read_only() -> None:
    assert not np.from_dlpack(op.asarray(np.broadcast_to(1, 3))).flags.writeable
    assert np.from_dlpack(op.asarray(np.broadcast_to(1, 3)), copy=True).flags.writeable


@pytest.mark.parametrize("chain", [op.resize(9, 7, interpolation="lanczos"), op.flip(), op.fill(3), op.equalize()])
def test_repeated_calls_use_their_own_arrays_and_keep_none(chain: op.Chain, photo: np.ndarray) -> None:
    for k in range(1, 9):
        image = photo[k // 6 :] // k
        alive = weakref.ref(image)
        expected = op.run(image | chain).numpy()
        assert_array_equal(chain(image), expected)
        out = (image if image.shape == expected.shape else np.empty_like(expected))[:: (-1) ** k]
        chain(image, out=out)
        assert_array_equal(out, expected)
        with pytest.raises(op.Error, match="expected the destination to be"):
            chain(image, out=out[1:])
        del image, out
        assert alive() is None


def test_memory_lives_as_long_as_its_users() -> None:
    source = np.ones(100)
    alive = weakref.ref(source)
    expr = source | op.add(1)
    del source
    assert alive() is not None
    result = op.run(expr).numpy()
    del expr
    assert alive() is None
    for _ in range(3):
        op.add(7)(np.ones(100))
    assert_array_equal(result, 2)


def test_a_stream_keeps_dropped_inputs_until_their_work_is_done() -> None:
    stream = op.Stream("cpu")
    released = threading.Semaphore(0)
    results = []
    for k in range(8):
        source = np.full((700, 700), k, np.float32)
        weakref.finalize(source, released.release)
        results.append(op.box(5)(source, stream=stream))
    del source
    gc.collect()
    for k, result in enumerate(results):
        assert_array_equal(result, k)
        assert released.acquire(timeout=60)


def test_the_gil_is_released() -> None:
    # With no forced switches, the other thread runs only if the call lets go.
    image, chain, progress = np.zeros((1500, 1500), np.float32), op.median(5), []
    go = threading.Event()
    thread = threading.Thread(target=lambda: (go.wait(), progress.append(1)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        for _ in range(100):
            if not progress:
                chain(image)
        assert progress
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_await(photo: np.ndarray) -> None:
    async def main() -> list:
        streams = [op.Stream("cpu") for _ in range(3)]
        out = np.zeros_like(photo)
        op.copy()(photo, out=out, stream=streams[0])
        await streams[0]
        assert_array_equal(out, photo)
        cancelled = asyncio.ensure_future(streams[1].done())
        await asyncio.sleep(0)
        cancelled.cancel()
        return await asyncio.gather(*(op.sum()(photo[k], stream=stream) for k, stream in enumerate(streams)))

    assert [each.item() for each in asyncio.run(main())] == photo.sum((1, 2))[:3].tolist()


def test_exit_with_work_in_flight() -> None:
    script = "import onepass as op, numpy as np\ns = op.Stream('cpu')\n"
    script += "kept = [op.median(5)(np.zeros((400, 400), 'f4'), stream=s) for _ in range(30)]"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")


def test_inputs_are_given_back_before_their_library_shuts_down() -> None:
    script = """
import atexit, weakref
import numpy as np, onepass as op
inputs = [np.zeros((100, 100), "f4") for _ in range(30)]
alive = [weakref.ref(each) for each in inputs]
atexit.register(lambda: print(sum(each() is not None for each in alive)))
stream = op.Stream("cpu")
while inputs:
    op.median(5)(inputs.pop(), stream=stream)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "0\n", "")


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_forked_workers() -> None:
    image = np.ones((600, 600), np.uint8)
    chain = op.box(3) | op.sum()
    assert chain(image).item() == image.size
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert [each.item() for each in pool.map_async(chain, [image] * 4).get(120)] == [image.size] * 4


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_worker_has_its_parents_streams() -> None:
    stream = op.Stream("cpu")
    twos = op.add(1)(np.ones((600, 600), np.uint8), stream=stream)

    async def total() -> None:
        assert (await op.sum()(twos, stream=stream)).item() == 2 * 600 * 600

    asyncio.run(total())
    worker = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(total()), daemon=True)
    worker.start()
    worker.join(120)
    assert worker.exitcode == 0


def test_work_goes_on_after_a_kernel_runs_out_of_memory() -> None:
    script = """
import resource, numpy as np, onepass as op, pytest
earlier = op.add(1)(np.zeros((600, 600), np.uint8))
large = np.zeros((8000, 8000), np.uint8)
out = np.zeros(large.shape, np.float32)
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (16 << 20), resource.RLIM_INFINITY))
with pytest.raises(MemoryError):
    op.distance_transform()(large, out=out)
resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
assert op.sum()(earlier).item() == 600 * 600
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_masked_array_is_refused(photo: np.ndarray) -> None:
    with pytest.raises(op.Error, match="mask"):
        op.sum()(np.ma.masked_less(photo, 9))


def test_one_element_is_a_number() -> None:
    peak = op.max_index()(np.float32([[1, 2.5]]))
    assert (float(peak.value), int(peak.x)) == (2.5, 1)


def test_an_image_shows_in_a_notebook(photo: np.ndarray) -> None:
    assert_array_equal(op.read(op.planar()(photo)._repr_png_()), photo)
    assert op.read(op.asarray(np.float32([[-1, 0, 4]]))._repr_png_()).tolist() == [[0, 51, 255]]
    assert op.read(op.zeros((100, 4096))._repr_png_()).shape == (25, 1024)
    assert op.zeros((5,))._repr_png_() is None
