"""What sparse tensors and fields share."""

import enum
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from ...errors import ArgumentError
from ...maps import PoolMode
from ._types import FailedCheck
from .MinkowskiCoordinateManager import CoordinateManager

Self = TypeVar("Self", bound="Tensor")

COORDINATE_MANAGER_DIFFERENT_ERROR = (
    "the tensors have different coordinate managers; make one with the other's coordinate_manager"
)
COORDINATE_KEY_DIFFERENT_ERROR = "the tensors have different coordinate map keys"


class SparseTensorOperationMode(enum.Enum):
    SEPARATE_COORDINATE_MANAGER = 0
    SHARE_COORDINATE_MANAGER = 1


class SparseTensorQuantizationMode(enum.Enum):
    RANDOM_SUBSAMPLE = 0
    UNWEIGHTED_AVERAGE = 1
    UNWEIGHTED_SUM = 2
    NO_QUANTIZATION = 3
    MAX_POOL = 4
    SPLAT_LINEAR_INTERPOLATION = 5


_REDUCTIONS: dict[SparseTensorQuantizationMode, PoolMode] = {
    SparseTensorQuantizationMode.RANDOM_SUBSAMPLE: "first",
    SparseTensorQuantizationMode.UNWEIGHTED_AVERAGE: "mean",
    SparseTensorQuantizationMode.UNWEIGHTED_SUM: "sum",
    SparseTensorQuantizationMode.NO_QUANTIZATION: "first",
    SparseTensorQuantizationMode.MAX_POOL: "max",
}


def reduction_of(mode: SparseTensorQuantizationMode) -> PoolMode:
    if mode not in _REDUCTIONS:
        raise ArgumentError(f"{mode} is no way to quantise; to splat, call TensorField.splat()")
    return _REDUCTIONS[mode]


class _Shared:
    mode = SparseTensorOperationMode.SEPARATE_COORDINATE_MANAGER
    manager: CoordinateManager | None = None


def set_sparse_tensor_operation_mode(operation_mode: SparseTensorOperationMode) -> None:
    _Shared.mode = SparseTensorOperationMode(operation_mode)


def sparse_tensor_operation_mode() -> SparseTensorOperationMode:
    return _Shared.mode


def global_coordinate_manager() -> CoordinateManager | None:
    return _Shared.manager


def set_global_coordinate_manager(coordinate_manager: CoordinateManager | None) -> None:
    _Shared.manager = coordinate_manager


def clear_global_coordinate_manager() -> None:
    _Shared.manager = None


def default_manager(dimension: int, allocator_type: Any, algorithm: Any) -> CoordinateManager:
    """A new one, or in the sharing mode the global one."""
    is_shared = _Shared.mode is SparseTensorOperationMode.SHARE_COORDINATE_MANAGER
    if is_shared and _Shared.manager is not None:
        return _Shared.manager
    manager = CoordinateManager(dimension, -1, None, allocator_type, algorithm)
    if is_shared:
        _Shared.manager = manager
    return manager


def check_arguments(features: Any, coordinates: Any, key: Any, manager: Any) -> None:
    if not isinstance(features, torch.Tensor) or features.ndim != 2:
        raise FailedCheck("the features must be a torch.Tensor of [rows, channels]")
    if (coordinates is None) == (key is None) or (key is not None and manager is None):
        raise FailedCheck("give either coordinates, or a key and its coordinate_manager")
    if coordinates is None:
        return
    columns = "1 + D" if manager is None else 1 + manager.D
    shape = list(getattr(coordinates, "shape", []))
    if len(shape) != 2 or shape[0] != len(features) or columns not in ("1 + D", shape[1]):
        raise FailedCheck(
            f"the coordinates are {shape}; they must be [{len(features)}, {columns}], with the "
            "batch index first"
        )


