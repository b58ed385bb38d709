"""Layers on sparse tensors. Their parameters have MinkowskiEngine's names and shapes."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from .._convert import PerAxis, choose, per_axis
from .._features import finish, prepare
from .._torch import convolve_at_once
from ..coordinates import CoordinateSet
from ..errors import ArgumentError
from ..maps import POOL_MODES, PoolMode
from ..sparse import Self
from ..window import Window
from ._plain import fusible


def _describe(window: Window) -> str:
    region = window.region if isinstance(window.region, str) else f"{len(window.region)} offsets"
    words = [
        f"kernel_size={window.kernel_size}, stride={window.stride}, dilation={window.dilation}"
    ]
    words += [f"region={region}"] * (region != "cube")
    words += ["transposed"] * window.transposed + ["expand"] * window.expand
    return ", ".join(words)


class _Weighted(nn.Module):
    """A kernel and perhaps a bias, which start uniform within 1 / sqrt(fan)."""

    def __init__(self, window: Window, shape: Sequence[int], bias: bool, fan: int) -> None:
        super().__init__()
        if min(shape) < 1:
            raise ArgumentError(f"the kernel would be {list(shape)}; no length may be below 1")
        self.window = window
        self._bound = 1 / math.sqrt(fan)
        self.kernel = nn.Parameter(torch.empty(*shape))
        self.bias = nn.Parameter(torch.empty(1, shape[-1])) if bias else None
        _Weighted.reset_parameters(self)

    def reset_parameters(self) -> None:
        for values in (self.kernel, self.bias):
            if values is not None:
                nn.init.uniform_(values, -self._bound, self._bound)


class Convolution(_Weighted):
    """A sparse convolution. The geometry's arguments are those of a Window.

    One that is `transposed` lands on the set that is already at its output's stride, as in a U-Net;
    with `expand` too it generates new sites.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: PerAxis = 3,
        stride: PerAxis = 1,
        dilation: PerAxis = 1,
        *,
        bias: bool = False,
        region: str | Sequence[Sequence[int]] = "cube",
        transposed: bool = False,
        expand: bool = False,
        dimension: int = 3,
    ) -> None:
        window = Window(kernel_size, stride, dilation, region, transposed, expand)
        volume = window.volume(dimension)
        is_linear = (
            volume == 1
            and isinstance(region, str)
            and {*per_axis("stride", stride, dimension)} == {1}
        )
        shape = [in_channels, out_channels] if is_linear else [volume, in_channels, out_channels]
        super().__init__(
            window, shape, bias, volume * (out_channels if transposed else in_channels)
        )
        self.in_channels, self.out_channels = in_channels, out_channels
        self.dimension = dimension
        self.is_linear = is_linear

    @fusible
    def forward(self, x: Self, onto: CoordinateSet | None = None) -> Self:
        if self.is_linear and onto is None:
            return x.replace(self._multiply(x.features))
        if onto is None:
            kernel = self._parameters.get("kernel")  # quicker than the attribute; None once pruned
            output: Self | None = convolve_at_once(x, self.window, kernel, self.bias)
            if output is not None:
                return output
        return x.convolve(self.kernel, self.window, self.bias, onto)

    def _multiply(self, features: torch.Tensor) -> Any:
        """With the dtypes of any other convolution."""
        arrays, features, dtype, result = prepare(features, is_product=True)
        if not isinstance(features, torch.Tensor):
            raise ArgumentError("a layer needs features in PyTorch")
        kernel = self.kernel.to(features.dtype)
        if self.bias is None:
            return finish(arrays, features @ kernel, dtype, result)
        output = torch.addmm(self.bias.to(features.dtype), features, kernel)
        return finish(arrays, output, dtype, result)

    def extra_repr(self) -> str:
        return f"in={self.in_channels}, out={self.out_channels}, {_describe(self.window)}"


class ChannelwiseConvolution(_Weighted):
    """A convolution of each channel by itself."""

    def __init__(
        self,
        channels: int,
        kernel_size: PerAxis = 3,
        stride: PerAxis = 1,
        dilation: PerAxis = 1,
        *,
        bias: bool = False,
        region: str | Sequence[Sequence[int]] = "cube",
        dimension: int = 3,
    ) -> None:
        window = Window(kernel_size, stride, dilation, region)
        volume = window.volume(dimension)
        super().__init__(window, [volume, channels], bias, volume * channels)
        self.in_channels = channels
        self.dimension = dimension

    def forward(self, x: Self, onto: CoordinateSet | None = None) -> Self:
        return x.convolve_channelwise(self.kernel, self.window, self.bias, onto)

    def extra_repr(self) -> str:
        return f"in={self.in_channels}, {_describe(self.window)}"


class Pooling(nn.Module):
    """The "sum", the "mean" or the "max" of the rows that are there in each window."""

    def __init__(
        self,
        mode: PoolMode,
        kernel_size: PerAxis,
        stride: PerAxis = 1,
        dilation: PerAxis = 1,
        *,
        region: str | Sequence[Sequence[int]] = "cube",
        transposed: bool = False,
        expand: bool = False,
    ) -> None:
        super().__init__()
        choose("mode", mode, POOL_MODES)
        self.mode = mode
        self.window = Window(kernel_size, stride, dilation, region, transposed, expand, True)

    def forward(self, x: Self, onto: CoordinateSet | None = None) -> Self:
        return x.pool(self.mode, self.window, onto)

    def extra_repr(self) -> str:
        return f"{self.mode}, {_describe(self.window)}"


class GlobalPooling(nn.Module):
    """A row for each batch item."""

    def __init__(self, mode: PoolMode = "mean") -> None:
        super().__init__()
        choose("mode", mode, POOL_MODES)
        self.mode = mode

    def forward(self, x: Self) -> Self:
        return x.global_pool(self.mode)

    def extra_repr(self) -> str:
        return self.mode


class InstanceNorm(nn.Module):
    """Normalises each channel of each batch item, and then scales and shifts it."""

    def __init__(self, num_features: int, eps: float = 1e-8) -> None:
        super().__init__()
        self.num_features, self.eps = num_features, eps
        self.weight = nn.Parameter(torch.ones(1, num_features))
        self.bias = nn.Parameter(torch.zeros(1, num_features))

    def reset_parameters(self) -> None:
        nn.init.ones_(self.weight)
        nn.init.zeros_(self.bias)

    def forward(self, x: Self) -> Self:
        return x.instance_norm(self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.num_features}"


class Pointwise(nn.Module):
    """Applies any layer of PyTorch's to the features, such as `Pointwise(torch.nn.ReLU())`."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    @fusible
    def forward(self, x: Self) -> Self:
        return x.replace(self.module(x.features))
