"""The transformer. Grids are [n, P] or [N, n, P]. PyTorch's data has its channels second, and
NumPy's last."""

import types
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._convert import Doubles, choose
from ..._framework import Array
from ..._frameworks import NUMPY, framework_of
from ...errors import ArgumentError
from ...warp import Solver, Warp
from .._cpab import Transformer, axes_moved, packed
from . import plots

_BACKENDS = ("numpy", "pytorch", "tensorflow")
_FLAGS = ("zero_boundary", "volume_perservation", "override")


def _arguments(listed: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
    """The original's second argument is the back end, which the fork does not have."""
    has_backend = bool(listed) and (listed[0] is None or str(listed[0]) in _BACKENDS)
    names = ("backend", "device", *_FLAGS)[not has_backend :]
    given = dict(zip(names, listed, strict=False))
    if len(listed) > len(names) or named.keys() & given or named.keys() - {"backend", *names}:
        raise TypeError(f"Cpab takes tess_size, backend, device, {', '.join(_FLAGS)}, once each")
    return given | named


class Cpab(Transformer):
    """Cpab(tess_size, [backend], device, zero_boundary, volume_perservation, override)

    With no back end named it has PyTorch if a device is given, as the fork does, and else NumPy.
    `basis` takes the matrix that a trained theta belongs to. `solver` may be "libcpab", for the
    original's fixed steps.
    """

    _basis_field = "basis"
    _prior = "libcpab"

    def __init__(
        self,
        tess_size: Sequence[int],
        *args: Any,
        basis: Array = None,
        solver: Solver = "exact",
        **kwargs: Any,
    ) -> None:
        given = _arguments(args, kwargs)
        n = len(tess_size)
        if not 1 <= n <= 3:
            raise ArgumentError(f"tess_size is {tess_size}; it must have 1 to 3 counts")
        zero_boundary = bool(given.get("zero_boundary", True))
        volume_preserving = bool(given.get("volume_perservation", False))
        super().__init__(
            given.get("backend") or ("pytorch" if "device" in given else "numpy"),
            given.get("device", "cpu"),
            boxes=tess_size,
            basis="orthonormal" if basis is None else basis,
            zero_boundary=zero_boundary,
            valid_outside=not zero_boundary,
            volume_preserving=volume_preserving,
        )
        self.solver = choose("solver", solver, {name: name for name in ("exact", "libcpab")})
        vars(self.params).update(
            nc=tess_size,
            ndim=n,
            nC=self._space.cells,
            Ashape=[n, n + 1],
            params_pr_cell=n * (n + 1),
            zero_boundary=zero_boundary,
            valid_outside=not zero_boundary,
            volume_perservation=volume_preserving,
            domain_min=[0] * n,
            domain_max=[1] * n,
            inc=[1 / count for count in tess_size],
        )
        self._publish_basis(self._space.basis_matrix())
        self.set_solver_params()

    @property
    def tesselation(self) -> Any:
        """`verts` is [cells, n + 1, n + 1]: the corners of each cell, with a one appended."""
        corners = self.space.vertices[self.space.cell_vertices]
        return types.SimpleNamespace(
            B=self.params.basis,
            nc=self.params.nc,
            nC=self.params.nC,
            verts=np.concatenate([corners, np.ones_like(corners[..., :1])], -1),
            get_cell_centers=lambda: corners.mean(1),
        )

    def get_theta_dim(self) -> int:
        return self.space.parameters

    def get_params(self) -> Any:
        return self.params

    def get_basis(self) -> Doubles:
        basis: Doubles = self.params.basis
        return basis

    def set_solver_params(
        self, nstepsolver: int = 50, numeric_grad: bool = False, use_slow: bool = False
    ) -> None:
        """The steps are those of solver="libcpab". The other two have no effect."""
        if nstepsolver < 1:
            raise ArgumentError(f"nstepsolver is {nstepsolver}; it must be at least 1")
        vars(self.params).update(
            nstepsolver=nstepsolver, numeric_grad=numeric_grad, use_slow=use_slow
        )

    def uniform_meshgrid(
        self,
        n_points: Sequence[int],
        domain_min: Sequence[float] | None = None,
        domain_max: Sequence[float] | None = None,
    ) -> Array:
        """[n, P], with the first coordinate varying fastest."""
        lower = self.params.domain_min if domain_min is None else domain_min
        upper = self.params.domain_max if domain_max is None else domain_max
        lines = [self._linspace(lower[i], upper[i], n_points[i]) for i in range(self.params.ndim)]
        module = framework_of(lines[0]).module
        planes = module.meshgrid(*lines[::-1], indexing="ij")
        return module.stack([plane.reshape(-1) for plane in planes[::-1]])

    def _warp(self, theta: Array) -> Warp:
        solver: Any = self.solver
        return Warp(self.space, theta, solver=solver, steps=self.params.nstepsolver)

    def transform_grid(self, grid: Array, theta: Array) -> Array:
        return packed(self._warp(theta)(grid.swapaxes(-1, -2)).swapaxes(-1, -2))

    def calc_vectorfield(self, grid: Array, theta: Array) -> Array:
        """Of one theta: [n, P]."""
        return packed(self._warp(theta.reshape(1, -1)).velocity(grid.T)[0].T)

    def _resample(
        self, warp: Warp, data: Array, outsize: Sequence[int], grid: Array = None
    ) -> Array:
        n = self.params.ndim
        size = [int(outsize)] if isinstance(outsize, int) else [int(x) for x in outsize][:n]
        has_channels_last = framework_of(data) is NUMPY
        if has_channels_last:
            data = axes_moved(data, -1, 1)
        if grid is None:
            output = warp.resample(data, size)
        else:
            samples = warp.resample(data, points=grid.swapaxes(-1, -2))
            backwards = samples.reshape(*samples.shape[:2], *size[::-1])
            output = backwards.swapaxes(2, -1)
        return packed(axes_moved(output, 1, -1) if has_channels_last else output)

    def interpolate(self, data: Array, grid: Array, outsize: Sequence[int]) -> Array:
        """The data at the points of a grid of `outsize`."""
        still = self._still(len(grid) if grid.ndim == 3 else len(data), grid)
        return self._resample(still, data, outsize, grid)

    def transform_data(self, data: Array, theta: Array, outsize: Sequence[int]) -> Array:
        return self._resample(self._warp(self._theta_for(data, theta)), data, outsize)

    def visualize_vectorfield(self, theta: Array, nb_points: int = 50, fig: Any = None) -> Any:
        return plots.vector_field(self._warp(NUMPY.adopt(theta).reshape(1, -1)), nb_points, fig)

    def visualize_deformgrid(
        self, theta: Array, nb_lines: int = 10, nb_points: int = 1000, fig: Any = None
    ) -> Any:
        warp = self._warp(np.atleast_2d(NUMPY.adopt(theta))[:1])
        return plots.deformed_grid(warp, nb_lines, nb_points, fig)

    def visualize_tesselation(
        self, nb_points: int = 50, show_outside: bool = False, fig: Any = None
    ) -> Any:
        return plots.tessellation(self.space, nb_points, 0.1 if show_outside else 0, fig)

    def __repr__(self) -> str:
        params = self.params
        return (
            f"Cpab({list(params.nc)}, backend={self.backend_name!r}, device={self.device!r}, "
            f"zero_boundary={params.zero_boundary}, "
            f"volume_perservation={params.volume_perservation})"
        )
