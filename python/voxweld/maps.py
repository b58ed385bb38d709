"""Maps between rows, and the operations that run over them."""

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import _api as api
from . import _operations as operations
from ._context import Resource, when_unused
from ._convert import choose, integer
from ._features import finish, parameter, prepare
from ._framework import HALVES, REALS, Array, Framework
from ._frameworks import framework_of
from ._tracing import untraced
from .errors import ArgumentError

if TYPE_CHECKING:
    from .coordinates import CoordinateManager, CoordinateSet, SetRecord

PoolMode: TypeAlias = Literal["sum", "mean", "max", "first"]

POOL_MODES = {
    "sum": api.VW_POOL_SUM,
    "mean": api.VW_POOL_MEAN,
    "max": api.VW_POOL_MAX,
    "first": api.VW_POOL_FIRST,
}
_BROADCAST_MODES = {"add": api.VW_BROADCAST_ADD, "multiply": api.VW_BROADCAST_MULTIPLY}


class MapRecord(NamedTuple):
    handle: int
    input_rows: int
    output_rows: int
    output: "SetRecord | None"


class Map:
    """Which input rows each output row draws on.

    Features are [rows, channels] on the manager's device. Results have their type and dtype, and
    for PyTorch's tensors, gradients.
    """

    __slots__ = ("__weakref__", "_handle", "_record", "_resource", "manager")

    def __init__(self, manager: "CoordinateManager", record: MapRecord) -> None:
        """Maps come from a manager, or from a set."""
        self.manager = manager
        self._record = record
        self._handle = record.handle
        self._resource: Resource = manager._resource  # type: ignore[assignment]

    def __copy__(self) -> "Map":
        return self  # a second one could outlive the C map

    def _resource_for(self, arrays: Framework, array: Array) -> Resource:
        return self._resource

    def _own(self) -> None:
        """Takes over one of the C map's references."""
        when_unused(self, _release, self.manager, ctypes.c_void_p(self._handle))

    @property
    def input_rows(self) -> int:
        return self._record.input_rows

    @property
    def output_rows(self) -> int:
        return self._record.output_rows

    @property
    def output(self) -> "CoordinateSet":
        if self._record.output is None:
            raise ArgumentError("the map leads to points, and not to a set")
        return self.manager._set_of(self._record.output)

    def __repr__(self) -> str:
        return f"Map({self.input_rows} rows to {self.output_rows})"

    @untraced
    def transpose(self) -> "Map":
        """The same links, from output to input."""
        self.manager._call(api.vw_map_retain, self._handle)
        return self.manager._map(api.vw_map_transpose(self._handle), is_owned=True)

    @untraced
    def _copies(self, function: Callable[..., None], count: int) -> list[Array]:
        tensors = [api.vw_tensor() for _ in range(count)]
        self.manager._call(function, self._handle, *tensors)
        return [self.manager._arrays.copy(self._resource, tensor) for tensor in tensors]

    def table(self) -> Array:
        """int32 [output rows, slots]: the input row at each offset or corner, or -1."""
        return self._copies(api.vw_map_get_table, 1)[0]

    def groups(self) -> tuple[Array, Array]:
        """Of a map from points or to cells: row r draws on members[starts[r] : starts[r + 1]]."""
        starts, members = self._copies(api.vw_map_get_groups, 2)
        return starts, members

    def weights(self) -> Array:
        """Of an interpolation: float64, shaped like its table."""
        return self._copies(api.vw_map_get_weights, 1)[0]

    @untraced
    def first_rows(self) -> Array:
        """The first input row of each output row, or -1."""
        shape = (self.output_rows,)
        return self.manager._arrays.fill(
            self._resource, shape, "int64", api.vw_map_first_rows, self._handle
        )

    def convolve(self, features: Array, kernel: Array, bias: Array | None = None) -> Array:
        """`kernel` is [offsets, input channels, output channels]."""
        arrays, features, dtype, result = prepare(features, is_product=True)
        kernel, bias = (parameter(arrays, value, features, dtype) for value in (kernel, bias))
        if kernel is None or kernel.ndim < 2:
            raise ArgumentError("the kernel must be [offsets, input channels, output channels]")
        settings = (dtype == "float32" and arrays.allows_tf32(),)
        shape = (self.output_rows, kernel.shape[-1])
        output = arrays.apply(operations.CONVOLVE, self, settings, shape, features, kernel, bias)
        return finish(arrays, output, dtype, result)

    def _run(self, operation: Any, setting: float, rows: int, features: Array, *more: Any) -> Array:
        """For the operations that keep the channels."""
        arrays, features, dtype, result = prepare(features, operation is operations.CHANNELWISE)
        parameters = [parameter(arrays, value, features, dtype) for value in more]
        if operation is operations.BROADCAST:
            parameters = [arrays.convert(parameters[0], dtype)]
        shape = (rows, features.shape[1])
        output = arrays.apply(operation, self, (setting,), shape, features, *parameters)
        return finish(arrays, output, dtype, result)

    def convolve_channelwise(
        self, features: Array, kernel: Array, bias: Array | None = None
    ) -> Array:
        """`kernel` is [offsets, channels]."""
        return self._run(operations.CHANNELWISE, 0, self.output_rows, features, kernel, bias)

    def pool(self, features: Array, mode: PoolMode = "sum") -> Array:
        """Combines the input rows of each output row, or gives zeros if it has none.

        Integers become floats, except with "first".
        """
        code = choose("mode", mode, POOL_MODES)
        arrays = framework_of(features)
        features = arrays.adopt(features)
        if mode == "first" and arrays.dtype(features) not in REALS + HALVES:
            return self._take(features)
        operation = operations.MAX_POOL if mode == "max" else operations.POOL
        return self._run(operation, code, self.output_rows, features)

    def _take(self, values: Array) -> Array:
        if len(values) != self.input_rows:
            raise ArgumentError(f"there are {len(values)} rows; there must be {self.input_rows}")
        arrays = framework_of(values)
        zeros = arrays.adopt(np.zeros((1, *values.shape[1:]), bool), arrays.device(values))
        padded = arrays.module.concatenate([values, arrays.convert(zeros, arrays.dtype(values))])
        return padded[arrays.adopt(self.first_rows(), arrays.device(values))]

    @untraced
    def pool_labels(self, labels: Array, ignore_label: int = -100) -> Array:
        """The label that all of a row's inputs have, or else `ignore_label`."""
        arrays = framework_of(labels)
        labels = arrays.adopt(labels)
        whole = arrays.convert(labels, "int32" if arrays.dtype(labels) == "int32" else "int64")
        if arrays.dtype(labels) in REALS + HALVES and bool((whole != labels).any()):
            raise ArgumentError("labels must be whole numbers")
        ignored = integer("ignore_label", ignore_label, bits=64)
        described = arrays.describe(whole)
        return arrays.fill(
            self._resource,
            (self.output_rows,),
            arrays.dtype(whole),
            *(api.vw_sparse_pool_labels, self._handle, described, ignored),
        )

    def broadcast(
        self, features: Array, values: Array, mode: Literal["add", "multiply"] = "add"
    ) -> Array:
        """Over a global map: combines each row with its batch item's row of `values`."""
        code = choose("mode", mode, _BROADCAST_MODES)
        return self._run(operations.BROADCAST, code, self.input_rows, features, values)

    def instance_norm(
        self,
        features: Array,
        weight: Array | None = None,
        bias: Array | None = None,
        eps: float = 1e-8,
    ) -> Array:
        """Over a global map: a mean of 0 and a variance of 1 for each channel of each item."""
        return self._run(operations.INSTANCE_NORM, eps, self.input_rows, features, weight, bias)


def _release(manager: "CoordinateManager", handle: ctypes.c_void_p) -> None:
    """Holding the manager until now keeps it from being freed before its map."""
    assert manager._resource
    manager._resource.release(api.vw_map_release, handle)
