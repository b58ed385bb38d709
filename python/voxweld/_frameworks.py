"""NumPy, CuPy, JAX and the rest, and which of them an array belongs to. PyTorch is in _torch.py."""

import ctypes
import importlib
import sys
from typing import Any

import numpy as np

from . import _api as api
from . import _native
from ._context import Context, Resource, Stream
from ._convert import to_host, writable_alias
from ._framework import Array, Framework, Shape
from ._tracing import untraced
from .errors import ArgumentError

_DLPACK_CPU, _DLPACK_CUDA, _DLPACK_CUDA_MANAGED = 1, 2, 13
_DLPACK_NO_WAIT = -1


def _device_of(array: Array) -> str:
    kind, index = array.__dlpack_device__()
    return f"cuda:{index}" if kind in (_DLPACK_CUDA, _DLPACK_CUDA_MANAGED) else "cpu"


def is_on_a_gpu(value: object) -> bool:
    return hasattr(value, "__dlpack_device__") and _device_of(value) != "cpu"


def _has_odd_strides(array: Array) -> bool:
    return any(stride < 0 or stride % array.itemsize for stride in array.strides)


def _capsule(array: Array, stream: int | None) -> object:
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # a producer from before DLPack 1.0
        return array.__dlpack__(stream=stream)


class NumPy(Framework):
    module = np

    def adopt(self, value: object, device: str | None = None) -> Array:
        return to_host(value)

    def dtype(self, array: Array) -> str:
        return str(array.dtype.name)

    def device(self, array: Array) -> str:
        return "cpu"

    def convert(self, array: Array, dtype: str, packed: bool = False) -> Array:
        array = array.astype(dtype, copy=False)  # which also gives it our byte order
        if (
            _has_odd_strides(array)
            or not array.flags.aligned
            or (packed and not array.flags.c_contiguous)
        ):
            return array.copy()
        return array

    def empty(self, shape: Shape, dtype: str, device: str) -> Array:
        return np.empty(shape, dtype)

    def describe(self, array: Array) -> bytes:
        # Before version 2.1, NumPy exports nothing that is read-only.
        exported = array if array.flags.writeable else writable_alias(array)
        return _native.describe(exported.__dlpack__())


class CuPy(Framework):
    """Work goes on its current stream."""

    def __init__(self) -> None:
        self.module = importlib.import_module("cupy")
        self._streams: dict[int, object] = {}  # kept, since our objects may still refer to them

    def _on(self, device: str | None) -> Any:
        return self.module.cuda.Device(int(device[5:]) if device and device != "cpu" else None)

    def adopt(self, value: object, device: str | None = None) -> Array:
        if isinstance(value, self.module.ndarray):
            return value
        if is_on_a_gpu(value):
            return self.module.from_dlpack(value)
        with self._on(device):
            return self.module.asarray(to_host(value))

    def dtype(self, array: Array) -> str:
        return str(array.dtype.name)

    def device(self, array: Array) -> str:
        return f"cuda:{array.device.id}"

    def convert(self, array: Array, dtype: str, packed: bool = False) -> Array:
        with array.device:
            order = "C" if packed or _has_odd_strides(array) else "K"
            return array.astype(dtype, order=order, copy=False)

    def empty(self, shape: Shape, dtype: str, device: str) -> Array:
        with self._on(device):
            return self.module.empty(shape, dtype)

    def describe(self, array: Array) -> bytes:
        with array.device:
            return _native.describe(_capsule(array, _DLPACK_NO_WAIT))

    def stream(self, context: Context) -> Stream:
        if context.device == "cpu":
            return None
        with self._on(context.device):
            stream = self.module.cuda.get_current_stream()
        self._streams.setdefault(stream.ptr, stream)
        return int(stream.ptr)


