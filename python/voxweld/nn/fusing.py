"""Runs a convolution and the layers after it as one operation, where nothing could tell."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.modules import module as hooks

from .. import _conv_norm
from .._torch import TORCH, is_ready
from .._tracing import Compiler
from ..errors import ArgumentError
from ..sparse import Self, SparseTensor
from ..window import Window
from .batch_norm import BatchNorm, SharedBatchNorm1d
from .sparse import Convolution, Pointwise

# The forward() methods whose work we know.
_KNOWN_FORWARDS: set[Callable[..., Any]] = {
    Convolution.forward,
    BatchNorm.forward,
    SharedBatchNorm1d.forward,
    Pointwise.forward,
    nn.BatchNorm1d.forward,
    nn.ReLU.forward,
    nn.Sequential.forward,
}

_GLOBAL_HOOKS = (
    hooks._global_forward_hooks,
    hooks._global_forward_pre_hooks,
    hooks._global_backward_hooks,
    hooks._global_backward_pre_hooks,
)
_SAME_SITE = Window(1)
_PARAMETERS = (nn.Parameter, type(None))


_Forward = TypeVar("_Forward", bound=Callable[..., Any])


def fusible(forward: _Forward) -> _Forward:
    """Marks a drop-in's forward() that does what our own layer's does."""
    _KNOWN_FORWARDS.add(forward)
    return forward


def is_plain(module: Any) -> bool:
    """Whether calling it would run a known forward(), and nothing else."""
    if getattr(type(module), "forward", None) not in _KNOWN_FORWARDS:
        return False
    state = module.__dict__
    return not (
        state["_forward_hooks"]
        or state["_forward_pre_hooks"]
        or state["_backward_hooks"]
        or state["_backward_pre_hooks"]
        or "forward" in state
    )


def _is_relu(activation: Any) -> bool:
    inner = activation._modules.get("module") if is_plain(activation) else None
    return type(inner) is nn.ReLU and is_plain(inner)


def _inner_norm(norm: Any) -> Any:
    """PyTorch's layer within ours, if we can do its work."""
    inner = norm._modules.get("bn") if is_plain(norm) else None
    is_local = type(inner) is nn.BatchNorm1d
    if not (is_local or type(inner) is SharedBatchNorm1d) or not is_plain(inner):
        return None
    assert inner is not None
    can_train = is_local and inner.momentum is not None and inner.track_running_stats
    return inner if can_train or not inner.training else None


def _at_once(x: Any, convolution: Any, norm: Any, relu: bool, residual: Any) -> Any:
    """None if anything is unusual. Then nothing has changed, and the layers give any error."""
    inner = _inner_norm(norm)
    if inner is None or not (isinstance(convolution, Convolution) and is_plain(convolution)):
        return None
    # These dictionaries are quicker than the attributes, and lack what is pruned or parametrised.
    learnt, running = inner._parameters, inner._buffers
    kernel, weight = convolution._parameters.get("kernel"), learnt.get("weight", ())
    bias, mean = learnt.get("bias", ()), running.get("running_mean")
    window = _SAME_SITE if convolution.is_linear else convolution.window
    if (
        type(kernel) is not nn.Parameter
        or type(weight) not in _PARAMETERS
        or type(bias) not in _PARAMETERS
        or type(mean) is not Tensor
        or convolution.bias is not None
        or window.expand
        or not isinstance(x, SparseTensor)
        or x.sites.manager.dimension != convolution.dimension
        or not is_ready(x.features)
    ):
        return None

    map = x.sites.window_map(window)
    if map.output_rows < 2:
        return None
    if residual is not None:
        is_aligned = (
            isinstance(residual, SparseTensor) and residual.sites._record is map._record.output
        )
        if not is_aligned or not is_ready(residual := residual.features):
            return None
    job = _conv_norm.Job(
        map,
        x.features.dtype is torch.float32 and TORCH.allows_tf32(),
        relu,
        inner.eps,
        inner.momentum or 0,
        not inner.training,
        (mean, running["running_var"], running["num_batches_tracked"]),
    )
    is_inference = job.is_frozen and not torch.is_grad_enabled()
    run = _conv_norm.infer if is_inference else _conv_norm.apply_recorded
    try:
        output = run(job, x.features, kernel, weight, bias, residual)
    except (ArgumentError, BufferError):
        return None
    return x.at(x.sites if map._record.output is x.sites._record else map.output, output)


def conv_norm_act(
    x: Self,
    convolution: nn.Module,
    norm: nn.Module,
    activation: nn.Module | None = None,
    residual: Self | None = None,
) -> Self:
    """activation(norm(convolution(x)) + residual), in less time and memory.

    A Convolution with no bias, a BatchNorm and a ReLU become one operation; so do the drop-in's
    layers. Any others are called in turn, as are those with hooks.
    """
    output: Any = None
    if not Compiler.is_tracing() and not any(_GLOBAL_HOOKS):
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
