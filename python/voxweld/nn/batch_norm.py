"""Batch normalisation over all the rows of a sparse tensor, in one process or across several."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, distributed, nn

from ..sparse import Self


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

    def forward(self, x: Self) -> Self:
        return x.replace(self.bn(x.features))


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
