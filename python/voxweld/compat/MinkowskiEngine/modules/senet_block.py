"""Residual blocks with squeeze and excitation."""

from typing import Any

from torch import nn

from ....nn.fusing import conv_norm_act
from ..MinkowskiBroadcast import MinkowskiBroadcastMultiplication
from ..MinkowskiNonlinearity import MinkowskiReLU, MinkowskiSigmoid
from ..MinkowskiOps import MinkowskiLinear
from ..MinkowskiPooling import MinkowskiGlobalPooling
from ..MinkowskiSparseTensor import SparseTensor
from .resnet_block import BasicBlock, Bottleneck


class SELayer(nn.Module):
    """Scales each channel by a gate that sees the whole batch item."""

    def __init__(self, channel: int, reduction: int = 16, D: int = -1) -> None:
        super().__init__()
        narrow = channel // reduction
        squeeze = [MinkowskiLinear(channel, narrow), MinkowskiReLU(inplace=True)]
        self.fc = nn.Sequential(*squeeze, MinkowskiLinear(narrow, channel), MinkowskiSigmoid())
        self.pooling = MinkowskiGlobalPooling()
        self.broadcast_mul = MinkowskiBroadcastMultiplication()

    def forward(self, x: SparseTensor) -> Any:
        return self.broadcast_mul(x, self.fc(self.pooling(x)))


def _gated_forward(block: Any, x: SparseTensor) -> Any:
    total = block.se(conv_norm_act(*block._lead_in(x)))
    total += block._shortcut(x)
    return block.relu(total)


class SEBasicBlock(BasicBlock):
    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        dilation: int = 1,
        downsample: nn.Module | None = None,
        reduction: int = 16,
        D: int = -1,
        dimension: int | None = None,
    ) -> None:
        super().__init__(inplanes, planes, stride, dilation, downsample, dimension=dimension or D)
        self.se = SELayer(planes, reduction)

    forward = _gated_forward


class SEBottleneck(Bottleneck):
    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        dilation: int = 1,
        downsample: nn.Module | None = None,
        D: int = 3,
        reduction: int = 16,
        dimension: int | None = None,
    ) -> None:
        super().__init__(inplanes, planes, stride, dilation, downsample, dimension=dimension or D)
        self.se = SELayer(planes * self.expansion, reduction)

    forward = _gated_forward
