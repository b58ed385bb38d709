"""Starting values for kernels."""

from typing import Any

import torch

from ...._convert import choose
from ....errors import ArgumentError


def _calculate_fan_in_and_fan_out(tensor: torch.Tensor) -> tuple[int, int]:
    """As in the original, a matrix is read as [out, in], though a kernel's is [in, out]."""
    if tensor.ndim < 2:
        raise ArgumentError(f"the tensor is {list(tensor.shape)}; it needs two axes or more")
    if tensor.ndim == 2:
        return tensor.shape[1], tensor.shape[0]
    offsets, inputs, outputs = tensor.shape[:3]
    return offsets * inputs, offsets * outputs


def kaiming_normal_(
    tensor: torch.Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: Any = "leaky_relu"
) -> torch.Tensor:
    fans = dict(zip(("fan_in", "fan_out"), _calculate_fan_in_and_fan_out(tensor), strict=True))
    deviation = (
        torch.nn.init.calculate_gain(nonlinearity, a) / choose("mode", mode.lower(), fans) ** 0.5
    )
    return torch.nn.init.normal_(tensor, 0, deviation)
