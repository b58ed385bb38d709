"""Transformers applied one after another."""

from collections.abc import Sequence
from typing import Any

from ..._framework import Array
from ...errors import ArgumentError
from .._cpab import like
from .cpab import Cpab


class CpabSequential:
    """Where a Cpab takes or gives one thing, this has a list with one for each of them."""

    def __init__(self, *cpab: Cpab) -> None:
        if len({(stage.params.ndim, stage.backend_name) for stage in cpab}) != 1:
            raise ArgumentError("the transformers must have one dimension and one back end")
        self.cpab, self.n_cpab = cpab, len(cpab)
        self.ndim, self.backend_name = cpab[0].params.ndim, cpab[0].backend_name
        self.backend = cpab[0].backend

    def _each(self, name: str, values: Sequence[Any] | None) -> Sequence[Any]:
        if values is not None and len(values) != self.n_cpab:
            raise ArgumentError(f"there are {self.n_cpab} transformers but {len(values)} {name}")
        return [None] * self.n_cpab if values is None else values

    def get_theta_dim(self) -> list[int]:
        return [stage.get_theta_dim() for stage in self.cpab]

    def get_params(self) -> list[Any]:
        return [stage.get_params() for stage in self.cpab]

    def get_basis(self) -> list[Any]:
        return [stage.get_basis() for stage in self.cpab]

    def uniform_meshgrid(self, n_points: Sequence[int]) -> Array:
        return self.cpab[0].uniform_meshgrid(n_points)

    def identity(self, n_sample: int, epsilon: float = 0) -> list[Array]:
        return [stage.identity(n_sample, epsilon) for stage in self.cpab]

    def sample_transformation(
        self, n_sample: int, means: Any = None, covs: Any = None
    ) -> list[Array]:
        each = zip(self.cpab, self._each("means", means), self._each("covs", covs), strict=True)
        return [stage.sample_transformation(n_sample, mean, cov) for stage, mean, cov in each]

    def transform_grid(self, grid: Array, thetas: Sequence[Array], output_all: bool = False) -> Any:
        """With `output_all`, the grid after each of them."""
        grids = [grid]
        for stage, theta in zip(self.cpab, self._each("thetas", thetas), strict=True):
            grids.append(stage.transform_grid(grids[-1], theta))
        return grids[1:] if output_all else grids[-1]

    def transform_data(
        self, data: Array, thetas: Sequence[Array], outsize: Sequence[int], output_all: bool = False
    ) -> Any:
        thetas = [Cpab._theta_for(data, theta) for theta in thetas]
        grids = self.transform_grid(like(thetas[0], self.uniform_meshgrid(outsize)), thetas, True)
        results = [
            self.cpab[0].interpolate(data, grid, outsize)
            for grid in grids[0 if output_all else -1 :]
        ]
        return results if output_all else results[0]

    def __repr__(self) -> str:
        return f"CpabSequential({', '.join(map(repr, self.cpab))})"
