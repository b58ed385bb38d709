"""The geometry of a layer."""

from typing import Any, NamedTuple

import torch

from ..._convert import per_axis
from ...errors import ArgumentError
from ...window import Window
from ._types import RegionType
from .MinkowskiCommon import StrideType


def region_of(region_type: RegionType, offsets: Any) -> Any:
    """As a Window takes it."""
    has_offsets = offsets is not None and len(offsets) > 0
    if has_offsets != (region_type == RegionType.CUSTOM):
        raise ArgumentError("region_offsets go with RegionType.CUSTOM, and with no other")
    if has_offsets:
        return offsets
    return "cube" if RegionType(region_type) == RegionType.HYPER_CUBE else "cross"


def get_kernel_volume(
    region_type: RegionType, kernel_size: Any, region_offset: Any, axis_types: Any, dimension: int
) -> int:
    if axis_types is not None and region_type == RegionType.HYPER_CUBE:  # a cross ignores them
        raise ArgumentError("0.5 has no axis_types; give the offsets, with RegionType.CUSTOM")
    return Window(kernel_size, region=region_of(region_type, region_offset)).volume(dimension)


def convert_region_type(
    region_type: RegionType,
    tensor_stride: StrideType,
    kernel_size: StrideType,
    up_stride: StrideType,
    dilation: StrideType,
    region_offset: Any,
    axis_types: Any,
    dimension: int,
    center: bool = True,
) -> tuple[RegionType, torch.Tensor, int]:
    """The type, any offsets, and the kernel's volume."""
    volume = get_kernel_volume(region_type, kernel_size, region_offset, axis_types, dimension)
    offsets = torch.as_tensor([] if region_offset is None else region_offset).int()
    return region_type, offsets, volume


class KernelGenerator:
    def __init__(
        self,
        kernel_size: StrideType = -1,
        stride: StrideType = 1,
        dilation: StrideType = 1,
        is_transpose: bool = False,
        region_type: RegionType = RegionType.HYPER_CUBE,
        region_offsets: Any = None,
        expand_coordinates: bool = False,
        axis_types: Any = None,
        dimension: int | None = -1,
    ) -> None:
        if dimension is None or dimension < 1:
            raise ArgumentError(f"dimension is {dimension}; give the number of spatial axes")
        self.dimension = dimension
        self.kernel_size = list(per_axis("kernel_size", kernel_size, dimension))
        self.kernel_stride = list(per_axis("stride", stride, dimension))
        self.kernel_dilation = list(per_axis("dilation", dilation, dimension))
        self.region_type, self.region_offsets, self.kernel_volume = convert_region_type(
            region_type, 1, kernel_size, 1, dilation, region_offsets, axis_types, dimension
        )
        self.axis_types = axis_types
        self.expand_coordinates = expand_coordinates
        self.requires_strided_coordinates = set(self.kernel_stride) == {1}  # as in the original

    def get_kernel(
        self, tensor_stride: StrideType, is_transpose: bool
    ) -> tuple[RegionType, torch.Tensor, int]:
        return self.region_type, self.region_offsets, self.kernel_volume

    def geometry(self) -> dict[str, Any]:
        """As a Window and Voxweld's layers take it."""
        return {
            "kernel_size": self.kernel_size,
            "stride": self.kernel_stride,
            "dilation": self.kernel_dilation,
            "region": region_of(self.region_type, self.region_offsets),
        }

    def __repr__(self) -> str:
        return (
            f"KernelGenerator(kernel_size={self.kernel_size}, kernel_stride={self.kernel_stride}, "
            f"kernel_dilation={self.kernel_dilation}, region_type={self.region_type!s}, "
            f"expand_coordinates={self.expand_coordinates}, dimension={self.dimension})"
        )


class KernelRegion(NamedTuple):
    kernel_size: StrideType
    kernel_stride: StrideType
    kernel_dilation: StrideType
    region_type: RegionType
    offset: Any
    D: int
