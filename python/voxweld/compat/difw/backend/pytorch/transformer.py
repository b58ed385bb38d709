"""difw's compiled closed form, on which projects such as DiTAC build their own autograd functions.

Points are [P] or [N, P], and no result has a gradient.
"""

import functools

from ....._framework import Array
from .....warp import Warp
from .....warp_space import WarpSpace


@functools.lru_cache(maxsize=64)
def _space(basis: Array, version: int, xmin: float, xmax: float, cells: int) -> WarpSpace:
    """A tensor is a key by its identity, so `version` tells of a change in place."""
    return WarpSpace([cells], lower=[xmin], upper=[xmax], basis=basis, zero_boundary=False)


def _warp(theta: Array, time: float, basis: Array, xmin: float, xmax: float, cells: int) -> Warp:
    version = 0 if basis.is_inference() else basis._version
    return Warp(_space(basis, version, xmin, xmax, cells), theta.detach(), time=time)


class _ClosedForm:
    @staticmethod
    def integrate_closed_form(
        points: Array, theta: Array, time: float, basis: Array, xmin: float, xmax: float, nc: int
    ) -> Array:
        return _warp(theta, time, basis, xmin, xmax, nc)(points.detach()[..., None])[..., 0]

    @staticmethod
    def integrate_closed_form_trace(
        points: Array, theta: Array, time: float, basis: Array, xmin: float, xmax: float, nc: int
    ) -> Array:
        """[N, P, 3]: the moved points, and two columns for derivative_closed_form_trace() alone."""
        moved = _ClosedForm.integrate_closed_form(points, theta, time, basis, xmin, xmax, nc)
        trace = moved.new_full((*moved.shape, 3), time)
        trace[..., 0] = moved
        return trace

    @staticmethod
    def derivative_closed_form(
        points: Array, theta: Array, time: float, basis: Array, xmin: float, xmax: float, nc: int
    ) -> Array:
        """By theta: [N, P, d]."""
        warp = _warp(theta, time, basis, xmin, xmax, nc)
        return warp.theta_jacobian(points.detach()[..., None])[:, :, 0]

    @staticmethod
    def derivative_closed_form_trace(
        trace: Array, points: Array, theta: Array, basis: Array, xmin: float, xmax: float, nc: int
    ) -> Array:
        time = trace[0, 0, 1].item() if trace.numel() else 0
        return _ClosedForm.derivative_closed_form(points, theta, time, basis, xmin, xmax, nc)

    @staticmethod
    def derivative_space_closed_form(
        points: Array, theta: Array, time: float, basis: Array, xmin: float, xmax: float, nc: int
    ) -> Array:
        """By the points: [N, P]."""
        warp = _warp(theta, time, basis, xmin, xmax, nc)
        return warp.log_determinant(points.detach()[..., None]).exp()


cpab_cpu = cpab_gpu = _ClosedForm  # the device is the tensors'
