"""PyTorch as a framework: its current stream, its allocator, autocast and autograd."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.autograd import forward_ad
from torch.nn import Parameter

from . import _autograd, _native
from ._context import Allocator, Context, Stream
from ._convert import to_host
from ._framework import Array, Framework, Shape
from ._frameworks import is_on_a_gpu
from ._operations import CONVOLVE, Operation
from ._tracing import Compiler
from .device import MemoryManagerBackend, Settings
from .errors import ArgumentError
from .maps import Map
from .window import Window

_DTYPES = {name: value for name, value in vars(torch).items() if isinstance(value, torch.dtype)}
_NAMES = {value: str(value).removeprefix("torch.") for value in _DTYPES.values()}


_is_compiling: Any = bool  # false, until it is replaced below
_is_jit_tracing, _dispatch_modes = torch._C._is_tracing, torch._C._len_torch_dispatch_stack
_is_transformed = torch._C._are_functorch_transforms_active


def _is_tracing() -> bool:
    """Each of these sees only what goes through PyTorch's dispatcher."""
    return bool(
        _is_compiling()
        or _dispatch_modes()
        or _is_transformed()
        or _is_jit_tracing()
        or forward_ad._current_level >= 0
    )


Compiler.is_tracing = _is_tracing
if _autograd.HAS_OPERATIONS:
    _is_compiling = torch.compiler.is_compiling
    Compiler.is_reading = torch.compiler.is_dynamo_compiling
    _autograd.register_operations()


@functools.cache
def _allocator(index: int) -> Allocator:
    """The functions behind the public ones, which would switch devices on every call."""
    allocate = torch._C._cuda_cudaCachingAllocator_raw_alloc
    free = torch._C._cuda_cudaCachingAllocator_raw_delete
    if torch.cuda.device_count() == 1:
        return allocate, free

    def allocate_on_device(size: int, stream: int) -> int:
        if torch._C._cuda_getDevice() == index:
            return allocate(size, stream)
        with torch.cuda.device(index):
            return allocate(size, stream)

    return allocate_on_device, free


if hasattr(torch, "get_autocast_dtype"):  # from version 2.4

    def _autocast_dtype(kind: str) -> torch.dtype | None:
        return torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else None
else:

    def _autocast_dtype(kind: str) -> torch.dtype | None:
        if kind == "cuda":
            return torch.get_autocast_gpu_dtype() if torch.is_autocast_enabled() else None
        return torch.get_autocast_cpu_dtype() if torch.is_autocast_cpu_enabled() else None


class Torch(Framework):
    module = torch

    def adopt(self, value: object, device: str | None = None) -> Array:
        if isinstance(value, torch.Tensor):
            # DLPack would pass on the memory of a lazily negated view without its sign.
            return value.resolve_neg() if not Compiler.is_reading() and value.is_neg() else value
        if not isinstance(value, np.ndarray) and is_on_a_gpu(value):
            return torch.utils.dlpack.from_dlpack(value)
        array = to_host(value)
        # Before version 2.3 it has no uint16, which we would compute with as float32 anyway.
        lacks_it = array.dtype.name == "uint16" and "uint16" not in _DTYPES
        dtype = "float32" if lacks_it else array.dtype.name
        return torch.from_numpy(array.astype(dtype, order="C")).to(device)

    def dtype(self, array: Array) -> str:
        return _NAMES[array.dtype]

    def device(self, array: Array) -> str:
        if array.is_cuda:
            return f"cuda:{array.device.index}"
        if not array.is_cpu:
            raise ArgumentError(f"the tensor is on {array.device}; it must be on the CPU or CUDA")
        return "cpu"

    def convert(self, array: Array, dtype: str, packed: bool = False) -> Array:
        if array.dtype is not _DTYPES[dtype]:
            array = array.to(_DTYPES[dtype])
        return array.contiguous() if packed else array

    def strides(self, array: Array) -> Sequence[int]:
        return array.stride()  # type: ignore[no-any-return]

    def empty(self, shape: Shape, dtype: str, device: str) -> Array:
        return torch.empty(shape, dtype=_DTYPES[dtype], device=device)

    def describe(self, array: Array) -> bytes:
        return _native.describe(_autograd.to_dlpack(array))

    def stream(self, context: Context) -> Stream:
        return _autograd.current_stream(context)

    def context(
        self, device: str, threads: int | None = None, backend: MemoryManagerBackend | None = None
    ) -> Context:
        if device == "cpu":
            return Context.shared(device, threads or Settings.threads or torch.get_num_threads())
        if (backend or Settings.backend) is MemoryManagerBackend.CUDA:
            return Context.shared(device, 0)
        return Context.shared(device, 0, _allocator(int(device.partition(":")[2])))

    def autocast_dtype(self, array: Array) -> str | None:
        dtype = _autocast_dtype("cuda" if array.is_cuda else "cpu")
        return None if dtype is None or array.dtype is torch.float64 else _NAMES[dtype]

    def allows_tf32(self) -> bool:
        """As for PyTorch's own matrix products."""
        try:
            if torch.get_float32_matmul_precision() == "highest":
                return False
        except RuntimeError:  # which it may raise once the newer, slower setting has been used
            pass
        return getattr(torch.backends.cuda.matmul, "fp32_precision", "tf32") == "tf32"

    def apply(
        self,
        operation: Operation,
        subject: Any,
        settings: Sequence[float],
        shape: Shape,
        *inputs: Array,
    ) -> Array:
        if Compiler.is_tracing():
            return _autograd.apply_in_graph(operation, subject, settings, shape, inputs)
        resource = subject._resource_for(self, inputs[0])
        job = (operation, subject, resource, settings, shape)
        if torch.is_grad_enabled():
            return _autograd.apply_recorded(job, *inputs)
        return _autograd.forward(job, inputs)


TORCH = Torch()


def is_usual(features: Any) -> bool:
    """Whether the library can read them as they are, if their dtype and strides are right."""
    is_plain = type(features) is torch.Tensor and not features.is_neg()
    return is_plain and (features.is_cuda or features.is_cpu)


def is_ready(features: Any) -> bool:
    """Likewise for a convolution, which obeys autocast."""
    if not is_usual(features):
        return False
    return _autocast_dtype("cuda" if features.is_cuda else "cpu") in (None, features.dtype)


def convolve_at_once(x: Any, window: Window, kernel: Any, bias: Any) -> Any:
    """A layer's short cut, since a network's time on small clouds is the host's.

    It gives None unless the map is there and the arrays need no conversion. It leaves their dtypes
    and strides to the library's own checks, which are quicker than ours.
    """
    if Compiler.is_tracing() or type(kernel) is not Parameter:
        return None
    sites, features = x.sites, x.features
    record = sites.manager._windows.get((sites._record.handle, window._key))
    if record is None or not is_ready(features):
        return None
    map, dtype = Map(sites.manager, record), features.dtype
    settings = (dtype is torch.float32 and TORCH.allows_tf32(),)
    job = (CONVOLVE, map, map._resource, settings, (record.output_rows, kernel.shape[-1]))
    try:
        if torch.is_grad_enabled():
            output = _autograd.apply_recorded(job, features, kernel, bias)
        else:
            output = _autograd.forward(job, (features, kernel, bias))
    except (ArgumentError, BufferError):
        return None
    return x.at(sites if record.output is sites._record else map.output, output)
