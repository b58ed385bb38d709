"""Products with a sparse matrix. They run over maps, and so give the same bits on every run."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..._tracing import untraced
from ...coordinates import CoordinateManager
from ...errors import ArgumentError
from ...maps import Map, PoolMode


@untraced
def _map_to_rows(indices: Tensor, rows: int, device: torch.device) -> Map:
    """Takes the rows for the sites of a line, and the indices for points on it."""
    if len(indices) and not 0 <= indices.min() <= indices.max() < rows:
        raise ArgumentError(f"an index is outside the {rows} rows that there are")
    line = CoordinateManager(1).insert(torch.arange(rows, device=device)[:, None]).output
    return line.point_map(indices.to(device)[:, None])


def gather(values: Tensor, indices: Tensor) -> Tensor:
    taken: Tensor = _map_to_rows(indices, len(values), values.device).transpose().pool(values)
    return taken


def scatter(values: Tensor, indices: Tensor, rows: int, mode: PoolMode) -> Tensor:
    combined: Tensor = _map_to_rows(indices, rows, values.device).pool(values, mode)
    return combined


def spmm(
    rows: Tensor,
    cols: Tensor,
    vals: Tensor,
    size: Sequence[int],
    mat: Tensor,
    is_sorted: bool = False,
    cuda_spmm_alg: int = 1,
) -> Tensor:
    return scatter(gather(mat, cols) * vals[:, None], rows, size[0], "sum")


def spmm_average(
    rows: Tensor, cols: Tensor, size: Sequence[int], mat: Tensor, cuda_spmm_alg: int = 1
) -> tuple[Tensor, Tensor, Tensor]:
    """With the indices and the values of the matrix that averages."""
    indices = torch.stack([rows, cols]).long()
    shares = torch.bincount(indices[0]).to(mat.dtype).reciprocal()[indices[0]]
    return MinkowskiSPMMAverageFunction.apply(rows, cols, size, mat), indices, shares


class MinkowskiSPMMFunction:
    apply = staticmethod(spmm)


class MinkowskiSPMMAverageFunction:
    @staticmethod
    def apply(
        rows: Tensor, cols: Tensor, size: Sequence[int], mat: Tensor, cuda_spmm_alg: int = 1
    ) -> Tensor:
        return scatter(gather(mat, cols), rows, size[0], "mean")
