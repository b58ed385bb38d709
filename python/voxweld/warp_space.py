"""Spaces of CPAB warps. docs/warp.md has the mathematics."""

import ctypes
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _api as api
from . import _tracing
from ._context import Context, Resource
from ._convert import Doubles, choose, doubles, per_axis, pointer, to_host, view
from ._framework import Array, Framework, computing_dtype
from ._frameworks import NUMPY, framework_of
from .errors import ArgumentError

FieldForm: TypeAlias = Literal["theta", "vertices", "matrices"]
PriorKind: TypeAlias = Literal["vertices", "libcpab", "difw", "exponential"]

_TESSELLATIONS = {"simplices": api.VW_SIMPLICES, "boxes": api.VW_BOXES}
_BASES = {
    "vertices": api.VW_BASIS_VERTICES,
    "orthonormal": api.VW_BASIS_ORTHONORMAL,
    "difw_sparse": api.VW_BASIS_DIFW_SPARSE,
    "difw_rref": api.VW_BASIS_DIFW_RREF,
}
_FORMS = {
    "theta": api.VW_FIELD_THETA,
    "vertices": api.VW_FIELD_VERTICES,
    "matrices": api.VW_FIELD_MATRICES,
}
_PRIORS = {
    "vertices": api.VW_PRIOR_VERTICES,
    "libcpab": api.VW_PRIOR_LIBCPAB,
    "difw": api.VW_PRIOR_DIFW,
    "exponential": api.VW_PRIOR_EXPONENTIAL,
}


