"""Convolutions."""

from typing import Any

from torch import Tensor
from torch.nn import init

from ... import nn
from ...nn._plain import fusible
from ...window import Window
from ._types import ConvolutionMode, CoordinateMapKey
from .MinkowskiCommon import MinkowskiModuleBase, StrideType
from .MinkowskiCoordinateManager import CoordinateManager
from .MinkowskiKernelGenerator import KernelGenerator
from .MinkowskiSparseTensor import SparseTensor, check_input, run_by_keys, set_given_key, target_of


class MinkowskiConvolutionFunction:
    _is_transposed = False

    @classmethod
    def apply(
        cls,
        input_features: Tensor,
        kernel_weights: Tensor,
        kernel_generator: KernelGenerator,
        convolution_mode: ConvolutionMode,
        in_coordinate_map_key: CoordinateMapKey,
        out_coordinate_map_key: CoordinateMapKey | None,
        coordinate_manager: CoordinateManager,
    ) -> Any:
        expand = kernel_generator.expand_coordinates
        window = Window(**kernel_generator.geometry(), transposed=cls._is_transposed, expand=expand)

        def convolve(x: SparseTensor) -> SparseTensor:
            return x.convolve(
                kernel_weights, window, onto=target_of(x, out_coordinate_map_key, window)
            )

        return run_by_keys(
            convolve,
            input_features,
            in_coordinate_map_key,
            out_coordinate_map_key,
            coordinate_manager,
        )


class MinkowskiConvolutionTransposeFunction(MinkowskiConvolutionFunction):
    _is_transposed = True


class MinkowskiConvolutionBase(nn.Convolution, MinkowskiModuleBase):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: StrideType = -1,
        stride: StrideType = 1,
        dilation: StrideType = 1,
        bias: bool = False,
        kernel_generator: KernelGenerator | None = None,
        is_transpose: bool = False,
        expand_coordinates: bool = False,
        convolution_mode: ConvolutionMode = ConvolutionMode.DEFAULT,
        dimension: int | None = -1,
    ) -> None:
        generator = kernel_generator or KernelGenerator(
            kernel_size, stride, dilation, dimension=dimension
        )
        generator.expand_coordinates = expand_coordinates
        super().__init__(
            in_channels,
            out_channels,
            **generator.geometry(),
            bias=bias,
            transposed=is_transpose,
            expand=expand_coordinates,
            dimension=generator.dimension,
        )
        self.kernel_generator = generator
        self.is_transpose = is_transpose
        self.convolution_mode = convolution_mode
        self.use_mm = self.is_linear
        self.conv = (
            MinkowskiConvolutionTransposeFunction if is_transpose else MinkowskiConvolutionFunction
        )()

    @fusible
    def forward(self, input: Any, coordinates: Any = None) -> Any:
        check_input(input, self.dimension)
        if coordinates is None or self.is_linear:  # where the original ignores them too
            return nn.Convolution.forward(self, input)
        onto = target_of(input, coordinates, self.window)
        return set_given_key(coordinates, nn.Convolution.forward(self, input, onto))

    def reset_parameters(self, is_transpose: bool = False) -> None:
        """As in the original, the argument chooses the fan, whatever the layer is."""
        channels = self.out_channels if is_transpose else self.in_channels
        bound = (channels * self.kernel_generator.kernel_volume) ** -0.5
        for values in (self.kernel, self.bias):
            if values is not None:
                init.uniform_(values, -bound, bound)


class _Plain(MinkowskiConvolutionBase):
    _is_transposed = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: StrideType = -1,
        stride: StrideType = 1,
        dilation: StrideType = 1,
        bias: bool = False,
        kernel_generator: KernelGenerator | None = None,
        expand_coordinates: bool = False,
        convolution_mode: ConvolutionMode = ConvolutionMode.DEFAULT,
        dimension: int | None = None,
    ) -> None:
        super().__init__(
            *(in_channels, out_channels, kernel_size, stride, dilation, bias, kernel_generator),
            *(self._is_transposed, expand_coordinates, convolution_mode, dimension),
        )


class MinkowskiConvolution(_Plain):
    pass


class MinkowskiConvolutionTranspose(_Plain):
    _is_transposed = True


class MinkowskiGenerativeConvolutionTranspose(MinkowskiConvolutionBase):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: StrideType = -1,
        stride: StrideType = 1,
        dilation: StrideType = 1,
        bias: bool = False,
        kernel_generator: KernelGenerator | None = None,
        convolution_mode: ConvolutionMode = ConvolutionMode.DEFAULT,
        dimension: int | None = None,
    ) -> None:
        super().__init__(
            *(in_channels, out_channels, kernel_size, stride, dilation, bias, kernel_generator),
            is_transpose=True,
            expand_coordinates=True,
            convolution_mode=convolution_mode,
            dimension=dimension,
        )
