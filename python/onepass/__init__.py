"""Fused image and signal pipelines for the GPU and the CPU.

to_tensor = onepass.letterbox(640, 640) | onepass.convert("f32") | onepass.planar()
tensor = torch.from_dlpack(to_tensor(frames))
"""

from onepass import _core
from onepass import _methods as _methods
from onepass._core import Array as Array
from onepass._core import Chain as Chain
from onepass._core import Error as Error
from onepass._core import Expr as Expr
from onepass._core import Stream as Stream
from onepass._core import SyntaxError as SyntaxError
from onepass._core import asarray as asarray
from onepass._core import encode as encode
from onepass._core import explain as explain
from onepass._core import run as run
from onepass._core import trim as trim
from onepass._core import zeros as zeros
from onepass._files import read as read
from onepass._files import read_frames as read_frames
from onepass._files import read_on_gpu as read_on_gpu
from onepass._files import write as write
from onepass._functions import DeviceInfo as DeviceInfo
from onepass._functions import devices as devices
from onepass._functions import parse as parse
from onepass.steps import *  # noqa: F403

__version__ = _core.version
