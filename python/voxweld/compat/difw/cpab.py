"""The transformer of one dimension. Grids are [P] or [N, P], and data is [N, length, channels]."""

import functools
import types
from typing import Any

import numpy as np

from ..._convert import choose
from ..._framework import Array
from ..._frameworks import NUMPY, framework_of
from ...errors import ArgumentError
from ...warp import Solver, Warp
from .._cpab import Backend, Transformer, like, packed
from .plots import Plots

_BASES = {"rref": "difw_rref", "sparse": "difw_sparse", "svd": "orthonormal", "qr": "orthonormal"}
_SOLVERS: dict[str, Solver] = {"closed_form": "exact", "numeric": "midpoint"}


@functools.cache
def _interpolator() -> "Cpab":
    """Interpolation is the same in every tessellation."""
    return Cpab(2)


class _Backend(Backend):
    def interpolate_grid(self, transformed_grid: Array, params: Any = None) -> Array:
        """Composes the warp of a uniform grid, [N, P], with itself."""
        moved = transformed_grid
        return _interpolator().interpolate(moved[..., None], moved, moved.shape[1])[..., 0]


class Cpab(Transformer, Plots):
    """`basis` may also be the matrix that a trained theta belongs to."""

    _basis_field = "B"
    _prior = "difw"
    backend: _Backend

    def __init__(
        self,
        tess_size: int,
        backend: str | None = None,
        device: Any = "cpu",
        zero_boundary: bool = True,
        basis: str | Array = "rref",
    ) -> None:
        if tess_size < 2:
            raise ArgumentError(f"tess_size is {tess_size}; it must be at least 2")
        is_named = isinstance(basis, str)
        super().__init__(
            backend or ("numpy" if str(device) == "cpu" else "pytorch"),
            device,
            boxes=[tess_size],
            basis=choose("basis", basis, _BASES) if is_named else basis,
            zero_boundary=zero_boundary,
        )
        self.backend = _Backend(self._is_torch)
        vars(self.params).update(
            nc=tess_size,
            zero_boundary=zero_boundary,
            xmin=0,
            xmax=1,
            nSteps1=10,
            nSteps2=5,
            precomputed=False,
            use_slow=False,
            basis=basis if is_named else "given",
        )
        self._publish_basis(self._made(self._space.basis_matrix()))

    @property
    def tess(self) -> Any:
        count = self.params.nc
        return types.SimpleNamespace(
            **vars(self.params) | {"B": NUMPY.adopt(self.params.B), "nv": count + 1},
            cell_centers=lambda: (np.arange(count) + 0.5) / count,
        )

    def uniform_meshgrid(self, n_points: int) -> Array:
        return self._linspace(0, 1, n_points)

    def covariance_cpa(self, length_scale: float = 0.1, output_variance: float = 1) -> Array:
        return self._made(self.space.prior(length_scale, output_variance, self._prior))

    def _warp(self, theta: Array, method: str | None = None, time: float = 1.0) -> Warp:
        solver = choose("method", method or "closed_form", _SOLVERS)
        steps = self.params.nSteps1 * self.params.nSteps2
        return Warp(self.space, theta, time=time, solver=solver, steps=steps)

    def transform_grid(
        self, grid: Array, theta: Array, method: str | None = None, time: float = 1.0
    ) -> Array:
        return self._warp(theta, method, time)(grid[..., None])[..., 0]

    def transform_grid_ss(
        self, grid: Array, theta: Array, method: str | None = None, time: float = 1.0, N: int = 0
    ) -> Array:
        """Composes the warp of a uniform grid with itself N times, by interpolation."""
        moved = self.transform_grid(grid, theta, method, time)
        for _ in range(N):
            moved = self.backend.interpolate_grid(moved)
        return moved

    def gradient_grid(
        self, grid: Array, theta: Array, method: str | None = None, time: float = 1.0
    ) -> Array:
        """The derivatives by theta: [N, P, d]."""
        return self._warp(theta, method, time).theta_jacobian(grid[..., None])[:, :, 0]

    def gradient_space(
        self, grid: Array, theta: Array, method: str | None = None, time: float = 1.0
    ) -> Array:
        """The slopes: [N, P]."""
        logarithms = self._warp(theta, method, time).log_determinant(grid[..., None])
        return framework_of(logarithms).module.exp(logarithms)

    def calc_velocity(self, grid: Array, theta: Array) -> Array:
        return self._warp(theta).velocity(grid[..., None])[..., 0]

    def interpolate(self, data: Array, grid: Array, outsize: int) -> Array:
        points = grid.reshape(-1, outsize, 1)
        still = self._still(max(len(points), len(data)), points)
        samples = still.resample(
            data.swapaxes(1, 2), points=points if len(points) > 1 else points[0]
        )
        return packed(samples.swapaxes(1, 2))

    def transform_data(
        self, data: Array, theta: Array, outsize: int, method: str | None = None, time: float = 1.0
    ) -> Array:
        warp = self._warp(self._theta_for(data, theta), method, time)
        return packed(warp.resample(data.swapaxes(1, 2), [outsize]).swapaxes(1, 2))

    def transform_data_ss(
        self,
        data: Array,
        theta: Array,
        outsize: int,
        method: str | None = None,
        time: float = 1.0,
        N: int = 0,
    ) -> Array:
        theta = self._theta_for(data, theta)
        grid = like(theta, np.linspace(0, 1, outsize))
        return self.interpolate(data, self.transform_grid_ss(grid, theta, method, time, N), outsize)

    def __repr__(self) -> str:
        params = self.params
        return (
            f"Cpab({params.nc}, backend={self.backend_name!r}, device={self.device!r}, "
            f"zero_boundary={params.zero_boundary}, basis={params.basis!r})"
        )
