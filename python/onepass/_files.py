"""Pictures, NPY files and raw video frames."""

import os
from collections.abc import Iterable, Iterator
from typing import BinaryIO, TypeAlias

from onepass import _core
from onepass._support import ArrayLike

FilePath: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = FilePath | bytes | bytearray | memoryview | BinaryIO


def _encoded_path(path: FilePath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"the path {path!r} holds a null character")
    return encoded


def _content_or_path(source: Source) -> tuple[bytes, bool]:
    if isinstance(source, str | os.PathLike):
        return _encoded_path(source), True
    return bytes(source.read() if hasattr(source, "read") else memoryview(source)), False


def read(
    source: Source, *, device: str = "cpu", max_pixels: int = _core.max_pixels, draft: tuple[int, int] = (0, 0)
) -> _core.Array:
    """A JPEG, PNG, TIFF or NPY file, from its path, its bytes or an open file: upright, and at its stored depth.

    With a `draft` width and height, a JPEG is decoded at the smallest of 1/8, 1/4, 1/2 or full size that is that large.
    """
    return _core.read(*_content_or_path(source), device, max_pixels, draft)


def read_on_gpu(
    sources: Iterable[Source], *, device: str = "cuda", max_pixels: int = _core.max_pixels, trusted: bool = False
) -> list[_core.Array]:
    """Like `read` for each, with baseline JPEGs decoded together by nvJPEG.

    nvJPEG makes pixels up for most damage inside a file, so the CPU checks the coded data unless it is `trusted`.
    """
    if isinstance(sources, str | bytes):
        raise TypeError("expected a list of files, got one")
    given = [_content_or_path(source) for source in sources]
    kinds = {is_path for _, is_path in given}
    if len(kinds) > 1:
        raise TypeError("expected only paths or only contents, got both")
    return _core.read_on_gpu([each for each, _ in given], True in kinds, device, max_pixels, trusted)


def write(path: FilePath, array: ArrayLike, *, quality: int = _core.quality) -> None:
    """The format comes from the extension. `path` is replaced only once the new file is whole."""
    _core.write(_encoded_path(path), array, quality)


def read_frames(
    file: BinaryIO, pixel_format: str, width: int, height: int, *, device: str = "cpu"
) -> Iterator[_core.Array]:
    """The frames of raw video, such as ffmpeg writes with `-f rawvideo -pix_fmt rgb24`."""
    size = _core.frame_bytes(pixel_format, width, height)
    while frame := file.read(size):
        while len(frame) < size:  # an unbuffered pipe gives what it has
            if not (more := file.read(size - len(frame))):
                raise _core.Error(f"the input ends {len(frame)} bytes into a frame of {size}")
            frame += more
        yield _core.frame(frame, pixel_format, width, height, device)
