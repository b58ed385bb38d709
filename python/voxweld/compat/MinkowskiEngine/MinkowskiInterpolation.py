"""Features at points between the sites."""

from typing import Any

from torch import Tensor

from ._types import CoordinateMapKey
from .MinkowskiCommon import MinkowskiModuleBase
from .MinkowskiCoordinateManager import CoordinateManager, interpolation_lists
from .MinkowskiSparseTensor import SparseTensor, check_input


class MinkowskiInterpolationFunction:
    @staticmethod
    def apply(
        input_features: Tensor,
        tfield: Tensor,
        in_coordinate_map_key: CoordinateMapKey,
        coordinate_manager: CoordinateManager,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The features; and the row, the point and the weight of each corner that is there."""
        map = coordinate_manager.sites_of(in_coordinate_map_key).interpolation_map(tfield)
        return map.pool(input_features), *interpolation_lists(map, tfield.dtype)


class MinkowskiInterpolation(MinkowskiModuleBase):
    interp = MinkowskiInterpolationFunction()

    def __init__(self, return_kernel_map: bool = False, return_weights: bool = False) -> None:
        super().__init__()
        self.return_kernel_map = return_kernel_map
        self.return_weights = return_weights

    def forward(self, input: SparseTensor, tfield: Tensor) -> Any:
        check_input(input)
        if not (self.return_kernel_map or self.return_weights):
            return input.sample(tfield)
        features, rows, points, weights = self.interp.apply(
            input.features, tfield, input.coordinate_map_key, input.coordinate_manager
        )
        return (
            features,
            *[(rows, points)] * self.return_kernel_map,
            *[weights] * self.return_weights,
        )
