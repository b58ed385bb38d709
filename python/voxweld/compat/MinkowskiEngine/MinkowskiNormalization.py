"""Batch and instance normalisation."""

from typing import Any

import torch

from ... import nn
from ...nn._plain import fusible
from ...nn.batch_norm import replace_batch_norms
from ._types import CoordinateMapKey, PoolingMode
from .MinkowskiCommon import MinkowskiModuleBase
from .MinkowskiCoordinateManager import CoordinateManager
from .MinkowskiSparseTensor import check_input


class MinkowskiBatchNorm(nn.BatchNorm):
    @fusible
    def forward(self, input: Any) -> Any:
        return nn.BatchNorm.forward(self, input)


class MinkowskiSyncBatchNorm(MinkowskiBatchNorm, nn.SyncBatchNorm):
    @classmethod
    def convert_sync_batchnorm(cls, module: torch.nn.Module, process_group: Any = None) -> Any:
        return replace_batch_norms(module, cls, process_group)


class MinkowskiInstanceNormFunction:
    @staticmethod
    def apply(
        in_feat: torch.Tensor,
        in_coords_key: CoordinateMapKey,
        glob_coords_key: CoordinateMapKey | None,
        coords_manager: CoordinateManager,
        gpooling_mode: PoolingMode = PoolingMode.GLOBAL_AVG_POOLING_KERNEL,
    ) -> Any:
        map = coords_manager.sites_of(in_coords_key).global_map()
        if glob_coords_key is not None:
            glob_coords_key.set_key(map.output.tensor_stride, map.output.id)
        return map.instance_norm(in_feat)


class MinkowskiInstanceNorm(nn.InstanceNorm, MinkowskiModuleBase):
    inst_norm = MinkowskiInstanceNormFunction()

    def __init__(self, num_features: int, *, dimension: int = -1) -> None:
        """`dimension` is version 0.4's, and is ignored. FCGF still passes it."""
        super().__init__(num_features)

    def forward(self, input: Any) -> Any:
        check_input(input)
        return super().forward(input)


class MinkowskiStableInstanceNorm(nn.InstanceNorm, MinkowskiModuleBase):
    def __init__(self, num_features: int) -> None:
        super().__init__(num_features, eps=1e-6)
