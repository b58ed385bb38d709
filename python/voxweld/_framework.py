"""What we need of an array library. Arrays come in by DLPack; results are the library's own."""

import abc
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _api as api
from ._context import Context, Resource, Stream
from .device import MemoryManagerBackend, default_threads
from .errors import ArgumentError

if TYPE_CHECKING:
    from ._operations import Operation

#: An array of NumPy, PyTorch, CuPy or JAX, or any other object with `__dlpack__`.
Array: TypeAlias = Any

Shape: TypeAlias = tuple[int, ...]

REALS = ("float32", "float64")
HALVES = ("float16", "bfloat16")


class Framework(abc.ABC):
    """Dtypes are NumPy's names for them, and devices are "cpu" or "cuda:N"."""

    module: Any  # for the functions that all of them spell as NumPy does

    @abc.abstractmethod
    def adopt(self, value: object, device: str | None = None) -> Array:
        """Our kind of array. One of another kind, or a list, is also moved to any `device`."""

    @abc.abstractmethod
    def dtype(self, array: Array) -> str: ...

    @abc.abstractmethod
    def device(self, array: Array) -> str: ...

    @abc.abstractmethod
    def convert(self, array: Array, dtype: str, packed: bool = False) -> Array:
        """With that dtype and no negative stride; a copy only if need be."""

    @abc.abstractmethod
    def empty(self, shape: Shape, dtype: str, device: str) -> Array:
        """Something to describe(), write, and then hand to finish()."""

    @abc.abstractmethod
    def describe(self, array: Array) -> bytes:
        """Its vw_tensor, for work on stream()."""

    def stream(self, context: Context) -> Stream:
        return None

    def finish(self, written: Array, resource: Resource) -> Array:
        return written

    def context(
        self, device: str, threads: int | None = None, backend: MemoryManagerBackend | None = None
    ) -> Context:
        return Context.shared(device, (threads or default_threads()) if device == "cpu" else 0)

    def autocast_dtype(self, array: Array) -> str | None:
        """What a product with this array is to give, if not its own dtype."""
        return None

    def allows_tf32(self) -> bool:
        return False

    def strides(self, array: Array) -> Sequence[int]:
        """In elements."""
        return [stride // array.itemsize for stride in array.strides]

    def rows(self, array: Array, dtype: str) -> Array:
        """A matrix whose columns are adjacent. There may be gaps between its rows."""
        array = self.convert(array, dtype)
        strides = self.strides(array)
        if len(strides) == 2 and strides[1] == 1 and strides[0] >= array.shape[1]:
            return array
        return self.convert(array, dtype, packed=True)

    def apply(
        self,
        operation: "Operation",
        subject: Any,
        settings: Sequence[float],
        shape: Shape,
        *inputs: Array,
    ) -> Array:
        """The operation's result, which has the first input's dtype and device."""
        first = inputs[0]
        resource = subject._resource_for(self, first)
        context = resource.context
        output = self.empty(shape, self.dtype(first), self.device(first))
        described = [None if x is None else self.describe(x) for x in (*inputs, output)]
        resource.call(
            self.stream(context), operation.forward, subject, resource, settings, *described
        )
        return self.finish(output, resource)

    def fill(
        self, resource: Resource, shape: Shape, dtype: str, function: Any, *first: Any
    ) -> Array:
        """A new array, which `function` writes as its last argument."""
        context = resource.context
        output = self.empty(shape, dtype, context.device)
        resource.call(self.stream(context), function, *first, self.describe(output))
        return self.finish(output, resource)

    def copy(self, resource: Resource, tensor: api.vw_tensor) -> Array:
        """Of a densely packed tensor that the library owns."""
        shape = tuple(tensor.shape[: tensor.rank])
        size = api.vw_dtype_size(tensor.dtype) * math.prod(shape)

        def write(described: bytes) -> None:
            target = api.vw_tensor.from_buffer_copy(described).data
            if size:
                api.vw_copy(resource.context.handle, target, tensor.data, size)

        return self.fill(resource, shape, api.vw_dtype_name(tensor.dtype).decode(), write)


def computing_dtype(name: str, dtype: str, halves: bool = False) -> str:
    """The nearest dtype that we compute in. One that holds all of its values, if there is one."""
    if dtype in REALS or (halves and dtype in HALVES):
        return dtype
    if not dtype.startswith(("bool", "int", "uint", "float", "bfloat")):
        raise ArgumentError(f"{name} is {dtype}; it must be real")
    is_wide = dtype.endswith(("int32", "int64", "128"))
    return "float64" if is_wide else "float32"
