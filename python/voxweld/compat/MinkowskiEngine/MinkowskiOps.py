"""Linear layers, joining tensors, and conversions from and to dense ones."""

import builtins
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ...errors import ArgumentError
from .MinkowskiCommon import MinkowskiModuleBase
from .MinkowskiSparseTensor import SparseTensor
from .MinkowskiTensor import Tensor
from .MinkowskiTensorField import TensorField


class MinkowskiLinear(torch.nn.Module):
    def __init__(self, in_features: int, out_features: int, bias: bool = True) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(in_features, out_features, bias=bias)

    def forward(self, input: Any) -> Any:
        return input.replace(self.linear(input.features))


def _join(tensors: Sequence[Any], function: Callable[[list[torch.Tensor]], Any]) -> Any:
    """Of tensors with the same sites, given one by one or in a list."""
    if len(tensors) == 1 and isinstance(tensors[0], list | tuple):
        tensors = tensors[0]
    if not tensors or not all(isinstance(tensor, Tensor) for tensor in tensors):
        raise ArgumentError("the arguments must be sparse tensors, or fields")
    first = tensors[0]
    features = function([first._operand(tensor) for tensor in tensors])
    return first._averaging(features) if isinstance(first, TensorField) else first.replace(features)


def cat(*sparse_tensors: Any) -> Any:
    return _join(sparse_tensors, lambda parts: torch.cat(parts, 1))


def _sum(*sparse_tensors: Any) -> Any:
    return _join(sparse_tensors, lambda parts: builtins.sum(parts[1:], parts[0]))


def mean(*sparse_tensors: Any) -> Any:
    return _join(sparse_tensors, lambda parts: torch.stack(parts).mean(0))


def var(*sparse_tensors: Any) -> Any:
    return _join(sparse_tensors, lambda parts: torch.stack(parts).var(0, unbiased=False))


def dense_coordinates(shape: Sequence[int]) -> torch.Tensor:
    """Of every site of [batch, channels, X1 .. XD], with the last axis varying fastest."""
    if len(shape) < 3:
        raise ArgumentError(f"the shape is {list(shape)}; it must be [batch, channels, X1 .. XD]")
    axes = [torch.arange(length, dtype=torch.int32) for length in (shape[0], *shape[2:])]
    return torch.cartesian_prod(*axes)


def _from_dense(dense: torch.Tensor, keep_zeros: bool) -> SparseTensor:
    made = SparseTensor.from_dense(dense, keep_zeros)
    made._is_from_dense = True
    return made


def to_sparse(
    x: torch.Tensor, format: str | None = None, coordinates: Any = None, device: Any = None
) -> SparseTensor:
    """The sites at which any channel is not zero. A format such as "BXXC" says where those are."""
    if format is not None:
        if len(format) != x.ndim or format.rfind("B") != 0 or format.count("C") != 1:
            raise ArgumentError(f"{format!r} must have a letter for each axis: B first, and one C")
        x = x.movedim(format.index("C"), 1)
    return _from_dense(x if device is None else x.to(device), keep_zeros=False)


def to_sparse_all(
    dense_tensor: torch.Tensor, coordinates: torch.Tensor | None = None
) -> SparseTensor:
    if coordinates is None:
        return _from_dense(dense_tensor, keep_zeros=True)
    return SparseTensor(dense_tensor.movedim(1, -1).flatten(0, -2), coordinates)


class MinkowskiToSparseTensor(MinkowskiModuleBase):
    def __init__(self, remove_zeros: bool = True, coordinates: torch.Tensor | None = None) -> None:
        super().__init__()
        self.remove_zeros = remove_zeros
        self.coordinates = coordinates

    def forward(self, input: Any) -> Any:
        if isinstance(input, TensorField):
            return input.sparse()
        # Trained networks depend on this: the original drops zeros only if it has coordinates.
        if self.remove_zeros and self.coordinates is not None:
            return to_sparse(input)
        return to_sparse_all(input, self.coordinates)


class MinkowskiToDenseTensor(MinkowskiModuleBase):
    def __init__(self, shape: Sequence[int] | None = None) -> None:
        super().__init__()
        self.shape = shape

    def forward(self, input: SparseTensor) -> torch.Tensor:
        return input.dense(self.shape)[0]


class MinkowskiToFeature(MinkowskiModuleBase):
    def forward(self, x: Tensor) -> Any:
        return x.features


class _Stack(torch.nn.Sequential):
    """Gives its input to each of its layers, and joins their results."""

    join: Callable[..., Any]

    def forward(self, x: Any) -> Any:
        return type(self).join([layer(x) for layer in self])


class MinkowskiStackCat(_Stack):
    join = cat


class MinkowskiStackSum(_Stack):
    join = _sum


class MinkowskiStackMean(_Stack):
    join = mean


class MinkowskiStackVar(_Stack):
    join = var
