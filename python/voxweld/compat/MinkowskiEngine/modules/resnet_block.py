"""The blocks of ResNet, with the original's names for their layers."""

from typing import Any

from torch import nn

from ....nn._plain import is_plain
from ....nn.fusing import conv_norm_act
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

    def _layers(self, planes: int, stride: int) -> list[tuple[int, int, int]]:
        """The channels, the kernel size and the stride of each convolution."""
        raise NotImplementedError

    def _lead_in(self, x: SparseTensor) -> tuple[SparseTensor, Any, Any]:
        """Runs the branch up to its last convolution and norm, and gives those too."""
        raise NotImplementedError

    def _shortcut(self, x: SparseTensor) -> Any:
        layers: Any = self.downsample
        if type(layers) is nn.Sequential and len(layers) == 2 and is_plain(layers):
            return conv_norm_act(x, *layers)
        return x if layers is None else layers(x)

    def forward(self, x: SparseTensor) -> SparseTensor:
        y, convolution, norm = self._lead_in(x)  # PyTorch 2.4 cannot compile this as *arguments
        return conv_norm_act(y, convolution, norm, self.relu, self._shortcut(x))


class BasicBlock(_Residual):
    expansion = 1

    def _layers(self, planes: int, stride: int) -> list[tuple[int, int, int]]:
        return [(planes, 3, stride), (planes, 3, 1)]

    def _lead_in(self, x: SparseTensor) -> tuple[SparseTensor, Any, Any]:
        layers: Any = self._modules  # quicker than the attributes
        x = conv_norm_act(x, layers["conv1"], layers["norm1"], self.relu)
        return x, layers["conv2"], layers["norm2"]


class Bottleneck(_Residual):
    expansion = 4

    def _layers(self, planes: int, stride: int) -> list[tuple[int, int, int]]:
        return [(planes, 1, 1), (planes, 3, stride), (planes * self.expansion, 1, 1)]

    def _lead_in(self, x: SparseTensor) -> tuple[SparseTensor, Any, Any]:
        layers: Any = self._modules
        x = conv_norm_act(x, layers["conv1"], layers["norm1"], self.relu)
        x = conv_norm_act(x, layers["conv2"], layers["norm2"], self.relu)
        return x, layers["conv3"], layers["norm3"]
