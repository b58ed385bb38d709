"""Relating tensors of different strides."""

from torch import Tensor

from ..MinkowskiSparseTensor import SparseTensor


def get_coords_map(x: SparseTensor, y: SparseTensor) -> tuple[Tensor, Tensor]:
    """The rows of `x`, and those of the coarser `y` in whose cells they lie."""
    return x.coordinate_manager.stride_map(x.coordinate_map_key, y.coordinate_map_key)
