"""A convolution, a batch norm, a residual and a ReLU on PyTorch's tensors, as one operation."""

from typing import Any, NamedTuple, TypeAlias

import torch
from torch import Tensor

from . import _api as api
from ._autograd import as_final, current_stream, describe, empty_beside, readable, take_job
from ._context import Resource
from ._operations import PLAIN_CONVOLUTIONS
from .maps import Map

_NORM = api.vw_batch_norm_options()
_GRADIENTS = api.vw_conv_gradients()


class Norm(NamedTuple):
    weight: Tensor | None
    bias: Tensor | None
    mean: Tensor
    variance: Tensor
    batches: Tensor | None
    epsilon: float
    momentum: float
    is_frozen: bool


# Then whether there is a ReLU, and whether TF32 will do.
Job: TypeAlias = tuple[Map, Norm, bool, bool]


def _options_of(norm: Norm, relu: bool) -> api.vw_batch_norm_options:
    options = api.vw_batch_norm_options.from_buffer_copy(_NORM)
    options.relu, options.frozen = relu, norm.is_frozen
    options.epsilon, options.momentum = norm.epsilon, norm.momentum
    return options


def normalise(resource: Resource, norm: Norm, features: Tensor) -> Tensor:
    """A frozen norm by itself, with no gradient."""
    context, options = resource.context, _options_of(norm, False)
    output = empty_beside(features, features.shape)
    x, y, options.weight, options.bias, options.running_mean, options.running_variance = describe(
        features, output, *norm[:4]
    )
    resource.call(current_stream(context), api.vw_sparse_batch_norm, context.handle, x, options, y)
    return output


def infer(job: Job, features: Tensor, kernel: Tensor, *rest: Tensor | None) -> Tensor:
    """The convolution applies a frozen norm as it writes. `rest` is weight, bias and residual."""
    map, norm, relu, tf32 = job
    output = empty_beside(features, (map.output_rows, kernel.shape[-1]))
    options = api.vw_conv_options.from_buffer_copy(PLAIN_CONVOLUTIONS[tf32])
    options.relu, options.epsilon = relu, norm.epsilon
    x, w, y, options.mean, options.variance, options.scale, options.bias, options.residual = (
        describe(features, kernel, output, norm.mean, norm.variance, *rest)
    )
    stream = current_stream(map._resource.context)
    map._resource.call(stream, api.vw_sparse_conv, map._handle, x, w, options, y)
    return output


def _forward(job: Job, *tensors: bytes | None) -> None:
    map, norm, relu, tf32 = job
    options = _options_of(norm, relu)
    x, kernel, sums, y, options.statistics = tensors[:5]
    options.weight, options.bias, options.residual = tensors[5:8]
    options.running_mean, options.running_variance, options.batches = tensors[8:]
    api.vw_sparse_conv(map._handle, x, kernel, PLAIN_CONVOLUTIONS[tf32], sums)
    api.vw_sparse_batch_norm(map._resource.context.handle, sums, options, y)


def _backward(job: Job, *tensors: bytes | None) -> None:
    map, norm, relu, tf32 = job
    options, wanted = _options_of(norm, relu), api.vw_conv_gradients.from_buffer_copy(_GRADIENTS)
    x, kernel, options.weight, _, sums, options.statistics, y, dy, dsums = tensors[:9]
    wanted.input, wanted.weights, *of_norm = tensors[9:]
    context, plain = map._resource.context.handle, PLAIN_CONVOLUTIONS[tf32]
    api.vw_sparse_batch_norm_backward(context, sums, options, y, dy, dsums, *of_norm)
    api.vw_sparse_conv_backward(map._handle, x, kernel, plain, None, dsums, wanted)


def _find_gradients(job: Job, wanted: Any, gradient: Tensor, saved: Any) -> list[Tensor | None]:
    gradient, resource = readable(gradient), job[0]._resource
    inputs = zip((*saved[:4], gradient), wanted, strict=True)
    gradients = [empty_beside(x, x.shape) if want else None for x, want in inputs]
    of_sums = empty_beside(gradient, gradient.shape)
    tensors = describe(*saved, gradient, of_sums, *gradients)
    resource.call(current_stream(resource.context), _backward, job, *tensors)
    return gradients


class VoxweldConvNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, job: Job, features: Tensor, kernel: Tensor, *rest: Any) -> Tensor:
        map, norm, relu, _ = ctx.job = job
        shape = (map.output_rows, kernel.shape[-1])
        sums, output = empty_beside(features, shape), empty_beside(features, shape)
        real = torch.float64 if features.dtype is torch.float64 else torch.float32
        statistics = empty_beside(features, (2, shape[1]), real)
        running = (norm.mean, norm.variance, norm.batches)
        tensors = describe(features, kernel, sums, output, statistics, *rest, *running)
        map._resource.call(current_stream(map._resource.context), _forward, job, *tensors)
        gate = output if relu else None
        ctx.save_for_backward(features, kernel, *rest[:2], sums, statistics, gate)
        return output

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        saved, wanted = ctx.saved_tensors, ctx.needs_input_grad[1:]
        return None, *as_final(_find_gradients, take_job(ctx), wanted, gradient, saved)


#: Takes what infer() takes, and a norm that need not be frozen.
apply_recorded: Any = super(torch.autograd.Function, VoxweldConvNorm).apply
