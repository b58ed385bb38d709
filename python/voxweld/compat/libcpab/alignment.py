"""Finding the theta that warps one sample onto another. voxweld.register() does far better."""

import importlib
from collections.abc import Sequence

from ..._framework import Array
from ..._frameworks import NUMPY, framework_of
from ...errors import ArgumentError
from .cpab import Cpab


def _size_of(x1: Array, x2: Array) -> Sequence[int]:
    if tuple(x1.shape) != tuple(x2.shape):
        raise ArgumentError(
            f"the samples are {list(x1.shape)} and {list(x2.shape)}; they must match"
        )
    size: Sequence[int] = x1.shape[1:-1] if framework_of(x1) is NUMPY else x1.shape[2:]
    return size


class CpabAligner:
    """Each method gives one theta, [1, d], in the samples' type, that takes `x1` towards `x2`."""

    def __init__(self, cpab_class: Cpab) -> None:
        self.T, self.backend = cpab_class, cpab_class.backend

    def _squared_error(self, x1: Array, x2: Array, theta: Array) -> Array:
        each = framework_of(theta).module.broadcast_to(theta, (len(x1), theta.shape[1]))
        return ((self.T.transform_data(x1, each, _size_of(x1, x2)) - x2) ** 2).sum()

    def alignment_by_sampling(self, x1: Array, x2: Array, maxiter: int = 100) -> Array:
        """A random walk that keeps each step that lowers the error."""
        arrays = framework_of(x1)
        steps = 0.1 * arrays.adopt(self.T.sample_transformation(maxiter + 1), arrays.device(x1))
        best = 0 * steps[:1]
        least = self._squared_error(x1, x2, best)
        for step in steps[1:]:
            error = self._squared_error(x1, x2, best + step)
            if error < least:
                best, least = best + step, error
        return best

    def alignment_by_gradient(
        self, x1: Array, x2: Array, maxiter: int = 100, lr: float = 0.01
    ) -> Array:
        """By Adam, and so through PyTorch."""
        torch = importlib.import_module("torch")
        _size_of(x1, x2)
        if framework_of(x1) is NUMPY:
            x1, x2 = (torch.tensor(x.copy()).movedim(-1, 1) for x in (x1, x2))
            return self.alignment_by_gradient(x1, x2, maxiter, lr).detach().numpy()
        theta = torch.zeros(1, self.T.get_theta_dim(), device=x1.device, requires_grad=True)
        optimizer = torch.optim.Adam([theta], lr=lr)
        for _ in range(maxiter):
            with torch.enable_grad():
                error = self._squared_error(x1.detach(), x2.detach(), theta)
            optimizer.zero_grad()
            error.backward()
            optimizer.step()
        return theta
