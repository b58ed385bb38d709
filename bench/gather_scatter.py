"""Sparse convolution in plain PyTorch, as a baseline: gather, multiply and scatter for each offset.

It has as much of MinkowskiEngine's API as bench/network.py uses. Maps are found by sorting and
binary search, once for each stride and kernel size.
"""

import dataclasses
import itertools
from typing import Any

import torch
from torch import Tensor, nn

Pairs = list[tuple[Tensor, Tensor]]  # for each offset, its input and its output rows

AXIS_BITS = 16


def keys_of(coordinates: Tensor) -> Tensor:
    """Shifting a coordinate by an offset adds a constant to its key."""
    shifted = coordinates.long() + (1 << AXIS_BITS - 1)
    return sum(
        (shifted[:, axis] << AXIS_BITS * (3 - axis) for axis in (1, 2, 3)),
        coordinates[:, 0].long() << 3 * AXIS_BITS,
    )


class Levels:
    """The coordinates at each tensor stride, and the maps between them."""

    def __init__(self, coordinates: Tensor) -> None:
        self.coordinates = {1: coordinates}
        self.maps: dict[tuple[int, int, int], Pairs] = {}

    def at(self, stride: int) -> Tensor:
        if stride not in self.coordinates:
            rounded = self.coordinates[stride // 2].clone()
            rounded[:, 1:] &= -stride
            keys, inverse = torch.unique(keys_of(rounded), return_inverse=True)
            self.coordinates[stride] = rounded.new_empty(len(keys), 4).index_put_(
                (inverse,), rounded
            )
        return self.coordinates[stride]

    def pairs(self, fine: int, coarse: int, size: int) -> Pairs:
        if (fine, coarse, size) not in self.maps:
            keys, rows = keys_of(self.at(fine)).sort()
            steps = [fine * (i - size // 2 * (size % 2)) for i in range(size)]
            shifts = [
                (x << 2 * AXIS_BITS) + (y << AXIS_BITS) + z
                for z, y, x in itertools.product(steps, repeat=3)
            ]
            wanted = keys_of(self.at(coarse)) + keys.new_tensor(shifts)[:, None]
            places = torch.searchsorted(keys, wanted).clamp_(max=len(keys) - 1)
            found = keys[places] == wanted
            counts = found.sum(1).tolist()
            inputs, outputs = rows[places[found]], found.nonzero()[:, 1].contiguous()
            lists = zip(inputs.split(counts), outputs.split(counts), strict=True)
            self.maps[fine, coarse, size] = list(lists)
        return self.maps[fine, coarse, size]


@dataclasses.dataclass
class Features:
    F: Tensor
    levels: Levels
    stride: int = 1

    def replace(self, features: Tensor) -> "Features":
        return Features(features, self.levels, self.stride)

    def __iadd__(self, other: "Features") -> "Features":
        self.F += other.F
        return self


def SparseTensor(features: Tensor, coordinates: Tensor) -> Features:
    return Features(features, Levels(coordinates))


def cat(first: Features, second: Features) -> Features:
    return first.replace(torch.cat([first.F, second.F], 1))


class Convolve(torch.autograd.Function):
    """Autograd's own backward pass would be slower, and would keep every gathered row."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, kernel: Tensor, pairs: Pairs, rows: int) -> Tensor:
        ctx.save_for_backward(x, kernel)
        ctx.pairs = pairs
        y = x.new_zeros(rows, kernel.shape[2])
        for weights, (inputs, outputs) in zip(kernel, pairs, strict=True):
            y.index_add_(0, outputs, x.index_select(0, inputs) @ weights)
        return y

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> Any:
        x, kernel = ctx.saved_tensors
        dx, dkernel = torch.zeros_like(x), torch.empty_like(kernel)
        for offset, (inputs, outputs) in enumerate(ctx.pairs):
            gathered = dy.index_select(0, outputs)
            torch.mm(x.index_select(0, inputs).T, gathered, out=dkernel[offset])
            if ctx.needs_input_grad[0]:
                dx.index_add_(0, inputs, gathered @ kernel[offset].T)
        return dx, dkernel, None, None


convolve: Any = Convolve.apply


class MinkowskiConvolution(nn.Module):
    is_transposed = False

    def __init__(self, inputs: int, outputs: int, size: int, stride: int = 1, dimension: int = 3):
        super().__init__()
        self.size, self.stride = size, stride
        self.kernel = nn.Parameter(torch.zeros(size**dimension, inputs, outputs).squeeze(0))

    def forward(self, x: Features) -> Features:
        if self.size == 1:
            return x.replace(x.F @ self.kernel)
        if self.is_transposed:
            stride = x.stride // self.stride
            pairs = [(b, a) for a, b in x.levels.pairs(stride, x.stride, self.size)]
        else:
            stride = x.stride * self.stride
            pairs = x.levels.pairs(x.stride, stride, self.size)
        kind = x.F.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else x.F.dtype
        rows = len(x.levels.at(stride))
        return Features(
            convolve(x.F.to(dtype), self.kernel.to(dtype), pairs, rows), x.levels, stride
        )


class MinkowskiConvolutionTranspose(MinkowskiConvolution):
    is_transposed = True


class MinkowskiBatchNorm(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.bn = nn.BatchNorm1d(channels)

    def forward(self, x: Features) -> Features:
        return x.replace(self.bn(x.F))


class MinkowskiReLU(nn.ReLU):
    def forward(self, x: Any) -> Any:
        return x.replace(super().forward(x.F))


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, downsample: Any, dimension: int) -> None:
        super().__init__()
        self.conv1 = MinkowskiConvolution(inputs, outputs, 3, dimension=dimension)
        self.norm1 = MinkowskiBatchNorm(outputs)
        self.conv2 = MinkowskiConvolution(outputs, outputs, 3, dimension=dimension)
        self.norm2 = MinkowskiBatchNorm(outputs)
        self.relu = MinkowskiReLU(inplace=True)
        self.downsample = downsample

    def forward(self, x: Features) -> Any:
        total = self.norm2(self.conv2(self.relu(self.norm1(self.conv1(x)))))
        total += x if self.downsample is None else self.downsample(x)
        return self.relu(total)
