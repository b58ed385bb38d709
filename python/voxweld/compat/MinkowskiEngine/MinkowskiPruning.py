"""Dropping rows."""

from typing import Any

from torch import Tensor

from ._types import CoordinateMapKey
from .MinkowskiCommon import MinkowskiModuleBase
from .MinkowskiCoordinateManager import CoordinateManager
from .MinkowskiSparseTensor import SparseTensor, check_input, run_by_keys


class MinkowskiPruningFunction:
    @staticmethod
    def apply(
        in_feat: Tensor,
        mask: Tensor,
        in_coords_key: CoordinateMapKey,
        out_coords_key: CoordinateMapKey | None,
        coords_manager: CoordinateManager,
    ) -> Any:
        return run_by_keys(
            lambda x: x.prune(mask), in_feat, in_coords_key, out_coords_key, coords_manager
        )


class MinkowskiPruning(MinkowskiModuleBase):
    pruning = MinkowskiPruningFunction()

    def forward(self, input: SparseTensor, mask: Tensor) -> SparseTensor:
        check_input(input)
        return input.prune(
            mask.flatten() if mask.ndim != 1 and mask.numel() == len(input) else mask
        )
