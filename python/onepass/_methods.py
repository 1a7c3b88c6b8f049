"""The methods of the extension's classes that are off the hot path. `_core.pyi` declares them."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import operator
from collections.abc import Callable, Generator
from typing import Any

from onepass import _core, _support, steps
from onepass._core import Array, Chain, Expr, Stream


def _extends(target: type) -> Callable[[type], None]:
    def copy_methods(methods: type) -> None:
        for name, method in vars(methods).items():
            if callable(method) or isinstance(method, property):
                setattr(target, name, method)

    return copy_methods


def _operator(step: str, **fixed: str) -> Callable[[Expr, Any], Expr]:
    return lambda self, other: self | getattr(steps, step)(other, **fixed)


def _unary(step: str) -> Callable[[Expr], Expr]:
    return lambda self: self | getattr(steps, step)()


@_extends(Expr)
class _Expr:
    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("multiply")
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract_from")
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide_into")
    __and__ = __rand__ = _operator("bit_and")
    __xor__ = __rxor__ = _operator("bit_xor")
    __pow__, __matmul__ = _operator("pow"), _operator("matmul")
    __neg__, __abs__, __invert__ = _unary("negate"), _unary("abs"), _unary("bit_not")
    __lt__, __le__ = _operator("compare", when="less"), _operator("compare", when="less_equal")
    __gt__, __ge__ = _operator("compare", when="greater"), _operator("compare", when="greater_equal")

    def __rmatmul__(self: Any, other: Any) -> Any:
        return _core.asarray(other) @ self

    def __bool__(self: Any) -> bool:
        if not isinstance(self, Array):
            raise TypeError("an expression has no truth value until onepass.run computes it")
        return bool(self.numpy())

    def __getattr__(self: Any, name: str) -> Any:
        if name not in self.parts:
            raise AttributeError(f"{self!r} has no attribute or part named {name!r}")
        return self.part(name)

    def __reduce_ex__(self: Any, protocol: Any) -> Any:
        if not isinstance(self, Array):
            raise TypeError("an expression cannot be pickled; compute it with onepass.run first")
        return _new_array, (), self.__getstate__()

    @property
    def dtype(self: Any) -> Any:
        """NumPy's type for the elements. For bf16, import ml_dtypes first."""
        import numpy

        real = numpy.dtype(_support.NUMPY_NAMES[self.type])
        return numpy.result_type(real, numpy.complex64) if self.is_complex else real


def _new_array() -> Array:
    return Array.__new__(Array)


@_extends(Array)
class _Array:
    def numpy(self: Any) -> Any:
        """Waits for the array. On the CPU the result shares its memory; from a GPU it is a copy."""
        import numpy

        if self.type == "bf16":
            raise _core.Error("NumPy has no bf16; convert to f32 first")
        return numpy.from_dlpack(self.to("cpu"))

    def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        if copy is False and self.device != "cpu":
            raise ValueError(f"an array on {self.device} cannot reach NumPy without a copy")
        return numpy.array(self.numpy(), dtype=dtype, copy=copy)

    def tolist(self: Any) -> Any:
        return self.numpy().tolist()

    def item(self: Any) -> Any:
        """The only element, as a Python number."""
        return self.numpy().item()

    def __float__(self: Any) -> float:
        return float(self.item())

    def __int__(self: Any) -> int:
        return int(self.item())

    def __getitem__(self: Any, index: int) -> Any:
        """An item of a batch, in the same memory."""
        if not self.axes.startswith("n"):
            raise TypeError("only a batch has items; use view(), or index numpy()")
        return self._item(range(self.shape[0])[operator.index(index)])

    def __await__(self: Any) -> Generator[Any, None, Any]:
        yield from _core.after_writes(self).__await__()
        return self

    def _repr_png_(self: Any) -> bytes | None:
        """For notebooks. Types other than u8 are stretched from their least value to their greatest."""
        longest_side = 1024
        extents = dict(zip(self.axes, self.shape, strict=True))
        if "h" not in extents or "n" in extents or self.is_complex or 0 in self.shape or extents.get("c", 1) > 4:
            return None
        shown = self if self.type == "u8" else self | steps.convert("f64" if self.type == "f64" else "f32")
        if self.type != "u8":
            extremes: Any = _core.run(shown | steps.min_max_index())
            low, high = float(extremes.min.numpy().min()), float(extremes.max.numpy().max())
            if math.isfinite(high - low) and high > low:
                shown = (shown - low) * (255 / (high - low))
        if (factor := longest_side / max(extents["w"], extents["h"])) < 1:
            width, height = (max(1, round(extents[axis] * factor)) for axis in "wh")
            shown = shown | steps.resize(width=width, height=height, interpolation="area")
        return _core.encode(_core.run(shown | steps.convert("u8")), "png")


def _chain_of(descriptions: list[tuple[str, dict[str, Any]]]) -> Chain:
    return functools.reduce(operator.or_, itertools.starmap(_core.step, descriptions), Chain())


@_extends(Chain)
class _Chain:
    def __repr__(self) -> str:
        return f"onepass.parse({str(self)!r})" if str(self) else "onepass.Chain()"

    def __eq__(self: Any, other: object) -> Any:
        """Arrays among the arguments are compared by identity."""
        return self.steps == other.steps if isinstance(other, Chain) else NotImplemented

    def __hash__(self: Any) -> int:
        return hash(tuple(name for name, _ in self.steps))

    def __reduce__(self: Any) -> Any:
        return _chain_of, (self.steps,)


@_extends(Stream)
class _Stream:
    async def done(self: Any) -> None:
        """Waits for the work given so far, without blocking the event loop. Cancelling leaves the work running."""
        import asyncio

        loop = asyncio.get_running_loop()
        finished = loop.create_future()

        def settle(failure: str | None) -> None:
            if not finished.done():
                finished.set_result(failure)

        def notify(failure: str | None) -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(settle, failure)

        self._when_done(notify)
        if (failure := await finished) is not None:
            raise _core.Error(failure)

    def __await__(self: Any) -> Any:
        return self.done().__await__()

    def __cuda_stream__(self: Any) -> tuple[int, int]:
        if self.device == "cpu":
            raise TypeError("a stream on the CPU is not a CUDA stream")
        return 0, self.handle

    def __repr__(self: Any) -> str:
        return f"<onepass.Stream on {self.device}>"


# NumPy and CuPy then leave `array | chain` and `array + expr` to the right-hand side.
Chain.__array_priority__ = Expr.__array_priority__ = 1000
for _class in (Array, Chain, Expr, Stream, _core.Error, _core.SyntaxError):
    _class.__module__ = "onepass"
