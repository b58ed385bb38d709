"""Our operations in PyTorch: as an autograd function, and as torch.ops.voxweld for its compiler.

Both run the same two functions. The first is what eager code uses, since a call through
torch.library takes longer than a whole convolution's launch.
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.autograd import forward_ad

from . import _operations, _tracing
from ._context import Context, Resource, Stream
from ._framework import Shape
from ._frameworks import framework_of
from ._native import describe_each
from ._operations import Operation, Settings
from .errors import Error

# The subject is second. The shape is the output's, or going backward the first input's.
Job: TypeAlias = tuple[Operation, Any, Resource, Settings, Shape]
Inputs: TypeAlias = Sequence[Any]  # tensors, or None where one is optional

HAS_OPERATIONS = hasattr(torch.library, "custom_op")  # from version 2.4

to_dlpack = torch._C._to_dlpack  # torch.utils.dlpack has it too, but not for the type checker
_exchange = getattr(Tensor, "__dlpack_c_exchange_api__", None)
describe = functools.partial(describe_each, _exchange, to_dlpack)
_is_graph_kept = getattr(torch._C._autograd, "_get_current_graph_task_keep_graph", lambda: True)


def current_stream(context: Context) -> Stream:
    return None if context.gpu is None else torch._C._cuda_getCurrentRawStream(context.gpu)


# What torch.compile's code allocates with, in half the time that the dispatcher takes.
_guards = getattr(getattr(torch._C, "_dynamo", None), "guards", None)
_empty_on_cpu = getattr(_guards, "_empty_strided_cpu", None)
_empty_on_current_gpu = getattr(_guards, "_empty_strided_cuda", None)


def empty_beside(tensor: Tensor, shape: Shape, dtype: torch.dtype | None = None) -> Tensor:
    """tensor.new_empty(), for a plain tensor outside any graph, and one to three axes."""
    gpu = tensor.get_device()
    make = _empty_on_cpu if gpu < 0 else _empty_on_current_gpu
    if make is None or (gpu >= 0 and gpu != torch._C._cuda_getDevice()):
        return tensor.new_empty(shape, dtype=dtype)
    rank, last = len(shape), shape[-1]
    strides = (last, 1) if rank == 2 else (1,) if rank == 1 else (shape[1] * last, last, 1)
    made: Tensor = make(tuple(shape), strides, dtype or tensor.dtype)
    return made


def forward(job: Job, inputs: Inputs) -> Tensor:
    operation, subject, resource, settings, shape = job
    output: Tensor = inputs[0].new_empty(*shape)
    stream = current_stream(resource.context)
    tensors = describe(*inputs, output)
    resource.call(stream, operation.forward, subject, resource, settings, *tensors)
    return output


def _empty_gradients(
    first_shape: Shape, wanted: Sequence[bool], gradient: Tensor, inputs: Inputs
) -> list[Tensor | None]:
    if inputs[0] is None:
        return [gradient.new_empty(first_shape)]
    return [x.new_empty(*x.shape) if want else None for x, want in zip(inputs, wanted, strict=True)]


def readable(gradient: Tensor) -> Tensor:
    if gradient._is_zerotensor():  # which has no memory
        return torch.zeros(gradient.shape, dtype=gradient.dtype, device=gradient.device)
    return gradient.resolve_neg().contiguous()


def take_job(ctx: Any) -> Any:
    """What the forward call left as `ctx.job`."""
    job = ctx.job
    if job is None:
        raise Error("the first backward pass has freed this graph; give it retain_graph=True")
    if not _is_graph_kept():
        ctx.job = None  # or a loss that is kept would keep its batch's maps
    return job


def as_final(
    backward: Callable[..., Any], job: Any, wanted: Any, gradient: Tensor, inputs: Inputs
) -> Any:
    """Calls `backward` with the other arguments, such that a second derivative is an error."""
    if not torch.is_grad_enabled():
        return backward(job, wanted, gradient, inputs)
    final: Any = _Final.apply
    return final(functools.partial(backward, job, wanted), gradient, *inputs)


def _backward(
    job: Job, wanted: Sequence[bool], gradient: Tensor, inputs: Inputs
) -> list[Tensor | None]:
    operation, subject, resource, settings, first_shape = job
    if operation.backward is None:
        raise Error(f"{operation.name} has no gradient; detach its inputs")
    gradient = readable(gradient)
    gradients = _empty_gradients(first_shape, wanted, gradient, inputs)
    stream = current_stream(resource.context)
    tensors = describe(*inputs, gradient, *gradients)
    resource.call(stream, operation.backward, subject, resource, settings, *tensors)
    return gradients


class VoxweldOperation(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, job: Job, *inputs: Any) -> Tensor:
        ctx.job = job
        if job[0].needs_inputs:
            ctx.save_for_backward(*inputs)
        else:
            ctx.first_shape = inputs[0].shape
        return forward(job, inputs)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        inputs = ctx.saved_tensors or (None,)
        first_shape = ctx.first_shape if inputs[0] is None else inputs[0].shape
        job = (*take_job(ctx)[:-1], first_shape)
        return None, *as_final(_backward, job, ctx.needs_input_grad[1:], gradient, inputs)


class _Final(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, backward: Any, gradient: Tensor, *inputs: Any) -> Any:
        return tuple(backward(gradient, inputs))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        raise Error("Voxweld's operations have no second derivative")


# Function.apply() would spend a few microseconds on functorch, which we do not support.
apply_recorded: Any = super(torch.autograd.Function, VoxweldOperation).apply


class _Holder(np.ndarray[Any, Any]):
    subject: object


@_tracing.untraced
def _lease(subject: object) -> tuple[Tensor, int]:
    """A tensor that keeps the subject alive for as long as a graph saves it, and its serial."""
    holder = np.zeros(1, np.uint8).view(_Holder)
    holder.subject = subject
    return torch.from_numpy(holder), _tracing.register(subject)


def apply_in_graph(
    operation: Operation, subject: Any, settings: Settings, shape: Shape, inputs: Inputs
) -> Tensor:
    if forward_ad._current_level >= 0:  # in which their tangents would silently be zero
        raise Error("Voxweld's operations have no forward-mode derivative")
    if not HAS_OPERATIONS:
        raise Error("tracing Voxweld's operations takes PyTorch 2.4 or later")
    if torch.jit.is_tracing():  # type: ignore[attr-defined,no-untyped-call]
        shape = tuple(int(length) for length in shape)  # a trace's sizes are tensors
    lease, serial = (None, subject._serial) if operation.is_warp else _lease(subject)
    floats = [float(value) for value in settings]
    output: Tensor = getattr(torch.ops.voxweld, operation.name)(
        lease, serial, floats, list(shape), *inputs
    )
    return output


def _register(operation: Operation) -> None:
    common = "Tensor? lease, SymInt subject, float[] settings, SymInt[] shape"
    tensors = ", ".join(f"Tensor? {name}" for name in operation.inputs)

    def job_of(serial: int, settings: Settings, shape: Shape, tensor: Tensor) -> Job:
        if serial not in _tracing.subjects:
            raise Error("the warp space of this compiled graph has been deleted")
        subject, arrays = _tracing.subjects[serial], framework_of(tensor)
        resource = subject._resource_for(arrays, tensor)
        return operation, subject, resource, settings, shape

    def run_forward(_: Any, serial: int, settings: Settings, shape: Shape, *inputs: Any) -> Tensor:
        return forward(job_of(serial, settings, shape, inputs[0]), _relaid(inputs))

    def run_backward(
        _: Any, serial: int, settings: Settings, shape: Shape, wanted: Any, dy: Tensor, *inputs: Any
    ) -> list[Tensor]:
        job = job_of(serial, settings, shape, dy)
        gradients = _backward(job, wanted, dy, _relaid(inputs))
        return [gradient for gradient in gradients if gradient is not None]

    def _relaid(inputs: Inputs) -> Inputs:
        """The compiler may choose other strides than were traced."""
        return [x if x is None or operation.is_warp else x.contiguous() for x in inputs]

    def shape_forward(_: Any, __: int, ___: Settings, shape: Shape, *inputs: Any) -> Any:
        return inputs[0].new_empty(shape)

    def shape_backward(*arguments: Any) -> list[Tensor]:
        shape, wanted, dy, *inputs = arguments[3:]
        return [x for x in _empty_gradients(shape, wanted, dy, inputs) if x is not None]

    def remember(ctx: Any, inputs: Any, output: Tensor) -> None:
        lease, ctx.serial, ctx.settings, _, *tensors = inputs
        ctx.first_shape = list(tensors[0].shape)
        ctx.wanted = [x is not None and x.requires_grad for x in tensors]
        ctx.save_for_backward(lease, *(tensors if operation.needs_inputs else [None]))

    def differentiate(ctx: Any, dy: Tensor) -> Any:
        lease, *inputs = ctx.saved_tensors
        given = iter(
            backward_op(lease, ctx.serial, ctx.settings, ctx.first_shape, ctx.wanted, dy, *inputs)
        )
        return None, None, None, None, *(next(given) if want else None for want in ctx.wanted)

    name = f"voxweld::{operation.name}"
    options: dict[str, Any] = {"mutates_args": ()}
    if "tags" in inspect.signature(torch.library.custom_op).parameters:
        # A subject keeps memory from its first call, which must not come from a graph's pool.
        options["tags"] = (torch.Tag.cudagraph_unsafe,)
    forward_op = torch.library.custom_op(
        name, run_forward, schema=f"({common}, {tensors}) -> Tensor", **options
    )
    backward_op = torch.library.custom_op(
        f"{name}_backward",
        run_backward,
        schema=f"({common}, bool[] wanted, Tensor gradient, {tensors}) -> Tensor[]",
        **options,
    )
    forward_op.register_fake(shape_forward)
    backward_op.register_fake(shape_backward)
    forward_op.register_autograd(differentiate, setup_context=remember)


def register_operations() -> None:
    for operation in _operations.ALL:
        _register(operation)
