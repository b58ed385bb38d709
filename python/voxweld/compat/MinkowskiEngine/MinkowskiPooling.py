"""Local and global pooling."""

from typing import Any

from torch import Tensor

from ... import nn
from ...maps import PoolMode
from ...window import Window
from ._types import CoordinateMapKey, PoolingMode
from .MinkowskiCommon import MinkowskiModuleBase, StrideType
from .MinkowskiCoordinateManager import CoordinateManager
from .MinkowskiKernelGenerator import KernelGenerator
from .MinkowskiSparseTensor import SparseTensor, check_input, run_by_keys, set_given_key, target_of
from .MinkowskiTensorField import TensorField
from .sparse_matrix_functions import gather, scatter

_MODES: dict[str, PoolMode] = {"SUM": "sum", "AVG": "mean", "MAX": "max"}


def _mode_of(mode: PoolingMode, is_transpose: bool = False) -> PoolMode:
    """The original's transposed pooling sums, whatever the mode."""
    return "sum" if is_transpose else _MODES[PoolingMode(mode).name.split("_")[1]]


class MinkowskiLocalPoolingFunction:
    _is_transposed = False

    @classmethod
    def apply(
        cls,
        input_features: Tensor,
        pooling_mode: PoolingMode,
        kernel_generator: KernelGenerator,
        in_coordinate_map_key: CoordinateMapKey,
        out_coordinate_map_key: CoordinateMapKey | None,
        coordinate_manager: CoordinateManager,
    ) -> Any:
        transposed = cls._is_transposed
        expand = transposed and kernel_generator.expand_coordinates
        window = Window(
            **kernel_generator.geometry(), transposed=transposed, expand=expand, pooling=True
        )

        def pool(x: SparseTensor) -> SparseTensor:
            onto = target_of(x, out_coordinate_map_key, window)
            return x.pool(_mode_of(pooling_mode, transposed), window, onto)

        return run_by_keys(
            pool, input_features, in_coordinate_map_key, out_coordinate_map_key, coordinate_manager
        )


class MinkowskiLocalPoolingTransposeFunction(MinkowskiLocalPoolingFunction):
    _is_transposed = True


class MinkowskiPoolingBase(nn.Pooling, MinkowskiModuleBase):
    pooling = MinkowskiLocalPoolingFunction()

    def __init__(
        self,
        kernel_size: StrideType,
        stride: StrideType = 1,
        dilation: StrideType = 1,
        kernel_generator: KernelGenerator | None = None,
        is_transpose: bool = False,
        pooling_mode: PoolingMode = PoolingMode.LOCAL_AVG_POOLING,
        dimension: int | None = -1,
    ) -> None:
        generator = kernel_generator or KernelGenerator(
            kernel_size, stride, dilation, dimension=dimension
        )
        super().__init__(
            _mode_of(pooling_mode, is_transpose),
            **generator.geometry(),
            transposed=is_transpose,
            expand=is_transpose and generator.expand_coordinates,
        )
        self.kernel_generator = generator
        self.is_transpose = is_transpose
        self.pooling_mode = pooling_mode
        self.dimension = generator.dimension

    def forward(self, input: Any, coordinates: Any = None) -> Any:
        check_input(input, self.dimension)
        onto = target_of(input, coordinates, self.window)
        return set_given_key(coordinates, super().forward(input, onto))


class _LocalPooling(MinkowskiPoolingBase):
    pooling_mode: PoolingMode

    def __init__(
        self,
        kernel_size: StrideType = -1,
        stride: StrideType = 1,
        dilation: StrideType = 1,
        kernel_generator: KernelGenerator | None = None,
        dimension: int | None = None,
    ) -> None:
        mode = type(self).pooling_mode
        super().__init__(kernel_size, stride, dilation, kernel_generator, False, mode, dimension)


class MinkowskiAvgPooling(_LocalPooling):
    pooling_mode = PoolingMode.LOCAL_AVG_POOLING


class MinkowskiSumPooling(_LocalPooling):
    pooling_mode = PoolingMode.LOCAL_SUM_POOLING


class MinkowskiMaxPooling(_LocalPooling):
    pooling_mode = PoolingMode.LOCAL_MAX_POOLING


class MinkowskiPoolingTranspose(MinkowskiPoolingBase):
    pooling = MinkowskiLocalPoolingTransposeFunction()

    def __init__(
        self,
        kernel_size: StrideType,
        stride: StrideType,
        dilation: StrideType = 1,
        kernel_generator: KernelGenerator | None = None,
        expand_coordinates: bool = False,
        dimension: int | None = None,
    ) -> None:
        generator = kernel_generator or KernelGenerator(
            kernel_size,
            stride,
            dilation,
            expand_coordinates=expand_coordinates,
            dimension=dimension,
        )
        super().__init__(kernel_size, kernel_generator=generator, is_transpose=True)


class MinkowskiGlobalPoolingFunction:
    @staticmethod
    def apply(
        input_features: Tensor,
        pooling_mode: PoolingMode,
        in_coordinate_map_key: CoordinateMapKey,
        out_coordinate_map_key: CoordinateMapKey | None,
        coordinate_manager: CoordinateManager,
    ) -> Any:
        key, manager = in_coordinate_map_key, coordinate_manager
        is_set = manager.find(*key.get_key())
        input: SparseTensor | TensorField
        if is_set and (len(is_set) == len(input_features) or key not in manager._fields):
            input = SparseTensor.at(is_set, input_features)
        else:  # a field and its set often have equal keys
            input = TensorField(input_features, None, 1, key, manager)
        return _pool_globally(input, _mode_of(pooling_mode), out_coordinate_map_key).features


def _pool_globally(input: Any, mode: PoolMode, coordinates: Any) -> Any:
    if isinstance(input, TensorField):
        manager = input.coordinate_manager
        map = manager.field_map(input.coordinate_key, manager.sites_of(manager.origin_field()))
    else:
        check_input(input)
        map = input.sites.global_map(target_of(input, coordinates, None))
    return set_given_key(coordinates, SparseTensor.at(map.output, map.pool(input.features, mode)))


class MinkowskiGlobalPooling(nn.GlobalPooling, MinkowskiModuleBase):
    pooling = MinkowskiGlobalPoolingFunction()
    pooling_mode = PoolingMode.GLOBAL_AVG_POOLING_PYTORCH_INDEX

    def __init__(self, mode: PoolingMode | None = None) -> None:
        mode = type(self).pooling_mode if mode is None else mode
        super().__init__(_mode_of(mode))
        self.pooling_mode = mode

    def forward(self, input: Any, coordinates: Any = None) -> Any:
        return _pool_globally(input, self.mode, coordinates)


class MinkowskiGlobalAvgPooling(MinkowskiGlobalPooling):
    pass


class MinkowskiGlobalSumPooling(MinkowskiGlobalPooling):
    pooling_mode = PoolingMode.GLOBAL_SUM_POOLING_PYTORCH_INDEX


class MinkowskiGlobalMaxPooling(MinkowskiGlobalPooling):
    pooling_mode = PoolingMode.GLOBAL_MAX_POOLING_PYTORCH_INDEX


class MinkowskiDirectMaxPoolingFunction:
    @staticmethod
    def apply(
        in_map: Tensor, out_map: Tensor, in_feat: Tensor, out_nrows: int, is_sorted: bool = False
    ) -> Tensor:
        """Row out_map[i] of the result is the maximum of the rows in_map[i]."""
        return scatter(gather(in_feat, in_map), out_map, out_nrows, "max")
