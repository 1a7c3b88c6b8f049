"""The text form, and the list of devices."""

from collections.abc import Mapping
from typing import NamedTuple

from onepass import _core
from onepass._files import read
from onepass._support import ArrayLike


def parse(text: str, arrays: Mapping[str, ArrayLike] | None = None, *, files: bool = False) -> _core.Chain:
    """Reads `name key=value ... | name ...`.

    `@name` stands for an entry of `arrays`. With `files`, any other is the path of a file to read.
    """

    def find(name: str) -> ArrayLike:
        if arrays is not None and name in arrays:
            return arrays[name]
        if files:
            return read(name)
        raise _core.SyntaxError(f"@{name} is not among the arrays; pass it in arrays, or set files=True to read it")

    return _core.parse(text, find)


class DeviceInfo(NamedTuple):
    name: str
    description: str
    problem: str
    """Why the device cannot be used; empty if it can."""


def devices() -> list[DeviceInfo]:
    """The CPU, then each GPU. Where there is no GPU, an entry for cuda:0 says why."""
    return [DeviceInfo(*each) for each in _core.devices()]
