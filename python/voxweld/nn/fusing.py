"""Runs a convolution and the layers after it as one operation."""

from typing import Any

import torch
from torch import nn

from .. import _conv_norm
from .._torch import TORCH, is_ready
from ..errors import ArgumentError
from ..sparse import Self, SparseTensor
from ..window import Window
from ._plain import is_plain, is_watched
from .batch_norm import state_of
from .sparse import Convolution

_SAME_SITE = Window(1)


def _is_relu(activation: Any) -> bool:
    inner = activation._modules.get("module") if is_plain(activation) else None
    return type(inner) is nn.ReLU and is_plain(inner)


def _at_once(x: Any, convolution: Any, norm: Any, relu: bool, residual: Any) -> Any:
    """None if anything is unusual. Then nothing has changed, and the layers give any error."""
    if not (isinstance(convolution, Convolution) and is_plain(convolution) and is_plain(norm)):
        return None
    state, kernel = state_of(norm._modules.get("bn")), convolution._parameters.get("kernel")
    window = _SAME_SITE if convolution.is_linear else convolution.window
    if (
        state is None
        or type(kernel) is not nn.Parameter
        or convolution.bias is not None
        or window.expand
        or not isinstance(x, SparseTensor)
        or x.sites.manager.dimension != convolution.dimension
        or not is_ready(x.features)
    ):
        return None

    map = x.sites.window_map(window)
    onto = map._record.output
    if map.output_rows < 2:
        return None
    if residual is not None:
        is_aligned = isinstance(residual, SparseTensor) and residual.sites._record is onto
        if not is_aligned or not is_ready(residual := residual.features):
            return None
    job = (map, state, relu, x.features.dtype is torch.float32 and TORCH.allows_tf32())
    is_inference = state.is_frozen and not torch.is_grad_enabled()
    run = _conv_norm.infer if is_inference else _conv_norm.apply_recorded
    try:
        output = run(job, x.features, kernel, state.weight, state.bias, residual)
    except (ArgumentError, BufferError):
        return None
    return x.at(x.sites if onto is x.sites._record else map.output, output)


def conv_norm_act(
    x: Self,
    convolution: nn.Module,
    norm: nn.Module,
    activation: nn.Module | None = None,
    residual: Self | None = None,
) -> Self:
    """activation(norm(convolution(x)) + residual), in less time.

    A Convolution with no bias, a BatchNorm and a ReLU become one operation; so do the drop-in's
    layers. Any others are called in turn, as are those with hooks.
    """
    output: Any = None
    if not is_watched():
        relu = _is_relu(activation)
        output = _at_once(x, convolution, norm, relu, residual)
        if output is not None and relu:
            activation = None
    if output is None:
        output = norm(convolution(x))
        if residual is not None:
            output += residual
    result: Self = output if activation is None else activation(output)
    return result
