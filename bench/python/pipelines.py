"""The reference pipelines from Python, beside eager PyTorch with torchvision, and torch.compile.

Each rival's result is checked against ours before it is timed. Times are microseconds of the GPU's, per frame or, for
letterbox and energy, per call.
"""

import argparse
import statistics
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torchvision.transforms.v2 import functional as vision

import onepass as op

MEAN, STDDEV = [123.675, 116.28, 103.53], [58.395, 57.12, 57.375]
FRAMES = 16


class Pipeline(NamedTuple):
    ours: Callable[[], Any]
    rival: Callable[..., Any]
    inputs: tuple[Any, ...]
    tolerance: float
    """For the mean difference, relative to the mean magnitude."""
    frames: int = 1


def frames(*shape: int) -> Any:
    return torch.randint(0, 256, shape, dtype=torch.uint8, device="cuda")


def gray(packed: Any) -> Any:
    return (packed[..., 0] * 0.299 + packed[..., 1] * 0.587 + packed[..., 2] * 0.114).round()


def letterbox() -> Pipeline:
    chain = op.letterbox(640, 640) | op.convert("f32") | op.normalize(MEAN, STDDEV) | op.planar()

    def rival(video: Any) -> Any:
        small = vision.resize(video.permute(0, 3, 1, 2), [360, 640], antialias=False)
        return vision.normalize(vision.pad(small, [0, 140], fill=114).float(), MEAN, STDDEV).contiguous()

    video = frames(2 * FRAMES, 1080, 1920, 3)
    return Pipeline(lambda: chain(video), rival, (video,), 1e-3)


def tone() -> Pipeline:
    rows = [[10, 12, 8], [5, 6, 7], [3, 2, 1], [2, 3, 2]]
    offset, gain, lift, divisor = (torch.tensor(row, dtype=torch.uint8, device="cuda") for row in rows)
    chain = op.subtract(offset) | op.multiply(gain, scale=2) | op.add(lift) | op.divide(divisor)

    def rival(images: Any) -> Any:
        scaled = ((images.float() - offset).clamp(min=0) * gain / 4).round().clamp(max=255)
        return ((scaled + lift).clamp(max=255) / divisor).round().to(torch.uint8)

    images = frames(FRAMES, 2160, 3840, 3)
    return Pipeline(lambda: chain(images), rival, (images,), 1e-6, FRAMES)


def thumbnail() -> Pipeline:
    """With an antialiased cubic filter, since torchvision has no Lanczos on a GPU."""
    chain = op.resize(1280, 720, interpolation="cubic", antialias=True) | op.gray()
    chain |= op.threshold(128, "less") | op.sharpen()
    weights = torch.full((1, 1, 3, 3), -1 / 8, device="cuda")
    weights[0, 0, 1, 1] = 2

    def rival(images: Any) -> Any:
        small = vision.resize(images.permute(0, 3, 1, 2), [720, 1280], vision.InterpolationMode.BICUBIC)
        padded = vision.pad(gray(small.permute(0, 2, 3, 1)).clamp(min=128)[:, None], [1], padding_mode="edge")
        return torch.conv2d(padded, weights).round().clamp(0, 255).to(torch.uint8)

    images = frames(FRAMES, 2160, 3840, 3)
    return Pipeline(lambda: chain(images), rival, (images,), 1e-2, FRAMES)


def edges() -> Pipeline:
    chain = op.gray() | op.gaussian(1.1, size=5) | op.gradient_magnitude(norm="l1") | op.compare(100, "greater")
    across = torch.tensor([[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]], device="cuda")
    sobel = torch.stack([across, across.T])[:, None]

    def rival(images: Any) -> Any:
        smooth = vision.gaussian_blur(gray(images)[:, None], [5, 5], [1.1, 1.1]).round()
        slopes = torch.conv2d(vision.pad(smooth, [1], padding_mode="edge"), sobel)
        return (slopes.abs().sum(1) > 100).to(torch.uint8) * 255

    images = frames(FRAMES, 2160, 3840, 3)
    # torchvision's blur mirrors the border, and a sum that rounds the other way flips a pixel of the mask.
    return Pipeline(lambda: chain(images), rival, (images,), 3e-2, FRAMES)


def inspect() -> Pipeline:
    first, second = frames(FRAMES, 2160, 3840, 3), frames(FRAMES, 2160, 3840, 3)

    def ours() -> Any:
        change = first | op.abs_diff(second) | op.gray()
        results: Any = op.run(change | op.min_max_index(), change | op.mean_stddev())
        return results[1].stddev

    def rival(first: Any, second: Any) -> Any:
        change = gray((first.short() - second).abs()).flatten(1)
        return *torch.std_mean(change, 1, correction=0), *change.min(1), *change.max(1)

    return Pipeline(ours, rival, (first, second), 1e-4, FRAMES)


def energy() -> Pipeline:
    a, b, c = torch.rand(3, 1 << 26, device="cuda")
    chain = op.multiply(b) | op.add(c) | op.square() | op.sum()
    return Pipeline(lambda: chain(a), lambda a, b, c: (a * b + c).square().sum(), (a, b, c), 1e-4)


PIPELINES = {each.__name__: each for each in (letterbox, tone, thumbnail, edges, inspect, energy)}


def device_time(call: Callable[[], Any], calls: int = 4) -> float:
    times = []
    for _ in range(11):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        call()
        start.record()
        for _ in range(calls):
            call()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)) * 1000 / calls)
    return statistics.median(times)


def compare(name: str, compiles: bool) -> None:
    pipeline = PIPELINES[name]()
    expected = torch.from_dlpack(pipeline.ours()).flatten().float()

    def checked_time(rival: Callable[..., Any]) -> float:
        result = rival(*pipeline.inputs)
        actual = (result[0] if isinstance(result, tuple) else result).flatten().float()
        error = ((actual - expected).abs().mean() / expected.abs().mean()).item()
        if not error <= pipeline.tolerance:
            raise SystemExit(f"{name}: the rival's result differs by {error:.2g}")
        return device_time(lambda: rival(*pipeline.inputs))

    rivals = [pipeline.rival, torch.compile(pipeline.rival)] if compiles else [pipeline.rival]
    times = [device_time(pipeline.ours), *map(checked_time, rivals)]
    print(f"{name:<12}", *(f"{each / pipeline.frames:14.1f}" for each in times), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PIPELINES))
    parser.add_argument("--no-compile", action="store_true", help="leave out torch.compile, which takes a minute")
    options = parser.parse_args()
    print(f"{'us':<12} {'onepass':>14} {'torchvision':>14} {'' if options.no_compile else 'torch.compile':>14}")
    for name in options.names or PIPELINES:
        compare(name, not options.no_compile)


if __name__ == "__main__":
    main()