class Buffer:
    """Memory of ours, for a library that cannot give us an array to write."""

    def __init__(self, context: Context, shape: Shape, dtype: str) -> None:
        names = {api.vw_dtype_name(code).decode(): code for code in range(1, api.VW_UINT32 + 1)}
        self.tensor = api.vw_tensor()
        lengths = (ctypes.c_int64 * len(shape))(*shape)
        self._resource = resource = Resource(context)
        resource.call(
            None,
            api.vw_tensor_create,
            *(context.handle, names[dtype], len(shape), lengths, None, self.tensor),
        )
        resource.handle = [self.tensor.data]
        resource.free_with(self, lambda held: held and api.vw_free(context.handle, held.pop()))

    def download(self) -> Array:
        tensor = self.tensor
        host = np.empty(tensor.shape[: tensor.rank], api.vw_dtype_name(tensor.dtype).decode())
        self._resource.call(
            None,
            api.vw_tensor_read,
            self._resource.context.handle,
            bytes(tensor),
            host.ctypes.data,
            host.nbytes,
        )
        return host

    def __dlpack_device__(self) -> tuple[int, int]:
        on_gpu = self.tensor.device.type == api.VW_DEVICE_CUDA
        return (_DLPACK_CUDA if on_gpu else _DLPACK_CPU, self.tensor.device.index)

    def __dlpack__(self, *, max_version: tuple[int, int] | None = None, **_: object) -> object:
        """It is complete by now, so the consumer's stream need not wait."""
        return _native.export(bytes(self.tensor), self, bool(max_version and max_version[0] >= 1))


class Jax(Framework):
    """It has no current stream. So we wait for each input, and then for our own work."""

    def __init__(self) -> None:
        self.jax = importlib.import_module("jax")
        self.module = self.jax.numpy

    def adopt(self, value: object, device: str | None = None) -> Array:
        if isinstance(value, self.jax.core.Tracer):
            raise ArgumentError("JAX cannot trace Voxweld; call it outside jit, grad and vmap")
        if isinstance(value, self.jax.Array):
            return value
        if is_on_a_gpu(value):
            return self.module.from_dlpack(value)
        kind, _, index = (device or "cpu").partition(":")
        return self.jax.device_put(
            to_host(value), self.jax.local_devices(backend=kind)[int(index or 0)]
        )

    def dtype(self, array: Array) -> str:
        return str(array.dtype.name)

    def device(self, array: Array) -> str:
        return _device_of(array)

    def convert(self, array: Array, dtype: str, packed: bool = False) -> Array:
        return array.astype(self._available(dtype))

    def rows(self, array: Array, dtype: str) -> Array:
        return self.convert(array, dtype)  # its arrays are always packed

    def _available(self, dtype: str) -> str:
        """64 bits are 32 unless they are switched on."""
        return str(self.jax.dtypes.canonicalize_dtype(dtype).name)

    def empty(self, shape: Shape, dtype: str, device: str) -> Array:
        return Buffer(self.context(device), shape, self._available(dtype))

    def describe(self, array: Array) -> bytes:
        if isinstance(array, Buffer):
            return bytes(array.tensor)
        return _native.describe(_capsule(array.block_until_ready(), None))

    def finish(self, written: Array, resource: Resource) -> Array:
        resource.context.call(api.vw_context_wait)
        array = self.module.from_dlpack(written)
        # On a GPU, XLA lets go of memory once its last use is queued, and our pool would reuse it.
        return array if resource.context.gpu is None else array.copy().block_until_ready()


NUMPY = NumPy()
_BY_TYPE: dict[type, Framework] = {np.ndarray: NUMPY, list: NUMPY, tuple: NUMPY}
_BY_NAME: dict[str, Framework] = {}


def _named(name: str) -> Framework:
    if name not in _BY_NAME:
        if name == "torch":
            from ._torch import TORCH

            _BY_NAME[name] = TORCH
        else:
            _BY_NAME[name] = {"cupy": CuPy, "jax": Jax}[name]()
    return _BY_NAME[name]


def framework_of(value: object) -> Framework:
    kind = type(value)
    if kind in _BY_TYPE:
        return _BY_TYPE[kind]
    for name, base in (("torch", "Tensor"), ("cupy", "ndarray"), ("jax", "Array")):
        if name in sys.modules and isinstance(value, getattr(sys.modules[name], base)):
            return _BY_TYPE.setdefault(kind, _named(name))
    return _framework_for_other(value)


@untraced
def _framework_for_other(value: object) -> Framework:
    """NumPy on the host; on a GPU, CuPy or else PyTorch."""
    if not is_on_a_gpu(value):
        return NUMPY
    for name in ("cupy", "torch"):
        if name in sys.modules:
            return _named(name)
    raise ArgumentError(f"a {type(value).__name__} on a GPU needs CuPy or PyTorch to be imported")
