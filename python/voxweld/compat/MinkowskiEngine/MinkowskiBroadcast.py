"""Combining each row with its batch item's row of a global pooling."""

from typing import Any

import torch
from torch import Tensor

from ...maps import Map
from ._types import BroadcastMode, CoordinateMapKey, FailedCheck
from .MinkowskiCommon import MinkowskiModuleBase
from .MinkowskiCoordinateManager import CoordinateManager
from .MinkowskiSparseTensor import SparseTensor, check_input


def _map_to(input: SparseTensor, pooled: SparseTensor) -> Map:
    """The original takes any tensor with a row for each batch item, in order, from any manager."""
    check_input(input)
    check_input(pooled)
    if pooled.coordinate_manager is input.coordinate_manager and not any(pooled.tensor_stride):
        return input.sites.global_map(pooled.sites)
    map = input.sites.global_map()
    if len(pooled) != map.output_rows:
        raise FailedCheck(f"input_glob has {len(pooled)} rows for {map.output_rows} batch items")
    return map


def _broadcast(input: SparseTensor, pooled: SparseTensor, mode: BroadcastMode) -> SparseTensor:
    is_sum = mode == BroadcastMode.ELEMENTWISE_ADDITON
    map = _map_to(input, pooled)
    return input.replace(
        map.broadcast(input.features, pooled.features, "add" if is_sum else "multiply")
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
        map = _map_to(input, input_glob)
        return input.replace(map.transpose().pool(input_glob.features))


class MinkowskiBroadcastConcatenation(MinkowskiBroadcast):
    def forward(self, input: SparseTensor, input_glob: SparseTensor) -> SparseTensor:
        spread = super().forward(input, input_glob)
        return input.replace(torch.cat([input.features, spread.features], 1))
