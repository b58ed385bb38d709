"""The geometry of a convolution or a pooling layer."""

import ctypes
import dataclasses
import functools
import math
from collections.abc import Sequence

import numpy as np

from . import _api as api
from ._convert import PerAxis, choose, per_axis, to_host
from ._tracing import untraced
from .errors import ArgumentError

_REGIONS = {"cube": api.VW_REGION_CUBE, "cross": api.VW_REGION_CROSS}


@dataclasses.dataclass(frozen=True)
class Window:
    """Which inputs each output draws on. docs/sparse.md has the rules.

    `kernel_size`, `stride` and `dilation` are each one integer, or one for each axis. `region` is
    "cube", "cross" or an array of offsets, [count, D]. With `expand` the output is every site that
    the kernel reaches; a window that is also `transposed` is generative. With `pooling`, which
    SparseTensor.pool() sets, a window whose size is its stride is the output's cell, not centred.
    """

    kernel_size: PerAxis = 3
    stride: PerAxis = 1
    dilation: PerAxis = 1
    region: str | Sequence[Sequence[int]] = "cube"
    transposed: bool = False
    expand: bool = False
    pooling: bool = False
    # Equal for equal windows, and quicker to hash than they are.
    _key: str = dataclasses.field(init=False, repr=False)

    @untraced
    def __post_init__(self) -> None:
        for name in ("kernel_size", "stride", "dilation"):
            value = to_host(getattr(self, name))
            values = per_axis(name, value, value.size)
            object.__setattr__(self, name, values if value.ndim else values[0])
        if isinstance(self.region, str):
            choose("region", self.region, _REGIONS)
        else:
            offsets = to_host(self.region)
            if offsets.ndim != 2 or (offsets != offsets.astype(np.int32)).any():
                raise ArgumentError("a region of offsets must be integers, [count, D]")
            rows = offsets.astype(np.int32).tolist()
            object.__setattr__(self, "region", tuple(tuple(row) for row in rows))
        object.__setattr__(self, "_key", repr(self))

    def volume(self, dimension: int) -> int:
        """The number of offsets, which is a kernel's first axis."""
        if not isinstance(self.region, str):
            return len(self.region)
        sizes = per_axis("kernel_size", self.kernel_size, dimension)
        if min(sizes) < 1:
            raise ArgumentError(f"kernel_size is {self.kernel_size}; it must be at least 1")
        return math.prod(sizes) if self.region == "cube" else 1 + sum(sizes) - dimension


@functools.lru_cache(maxsize=256)
def options_for(window: Window, dimension: int) -> api.vw_window_options:
    """Shared, and so not to be changed."""
    options = api.vw_window_options(
        stride=per_axis("stride", window.stride, dimension),
        dilation=per_axis("dilation", window.dilation, dimension),
        transposed=window.transposed,
        expand=window.expand,
        pooling=window.pooling,
    )
    if isinstance(window.region, str):
        sizes = per_axis("kernel_size", window.kernel_size, dimension)
        return options.set(region=_REGIONS[window.region], kernel_size=sizes)
    flat = [value for row in window.region for value in per_axis("an offset", row, dimension)]
    offsets = (ctypes.c_int32 * len(flat))(*flat)
    return options.set(
        region=api.VW_REGION_CUSTOM, offset_count=len(window.region), offsets=offsets
    )
