"""The blocks of ResNet, with the original's names for their layers."""

from torch import nn

from ..MinkowskiConvolution import MinkowskiConvolution
from ..MinkowskiNonlinearity import MinkowskiReLU
from ..MinkowskiNormalization import MinkowskiBatchNorm
from ..MinkowskiSparseTensor import SparseTensor


class _Residual(nn.Module):
    expansion: int

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        dilation: int = 1,
        downsample: nn.Module | None = None,
        bn_momentum: float = 0.1,
        dimension: int = -1,
    ) -> None:
        super().__init__()
        for number, (width, size, step) in enumerate(self._layers(planes, stride), 1):
            spacing = dilation if size > 1 else 1
            convolution = MinkowskiConvolution(
                inplanes, width, size, step, spacing, dimension=dimension
            )
            self.add_module(f"conv{number}", convolution)
            self.add_module(f"norm{number}", MinkowskiBatchNorm(width, momentum=bn_momentum))
            inplanes = width
        self.relu = MinkowskiReLU(inplace=True)
        self.downsample = downsample

    conv1: nn.Module
    norm1: nn.Module
    conv2: nn.Module
    norm2: nn.Module

    def _layers(self, planes: int, stride: int) -> list[tuple[int, int, int]]:
        """The channels, the kernel size and the stride of each convolution."""
        raise NotImplementedError

    def _branch(self, x: SparseTensor) -> SparseTensor:
        output: SparseTensor = self.norm2(self.conv2(self.relu(self.norm1(self.conv1(x)))))
        return output

    def forward(self, x: SparseTensor) -> SparseTensor:
        total = self._branch(x)
        total += x if self.downsample is None else self.downsample(x)
        output: SparseTensor = self.relu(total)
        return output


class BasicBlock(_Residual):
    expansion = 1

    def _layers(self, planes: int, stride: int) -> list[tuple[int, int, int]]:
        return [(planes, 3, stride), (planes, 3, 1)]


class Bottleneck(_Residual):
    expansion = 4

    conv3: nn.Module
    norm3: nn.Module

    def _layers(self, planes: int, stride: int) -> list[tuple[int, int, int]]:
        return [(planes, 1, 1), (planes, 3, stride), (planes * self.expansion, 1, 1)]

    def _branch(self, x: SparseTensor) -> SparseTensor:
        output: SparseTensor = self.norm3(self.conv3(self.relu(super()._branch(x))))
        return output
