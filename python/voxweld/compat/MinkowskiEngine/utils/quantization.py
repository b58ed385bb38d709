"""Voxelising clouds that have no batch column."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ...._convert import to_host
from ....coordinates import CoordinateManager
from ....errors import ArgumentError
from ....maps import Map
from ..MinkowskiCoordinateManager import index_maps
from .collation import _as_tensor

_FNV_OFFSET, _FNV_PRIME = 0xCBF29CE484222325, 0x100000001B3


def fnv_hash_vec(arr: NDArray[Any]) -> NDArray[np.uint64]:
    """The 64-bit FNV-1 hash of each row, taking a column at a time."""
    hashes = np.full(len(arr), _FNV_OFFSET, np.uint64)
    for column in arr.astype(np.int64).astype(np.uint64).T:
        hashes = hashes * np.uint64(_FNV_PRIME) ^ column
    return hashes


def ravel_hash_vec(arr: NDArray[Any]) -> NDArray[np.uint64]:
    """The index of each row in the box round them all, with the last column varying fastest."""
    indices = np.zeros(len(arr), np.uint64)
    for column in (arr - arr.min(0)).astype(np.uint64).T:
        indices = indices * (column.max() + np.uint64(1)) + column
    return indices


def _voxelise(coordinates: Any, device: Any = None) -> Map:
    points = _as_tensor(coordinates)
    if points.ndim != 2:
        raise ArgumentError(f"the coordinates are {list(points.shape)}; they must be [N, D]")
    return CoordinateManager(points.shape[1]).insert(
        points if device is None else points.to(device)
    )


def _like(values: torch.Tensor, given: Any) -> Any:
    return to_host(values) if isinstance(given, np.ndarray) else values.to(given.device)


def _integers_like(values: torch.Tensor, given: Any) -> Any:
    """The original's indices and labels are int64 in PyTorch, and int32 in NumPy."""
    is_narrow = isinstance(given, np.ndarray) and bool((values == values.int()).all())
    return _like(values.int() if is_narrow else values.long(), given)


def _pool_labels(map: Map, labels: Any, ignore_label: int, like: torch.Tensor) -> torch.Tensor:
    column = _as_tensor(labels).to(like.device).reshape(map.input_rows)
    pooled: torch.Tensor = map.pool_labels(column, ignore_label)
    return pooled


def quantize(coords: Any) -> tuple[Any, Any]:
    """The first point of each voxel, and the voxel of each point."""
    first, inverse = index_maps(_voxelise(coords))
    return _integers_like(first, coords), _integers_like(inverse, coords)


def quantize_label(coords: Any, labels: Any, ignore_label: int) -> tuple[Any, ...]:
    """The same, and each voxel's label; `ignore_label` where its points disagree."""
    map = _voxelise(coords)
    first, inverse = index_maps(map)
    results = (first, inverse, _pool_labels(map, labels, ignore_label, first))
    return tuple(_integers_like(values, coords) for values in results)


def unique_coordinate_map(
    coordinates: torch.Tensor, tensor_stride: Any = 1
) -> tuple[torch.Tensor, torch.Tensor]:
    return index_maps(_voxelise(coordinates))


def sparse_quantize(
    coordinates: Any,
    features: Any = None,
    labels: Any = None,
    ignore_label: int = -100,
    return_index: bool = False,
    return_inverse: bool = False,
    return_maps_only: bool = False,
    quantization_size: Any = None,
    device: Any = "cpu",
) -> Any:
    """The voxels; then whichever are asked for of features, labels, index and inverse.

    As in the original, the voxels and the maps are PyTorch's, unless NumPy's points have labels.
    """
    if features is not None and len(features) != len(coordinates):
        raise ArgumentError(f"there are {len(coordinates)} points but {len(features)} features")
    scaled = coordinates
    if quantization_size is not None:
        size = quantization_size  # divided in the points' own dtype, to get the original's voxels
        if np.ndim(to_host(size)):
            size = _like(_as_tensor(size), coordinates)
            size = size.float() if torch.is_tensor(size) else size
        scaled = coordinates / size
    map = _voxelise(scaled, device if labels is None else None)
    first, inverse = index_maps(map)
    if return_maps_only and labels is None:
        return (first, inverse) if return_inverse else first

    def give(values: torch.Tensor) -> Any:
        return values if labels is None else _integers_like(values, coordinates)

    voxels = map.output.coordinates()[:, 1:].contiguous()
    results = [voxels if labels is None else _like(voxels, coordinates)]
    if features is not None:
        results.append(features[_like(first, features)])
    if labels is not None:
        results.append(give(_pool_labels(map, labels, ignore_label, first)))
    results += [give(first)] * return_index + [give(inverse)] * return_inverse
    return tuple(results) if len(results) > 1 else results[0]