class WarpSpace:
    """Continuous velocity fields that are affine in each cell of a tessellation.

    It belongs to no device: a warp runs where its theta is. Its own methods work on the host, in
    float64.
    """

    @_tracing.untraced
    def __init__(
        self,
        boxes: Sequence[int],
        *,
        basis: str | ArrayLike = "vertices",
        tessellation: Literal["simplices", "boxes"] = "simplices",
        lower: ArrayLike = 0,
        upper: ArrayLike = 1,
        zero_boundary: bool = True,
        volume_preserving: bool = False,
        valid_outside: bool = False,
        equal_ends: bool = False,
        scalar: bool = False,
        fixed: ArrayLike | None = None,
    ) -> None:
        """`boxes` has a count for each axis of the domain, which spans `lower` to `upper`.

        `basis` is "vertices", "orthonormal", "difw_sparse", "difw_rref", or a matrix as libcpab and
        difw keep it. include/voxweld/warp_space.h describes those and the constraints.
        """
        n = np.size(to_host(boxes))
        if not 1 <= n <= api.VW_WARP_MAX_DIMENSION:
            raise ArgumentError(f"boxes must have 1 to {api.VW_WARP_MAX_DIMENSION} counts")
        self.dimension = n
        self.boxes = per_axis("boxes", boxes, n)
        self.lower, self.upper = (
            tuple(doubles(name, np.full(n, value) if np.ndim(value) == 0 else value, n).tolist())
            for name, value in (("lower", lower), ("upper", upper))
        )
        constraints = {
            "zero_boundary": zero_boundary,
            "volume_preserving": volume_preserving,
            "valid_outside": valid_outside,
            "equal_ends": equal_ends,
            "scalar": scalar,
        }
        self._options = api.vw_warp_space_options(
            dimension=n,
            boxes=self.boxes,
            tessellation=choose("tessellation", tessellation, _TESSELLATIONS),
            lower=self.lower,
            upper=self.upper,
            **constraints,
        )
        if isinstance(basis, str):
            self._options.basis = choose("basis", basis, _BASES)
        else:
            basis = self._give_basis(basis, tessellation)
        if fixed is not None:
            fixed = doubles("fixed", fixed, n, n + 1) != 0
            self._options.fixed = pointer(fixed)
        self._arguments: dict[str, Any] = {
            "boxes": self.boxes,
            "basis": basis,
            "tessellation": tessellation,
            "lower": self.lower,
            "upper": self.upper,
            "fixed": fixed,
            **constraints,
        }
        self._resources: dict[Context, Resource] = {}
        self._host = self._resource_in(NUMPY.context("cpu"))
        self._info = api.vw_warp_space_get_info(self._host.handle).contents
        self.parameters: int = self._info.parameters  #: the length of a theta
        self.cells: int = self._info.cells
        self._serial = _tracing.register(self)

    def _give_basis(self, basis: ArrayLike, tessellation: str) -> Doubles:
        n = self.dimension
        in_a_box = {2: 4, 3: 5}.get(n, 1) if tessellation == "simplices" else 1
        values = int(np.prod(self.boxes, dtype=object)) * in_a_box * n * (n + 1)
        matrix = doubles("basis", basis, values, -1).copy()
        self._options.set(
            basis=api.VW_BASIS_GIVEN, basis_matrix=pointer(matrix), basis_columns=matrix.shape[1]
        )
        return matrix

    def _resource_for(self, arrays: Framework, array: Array) -> Resource:
        return self._resource_in(arrays.context(arrays.device(array)))

    def _resource_in(self, context: Context) -> Resource:
        if context not in self._resources:
            resource = Resource(context)
            resource.free_with(self, api.vw_warp_space_destroy)
            create = api.vw_warp_space_create
            resource.call(None, create, context.handle, self._options, resource.handle)
            self._resources[context] = resource
        return self._resources[context]

    def __getstate__(self) -> dict[str, Any]:
        """Plain values alone, which torch.load() accepts."""
        return {
            name: value.tolist() if isinstance(value, np.ndarray) else value
            for name, value in self._arguments.items()
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        WarpSpace.__init__(self, **state)

    def __deepcopy__(self, memo: dict[int, Any]) -> "WarpSpace":
        return self  # it never changes

    def __repr__(self) -> str:
        return f"WarpSpace({list(self.boxes)}, {self.parameters} parameters)"

    @property
    def vertices(self) -> Doubles:
        """[vertices, n]"""
        shape = (self._info.vertices, self.dimension)
        return view(self._info.vertex_positions, shape, self).copy()

    @property
    def cell_vertices(self) -> NDArray[np.int32] | None:
        """[cells, n + 1]: the corners of each simplex. None for boxes above one dimension."""
        if not self._info.cell_vertices:
            return None
        return view(self._info.cell_vertices, (self.cells, self.dimension + 1), self).copy()

    def _shape_of(self, form: FieldForm) -> tuple[int, ...]:
        n = self.dimension
        shapes = {
            "theta": (self.parameters,),
            "vertices": (self._info.vertices, n),
            "matrices": (self.cells, n, n + 1),
        }
        return choose("a form", form, shapes)

    @_tracing.untraced
    def convert(self, fields: ArrayLike, source: FieldForm, target: FieldForm) -> Doubles:
        """Converts a batch of fields, by least squares where it cannot be exact.

        A field is "theta", [parameters]; the velocities at the "vertices", [vertices, n]; or the
        cells' "matrices", [cells, n, n + 1].
        """
        given = doubles("fields", fields, -1, *self._shape_of(source))
        result = np.empty((len(given), *self._shape_of(target)))
        self._host.call(
            None,
            api.vw_warp_space_convert,
            *(self._host.handle, len(given), _FORMS[source], pointer(given)),
            *(_FORMS[target], pointer(result)),
        )
        return result

    @_tracing.untraced
    def basis_matrix(self) -> Doubles:
        """[matrix values, parameters], as libcpab and difw keep it."""
        matrices = self.convert(np.eye(self.parameters), "theta", "matrices")
        return np.ascontiguousarray(matrices.reshape(self.parameters, self._info.matrix_values).T)

    @_tracing.untraced
    def refine(self, theta: ArrayLike, fine: "WarpSpace") -> Doubles:
        """Carries [B, parameters] to another space; exactly, if that has twice the boxes."""
        given = doubles("theta", theta, -1, self.parameters)
        result = np.empty((len(given), fine.parameters))
        spaces = (self._host.handle, fine._resource_in(self._host.context).handle)
        self._host.call(
            None, api.vw_warp_space_refine, *spaces, len(given), pointer(given), pointer(result)
        )
        return result

    @_tracing.untraced
    def prior(
        self,
        length_scale: float = 0.1,
        deviation: float = 1,
        kind: PriorKind = "vertices",
        offset_deviation: float = 1,
    ) -> Doubles:
        """A covariance of theta that favours smooth fields."""
        options = api.vw_prior_options(
            kind=choose("kind", kind, _PRIORS),
            length_scale=length_scale,
            deviation=deviation,
            offset_deviation=offset_deviation,
        )
        side = min(self.parameters, api.VW_WARP_MAX_DENSE)  # beyond which the call refuses
        result = np.empty((side, side))
        self._host.call(None, api.vw_warp_space_prior, self._host.handle, options, pointer(result))
        return result

    @_tracing.untraced
    def sample(
        self,
        count: int,
        mean: ArrayLike | None = None,
        covariance: ArrayLike | None = None,
        seed: int | None = None,
    ) -> Doubles:
        """Draws [count, parameters] from a normal distribution, by default the standard one."""
        d = self.parameters
        centre = None if mean is None else doubles("mean", mean, d)
        spread = None if covariance is None else doubles("covariance", covariance, d, d)
        result = np.empty((count, d))
        self._host.call(
            None,
            api.vw_warp_space_sample,
            *(self._host.handle, pointer(centre), pointer(spread)),
            *(ctypes.c_uint64(fresh_seed(seed)), count, pointer(result)),
        )
        return result

    @_tracing.untraced
    def cells_of(self, points: Array) -> Array:
        """The cell of each point, [P, n], as int32; -1 for one that is not finite."""
        arrays = framework_of(points)
        points = arrays.adopt(points)
        points = arrays.convert(points, computing_dtype("points", arrays.dtype(points)))
        space = self._resource_for(arrays, points)
        described = arrays.describe(points)
        shape = tuple(points.shape[:1])
        return arrays.fill(space, shape, "int32", api.vw_warp_cells, space.handle, described)


def fresh_seed(seed: int | None) -> int:
    return int(np.random.default_rng().integers(2**63)) if seed is None else seed