class Tensor:
    """Features, with a row for each row of some coordinates."""

    features: Any
    _C: torch.Tensor | None = None
    _batch_rows: list[torch.Tensor] | None = None

    @property
    def coordinate_manager(self) -> CoordinateManager:
        raise NotImplementedError

    def _find_coordinates(self) -> torch.Tensor:
        raise NotImplementedError

    def _find_batch_rows(self) -> list[torch.Tensor]:
        raise NotImplementedError

    def _check_same_manager(self, other: Any) -> None:
        if self.coordinate_manager is not other.coordinate_manager:
            raise FailedCheck(COORDINATE_MANAGER_DIFFERENT_ERROR)

    def _check_same_sites(self, other: Any) -> None:
        raise NotImplementedError

    def _is_same_key(self, other: Any) -> None:
        self._check_same_sites(other)

    def replace(self: Self, features: Any) -> Self:
        raise NotImplementedError

    @property
    def _manager(self) -> CoordinateManager:
        return self.coordinate_manager

    @property
    def F(self) -> Any:
        return self.features

    @property
    def _F(self) -> Any:
        return self.features

    @_F.setter
    def _F(self, features: torch.Tensor) -> None:
        self.features = features

    @property
    def coordinates(self) -> Any:
        if self._C is None:
            self._C = self._find_coordinates()
        return self._C

    @property
    def C(self) -> Any:
        return self.coordinates

    @property
    def D(self) -> int:
        return self.coordinate_manager.D

    _D = dimension = D

    @property
    def _batchwise_row_indices(self) -> list[torch.Tensor]:
        if self._batch_rows is None:
            self._batch_rows = self._find_batch_rows()
        return self._batch_rows

    _sorted_batchwise_row_indices = decomposition_permutations = _batchwise_row_indices

    def coordinates_at(self, batch_index: int) -> Any:
        return self.C[self._batchwise_row_indices[batch_index], 1:]

    def features_at(self, batch_index: int) -> Any:
        return self.features[self._batchwise_row_indices[batch_index]]

    def coordinates_and_features_at(self, batch_index: int) -> tuple[Any, Any]:
        return self.coordinates_at(batch_index), self.features_at(batch_index)

    @property
    def decomposed_coordinates(self) -> list[torch.Tensor]:
        return [self.coordinates_at(i) for i in range(len(self._batchwise_row_indices))]

    @property
    def decomposed_features(self) -> list[torch.Tensor]:
        return [self.features_at(i) for i in range(len(self._batchwise_row_indices))]

    @property
    def decomposed_coordinates_and_features(self) -> tuple[list[Any], list[Any]]:
        return self.decomposed_coordinates, self.decomposed_features

    @property
    def requires_grad(self) -> Any:
        return self.features.requires_grad

    @property
    def shape(self) -> Any:
        return self.features.shape

    @property
    def device(self) -> Any:
        return self.features.device

    @property
    def dtype(self) -> Any:
        return self.features.dtype

    def __len__(self) -> int:
        return len(self.features)

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]

    def get_device(self) -> Any:
        return self.features.get_device()

    def requires_grad_(self, requires_grad: bool = True) -> None:
        self.features.requires_grad_(requires_grad)

    def _become(self: Self, features: torch.Tensor) -> Self:
        """The original's conversions change the tensor itself."""
        self.features = features
        return self

    def float(self: Self) -> Self:
        return self._become(self.features.float())

    def double(self: Self) -> Self:
        return self._become(self.features.double())

    def half(self: Self) -> Self:
        return self._become(self.features.half())

    def detach(self: Self) -> Self:
        return self._become(self.features.detach())

    def _operand(self, other: Any) -> Any:
        if not isinstance(other, Tensor):
            return other
        self._check_same_sites(other)
        return other.features

    def _update(
        self: Self, other: Any, in_place: Callable[..., Any], anew: Callable[..., Any]
    ) -> Self:
        """Under autograd the old features stay, as a layer may need them: `x += layer(x)`."""
        own, operand = self.features, self._operand(other)
        is_recorded = own.requires_grad or getattr(operand, "requires_grad", False)
        if not (is_recorded and torch.is_grad_enabled()):
            return self._become(in_place(own, operand))
        result = anew(own, operand)
        if result.shape != own.shape:
            raise FailedCheck(f"{list(operand.shape)} does not broadcast to {list(own.shape)}")
        return self._become(result if result.dtype == own.dtype else result.to(own.dtype))

    def __iadd__(self: Self, other: Any) -> Self:
        return self._update(other, operator.iadd, operator.add)

    def __isub__(self: Self, other: Any) -> Self:
        return self._update(other, operator.isub, operator.sub)

    def __imul__(self: Self, other: Any) -> Self:
        return self._update(other, operator.imul, operator.mul)

    def __pow__(self: Self, power: Any) -> Self:
        return self.replace(self.features**power)

    __power__ = __pow__

    def _describe(self, key: str) -> str:
        return (
            f"{type(self).__name__}(\n  coordinates={self.C}\n  features={self.F}\n"
            f"  {key}={getattr(self, key)}\n  coordinate_manager={self.coordinate_manager}\n"
            f"  spatial dimension={self.D})"
        )
