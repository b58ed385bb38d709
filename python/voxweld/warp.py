"""CPAB warps of points and images."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from . import _api as api
from . import _operations as operations
from ._convert import choose
from ._framework import HALVES, REALS, Array, Framework, computing_dtype
from ._frameworks import NUMPY, framework_of
from ._operations import Operation
from .errors import ArgumentError
from .warp_space import WarpSpace

Solver: TypeAlias = Literal["exact", "midpoint", "libcpab"]

_SOLVERS = {
    "exact": api.VW_SOLVER_EXACT,
    "midpoint": api.VW_SOLVER_MIDPOINT,
    "libcpab": api.VW_SOLVER_LIBCPAB,
}
_MAX_STEPS = 2**31 - 1


def _together(*values: Array) -> tuple[Framework, list[Array]]:
    """In the first framework among them other than NumPy, and on that array's device."""
    leader = values[0]
    for value in values:
        if value is not None and framework_of(value) is not NUMPY:
            leader = value
            break
    arrays = framework_of(leader)
    device = arrays.device(arrays.adopt(leader))
    return arrays, [None if value is None else arrays.adopt(value, device) for value in values]


def _real_dtype(arrays: Framework, array: Array, theta: Array) -> str:
    """That of the array, or for integers of theta. 16 bits are too few for positions."""
    dtype = arrays.dtype(array)
    computing_dtype("the array", dtype)
    return computing_dtype("theta", dtype if dtype in REALS + HALVES else arrays.dtype(theta))


class Warp:
    """A batch of B warps: the flows of the fields of `theta`, [B, parameters], for a `time`.

    Points are [B, P, n], or [P, n] for the same in every item. Results have the type, the device
    and the dtype of the points or the data; NumPy's arrays beside another's are converted to it.
    With PyTorch there are gradients to theta, the points and the data.

    The solvers other than "exact" take `steps` equal steps, to give the positions that other
    libraries do. Their gradients are the exact flow's.
    """

    def __init__(
        self,
        space: WarpSpace,
        theta: Array,
        *,
        time: float = 1,
        solver: Solver = "exact",
        steps: int = 50,
    ) -> None:
        theta = framework_of(theta).adopt(theta)
        if theta.ndim != 2 or theta.shape[1] != space.parameters:
            raise ArgumentError(
                f"theta is {list(theta.shape)}; it must be [batch, {space.parameters}]"
            )
        if not 1 <= steps <= _MAX_STEPS:
            raise ArgumentError(f"steps is {steps}; it must be 1 to {_MAX_STEPS}")
        choose("solver", solver, _SOLVERS)
        self.space, self.theta = space, theta
        self.time, self.solver, self.steps = float(time), solver, steps

    def __len__(self) -> int:
        return len(self.theta)

    def __bool__(self) -> bool:
        return True  # torch.compile asks this of a callable before it has a length

    def __repr__(self) -> str:
        return f"Warp({len(self)} of {self.space}, time={self.time:g})"

    def inverse(self) -> "Warp":
        return Warp(self.space, self.theta, time=-self.time, solver=self.solver, steps=self.steps)

    def _settings(self) -> tuple[float, ...]:
        return self.time, _SOLVERS[self.solver], self.steps

    def _points(self, arrays: Framework, points: Array, dtype: str) -> Array:
        n = self.space.dimension
        if points.ndim not in (2, 3) or points.shape[-1] != n:
            raise ArgumentError(
                f"the points are {list(points.shape)}; they must be [P, {n}] or [B, P, {n}]"
            )
        points = arrays.convert(points, dtype)
        if points.ndim == 2 and getattr(points, "requires_grad", False):
            return points.expand(self.theta.shape[0], -1, -1)  # each item has its own gradient
        return points

    def _on_points(self, operation: Operation, points: Array, *axes: int, frames: int = 0) -> Array:
        arrays, (points, theta) = _together(points, self.theta)
        dtype = _real_dtype(arrays, points, theta)
        points = self._points(arrays, points, dtype)
        shape = (theta.shape[0], *([frames] if frames else []), points.shape[-2], *axes)
        theta = arrays.convert(theta, dtype)
        return arrays.apply(operation, self.space, self._settings(), shape, theta, points)

    def __call__(self, points: Array) -> Array:
        """The moved points: [B, P, n]."""
        return self._on_points(operations.MOVE, points, self.space.dimension)

    def velocity(self, points: Array) -> Array:
        """The field at the points: [B, P, n]."""
        return self._on_points(operations.VELOCITY, points, self.space.dimension)

    def log_determinant(self, points: Array) -> Array:
        """Of the Jacobian: [B, P]. It has gradients in one dimension only."""
        return self._on_points(operations.LOG_DETERMINANT, points)

    def jacobian(self, points: Array) -> Array:
        """[B, P, n, n]: the derivative of moved coordinate i by coordinate j. No gradients."""
        n = self.space.dimension
        return self._on_points(operations.JACOBIAN, points, n, n)

    def theta_jacobian(self, points: Array) -> Array:
        """[B, P, n, parameters]: the derivatives of the moved points by theta. No gradients."""
        space = self.space
        return self._on_points(operations.THETA_JACOBIAN, points, space.dimension, space.parameters)

    def trajectory(self, points: Array, frames: int) -> Array:
        """[B, frames, P, n]: the points at each equal share of the time. No gradients."""
        if frames < 1:
            raise ArgumentError(f"frames is {frames}; it must be at least 1")
        return self._on_points(operations.TRAJECTORY, points, self.space.dimension, frames=frames)

    def resample(
        self,
        data: Array,
        size: Sequence[int] | None = None,
        *,
        points: Array | None = None,
        nearest: bool = False,
        zero_outside: bool = False,
    ) -> Array:
        """output(x) = data(warp(x)), for data of [B or 1, C, X1 .. Xn] that spans the domain.

        The first coordinate runs along X1. The result is [B, C, *size], by default of the data's
        size; or at `points`, [B, C, P]. `nearest` keeps the values and the dtype, as labels need.
        Beyond its samples the data goes on as at its edge, or is zero.
        """
        arrays, (data, theta, points) = _together(data, self.theta, points)
        n = self.space.dimension
        if data.ndim != 2 + n or (size is not None and len(size) != n):
            raise ArgumentError(
                f"the data is {list(data.shape)} and the size {size}; in {n} dimensions they must "
                f"be [batch, channels] and {n} more, and {n} lengths"
            )
        given, dtype = arrays.dtype(data), _real_dtype(arrays, data, theta)
        if points is not None:
            points = self._points(arrays, points, dtype)
            size = [points.shape[-2]]
        shape = (theta.shape[0], data.shape[1], *(data.shape[2:] if size is None else size))
        stored = {"bool": "uint8", "uint64": "int64"}.get(given, given) if nearest else dtype
        output = arrays.apply(
            operations.RESAMPLE,
            self.space,
            (*self._settings(), nearest, zero_outside),
            shape,
            *(arrays.convert(data, stored), arrays.convert(theta, dtype), points),
        )
        return arrays.convert(output, given) if nearest or given in HALVES else output
