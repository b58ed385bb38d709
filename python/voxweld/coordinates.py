"""Coordinate sets, and the managers that own them. include/voxweld/coords.h gives their orders."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _api as api
from ._context import Resource
from ._convert import PerAxis, c_string, integer, per_axis, text, to_host
from ._framework import Array, Framework
from ._frameworks import framework_of
from ._tracing import Compiler, untraced
from .device import MemoryManagerBackend, Settings, check_backend
from .errors import ArgumentError
from .maps import Map, MapRecord
from .window import Window, options_for


class SetRecord(NamedTuple):
    handle: int
    rows: int
    tensor_stride: tuple[int, ...]
    id: str


def _ints(values: Sequence[int]) -> "ctypes.Array[ctypes.c_int]":
    return (ctypes.c_int * len(values))(*(integer("a stride", value) for value in values))


class CoordinateManager:
    """Owns coordinate sets and the maps between them, and finds a map again for later layers.

    It only grows, so give each batch its own. It is freed when nothing that came from it is left.
    Its device, and the type of the arrays that it returns, are those of the first array that it is
    given. `threads` and `memory_backend` override the process's defaults.
    """

    # Striding keeps a set's id, so with this a transposed layer returns to the set that its input
    # came from, and not to the first at that stride.
    _keeps_to_an_id = True

    def __init__(
        self,
        dimension: int = 3,
        *,
        threads: int | None = None,
        memory_backend: MemoryManagerBackend | None = None,
    ) -> None:
        if not 1 <= dimension <= api.VW_MAX_DIMENSION:
            raise ArgumentError(
                f"the dimension is {dimension}; it must be 1 to {api.VW_MAX_DIMENSION}"
            )
        self.dimension = dimension
        self._threads = threads
        self._backend = check_backend(memory_backend or Settings.backend)
        self._resource: Resource | None = None
        self._arrays: Framework = framework_of(())
        # Records, since objects would refer back to us and so wait for the collector of cycles.
        self._sets: dict[int, SetRecord] = {}
        self._windows: dict[tuple[int, str], MapRecord] = {}

    def __reduce__(self) -> Any:
        raise TypeError("a coordinate manager cannot be pickled or copied, but a SparseTensor can")

    def _start(self, like: Array) -> Resource:
        if self._resource is None:
            arrays = framework_of(like)
            device = arrays.device(arrays.adopt(like))
            context = arrays.context(device, self._threads, self._backend)
            resource = Resource(context, arrays.stream(context))
            resource.free_with(self, api.vw_coord_manager_destroy)
            context.call(api.vw_coord_manager_create, self.dimension, resource.handle)
            self._arrays, self._resource = arrays, resource
        return self._resource

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        resource = self._resource
        assert resource
        return resource.call(self._arrays.stream(resource.context), function, *arguments)

    def _make(self, function: Callable[..., Any], *arguments: Any, count: int = 1) -> list[int]:
        """The handles that the function gives in its last arguments."""
        made = [ctypes.c_void_p() for _ in range(count)]
        self._call(function, *arguments, *made)
        return [handle.value or 0 for handle in made]

    def _with_array(self, array: Array, dtype: str | None = None) -> tuple[bytes, Array]:
        """Describes points, or with a dtype anything else. The first needs the second alive."""
        context = self._start(array).context
        arrays = framework_of(array)
        array = arrays.adopt(array)
        if arrays is not self._arrays and context.device == arrays.device(array) != "cpu":
            arrays, array = self._arrays, self._arrays.adopt(array)  # which orders the two streams
        if dtype is None:
            dtype = arrays.dtype(array)
            if dtype not in ("int32", "int64", "float32"):
                dtype = "float64"  # which holds any coordinate, so that none can wrap round
        converted = arrays.convert(array, dtype)
        if arrays.dtype(converted) != dtype and array.ndim == 2:  # JAX, without its 64 bits
            return self._with_array(to_host(array), dtype)
        return arrays.describe(converted), converted

    def _set_record(self, handle: int) -> SetRecord:
        if handle not in self._sets:
            info = api.vw_coords_get_info(handle).contents
            stride = tuple(info.tensor_stride[: self.dimension])
            self._sets[handle] = SetRecord(handle, info.rows, stride, text(info.id))
        return self._sets[handle]

    def _set(self, handle: int) -> "CoordinateSet":
        return CoordinateSet(self, self._set_record(handle))

    def _set_of(self, record: SetRecord) -> "CoordinateSet":
        return CoordinateSet(self, record)

    def _map_record(self, handle: int) -> MapRecord:
        info = api.vw_map_get_info(handle).contents
        output = self._set_record(info.output) if info.output else None
        return MapRecord(handle, info.input_rows, info.output_rows, output)

    def _map(self, handle: int, *, is_owned: bool = False) -> Map:
        """One that is owned is freed with the result. Others are kept for later layers."""
        made = Map(self, self._map_record(handle))
        if is_owned:
            made._own()
        return made

    def _insert_options(self, tensor_stride: PerAxis, id: str) -> api.vw_insert_options:
        stride = per_axis("tensor_stride", tensor_stride, self.dimension)
        return api.vw_insert_options(tensor_stride=stride, id=c_string(id))

    @untraced
    def insert(
        self,
        points: Array,
        *,
        voxel_size: float | Sequence[float] = 1,
        tensor_stride: PerAxis = 1,
        round_to_stride: bool = False,
        corners: bool = False,
        id: str = "",
    ) -> Map:
        """Files the voxels of the points, and returns the map from the points to that set.

        `points` is [N, 1 + D] with the batch index first, or [N, D] for one batch item. With
        `corners`, the set is the corners of the points' cells, and summing over the map splats.
        """
        described, _alive = self._with_array(points)
        options = self._insert_options(tensor_stride, id)
        options.round_to_stride = round_to_stride
        if not isinstance(voxel_size, int) or voxel_size != 1:
            sizes = to_host(voxel_size, np.float64)
            if sizes.ndim > 1 or sizes.size not in (1, self.dimension):
                raise ArgumentError(f"voxel_size must be one number, or {self.dimension} of them")
            options.set(voxel_size=np.broadcast_to(sizes, self.dimension))
        function = api.vw_coords_insert_corners if corners else api.vw_coords_insert
        _, map = self._make(function, self._start(points).handle, described, options, count=2)
        return self._map(map, is_owned=True)

    @untraced
    def insert_dense(
        self, dense: Array, *, keep_zeros: bool = False, tensor_stride: PerAxis = 1, id: str = ""
    ) -> "CoordinateSet":
        """Files the sites of [batch, channels, X1 .. XD] at which any channel is not zero."""
        arrays = framework_of(dense)
        is_single = arrays.dtype(arrays.adopt(dense)) in ("float16", "bfloat16", "float32")
        described, _alive = self._with_array(dense, "float32" if is_single else "float64")
        options = self._insert_options(tensor_stride, id)
        manager = self._start(dense).handle
        return self._set(
            *self._make(api.vw_coords_insert_dense, manager, described, keep_zeros, options)
        )

    @untraced
    def find(self, tensor_stride: PerAxis, id: str = "") -> "CoordinateSet | None":
        """The set that is filed under that key."""
        if self._resource is None:
            return None
        stride = _ints(per_axis("tensor_stride", tensor_stride, self.dimension))
        handle = self._call(api.vw_coords_find, self._resource.handle, stride, c_string(id))
        return self._set(handle) if handle else None

    @untraced
    def sets(self) -> list["CoordinateSet"]:
        """In the order of their making."""
        found: list[CoordinateSet] = []
        while self._resource and (
            handle := self._call(api.vw_coord_manager_get, self._resource.handle, len(found))
        ):
            found.append(self._set(handle))
        return found

    @untraced
    def origin_set(self) -> "CoordinateSet":
        """A site of [batch, 0 .. 0] for each batch index that has been inserted, ascending."""
        if self._resource is None:
            raise ArgumentError("the manager has no coordinates yet")
        return self._set(*self._make(api.vw_coords_origin, self._resource.handle))

    @untraced
    def report(self) -> str:
        """A line for each set and map."""
        if self._resource is None:
            return ""
        lines = ctypes.c_char_p()
        self._call(api.vw_coord_manager_report, self._resource.handle, lines)
        return text(lines.value or b"")


class CoordinateSet:
    """Where the rows of a sparse tensor lie. It holds each site once, and never changes."""

    __slots__ = ("__weakref__", "_record", "manager")

    def __init__(self, manager: CoordinateManager, record: SetRecord) -> None:
        """Sets come from a manager, or from other sets."""
        self.manager = manager
        self._record = record

    @property
    def _handle(self) -> int:
        return self._record.handle

    @property
    def _resource(self) -> Resource:
        assert self.manager._resource
        return self.manager._resource

    def _resource_for(self, arrays: Framework, array: Array) -> Resource:
        return self._resource

    @property
    def tensor_stride(self) -> tuple[int, ...]:
        return self._record.tensor_stride

    @property
    def id(self) -> str:
        return self._record.id

    def __len__(self) -> int:
        return self._record.rows

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CoordinateSet) and self._record is other._record

    def __hash__(self) -> int:
        return self._record.handle

    def __repr__(self) -> str:
        return (
            f"CoordinateSet({len(self)} rows, tensor_stride={self.tensor_stride}, id={self.id!r})"
        )

    @untraced
    def coordinates(self) -> Array:
        """A copy: int32 [rows, 1 + D], with the batch index first."""
        tensor = api.vw_coords_get_info(self._handle).contents.coordinates
        return self.manager._arrays.copy(self._resource, tensor)

    @untraced
    def bounds(self) -> tuple[list[int], list[int]]:
        """The least and the greatest of each of the 1 + D columns; if it is empty, 0 and -1."""
        least, greatest = (_ints([0] * (1 + self.manager.dimension)) for _ in range(2))
        self.manager._call(api.vw_coords_get_bounds, self._handle, least, greatest)
        return list(least), list(greatest)

    @untraced
    def batch_rows(self) -> dict[int, Array]:
        """The rows of each of the manager's batch items, ascending, by batch index."""
        batches = ctypes.POINTER(api.vw_batches)()
        self.manager._call(api.vw_coords_get_batches, self._handle, batches)
        found = batches.contents
        indices, sizes = found.indices[: found.count], found.sizes[: found.count]
        members = self.manager._arrays.convert(self.global_map().groups()[1], "int64")
        ends = np.cumsum(sizes).tolist()
        return {
            i: members[end - size : end] for i, size, end in zip(indices, sizes, ends, strict=True)
        }

    @untraced
    def lookup(self, points: Array) -> Array:
        """The row of each point's voxel, or -1."""
        described, points = self.manager._with_array(points)
        rows = self.manager._arrays.fill(
            self._resource, points.shape[:1], "int64", api.vw_coords_lookup, self._handle, described
        )
        if framework_of(points).device(points) != self._resource.context.device:
            self._resource.context.call(api.vw_context_wait)  # or pinned points might be reused
        return rows

    @untraced
    def strided(self, stride: PerAxis, id: str | None = None) -> "CoordinateSet":
        """The set at `stride` times the tensor stride, which is made if it is not there."""
        manager = self.manager
        strides = _ints(per_axis("stride", stride, manager.dimension))
        name = None if id is None else c_string(id)
        return manager._set(*manager._make(api.vw_coords_stride, self._handle, strides, name))

    @untraced
    def union(self, *others: "CoordinateSet") -> "CoordinateSet":
        """A new set: these rows, then those that each of the others adds."""
        sets = (self, *others)
        handles = (ctypes.c_void_p * len(sets))(*(each._handle for each in sets))
        return self.manager._set(*self.manager._make(api.vw_coords_union, handles, len(sets)))

    @untraced
    def prune(self, keep: Array) -> Map:
        """The map to a new set of the rows at which `keep` is not zero."""
        manager = self.manager
        described, _alive = manager._with_array(framework_of(keep).adopt(keep) != 0, "uint8")
        _, map = manager._make(api.vw_coords_prune, self._handle, described, count=2)
        return manager._map(map, is_owned=True)

    def window_map(self, window: Window, onto: "CoordinateSet | None" = None) -> Map:
        """The map of a layer. Unless its output set is given, the window decides it."""
        if onto is None and not Compiler.is_reading() and type(window) is Window:
            record = self.manager._windows.get((self._record.handle, window._key))
            if record is not None:
                return Map(self.manager, record)
        return self._make_window_map(window, onto)

    @untraced
    def _make_window_map(self, window: Window, onto: "CoordinateSet | None") -> Map:
        manager = self.manager
        if not isinstance(window, Window) or not isinstance(onto, CoordinateSet | None):
            raise ArgumentError("the window must be a Window, and `onto` a CoordinateSet")
        is_lasting = onto is None and not window.expand
        options = options_for(window, manager.dimension)
        if is_lasting and window.transposed and manager._keeps_to_an_id:
            steps = zip(self.tensor_stride, options.stride, strict=False)
            finer = [t // s if s > 0 and t % s == 0 else -1 for t, s in steps]
            onto = manager.find(finer, self.id)
        if onto is not None:
            options = api.vw_window_options.from_buffer_copy(options).set(output=onto._handle)
        made = manager._map(*manager._make(api.vw_map_window, self._handle, options))
        if is_lasting:
            manager._windows[self._handle, window._key] = made._record
        return made

    @untraced
    def _map_to(self, function: Callable[..., Any], output: "CoordinateSet | None") -> Map:
        manager = self.manager
        return manager._map(*manager._make(function, self._handle, output and output._handle))

    def same_map(self, output: "CoordinateSet") -> Map:
        """From each row to the row of `output` with the same coordinate."""
        return self._map_to(api.vw_map_same, output)

    def cell_map(self, coarse: "CoordinateSet") -> Map:
        """From each row to the row of `coarse` in whose cell it lies."""
        return self._map_to(api.vw_map_cells, coarse)

    def global_map(self, origin: "CoordinateSet | None" = None) -> Map:
        """From each row to its batch item's row of `origin`, which is by default the manager's."""
        return self._map_to(api.vw_map_global, origin)

    @untraced
    def point_map(self, points: Array) -> Map:
        """From points, [N, 1 + D], to the rows in whose cells they lie."""
        described, _alive = self.manager._with_array(points)
        (map,) = self.manager._make(api.vw_map_points, described, self._handle)
        return self.manager._map(map, is_owned=True)

    @untraced
    def interpolation_map(self, points: Array) -> Map:
        """To points, [N, 1 + D]. Summing over it interpolates, with zero for a missing corner."""
        described, _alive = self.manager._with_array(points)
        (map,) = self.manager._make(api.vw_map_interpolation, self._handle, described)
        return self.manager._map(map, is_owned=True)
