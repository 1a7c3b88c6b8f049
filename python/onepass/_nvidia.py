"""Helps NVIDIA's wheels, which the library opens by name from beside the package."""

import ctypes
from pathlib import Path


def preload_nvrtc_builtins() -> None:
    """NVRTC 13.0 opens these by name too, but has no search path of its own by which to find them."""
    for path in Path(__file__).parent.parent.glob("nvidia/*/lib/libnvrtc-builtins.so.*"):
        ctypes.CDLL(str(path))
