"""A layer that warps signals, images or volumes."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..errors import ArgumentError
from ..warp import Warp
from ..warp_space import WarpSpace


class WarpLayer(nn.Module):
    """Resamples [B, C, X1 .. Xn] through warps of a space; see Warp.resample().

    Give it theta with each call, as a spatial transformer does. Or with `count` it has the
    parameter `theta`, [count, parameters], which starts as the identity.
    """

    def __init__(
        self,
        space: WarpSpace,
        count: int = 0,
        *,
        size: Sequence[int] | None = None,
        zero_outside: bool = False,
    ) -> None:
        super().__init__()
        self.space = space
        self.size = None if size is None else tuple(size)
        self.zero_outside = zero_outside
        self.theta = nn.Parameter(torch.zeros(count, space.parameters)) if count else None

    def forward(self, data: Tensor, theta: Tensor | None = None) -> Tensor:
        theta = self.theta if theta is None else theta
        if theta is None:
            raise ArgumentError("this layer has no theta of its own, so it must be given one")
        if theta.shape[0] == 1:
            theta = theta.expand(data.shape[0], -1)
        warped: Tensor = Warp(self.space, theta).resample(
            data, self.size, zero_outside=self.zero_outside
        )
        return warped

    def extra_repr(self) -> str:
        return repr(self.space)
