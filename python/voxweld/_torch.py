"""PyTorch as a framework: its current stream, its allocator, autocast and autograd."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn import Parameter

from . import _autograd, _native
from ._context import Allocator, Context, Stream
from ._convert import to_host
from ._framework import Array, Framework, Shape
from ._operations import Operation
from ._tracing import Compiler
from .device import MemoryManagerBackend, Settings
from .errors import ArgumentError

_DTYPES = {name: value for name, value in vars(torch).items() if isinstance(value, torch.dtype)}
_NAMES = {value: str(value).removeprefix("torch.") for value in _DTYPES.values()}
_BESIDE_FLOAT32 = {"cpu": (torch.float32,), "cuda": (torch.float32, torch.float16, torch.bfloat16)}

if hasattr(torch.library, "custom_op"):  # from version 2.4; before it, graphs end at our calls
    Compiler.is_tracing = torch.compiler.is_dynamo_compiling
    _autograd.register_operations()


@functools.cache
def _allocator(index: int) -> Allocator:
    """The public functions take five times as long as those behind them."""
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
            return value.resolve_neg() if not Compiler.is_tracing() and value.is_neg() else value
        if hasattr(value, "__cuda_array_interface__"):
            return torch.utils.dlpack.from_dlpack(value)
        array = to_host(value)
        return torch.from_numpy(array.astype(array.dtype.name, order="C")).to(device)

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

    def rows(self, array: Array, dtype: str) -> Array:
        if array.dtype is not _DTYPES[dtype]:
            array = array.to(_DTYPES[dtype])
        if array.is_contiguous() or (array.stride(-1) == 1 and array.stride(0) >= array.shape[-1]):
            return array
        return array.contiguous()

    def empty(self, shape: Shape, dtype: str, device: str) -> Array:
        return torch.empty(shape, dtype=_DTYPES[dtype], device=device)

    def describe(self, array: Array, context: Context) -> bytes:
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

    def allows_tf32(self, features: Array) -> bool:
        """As for PyTorch's own matrix products."""
        if features.dtype is not torch.float32:
            return False
        try:
            return torch.get_float32_matmul_precision() != "highest"
        except RuntimeError:  # which it raises once the newer, slower setting has been used
            return bool(torch.backends.cuda.matmul.fp32_precision == "tf32")

    def are_ready(self, features: Array, kernel: Array, bias: Array | None) -> bool:
        if Compiler.is_tracing():
            return False
        dtype, kind = features.dtype, "cuda" if features.is_cuda else "cpu"
        for value in (kernel,) if bias is None else (kernel, bias):
            if type(value) is not Parameter or value.dtype is not torch.float32:
                return False
            if not value.is_contiguous():
                return False
        return bool(
            dtype in _BESIDE_FLOAT32[kind]
            and kernel.ndim == 3
            and features.is_contiguous()
            and not features.is_neg()
            and _autocast_dtype(kind) in (None, dtype)
        )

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
        resource = subject.resource_for(self, inputs[0]) if operation.is_warp else subject.resource
        job = (operation, subject, resource, settings, shape)
        if torch.is_grad_enabled():
            return _autograd.apply_recorded(job, *inputs)
        return _autograd.forward(job, inputs)


TORCH = Torch()
