"""TensorField: features at points that need not lie on the grid."""

import copy
from typing import Any

import torch

from ..._tracing import untraced
from ._types import CoordinateMapKey, FailedCheck, MemoryManagerBackend, MinkowskiAlgorithm
from .MinkowskiCommon import StrideType
from .MinkowskiCoordinateManager import CoordinateManager
from .MinkowskiSparseTensor import SparseTensor
from .MinkowskiTensor import (
    SparseTensorQuantizationMode,
    Tensor,
    check_arguments,
    default_manager,
    reduction_of,
)


def create_splat_coordinates(coordinates: torch.Tensor) -> torch.Tensor:
    """The corners of each point's cell, point by point, with the last axis varying fastest."""
    steps = [coordinates.new_zeros(1)] + [coordinates.new_tensor([0, 1])] * (
        coordinates.shape[1] - 1
    )
    return (coordinates.floor()[:, None] + torch.cartesian_prod(*steps)).flatten(0, 1).int()


class TensorField(Tensor):
    @untraced
    def __init__(
        self,
        features: torch.Tensor,
        coordinates: torch.Tensor | None = None,
        tensor_stride: StrideType = 1,
        coordinate_field_map_key: CoordinateMapKey | None = None,
        coordinate_manager: CoordinateManager | None = None,
        quantization_mode: SparseTensorQuantizationMode = (
            SparseTensorQuantizationMode.UNWEIGHTED_AVERAGE
        ),
        allocator_type: MemoryManagerBackend | None = None,
        minkowski_algorithm: MinkowskiAlgorithm | None = None,
        requires_grad: bool | None = None,
        device: Any = None,
    ) -> None:
        key, manager = coordinate_field_map_key, coordinate_manager
        check_arguments(features, coordinates, key, manager)
        reduction_of(quantization_mode)
        self.features = features if device is None else features.to(device)
        self.quantization_mode = quantization_mode
        if coordinates is not None:
            self._C = torch.as_tensor(coordinates, device=self.features.device)
            dimension = coordinates.shape[1] - 1
            manager = manager or default_manager(dimension, allocator_type, minkowski_algorithm)
            key = manager.insert_field(self._C, tensor_stride)
        assert key and manager
        self.coordinate_field_map_key, self._owner = key, manager
        if requires_grad is not None:
            self.features.requires_grad_(requires_grad)

    def replace(self, features: Any) -> "TensorField":
        made = object.__new__(TensorField)
        made.features, made.quantization_mode = features, self.quantization_mode
        made.coordinate_field_map_key, made._owner = self.coordinate_field_map_key, self._owner
        return made

    def _averaging(self, features: Any) -> "TensorField":
        """Where the original forgets a field's mode, which trained networks depend on."""
        made = self.replace(features)
        made.quantization_mode = SparseTensorQuantizationMode.UNWEIGHTED_AVERAGE
        return made

    def __reduce__(self) -> Any:
        return TensorField, (self.F, self.C, self.tensor_stride, None, None, self.quantization_mode)

    def __copy__(self) -> "TensorField":
        return self.replace(self.features)

    def __deepcopy__(self, memo: dict[int, Any]) -> "TensorField":
        """As for a sparse tensor, the copy shares the manager."""
        return self.replace(copy.deepcopy(self.features, memo))

    @property
    def coordinate_manager(self) -> CoordinateManager:
        return self._owner

    @property
    def coordinate_key(self) -> CoordinateMapKey:
        return self.coordinate_field_map_key

    @property
    def tensor_stride(self) -> list[int]:
        return self.coordinate_key.get_tensor_stride()

    def _find_coordinates(self) -> torch.Tensor:
        return self._owner.get_coordinate_field(self.coordinate_key)

    def _find_batch_rows(self) -> list[torch.Tensor]:
        return self._owner.origin_field_map(self.coordinate_key)[1]

    def _check_same_sites(self, other: Any) -> None:
        is_kin = isinstance(other, TensorField) and other._owner is self._owner
        if not is_kin or other.coordinate_key != self.coordinate_key:
            raise FailedCheck("the fields must have one coordinate manager and one key")

    def __repr__(self) -> str:
        return self._describe("coordinate_field_map_key")

    def __add__(self, other: Any) -> "TensorField":
        return self.replace(self.features + self._operand(other))

    def __sub__(self, other: Any) -> "TensorField":
        return self.replace(self.features - self._operand(other))

    def __mul__(self, other: Any) -> "TensorField":
        return self.replace(self.features * self._operand(other))

    def __truediv__(self, other: Any) -> "TensorField":
        return self.replace(self.features / self._operand(other))

    def sparse(
        self,
        tensor_stride: StrideType = 1,
        coordinate_map_key: CoordinateMapKey | None = None,
        quantization_mode: SparseTensorQuantizationMode | None = None,
    ) -> Any:
        """Quantises it: to a new set at that stride, or to the set with that key."""
        reduction = reduction_of(quantization_mode or self.quantization_mode)
        manager = self._owner
        if coordinate_map_key is None:
            map = manager.quantize_field(self.coordinate_key, tensor_stride)
        else:
            map = manager.field_map(self.coordinate_key, manager.sites_of(coordinate_map_key))
        return SparseTensor.at(map.output, map.pool(self.features, reduction))

    def splat(self) -> Any:
        """Spreads each point's features over the corners of its cell."""
        map = self._owner.insert(self.C, corners=True)
        return SparseTensor.at(map.output, map.pool(self.features))

    def inverse_mapping(self, sparse_tensor_map_key: CoordinateMapKey) -> torch.Tensor:
        """The row of each point in that set."""
        return self._owner.get_field_to_sparse_map(self.coordinate_key, sparse_tensor_map_key)[1]
