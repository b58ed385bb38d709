"""SparseTensor: Voxweld's, with the original's constructor and methods."""

import operator
from collections.abc import Callable
from typing import Any

import torch

from ... import sparse as native
from ..._convert import per_axis
from ..._tracing import untraced
from ...coordinates import CoordinateSet
from ...errors import ArgumentError
from ...maps import Map
from ...window import Window
from ._types import CoordinateMapKey, FailedCheck, MemoryManagerBackend, MinkowskiAlgorithm
from .MinkowskiCommon import StrideType
from .MinkowskiCoordinateManager import CoordinateManager, key_of
from .MinkowskiTensor import (
    COORDINATE_KEY_DIFFERENT_ERROR,
    SparseTensorQuantizationMode,
    Tensor,
    check_arguments,
    default_manager,
    reduction_of,
)


class SparseTensor(Tensor, native.SparseTensor):
    quantization_mode = SparseTensorQuantizationMode.RANDOM_SUBSAMPLE
    _is_from_dense = False

    @untraced
    def __init__(
        self,
        features: torch.Tensor,
        coordinates: torch.Tensor | None = None,
        tensor_stride: StrideType = 1,
        coordinate_map_key: CoordinateMapKey | None = None,
        coordinate_manager: CoordinateManager | None = None,
        quantization_mode: SparseTensorQuantizationMode = quantization_mode,
        allocator_type: MemoryManagerBackend | None = None,
        minkowski_algorithm: MinkowskiAlgorithm | None = None,
        requires_grad: bool | None = None,
        device: Any = None,
        *,
        coords: torch.Tensor | None = None,
        coords_key: CoordinateMapKey | None = None,
        coords_manager: CoordinateManager | None = None,
    ) -> None:
        """The last three are version 0.4's names."""
        coordinates = coords if coordinates is None else coordinates
        key, manager = coordinate_map_key or coords_key, coordinate_manager or coords_manager
        check_arguments(features, coordinates, key, manager)
        features = features if device is None else features.to(device)
        self.quantization_mode = quantization_mode
        if coordinates is None:
            assert manager
            self.features, self.sites = features, manager.sites_of(key)
        elif not any(per_axis("tensor_stride", tensor_stride, coordinates.shape[1] - 1)):
            manager = manager or self._new_manager(coordinates.shape[1] - 1)
            map = manager.origin_map_from(torch.as_tensor(coordinates, device=features.device))
            self.features = map.pool(features, reduction_of(quantization_mode))
            self.sites, self.insertion = map.output, map
        else:
            dimension = coordinates.shape[1] - 1
            native.SparseTensor.__init__(
                self,
                features,
                coordinates,
                tensor_stride=tensor_stride,
                reduce=reduction_of(quantization_mode),
                manager=manager or default_manager(dimension, allocator_type, minkowski_algorithm),
            )
        if requires_grad is not None:
            self.features.requires_grad_(requires_grad)

    @classmethod
    def at(cls, sites: CoordinateSet, features: Any) -> Any:
        """As in the original, a layer's result is never of a subclass."""
        made = object.__new__(SparseTensor)
        made.features = features
        made.sites = sites
        return made

    @staticmethod
    def _new_manager(dimension: int) -> CoordinateManager:
        return default_manager(dimension, None, None)

    replace = native.SparseTensor.replace

    def _check_same_sites(self, other: Any) -> None:
        check_input(other)
        if self.sites._record is not other.sites._record:
            self._check_same_manager(other)
            raise FailedCheck(f"{COORDINATE_KEY_DIFFERENT_ERROR}: {self.sites}, {other.sites}")

    @property
    def coordinate_manager(self) -> CoordinateManager:
        return self.sites.manager  # type: ignore[return-value]

    @property
    def coordinate_map_key(self) -> CoordinateMapKey:
        return key_of(self.sites)

    @coordinate_map_key.setter
    def coordinate_map_key(self, key: CoordinateMapKey) -> None:
        self.sites = self.coordinate_manager.sites_of(key)
        self._C = self._batch_rows = self.insertion = None

    coordinate_key = coords_key = coordinate_map_key
    coords_man = coordinate_manager

    @property
    def tensor_stride(self) -> list[int]:
        return list(self.sites.tensor_stride)

    def _find_coordinates(self) -> Any:
        return self.sites.coordinates()

    def _find_batch_rows(self) -> list[torch.Tensor]:
        return self.coordinate_manager.origin_map(self.coordinate_map_key)[1]

    def _inserted(self) -> Map:
        if self.insertion is None and self._is_from_dense:
            self.insertion = self.sites.same_map(self.sites)
        if self.insertion is None:
            raise AttributeError("only a tensor that was made from coordinates has index maps")
        return self.insertion

    @property
    def unique_index(self) -> Any:
        return self._inserted().first_rows()

    @property
    def inverse_mapping(self) -> Any:
        return self._inserted().transpose().first_rows()

    def __repr__(self) -> str:
        return self._describe("coordinate_map_key")

    def _combine(self, other: Any, function: Callable[[Any, Any], Any]) -> Any:
        """Where only this tensor has a site, a product or a quotient leaves it as it is."""
        if isinstance(other, Tensor):
            check_input(other)
            self._check_same_manager(other)
        if (
            function in (operator.add, operator.sub)
            or getattr(other, "sites", self.sites) == self.sites
        ):
            return super()._combine(other, function)
        sites = self.sites.union(other.sites)
        is_absent = other.sites.same_map(sites).first_rows()[:, None] < 0
        return self.at(sites, function(self._spread(sites), other._spread(sites) + is_absent))

    def _corner(self, corner: Any, name: str) -> list[int]:
        values = list(
            per_axis(name, corner.flatten() if torch.is_tensor(corner) else corner, self.D)
        )
        if any(x % (step or 1) for x, step in zip(values, self.tensor_stride, strict=True)):
            raise ArgumentError(f"{name} is {values}; it must be a multiple of the tensor stride")
        return values

    def dense(
        self, shape: Any = None, min_coordinate: Any = None, contract_stride: bool = True
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """[batch, channels, X1 .. XD], the least coordinate, and the tensor stride.

        Index zero is at `min_coordinate`, or without one at coordinate zero.
        """
        least = self.sites.bounds()[0][1:]
        if min_coordinate is not None:
            least = self._corner(min_coordinate, "min_coordinate")
        elif min(least) < 0:
            raise ArgumentError(f"the least coordinate is {least}; give a min_coordinate")
        dense = self.to_dense(
            None if shape is None else [shape[0], *shape[2:]],
            0 if min_coordinate is None else least,
            keep_stride=not contract_stride,
        ).to(self.dtype)  # since integers have become floats
        corner = torch.tensor([least], dtype=torch.int32, device=self.device)
        return dense, corner, torch.tensor(self.tensor_stride, dtype=torch.int32)

    def sparse(
        self, min_coords: Any = None, max_coords: Any = None, contract_coords: bool = True
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """PyTorch's sparse tensor, [batch, X1 .. XD, channels]; its corner; and the stride."""
        least, greatest = self.sites.bounds()
        if min_coords is not None:
            least[1:] = self._corner(min_coords, "min_coords")
        if max_coords is not None:
            greatest[1:] = self._corner(max_coords, "max_coords")
        steps = [1, *(step or 1 if contract_coords else 1 for step in self.tensor_stride)]
        first, last, step = (self.C.new_tensor(x) for x in ([0, *least[1:]], greatest, steps))
        size = [*((last - first) // step + 1).tolist(), self.shape[1]]
        indices = ((self.C - first) // step).T.long()
        tensor = torch.sparse_coo_tensor(indices, self.features, size, check_invariants=True)
        return (
            tensor,
            (first // step)[None, 1:],
            torch.tensor(self.tensor_stride, dtype=torch.int32),
        )

    def features_at_coordinates(self, query_coordinates: torch.Tensor) -> Any:
        return self.sample(query_coordinates)

    def interpolate(self, X: Any) -> Any:
        """A field with the points of `X`."""
        return X._averaging(self.sample(X.C))

    def slice(self, X: Any) -> Any:
        """A field with the features of the voxel of each point of `X`, a field or an input."""
        from .MinkowskiTensorField import TensorField  # which needs this module

        if isinstance(X, TensorField):
            if X.coordinate_manager is self.coordinate_manager:
                map = self.coordinate_manager.field_map(X.coordinate_field_map_key, self.sites)
            else:  # where its key would name another field, or none
                map = self.sites.point_map(X.coordinate_manager._field(X.coordinate_key).points)
            return X.replace(map.transpose().pool(self.features, "first"))
        points = X.C[X.inverse_mapping]
        return TensorField(self.at_points(X), points, coordinate_manager=self.coordinate_manager)

    def cat_slice(self, X: Any) -> Any:
        """The same, followed by the features of `X`."""
        field = self.slice(X)
        own = X.at_points(X) if isinstance(X, SparseTensor) else X.features
        return field.replace(torch.cat([field.features, own], 1))


def check_input(input: Any, dimension: int | None = None) -> None:
    if not isinstance(input, native.SparseTensor):
        raise FailedCheck(f"the input is a {type(input).__name__}; it must be a SparseTensor")
    if dimension is not None and input.sites.manager.dimension != dimension:
        raise FailedCheck(f"the input has {input.dimension} axes, but the layer {dimension}")


def target_of(input: SparseTensor, coordinates: Any, window: Window | None) -> CoordinateSet | None:
    """The set that a layer was asked to give: as a tensor, by a key, or as coordinates."""
    if isinstance(coordinates, native.SparseTensor):
        return coordinates.sites
    manager = input.coordinate_manager
    if isinstance(coordinates, CoordinateMapKey):
        return manager.sites_of(coordinates) if coordinates.is_key_set() else None
    if coordinates is None or window is None:
        return None
    steps = zip(input.tensor_stride, per_axis("stride", window.stride, manager.D), strict=True)
    stride = [max(t // s, 1) if window.transposed else t * s for t, s in steps]
    return manager.insert(coordinates, tensor_stride=stride, id="given").output


def set_given_key(coordinates: Any, output: SparseTensor) -> SparseTensor:
    """A layer that is given a key that is not set yet sets it to its output's."""
    if isinstance(coordinates, CoordinateMapKey):
        coordinates.set_key(output.tensor_stride, output.sites.id)
    return output


def _get_coordinate_map_key(
    input: SparseTensor,
    coordinates: Any = None,
    tensor_stride: StrideType = 1,
    expand_coordinates: bool = False,
) -> CoordinateMapKey:
    """The output's key, for layers that other packages build on the autograd functions."""
    if coordinates is None or expand_coordinates:
        return CoordinateMapKey(1 + input.D)
    if torch.is_tensor(coordinates):
        return input.coordinate_manager.insert_and_map(coordinates, tensor_stride)[0]
    key: CoordinateMapKey = getattr(coordinates, "coordinate_map_key", coordinates)
    return key


def run_by_keys(
    function: Callable[[SparseTensor], SparseTensor],
    features: torch.Tensor,
    in_key: CoordinateMapKey,
    out_key: CoordinateMapKey | None,
    manager: CoordinateManager,
) -> Any:
    """For the original's autograd functions, which take keys and set the output's."""
    output = function(SparseTensor.at(manager.sites_of(in_key), features))
    return set_given_key(out_key, output).features
