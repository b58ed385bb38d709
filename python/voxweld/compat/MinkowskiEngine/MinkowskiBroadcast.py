"""Combining each row with its batch item's row of a global pooling."""

from typing import Any

import torch
from torch import Tensor

from ._types import BroadcastMode, CoordinateMapKey
from .MinkowskiCommon import MinkowskiModuleBase
from .MinkowskiCoordinateManager import CoordinateManager
from .MinkowskiSparseTensor import SparseTensor, check_input


def _broadcast(input: SparseTensor, pooled: SparseTensor, mode: BroadcastMode) -> SparseTensor:
    check_input(input)
    return input.broadcast(
        pooled, "add" if mode == BroadcastMode.ELEMENTWISE_ADDITON else "multiply"
    )


class MinkowskiBroadcastFunction:
    @staticmethod
    def apply(
        input_features: Tensor,
        input_features_global: Tensor,
        operation_type: BroadcastMode,
        in_coords_key: CoordinateMapKey,
        glob_coords_key: CoordinateMapKey,
        coords_manager: CoordinateManager,
    ) -> Any:
        input = SparseTensor.at(coords_manager.sites_of(in_coords_key), input_features)
        pooled = SparseTensor.at(coords_manager.sites_of(glob_coords_key), input_features_global)
        return _broadcast(input, pooled, operation_type).features


class MinkowskiBroadcastBase(MinkowskiModuleBase):
    broadcast = MinkowskiBroadcastFunction()

    def __init__(self, operation_type: BroadcastMode) -> None:
        super().__init__()
        self.operation_type = BroadcastMode(operation_type)

    def forward(self, input: SparseTensor, input_glob: SparseTensor) -> SparseTensor:
        return _broadcast(input, input_glob, self.operation_type)


class MinkowskiBroadcastAddition(MinkowskiBroadcastBase):
    def __init__(self) -> None:
        super().__init__(BroadcastMode.ELEMENTWISE_ADDITON)


class MinkowskiBroadcastMultiplication(MinkowskiBroadcastBase):
    def __init__(self) -> None:
        super().__init__(BroadcastMode.ELEMENTWISE_MULTIPLICATION)


class MinkowskiBroadcast(MinkowskiModuleBase):
    """Gives each row its batch item's features."""

    def forward(self, input: SparseTensor, input_glob: SparseTensor) -> SparseTensor:
        check_input(input)
        map = input.sites.global_map(input_glob.sites)
        return input.replace(map.transpose().pool(input_glob.features))


class MinkowskiBroadcastConcatenation(MinkowskiBroadcast):
    def forward(self, input: SparseTensor, input_glob: SparseTensor) -> SparseTensor:
        spread = super().forward(input, input_glob)
        return input.replace(torch.cat([input.features, spread.features], 1))
