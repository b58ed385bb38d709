"""Its types and its quantisers. The kernels' own entry points are not offered."""

from ..MinkowskiEngine._types import *  # noqa: F403
from ..MinkowskiEngine.diagnostics import (
    cuda_version,
    cudart_version,
    get_gpu_memory_info,
    is_cuda_available,
)
from ..MinkowskiEngine.utils.quantization import quantize, quantize_label

quantize_np = quantize_th = quantize
quantize_label_np = quantize_label_th = quantize_label

__all__ = ["cuda_version", "cudart_version", "get_gpu_memory_info", "is_cuda_available"]
