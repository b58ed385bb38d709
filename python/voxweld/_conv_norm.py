"""A convolution, a batch norm, a residual and a ReLU on PyTorch's tensors, as one operation."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from . import _api as api
from ._autograd import as_final, current_stream, describe, readable, take_job
from ._operations import PLAIN_CONVOLUTIONS
from .maps import Map

_NORM = api.vw_batch_norm_options()
_GRADIENTS = api.vw_conv_gradients()


class Job(NamedTuple):
    map: Map
    tf32: bool
    relu: bool
    epsilon: float
    momentum: float
    is_frozen: bool
    #: The mean, the variance and the count of batches, each of which may be None.
    running: tuple[Tensor | None, ...]


def infer(job: Job, features: Tensor, kernel: Tensor, *rest: Tensor | None) -> Tensor:
    """The convolution applies a frozen norm as it writes. `rest` is weight, bias and residual."""
    map, resource = job.map, job.map._resource
    output = features.new_empty(map.output_rows, kernel.shape[-1])
    options = api.vw_conv_options.from_buffer_copy(PLAIN_CONVOLUTIONS[job.tf32])
    options.relu, options.epsilon = job.relu, job.epsilon
    x, w, y, options.scale, options.bias, options.residual, options.mean, options.variance = (
        describe(features, kernel, output, *rest, *job.running[:2])
    )
    stream = current_stream(resource.context)
    resource.call(stream, api.vw_sparse_conv, map._handle, x, w, options, y)
    return output


def _norm_options(job: Job) -> api.vw_batch_norm_options:
    options = api.vw_batch_norm_options.from_buffer_copy(_NORM)
    options.relu, options.frozen = job.relu, job.is_frozen
    options.epsilon, options.momentum = job.epsilon, job.momentum
    return options


def _forward(job: Job, *tensors: bytes | None) -> None:
    norm, map = _norm_options(job), job.map
    x, kernel, sums, y, norm.statistics, norm.weight, norm.bias, norm.residual = tensors[:8]
    norm.running_mean, norm.running_variance, norm.batches = tensors[8:]
    api.vw_sparse_conv(map._handle, x, kernel, PLAIN_CONVOLUTIONS[job.tf32], sums)
    api.vw_sparse_batch_norm(map._resource.context.handle, sums, norm, y)


def _backward(job: Job, *tensors: bytes | None) -> None:
    norm, map = _norm_options(job), job.map
    wanted = api.vw_conv_gradients.from_buffer_copy(_GRADIENTS)
    x, kernel, norm.weight, _, sums, norm.statistics, y, dy, dsums = tensors[:9]
    wanted.input, wanted.weights, *of_norm = tensors[9:]
    context = map._resource.context.handle
    api.vw_sparse_batch_norm_backward(context, sums, norm, y, dy, dsums, *of_norm)
    plain = PLAIN_CONVOLUTIONS[job.tf32]
    api.vw_sparse_conv_backward(map._handle, x, kernel, plain, None, dsums, wanted)


def _find_gradients(job: Job, wanted: Any, gradient: Tensor, saved: Any) -> list[Tensor | None]:
    gradient, resource = readable(gradient), job.map._resource
    likes = (*saved[:4], gradient)
    gradients = [x.new_empty(x.shape) if want else None for x, want in zip(likes, wanted)]  # noqa: B905
    of_sums = torch.empty_like(gradient)
    tensors = describe(*saved, gradient, of_sums, *gradients)
    resource.call(current_stream(resource.context), _backward, job, *tensors)
    return gradients


class VoxweldConvNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, job: Job, features: Tensor, kernel: Tensor, *rest: Any) -> Tensor:
        resource, channels = job.map._resource, kernel.shape[-1]
        sums = features.new_empty(job.map.output_rows, channels)
        output = torch.empty_like(sums)
        real = torch.float64 if features.dtype is torch.float64 else torch.float32
        statistics = features.new_empty(2, channels, dtype=real)
        tensors = describe(features, kernel, sums, output, statistics, *rest, *job.running)
        resource.call(current_stream(resource.context), _forward, job, *tensors)
        ctx.job = job
        gate = output if job.relu else None
        ctx.save_for_backward(features, kernel, *rest[:2], sums, statistics, gate)
        return output

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        saved, wanted = ctx.saved_tensors, ctx.needs_input_grad[1:]
        return None, *as_final(_find_gradients, take_job(ctx), wanted, gradient, saved)


#: Takes what infer() takes, and a norm that need not be frozen.
apply_recorded: Any = super(torch.autograd.Function, VoxweldConvNorm).apply
