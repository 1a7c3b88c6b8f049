"""PyTorch, CuPy and JAX on a GPU. A long sleep on a stream makes a missing wait show as a wrong result."""

import asyncio
import io
import os
import pickle
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import onepass as op

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
pytestmark = pytest.mark.usefixtures("gpu")
SLEEP_CYCLES = 100_000_000


@pytest.fixture
def torch() -> Any:
    return pytest.importorskip("torch")


@pytest.fixture
def cupy() -> Any:
    return pytest.importorskip("cupy")


def test_our_own_arrays(photo: np.ndarray) -> None:
    chain = op.abs_diff(photo[::-1]) | op.filter(np.eye(3) / 4)
    result = chain(op.asarray(photo[:, ::-1]).to("cuda"), stream=op.Stream("cuda"))
    assert result.device == pickle.loads(pickle.dumps(result)).device == "cuda:0"

    async def awaited() -> op.Array:
        return await result

    assert_array_equal(asyncio.run(awaited()), chain(photo[:, ::-1]))


def test_torch_shares_memory_at_any_strides(torch: Any, photo: np.ndarray) -> None:
    for device in ("cuda", "cpu"):
        tensor = torch.from_numpy(photo).to(device).permute(2, 0, 1)[:, ::2, 1:]
        shared = torch.from_dlpack(op.asarray(tensor, axes="chw"))
        assert (shared.data_ptr(), shared.stride(), shared.device) == (
            tensor.data_ptr(),
            tensor.stride(),
            tensor.device,
        )
        result = torch.from_dlpack(op.convert(torch.bfloat16)(tensor, axes="chw"))
        assert torch.equal(result, tensor.to(torch.bfloat16))
        op.add(1)(tensor, axes="chw", out=tensor)
        assert torch.equal(tensor.float(), (result.float() + 1).clamp(max=255))
    images = [torch.from_numpy(photo[k:]).cuda() for k in range(3)]
    assert_array_equal(op.resize(8, 8)(images, stack=True), op.resize(8, 8)([photo[k:] for k in range(3)]))
    with pytest.raises(op.Error, match="detach"):
        op.copy()(torch.ones(3, requires_grad=True))
    with pytest.raises(op.Error, match="resolve_conj"):
        op.copy()(torch.ones(3, dtype=torch.complex64).conj())
    with pytest.raises(op.Error, match="cpu"):
        op.add(torch.ones(3, device="cuda"))(torch.ones(3))


def test_repeated_calls_read_their_own_input(torch: Any, cupy: Any, photo: np.ndarray) -> None:
    for chain in (
        op.resize(9, 7, interpolation="lanczos"),
        op.flip(),
        op.transpose(),
        op.fill(3),
        op.sum(),
    ):
        for upload in (lambda array: torch.from_numpy(array).cuda(), cupy.asarray):
            images = [photo // k for k in range(1, 5)] + [photo[1:]]
            results = [chain(upload(image)) for image in images]
            for image, result in zip(images, results, strict=True):
                assert_array_equal(result, chain(image))


@pytest.mark.parametrize("own_stream", [False, True])
def test_torchs_current_stream(torch: Any, own_stream: bool) -> None:
    stream = op.Stream("cuda") if own_stream else None
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros(1 << 20, device="cuda")
        expr = tensor | op.add(1)
        for value in (1.0, 2.0, 3.0):
            torch.cuda._sleep(SLEEP_CYCLES)
            tensor.fill_(value)
            result = torch.from_dlpack(op.run(expr, stream=stream))
            tensor.fill_(-1)
            assert result.sum().item() == (value + 1) * (1 << 20)


def test_a_result_outlives_its_consumers_work(torch: Any) -> None:
    source = op.zeros((1 << 20,), "f32", device="cuda")
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()) * 2:
        with torch.cuda.stream(stream):
            tensor = torch.from_dlpack(op.add(1)(source))
            torch.cuda._sleep(SLEEP_CYCLES)
            total = tensor.sum()
            del tensor
            others = [op.add(5)(source) for _ in range(4)]
            assert total.item() == 1 << 20
            assert_array_equal(others[0], 5)


def test_inside_torchs_cuda_graph(torch: Any, photo: np.ndarray) -> None:
    tensor = torch.zeros(photo.shape, dtype=torch.uint8, device="cuda")

    def work(image: Any) -> tuple[Any, Any]:
        small = image | op.resize(20, 15, interpolation="lanczos") | op.gray()
        lifted, total = op.run(small - (small | op.min_index()).value, small | op.sum())
        return torch.from_dlpack(lifted), torch.from_dlpack(total) * 2

    work(tensor)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = work(tensor)
    for image in (photo, photo // 2):
        tensor.copy_(torch.from_numpy(image))
        graph.replay()
        for result, expected in zip(results, work(image), strict=True):
            assert torch.equal(result.cpu(), expected)


def test_cupy(cupy: Any, torch: Any, photo: np.ndarray) -> None:
    view = cupy.asarray(photo)[::-1, ::2]
    assert cupy.from_dlpack(op.asarray(view)).data.ptr == view.data.ptr
    assert_array_equal(cupy.from_dlpack(op.run(view | op.gaussian(1))).get(), op.gaussian(1)(photo[::-1, ::2]))
    other = torch.ones(1 << 20, device="cuda")
    for value in (1, 2, 3):
        with cupy.cuda.Stream(non_blocking=True) as stream:
            array = cupy.zeros(1 << 20, "f4")
            with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
                torch.cuda._sleep(SLEEP_CYCLES)
            array.fill(value)
            result = cupy.from_dlpack(op.add(1)(array))
            op.add(array)(other, out=array)
            assert float(result.sum()) == float(array.sum()) == (value + 1) * (1 << 20)


def test_jax(photo: np.ndarray) -> None:
    jnp = pytest.importorskip("jax.numpy")
    image = jnp.asarray(photo)
    result = op.gaussian(1)(image // 2)
    assert result.device == "cuda:0"
    assert_array_equal(jnp.from_dlpack(result), op.gaussian(1)(photo // 2))
    ones = jnp.ones((4096, 4096))
    for _ in range(2):
        assert op.sum()(ones @ ones).item() == 4096**3
    with pytest.raises(op.Error, match="read-only"):
        op.copy()(image, out=image)
    assert jnp.from_dlpack(op.asarray(image)).unsafe_buffer_pointer() == image.unsafe_buffer_pointer()


def test_nvjpeg() -> None:
    y, x = np.mgrid[:120, :170]
    image = Image.fromarray(np.dstack([x, y, (x + y) // 2]).astype(np.uint8))
    files = []
    for orientation, options in enumerate([{"subsampling": k} for k in range(3)] * 2 + [{"progressive": True}, {}], 1):
        image.getexif()[0x0112] = orientation
        image.save(file := io.BytesIO(), "JPEG", exif=image.getexif(), quality=95, **options)
        files.append(file.getvalue())
    for file, picture in zip(files, op.read_on_gpu(files), strict=True):
        # The transforms may each be off by 1, and the colour matrix multiplies that by up to 1.8.
        assert abs(picture.numpy().astype(int) - op.read(file).numpy()).max() <= 4
    for damaged in (files[0][:-300], files[0][:-900] + files[0][-2:]):
        with pytest.raises(op.Error, match="item 1: bad JPEG"):
            op.read_on_gpu([files[1], damaged])
