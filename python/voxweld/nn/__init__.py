"""PyTorch layers for voxweld.SparseTensor and for warps."""

from .batch_norm import BatchNorm, SyncBatchNorm, convert_sync_batch_norm
from .fusing import conv_norm_act
from .sparse import (
    ChannelwiseConvolution,
    Convolution,
    GlobalPooling,
    InstanceNorm,
    Pointwise,
    Pooling,
)
from .warp import WarpLayer

__all__ = [
    "BatchNorm",
    "ChannelwiseConvolution",
    "Convolution",
    "GlobalPooling",
    "InstanceNorm",
    "Pointwise",
    "Pooling",
    "SyncBatchNorm",
    "WarpLayer",
    "conv_norm_act",
    "convert_sync_batch_norm",
]
