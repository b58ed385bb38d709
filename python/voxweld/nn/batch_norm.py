"""Batch normalisation over all the rows of a sparse tensor, in one process or across several."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, distributed, nn

from .._conv_norm import Norm, normalise
from .._torch import is_usual
from ..errors import ArgumentError
from ..sparse import Self, SparseTensor
from ._plain import fusible, is_plain, is_watched

_PARAMETERS = (nn.Parameter, type(None))


def state_of(layer: Any) -> Norm | None:
    """Of a layer of PyTorch's whose work the library can do."""
    is_local = type(layer) is nn.BatchNorm1d
    if not (is_local or type(layer) is SharedBatchNorm1d) or not is_plain(layer):
        return None
    is_frozen, momentum = not layer.training, layer.momentum
    if not (is_frozen or (is_local and momentum is not None and layer.track_running_stats)):
        return None
    # These dictionaries are quicker than the attributes, and lack what has been replaced.
    learnt, running = layer._parameters, layer._buffers
    weight, bias, mean = (
        learnt.get("weight", ()),
        learnt.get("bias", ()),
        running.get("running_mean"),
    )
    if type(weight) not in _PARAMETERS or type(bias) not in _PARAMETERS or type(mean) is not Tensor:
        return None
    variance, batches = running["running_var"], running["num_batches_tracked"]
    return Norm(weight, bias, mean, variance, batches, layer.eps, momentum or 0, is_frozen)


def _infer(layer: nn.Module, x: Any) -> Tensor | None:
    """In the library, which takes the host less time. None if anything is unusual."""
    if layer.training or torch.is_grad_enabled() or is_watched():
        return None
    state, features = state_of(layer), x.features
    if state is None or not (
        isinstance(x, SparseTensor) and is_usual(features) and features.ndim == 2
    ):
        return None
    try:
        return normalise(x.sites._resource, state, features)
    except (ArgumentError, BufferError):
        return None


class BatchNorm(nn.Module):
    """Its arguments are those of torch.nn.BatchNorm1d, which it holds as `bn`."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
    ) -> None:
        super().__init__()
        self.bn = nn.BatchNorm1d(num_features, eps, momentum, affine, track_running_stats)

    @fusible
    def forward(self, x: Self) -> Self:
        layer = self.bn
        output = _infer(layer, x)
        if output is None:
            if not isinstance(x.features, Tensor):
                raise ArgumentError("a layer needs features in PyTorch")
            output = layer(x.features)
        return x.replace(output)


class _SumOverRanks(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, group: Any) -> Tensor:
        ctx.group = group
        total = values.contiguous().clone()
        distributed.all_reduce(total, group=group)
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return _sum_over_ranks(gradient, ctx.group), None


_sum_over_ranks: Callable[[Tensor, Any], Tensor] = _SumOverRanks.apply


class SharedBatchNorm1d(nn.BatchNorm1d):
    """torch.nn.SyncBatchNorm, but for the CPU too, where DistributedDataParallel refuses that."""

    process_group: Any = None

    @fusible
    def forward(self, input: Tensor) -> Tensor:
        is_shared = self.training and distributed.is_available() and distributed.is_initialized()
        if not is_shared or distributed.get_world_size(self.process_group) == 1:
            return super().forward(input)
        if input.is_cuda:
            twin = object.__new__(nn.SyncBatchNorm)
            twin.__dict__ = self.__dict__
            return twin.forward(input)
        return self._forward_on_cpu(input)

    def _forward_on_cpu(self, input: Tensor) -> Tensor:
        x = input.double()  # since the variance is a difference of large sums
        counts = x.new_full(x.shape[1:], len(x))
        moments = torch.stack([counts, x.sum(0), x.square().sum(0)])
        count, total, squares = _sum_over_ranks(moments, self.process_group)
        mean = total / count.clamp(min=1)
        variance = (squares / count.clamp(min=1) - mean.square()).clamp(min=0)
        if self.track_running_stats and count[0] > 1:
            self._track(mean.detach(), (variance * count / (count - 1)).detach())
        y: Tensor = (x - mean) * torch.rsqrt(variance + self.eps)
        return (y * self.weight + self.bias if self.affine else y).to(input.dtype)

    def _track(self, mean: Tensor, variance: Tensor) -> None:
        assert self.num_batches_tracked is not None
        self.num_batches_tracked += 1
        share = 1 / int(self.num_batches_tracked) if self.momentum is None else self.momentum
        for running, latest in ((self.running_mean, mean), (self.running_var, variance)):
            assert running is not None
            running.lerp_(latest.to(running.dtype), share)


class SyncBatchNorm(BatchNorm):
    """Takes its statistics from the rows of every rank of a process group, on GPUs or CPUs."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
    ) -> None:
        nn.Module.__init__(self)
        shared = SharedBatchNorm1d(num_features, eps, momentum, affine, track_running_stats)
        shared.process_group = process_group
        self.bn = shared


def replace_batch_norms(module: nn.Module, kind: Callable[..., SyncBatchNorm], group: Any) -> Any:
    if isinstance(module, BatchNorm):
        old = module.bn
        new = kind(
            old.num_features, old.eps, old.momentum, old.affine, old.track_running_stats, group
        )
        for name in ("weight", "bias", "running_mean", "running_var", "num_batches_tracked"):
            setattr(new.bn, name, getattr(old, name))
        return new.train(module.training)
    for name, child in module.named_children():
        module.add_module(name, replace_batch_norms(child, kind, group))
    return module


def convert_sync_batch_norm(module: nn.Module, process_group: Any = None) -> nn.Module:
    """Replaces each BatchNorm in a module by a SyncBatchNorm with the same parameters."""
    converted: nn.Module = replace_batch_norms(module, SyncBatchNorm, process_group)
    return converted
