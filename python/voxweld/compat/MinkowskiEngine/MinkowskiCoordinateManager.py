"""The coordinate manager, with keys in place of Voxweld's sets and index lists in place of maps."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ... import _api as api
from ... import coordinates as native
from ..._convert import per_axis
from ..._tracing import untraced
from ...coordinates import CoordinateSet
from ...device import set_memory_manager_backend as set_memory_manager_backend
from ...errors import ArgumentError
from ...maps import Map, MapRecord
from ...window import Window
from ._types import (
    CoordinateMapKey,
    CoordinateMapType,
    MemoryManagerBackend,
    MinkowskiAlgorithm,
    RegionType,
)
from .MinkowskiCommon import StrideType
from .MinkowskiKernelGenerator import region_of

set_gpu_allocator = set_memory_manager_backend

_BATCHES = "batches of "  # in the id of a set that is there only to add batch indices to the origin


def set_coordinate_map_type(coordinate_map_type: CoordinateMapType) -> None:
    """Does nothing, since a manager is on the device of the first tensor that it is given."""


def key_of(sites: CoordinateSet) -> CoordinateMapKey:
    return CoordinateMapKey(sites.tensor_stride, sites.id)


def index_maps(map: Map) -> tuple[Tensor, Tensor]:
    """Of a map from points: the first point of each row, and the row of each point."""
    return map.first_rows(), map.transpose().first_rows()


def _pairs(map: Map) -> tuple[Tensor, Tensor]:
    """The input and the output rows of a map in which an input has one output at most."""
    outputs = map.transpose().first_rows()
    inputs = torch.nonzero(outputs >= 0)[:, 0]
    return inputs, outputs[inputs]


def _by_batch_index(rows: dict[int, Tensor], like: Tensor) -> tuple[Tensor, list[Tensor]]:
    none = like.new_empty(0, dtype=torch.int64)
    listed = [rows.get(index, none) for index in range(max(rows, default=-1) + 1)]
    return none.new_tensor(list(rows)), listed


class _Field(NamedTuple):
    points: Tensor
    maps: dict[CoordinateMapKey, MapRecord]  # to the sets that it has been quantised to


class CoordinateManager(native.CoordinateManager):
    _keeps_to_an_id = False

    def __init__(
        self,
        D: int = 0,
        num_threads: int = -1,
        coordinate_map_type: CoordinateMapType | None = None,
        allocator_type: MemoryManagerBackend | None = None,
        minkowski_algorithm: MinkowskiAlgorithm | None = None,
    ) -> None:
        super().__init__(D, threads=max(num_threads, 0), memory_backend=allocator_type)
        self.D = D
        self.minkowski_algorithm = minkowski_algorithm or MinkowskiAlgorithm.DEFAULT
        self._fields: dict[CoordinateMapKey, _Field] = {}

    @property
    def _manager(self) -> "CoordinateManager":
        """The original has a compiled manager inside."""
        return self

    def __repr__(self) -> str:
        return f"CoordinateManager(\n{self.report()})"

    @untraced
    def sites_of(self, key: Any) -> CoordinateSet:
        """By a key, or by a tensor stride."""
        if not isinstance(key, CoordinateMapKey):
            key = next(iter(self.get_coordinate_map_keys(key)), None) or self._key_at(key)
        sites = self.find(*key.get_key())
        if sites is None:
            raise ArgumentError(f"this manager has no {key}")
        return sites

    def _get_coordinate_map_key(self, key_or_tensor_strides: Any) -> CoordinateMapKey:
        return key_of(self.sites_of(key_or_tensor_strides))

    def _key_at(self, tensor_stride: StrideType, string_id: str = "") -> CoordinateMapKey:
        return CoordinateMapKey(per_axis("tensor_stride", tensor_stride, self.D), string_id)

    def get_coordinate_map_keys(self, tensor_stride: StrideType) -> list[CoordinateMapKey]:
        stride = per_axis("tensor_stride", tensor_stride, self.D)
        found = [x for x in self.sets() if x.tensor_stride == stride and _BATCHES not in x.id]
        return [key_of(sites) for sites in sorted(found, key=lambda sites: sites.id != "")]

    def get_unique_coordinate_map_key(self, tensor_stride: StrideType) -> tuple[list[int], str]:
        """A stride and an id that nothing is filed under."""
        number = len(self.sets())
        while self.find(tensor_stride, f"unique{number}"):
            number += 1
        return self._key_at(tensor_stride, f"unique{number}").get_key()

    def insert_and_map(
        self, coordinates: Tensor, tensor_stride: StrideType = 1, string_id: str = ""
    ) -> tuple[CoordinateMapKey, tuple[Tensor, Tensor]]:
        map = self.insert(coordinates, tensor_stride=tensor_stride, id=string_id)
        return key_of(map.output), index_maps(map)

    def stride(
        self, coordinate_map_key: CoordinateMapKey, stride: StrideType, string_id: str = ""
    ) -> CoordinateMapKey:
        return key_of(self.sites_of(coordinate_map_key).strided(stride, string_id or None))

    def origin(self) -> CoordinateMapKey:
        return key_of(self.origin_set())

    def origin_map_from(self, coordinates: Tensor) -> Map:
        """From coordinates to the origin, once it has their batch indices too."""
        batches = torch.nn.functional.pad(coordinates[:, :1], (0, self.D))
        self.insert(batches, id=f"{_BATCHES}a pooled tensor")
        return self.origin_set().point_map(batches)

    def size(self, coordinate_map_key: CoordinateMapKey) -> int:
        return len(self.sites_of(coordinate_map_key))

    def get_coordinates(self, coords_key_or_tensor_strides: Any) -> Tensor:
        coordinates: Tensor = self.sites_of(coords_key_or_tensor_strides).coordinates()
        return coordinates

    def number_of_unique_batch_indices(self) -> int:
        return len(self.origin_set())

    origin_map_size = number_of_unique_batch_indices

    def kernel_map(
        self,
        in_key: Any,
        out_key: Any,
        stride: StrideType = 1,
        kernel_size: StrideType = 3,
        dilation: StrideType = 1,
        region_type: RegionType = RegionType.HYPER_CUBE,
        region_offset: Any = None,
        is_transpose: bool = False,
        is_pool: bool = False,
    ) -> dict[int, Tensor]:
        """For each offset that has any: its input and output rows, int32 [2, pairs]."""
        region = region_of(region_type, region_offset)
        window = Window(kernel_size, stride, dilation, region, is_transpose, pooling=is_pool)
        map = self.sites_of(in_key).window_map(window, self.sites_of(out_key))
        if not api.vw_map_get_info(map._handle).contents.offsets:  # cells, which have none
            pairs = _pairs(map.transpose())[::-1] if is_transpose else _pairs(map)
            return {0: torch.stack(pairs).int()}
        lists = {}
        for offset, inputs in enumerate(map.table().T):
            outputs = torch.nonzero(inputs >= 0)[:, 0]
            if len(outputs):
                lists[offset] = torch.stack([inputs[outputs], outputs.int()])
        return lists

    get_kernel_map = kernel_map

    def origin_map(self, key: CoordinateMapKey) -> tuple[Tensor, list[Tensor]]:
        """The batch indices, and a list in which item i is the rows of batch index i."""
        rows = self.sites_of(key).batch_rows()
        return _by_batch_index(rows, next(iter(rows.values()), torch.empty(0)))

    def stride_map(
        self, in_key: CoordinateMapKey, stride_key: CoordinateMapKey
    ) -> tuple[Tensor, Tensor]:
        return _pairs(self.sites_of(in_key).cell_map(self.sites_of(stride_key)))

    def union_map(self, in_keys: list[CoordinateMapKey], out_key: CoordinateMapKey) -> list[Tensor]:
        """Sets `out_key`, and gives each input's rows and the union's, [2, rows]."""
        first, *others = (self.sites_of(key) for key in in_keys)
        united = first.union(*others)
        out_key.set_key(united.tensor_stride, united.id)
        return [torch.stack(_pairs(sites.same_map(united))) for sites in (first, *others)]

    def interpolation_map_weight(
        self, key: CoordinateMapKey, samples: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        return interpolation_lists(self.sites_of(key).interpolation_map(samples), samples.dtype)

    @untraced
    def insert_field(
        self, coordinates: Tensor, tensor_stride: StrideType, string_id: str = ""
    ) -> CoordinateMapKey:
        self._start(coordinates)
        key = self._key_at(tensor_stride, string_id)
        if key in self._fields:
            key = self._key_at(tensor_stride, f"{string_id}#{len(self._fields)}")
        dtype = torch.float64 if coordinates.dtype == torch.float64 else torch.float32
        points = coordinates.detach().to(dtype, copy=True)
        points[:, 0].round_()  # as in the original, a batch index need only be near its integer
        self._fields[key] = _Field(points, {})
        return key

    def _field(self, key: Any) -> _Field:
        key = key if isinstance(key, CoordinateMapKey) else self._key_at(key)
        if key not in self._fields:
            raise ArgumentError(f"this manager has no field with the {key}")
        return self._fields[key]

    def _keep(self, field: _Field, map: Map) -> Map:
        self._call(api.vw_map_retain, map._handle)
        field.maps[key_of(map.output)] = map._record
        return map

    @untraced
    def quantize_field(self, key: CoordinateMapKey, tensor_stride: StrideType, id: str = "") -> Map:
        """The map from a field to a new set."""
        field = self._field(key)
        map = self.insert(field.points, tensor_stride=tensor_stride, round_to_stride=True, id=id)
        return self._keep(field, map)

    @untraced
    def field_map(self, key: CoordinateMapKey, sites: CoordinateSet) -> Map:
        """The map from a field to a set that is there."""
        field = self._field(key)
        record = field.maps.get(key_of(sites))
        return Map(self, record) if record else self._keep(field, sites.point_map(field.points))

    def get_coordinate_field(self, coords_key_or_tensor_strides: Any) -> Tensor:
        return self._field(coords_key_or_tensor_strides).points.clone()

    def field_to_sparse_insert_and_map(
        self,
        field_map_key: CoordinateMapKey,
        sparse_tensor_stride: StrideType,
        sparse_tensor_string_id: str = "",
    ) -> tuple[CoordinateMapKey, tuple[Tensor, Tensor]]:
        map = self.quantize_field(field_map_key, sparse_tensor_stride, sparse_tensor_string_id)
        return key_of(map.output), index_maps(map)

    def exists_field_to_sparse(
        self, field_map_key: CoordinateMapKey, sparse_map_key: CoordinateMapKey
    ) -> bool:
        return sparse_map_key in self._field(field_map_key).maps

    def field_to_sparse_keys(self, field_map_key: CoordinateMapKey) -> list[CoordinateMapKey]:
        return list(self._field(field_map_key).maps)

    def get_field_to_sparse_map(
        self, field_map_key: CoordinateMapKey, sparse_map_key: CoordinateMapKey
    ) -> tuple[Tensor, Tensor]:
        return index_maps(self.field_map(field_map_key, self.sites_of(sparse_map_key)))

    def field_to_sparse_map(
        self, field_map_key: CoordinateMapKey, sparse_map_key: CoordinateMapKey
    ) -> tuple[Tensor, Tensor]:
        """The set's row and the field's, for each point that has one."""
        points, rows = _pairs(self.field_map(field_map_key, self.sites_of(sparse_map_key)))
        return rows, points

    @untraced
    def origin_field(self) -> CoordinateMapKey:
        """The origin, once it has the fields' batch indices too."""
        for key, field in self._fields.items():
            if not field.maps and not self.find(1, f"{_BATCHES}{key}"):
                batches = torch.nn.functional.pad(field.points[:, :1], (0, self.D))
                self.insert(batches, id=f"{_BATCHES}{key}")
        return self.origin()

    def origin_field_map(self, key: CoordinateMapKey) -> tuple[Tensor, list[Tensor]]:
        origin = self.sites_of(self.origin_field())
        starts, members = self.field_map(key, origin).groups()
        rows = members.long().tensor_split(starts[1:].tolist())
        indices = origin.coordinates()[:, 0].tolist()
        return _by_batch_index(dict(zip(indices, rows, strict=False)), members)


def interpolation_lists(map: Map, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor]:
    """The set's row, the point and the weight of each corner that is there."""
    table = map.table()
    is_there = table >= 0
    weights = map.weights()[is_there].to(dtype if dtype.is_floating_point else torch.float32)
    return table[is_there], torch.nonzero(is_there)[:, 0].int(), weights


class CoordsManager(CoordinateManager):
    """With the arguments that it had in version 0.4."""

    def __init__(
        self,
        num_threads: int = -1,
        memory_manager_backend: MemoryManagerBackend | None = None,
        D: int = -1,
    ) -> None:
        super().__init__(D, num_threads, allocator_type=memory_manager_backend)
