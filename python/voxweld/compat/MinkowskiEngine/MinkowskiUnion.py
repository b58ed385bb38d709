"""The sum of tensors with different sites."""

from typing import Any

from torch import Tensor

from ._types import CoordinateMapKey
from .MinkowskiCommon import MinkowskiModuleBase
from .MinkowskiCoordinateManager import CoordinateManager
from .MinkowskiSparseTensor import SparseTensor, check_input, run_by_keys


class MinkowskiUnionFunction:
    @staticmethod
    def apply(
        in_coords_keys: list[CoordinateMapKey],
        out_coords_key: CoordinateMapKey,
        coordinate_manager: CoordinateManager,
        *in_feats: Tensor,
    ) -> Any:
        manager = coordinate_manager
        pairs = zip(in_coords_keys[1:], in_feats[1:], strict=True)
        others = [SparseTensor.at(manager.sites_of(key), features) for key, features in pairs]
        return run_by_keys(
            lambda x: x.union(*others), in_feats[0], in_coords_keys[0], out_coords_key, manager
        )


class MinkowskiUnion(MinkowskiModuleBase):
    union = MinkowskiUnionFunction()

    def forward(self, *inputs: SparseTensor) -> SparseTensor:
        for input in inputs:
            check_input(input)
            inputs[0]._check_same_manager(input)
        return inputs[0].union(*inputs[1:])
