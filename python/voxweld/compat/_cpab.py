"""What the stand-ins for libcpab and difw share: choosing a back end, sampling, and the basis."""

import copy
import importlib
import types
from typing import Any

import numpy as np

from .._convert import choose, to_host
from .._framework import Array, computing_dtype
from .._frameworks import NUMPY, framework_of
from ..errors import ArgumentError
from ..warp import Warp
from ..warp_space import PriorKind, WarpSpace


class Parameters(types.SimpleNamespace):
    def copy(self) -> "Parameters":
        return copy.copy(self)


def packed(array: Array) -> Array:
    """The originals' results can be viewed in any shape."""
    arrays = framework_of(array)
    return arrays.convert(array, arrays.dtype(array), packed=True)


def like(model: Array, values: Any) -> Array:
    """In the type and the dtype of `model`, and on its device."""
    arrays = framework_of(model)
    dtype = computing_dtype("the array", arrays.dtype(model))
    return arrays.convert(arrays.adopt(values, arrays.device(model)), dtype)


def axes_moved(array: Array, source: int, target: int) -> Array:
    return framework_of(array).module.moveaxis(array, source, target)


def new_figure(figure: Any) -> Any:
    return importlib.import_module("matplotlib.pyplot").figure() if figure is None else figure


def torch_device(device: Any) -> Any:
    return "cuda" if str(device).lower() == "gpu" else device


class Backend:
    """What programs call on a transformer's `backend`. Unlike a module, it pickles."""

    def __init__(self, is_torch: bool) -> None:
        self._is_torch = is_torch

    def to(self, x: Any, dtype: Any = None, device: Any = None) -> Array:
        """A copy with no gradient. By default it is float32 in PyTorch; NumPy keeps the dtype."""
        if not self._is_torch:
            return np.array(to_host(x), dtype)
        torch = importlib.import_module("torch")
        copied = x.detach().clone() if torch.is_tensor(x) else torch.from_numpy(to_host(x).copy())
        return copied.to(device=torch_device(device), dtype=dtype or torch.float32)

    def tonumpy(self, x: Array) -> Array:
        return to_host(x)


class Transformer:
    """Arrays that it makes from nothing are of its back end. Other results follow their input."""

    _basis_field: str  # the name under which `params` holds the basis
    _prior: PriorKind

    def __init__(self, backend: str, device: Any, **space: Any) -> None:
        if backend == "tensorflow":
            raise ArgumentError("there is no TensorFlow back end; use 'numpy' or 'pytorch'")
        self._is_torch = choose("backend", backend, {"numpy": False, "pytorch": True})
        if not self._is_torch and str(device) != "cpu":
            raise ArgumentError(f"device is {device!r}, which needs the 'pytorch' back end")
        self.backend_name = backend
        self.backend = Backend(self._is_torch)
        self.device = device
        self.params = Parameters()
        self._options = space
        self._space = WarpSpace(**space)
        self._basis: Array = None

    def _publish_basis(self, basis: Array) -> None:
        self._basis = basis
        setattr(self.params, self._basis_field, basis)
        self.params.D, self.params.d = basis.shape

    @property
    def space(self) -> WarpSpace:
        """Voxweld's. It follows a basis that is assigned to `params`, as a trained theta needs."""
        basis = getattr(self.params, self._basis_field)
        if basis is not self._basis:
            self._space = WarpSpace(**{**self._options, "basis": basis})
            self._publish_basis(basis)
        return self._space

    @property
    def _torch(self) -> Any:
        return importlib.import_module("torch")

    @property
    def _torch_device(self) -> Any:
        return torch_device(self.device)

    def _made(self, values: Any) -> Array:
        """In float64 for NumPy and float32 for PyTorch, as the originals have them."""
        if not self._is_torch:
            return np.asarray(values, np.float64)
        return self._torch.tensor(values, dtype=self._torch.float32, device=self._torch_device)

    def _linspace(self, start: float, end: float, count: int) -> Array:
        if not self._is_torch:
            return np.linspace(start, end, count)
        return self._torch.linspace(start, end, count, device=self._torch_device)

    def _still(self, count: int, grid: Array) -> Warp:
        """Warps that move nothing, for plain interpolation."""
        theta = like(grid, np.zeros((1, self.space.parameters)))
        each = framework_of(theta).module.broadcast_to(theta, (count, theta.shape[1]))
        return Warp(self.space, each, time=0)

    @staticmethod
    def _theta_for(data: Array, theta: Array) -> Array:
        """NumPy's data gives NumPy's result, unless that would lose a gradient."""
        is_plain = framework_of(data) is NUMPY and not getattr(theta, "requires_grad", False)
        return to_host(theta) if is_plain else theta

    def identity(self, n_sample: int = 1, epsilon: float = 0) -> Array:
        return self._made(np.full((n_sample, self.space.parameters), epsilon))

    def sample_transformation(
        self, n_sample: int = 1, mean: Array = None, cov: Array = None
    ) -> Array:
        """From a normal distribution, by the back end's own generator, so that its seed holds."""
        shape = (n_sample, self.space.parameters)
        if self._is_torch or framework_of(mean) is not NUMPY or framework_of(cov) is not NUMPY:
            device = self._torch_device if self._is_torch else getattr(mean, "device", None)
            theta = self._torch.randn(shape, device=device)
        else:
            theta = np.random.standard_normal(shape)
        if cov is not None:
            variances, axes = np.linalg.eigh(to_host(cov, np.float64))  # a singular one will do
            if variances.size and variances[0] < -1e-4 * abs(variances[-1]):
                raise ArgumentError("cov is no covariance: it has a negative eigenvalue")
            theta = theta @ like(theta, (axes * np.sqrt(variances.clip(0))) @ axes.T)
        return theta if mean is None else theta + like(theta, to_host(mean))

    def sample_transformation_with_prior(
        self,
        n_sample: int = 1,
        mean: Array = None,
        length_scale: float = 0.1,
        output_variance: float = 1,
    ) -> Array:
        covariance = self.space.prior(length_scale, output_variance, self._prior)
        return self.sample_transformation(n_sample, mean, covariance)
