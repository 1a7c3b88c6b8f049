"""What the extension module leaves to Python: other libraries' streams and types, and results with parts."""

import collections
import functools
import numbers
import sys
from collections.abc import Sequence
from typing import Any, Protocol, SupportsFloat, TypeAlias

from onepass import _core


class _SpeaksDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class _SpeaksNumPy(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


class _DType(Protocol):
    @property
    def itemsize(self) -> int: ...


ArrayLike: TypeAlias = _SpeaksDLPack | _SpeaksNumPy
Numbers: TypeAlias = SupportsFloat | complex | Sequence[SupportsFloat] | Sequence[Sequence[SupportsFloat]]
Operand: TypeAlias = Numbers | ArrayLike | _core.Expr
ElementType: TypeAlias = _DType | type

NUMPY_NAMES = {
    "u8": "uint8",
    "i8": "int8",
    "u16": "uint16",
    "i16": "int16",
    "u32": "uint32",
    "i32": "int32",
    "i64": "int64",
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
}
_OTHER_WORDS = {theirs: ours for ours, theirs in NUMPY_NAMES.items()} | {"True": "true", "False": "false"}


def as_word(choice: object) -> str:
    """The text form of a flag, or of another library's element type."""
    name = choice.__name__ if isinstance(choice, type) else str(choice).removeprefix("torch.")
    return _OTHER_WORDS.get(name, name)


def is_complex_number(value: object) -> bool:
    return isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real)


class _Torch:
    is_torch = True

    def current_handle(self, device: int) -> int:
        return int(sys.modules["torch"].cuda.current_stream(device).cuda_stream)

    def allocate(self, size: int, device: int) -> tuple[int, object]:
        torch = sys.modules["torch"]
        memory = torch.empty(size, dtype=torch.uint8, device=torch.device("cuda", device))
        return memory.data_ptr(), memory


class _CuPy:
    is_torch = False

    def current_handle(self, device: int) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(device).ptr)

    def allocate(self, size: int, device: int) -> tuple[int, object]:
        cuda = sys.modules["cupy"].cuda
        if cuda.runtime.getDevice() != device:
            with cuda.Device(device):
                return self.allocate(size, device)
        memory = cuda.alloc(size)
        return memory.ptr, memory


Library: TypeAlias = _Torch | _CuPy
_LIBRARIES: dict[tuple[str, str], Library] = {("torch", "Tensor"): _Torch(), ("cupy", "ndarray"): _CuPy()}


def library_of(kind: type) -> Library | None:
    if issubclass(kind, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        raise _core.Error("DLPack would drop the array's mask; pass array.filled(value), or array.data and a mask")
    for (module, name), library in _LIBRARIES.items():
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return library
    return None


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if type(handle) is not int or handle < 0:
        raise TypeError(f"expected a stream of onepass, PyTorch or CuPy, or a handle; got {stream!r}")
    return handle


def stream_owner(handle: int, device: int) -> object:
    """What keeps the stream with this handle alive, if it is the current one of PyTorch or CuPy."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    streams = [torch.cuda.current_stream(device)] if torch and torch.cuda.is_initialized() else []
    if cupy:
        streams.append(cupy.cuda.get_current_stream(device))
    # The per-thread default stream has one handle for all threads.
    return next((stream for stream in streams if handle > 2 and stream_handle(stream) == handle), None)


@functools.cache
def _parts_type(names: tuple[str, ...]) -> Any:
    def reduce(self: Any) -> tuple[Any, ...]:
        return make_parts, (names, tuple(self))

    fields = collections.namedtuple("fields", names)  # type: ignore[misc]
    return type("Parts", (fields,), {"__slots__": (), "__reduce__": reduce})


def make_parts(names: Sequence[str], values: Sequence[Any]) -> Any:
    """A named tuple that pickles."""
    return _parts_type(tuple(names))(*values)
