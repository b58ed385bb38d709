"""Joining clouds into a batch."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ...._convert import logger
from ...._frameworks import framework_of
from ....errors import ArgumentError

_as_tensor = framework_of(torch.empty(0)).adopt


def batched_coordinates(
    coords: Sequence[Any], dtype: torch.dtype = torch.int32, device: Any = None
) -> torch.Tensor:
    """Joins clouds, [N, D] each, behind a column with their positions, flooring to integers."""
    clouds = [_as_tensor(cloud).to("cpu" if device is None else device) for cloud in coords]
    if {cloud.ndim for cloud in clouds} != {2} or len({cloud.shape[1] for cloud in clouds}) != 1:
        raise ArgumentError("the clouds must be matrices with one number of columns")
    rows = []
    for index, cloud in enumerate(clouds):
        if not dtype.is_floating_point and cloud.dtype != dtype:
            cloud = cloud.floor() if cloud.is_floating_point() else cloud
            if not (cloud.double().abs() <= torch.iinfo(dtype).max).all():
                raise ArgumentError(f"cloud {index} has a coordinate that {dtype} cannot hold")
        rows.append(torch.nn.functional.pad(cloud.to(dtype), (1, 0), value=index))
    return torch.cat(rows)


def sparse_collate(
    coords: Sequence[Any],
    feats: Sequence[Any],
    labels: Sequence[Any] | None = None,
    dtype: torch.dtype = torch.int32,
    device: Any = None,
) -> tuple[Any, ...]:
    """The coordinates, the features and any labels. Labels that are no arrays stay a list."""
    if sum(map(len, coords)) != sum(map(len, feats)):
        raise ArgumentError("the coordinates and the features have different numbers of rows")
    if device is None and len(coords) and torch.is_tensor(coords[0]):
        device = coords[0].device
    batch = batched_coordinates(coords, dtype, device), torch.cat([_as_tensor(x) for x in feats])
    if labels is None:
        return batch
    if not isinstance(labels[0], np.ndarray | torch.Tensor):
        return *batch, list(labels)
    return *batch, torch.cat([x if x.ndim else x[None] for x in map(_as_tensor, labels)])


def batch_sparse_collate(
    data: Sequence[Any], dtype: torch.dtype = torch.int32, device: Any = None
) -> tuple[Any, ...]:
    """For a DataLoader whose items are (coordinates, features) or those and labels."""
    coords, feats, *labels = zip(*data, strict=True)
    return sparse_collate(coords, feats, labels[0] if labels else None, dtype, device)


class SparseCollation:
    """The same, leaving out the clouds from the first that passes a limit on the points."""

    def __init__(
        self, limit_numpoints: int = -1, dtype: torch.dtype = torch.int32, device: Any = None
    ) -> None:
        self.limit_numpoints, self.dtype, self.device = limit_numpoints, dtype, device

    def __call__(self, list_data: Sequence[Any]) -> tuple[Any, ...]:
        totals = list(itertools.accumulate(len(item[0]) for item in list_data))
        limit = self.limit_numpoints
        kept = sum(total <= limit for total in totals) if limit > 0 else len(totals)
        if kept == 0 and totals:
            raise ArgumentError(f"the first cloud has {totals[0]} points; the limit is {limit}")
        if kept < len(totals):
            logger.warning("only %d of %d clouds fit in %d points", kept, len(totals), limit)
        return batch_sparse_collate(list_data[:kept], self.dtype, self.device)
