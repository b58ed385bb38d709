"""The convolution of each channel by itself."""

from typing import Any

from ... import nn
from .MinkowskiCommon import MinkowskiModuleBase, StrideType
from .MinkowskiKernelGenerator import KernelGenerator
from .MinkowskiSparseTensor import check_input, target_of


class MinkowskiChannelwiseConvolution(nn.ChannelwiseConvolution, MinkowskiModuleBase):
    def __init__(
        self,
        in_channels: int,
        kernel_size: StrideType = -1,
        stride: StrideType = 1,
        dilation: StrideType = 1,
        bias: bool = False,
        kernel_generator: KernelGenerator | None = None,
        dimension: int = -1,
    ) -> None:
        generator = kernel_generator or KernelGenerator(
            kernel_size, stride, dilation, dimension=dimension
        )
        super().__init__(
            in_channels, **generator.geometry(), bias=bias, dimension=generator.dimension
        )
        self.kernel_generator = generator
        self.kernel_shape = tuple(self.kernel.shape)

    def forward(self, input: Any, coords: Any = None) -> Any:
        check_input(input, self.dimension)
        return super().forward(input, target_of(input, coords, self.window))

    def reset_parameters(self, is_transpose: bool = False) -> None:
        super().reset_parameters()
