"""The enums, and the key of a coordinate set. Choices of algorithm are accepted and ignored."""

import enum
from collections.abc import Sequence
from typing import Any

from ...device import MemoryManagerBackend as MemoryManagerBackend
from ...errors import ArgumentError

GPUMemoryAllocatorType = MemoryManagerBackend


class FailedCheck(ArgumentError, AssertionError):
    """For what the original checks with `assert`, since some programs catch that."""


class _Choice(enum.IntEnum):
    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"


class MinkowskiAlgorithm(_Choice):
    DEFAULT = 0
    MEMORY_EFFICIENT = 1
    SPEED_OPTIMIZED = 2


class CUDAKernelMapMode(_Choice):
    MEMORY_EFFICIENT = 0
    SPEED_OPTIMIZED = 1


class ConvolutionMode(_Choice):
    DEFAULT = 0
    DIRECT_GEMM = 1
    COPY_GEMM = 2


class CoordinateMapType(_Choice):
    CPU = 0
    CUDA = 1


class RegionType(_Choice):
    HYPER_CUBE = 0
    HYPER_CROSS = 1
    CUSTOM = 2


class PoolingMode(_Choice):
    LOCAL_SUM_POOLING = 0
    LOCAL_AVG_POOLING = 1
    LOCAL_MAX_POOLING = 2
    GLOBAL_SUM_POOLING_DEFAULT = 3
    GLOBAL_AVG_POOLING_DEFAULT = 4
    GLOBAL_MAX_POOLING_DEFAULT = 5
    GLOBAL_SUM_POOLING_KERNEL = 6
    GLOBAL_AVG_POOLING_KERNEL = 7
    GLOBAL_MAX_POOLING_KERNEL = 8
    GLOBAL_SUM_POOLING_PYTORCH_INDEX = 9
    GLOBAL_AVG_POOLING_PYTORCH_INDEX = 10
    GLOBAL_MAX_POOLING_PYTORCH_INDEX = 11


class BroadcastMode(_Choice):
    ELEMENTWISE_ADDITON = 0  # so spelt in the original
    ELEMENTWISE_MULTIPLICATION = 1


class CoordinateMapKey:
    """A tensor stride and an id. One made from a number of columns is set by an operation."""

    def __init__(self, tensor_stride: int | Sequence[int], string_id: str = "") -> None:
        self._key: tuple[tuple[int, ...], str] | None = None
        if isinstance(tensor_stride, int):
            self._columns = tensor_stride
        else:
            self.set_key(tensor_stride, string_id)

    def set_key(self, tensor_stride: Any, string_id: str | None = None) -> None:
        """Takes the two, or the pair that get_key() gives."""
        if string_id is None:
            tensor_stride, string_id = tensor_stride
        self._key = (tuple(int(step) for step in tensor_stride), string_id)
        self._columns = 1 + len(self._key[0])

    def is_key_set(self) -> bool:
        return self._key is not None

    def get_key(self) -> tuple[list[int], str]:
        if self._key is None:
            raise ArgumentError("the coordinate map key is not set")
        return list(self._key[0]), self._key[1]

    def get_tensor_stride(self) -> list[int]:
        return self.get_key()[0]

    def get_coordinate_size(self) -> int:
        return self._columns

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CoordinateMapKey) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        stride, name = self._key or ((), "")
        return f"coordinate map key:{list(stride)}" + (f":{name}" if name else "")
