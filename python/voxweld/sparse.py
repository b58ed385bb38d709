"""Sparse tensors. docs/python.md is the guide, and docs/sparse.md has the conventions."""

import copy
import dataclasses
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

from . import _operations as operations
from ._convert import PerAxis, choose, expect, per_axis
from ._features import finish, prepare
from ._framework import HALVES, REALS, Array, computing_dtype
from ._frameworks import framework_of
from ._tracing import untraced
from .coordinates import CoordinateManager, CoordinateSet
from .errors import ArgumentError
from .maps import POOL_MODES, Map, PoolMode
from .window import Window

Self = TypeVar("Self", bound="SparseTensor")


class SparseTensor:
    """Features at the sites of a coordinate set.

    The features are [rows, channels] in NumPy, PyTorch, CuPy or JAX, and decide the device and the
    type of every result. With PyTorch, each operation has gradients.
    """

    features: Array
    sites: CoordinateSet
    #: From the points that it was made of to its sites; None for the result of an operation.
    insertion: Map | None = None

    __array_ufunc__ = None  # so that `array + tensor` is ours to answer

    @untraced
    def __init__(
        self,
        features: Array,
        coordinates: Array,
        *,
        voxel_size: float | Sequence[float] = 1,
        tensor_stride: PerAxis = 1,
        reduce: PoolMode = "first",
        manager: CoordinateManager | None = None,
    ) -> None:
        """`coordinates` is [N, 1 + D], with the batch index first; see also from_points().

        Each is divided by `voxel_size` and rounded down, and `reduce` combines the features that
        then share a voxel. Rows keep their order of first appearance. Tensors that are to be
        combined need one `manager`.
        """
        arrays = framework_of(features)
        features = arrays.adopt(features)
        coordinates = framework_of(coordinates).adopt(coordinates)
        if features.ndim != 2 or coordinates.ndim != 2 or len(features) != len(coordinates):
            raise ArgumentError(
                f"the features are {list(features.shape)} and the coordinates "
                f"{list(coordinates.shape)}; they must be matrices with a row for each point"
            )
        manager = manager or CoordinateManager(coordinates.shape[1] - 1)
        manager._start(features)
        insertion = manager.insert(coordinates, voxel_size=voxel_size, tensor_stride=tensor_stride)
        choose("reduce", reduce, POOL_MODES)
        keeps_dtype = reduce == "first" or arrays.dtype(features) in REALS + HALVES
        is_unchanged = keeps_dtype and insertion.output_rows == insertion.input_rows
        self.features = features if is_unchanged else insertion.pool(features, reduce)
        self.sites = insertion.output
        self.insertion = insertion

    @staticmethod
    def from_points(
        features: Array,
        points: Array,
        voxel_size: float | Sequence[float],
        reduce: PoolMode = "mean",
    ) -> "SparseTensor":
        """Voxelises one cloud, [N, D], with no batch column."""
        points = framework_of(points).adopt(points)
        manager = CoordinateManager(points.shape[-1])
        return SparseTensor(features, points, voxel_size=voxel_size, reduce=reduce, manager=manager)

    @classmethod
    def from_dense(cls: type[Self], dense: Array, keep_zeros: bool = False) -> Self:
        """From [batch, channels, X1 .. XD], at the sites where any channel is not zero."""
        arrays = framework_of(dense)
        dense = arrays.adopt(dense)
        sites = cls._new_manager(dense.ndim - 2).insert_dense(dense, keep_zeros=keep_zeros)
        given = arrays.dtype(dense)
        dtype = computing_dtype("dense", given, halves=arrays.device(dense) != "cpu")
        shape = (len(sites), dense.shape[1])
        features = arrays.apply(
            operations.FROM_DENSE, sites, (False,), shape, arrays.convert(dense, dtype)
        )
        return cls.at(sites, finish(arrays, features, dtype, given))

    @classmethod
    def at(cls: type[Self], sites: CoordinateSet, features: Array) -> Self:
        """With a row of features for each row of a set."""
        made = object.__new__(cls)
        made.features = features
        made.sites = sites
        return made

    def replace(self: Self, features: Array) -> Self:
        """Other features at the same sites."""
        return self.at(self.sites, features)

    @property
    def coordinates(self) -> Array:
        """int32 [rows, 1 + D], with the batch index first."""
        return self.sites.coordinates()

    @property
    def tensor_stride(self) -> Sequence[int]:
        return self.sites.tensor_stride

    @property
    def dimension(self) -> int:
        return self.sites.manager.dimension

    @property
    def shape(self) -> Any:
        """Of the features."""
        return self.features.shape

    def __len__(self) -> int:
        return len(self.features)

    def __repr__(self) -> str:
        rows, channels = self.shape
        return (
            f"{type(self).__name__}({rows} rows, {channels} channels, {self.features.dtype}, "
            f"tensor_stride={self.tensor_stride})"
        )

    def _voxels(self) -> Array:
        """Inserting them gives the same sites, and the same insertion."""
        coordinates = self.sites.coordinates()
        if self.insertion is None:
            return coordinates
        return coordinates[self.insertion.transpose().first_rows()]

    def __reduce__(self) -> Any:
        """What is unpickled has a manager of its own."""
        return type(self)._unpickle, (self.features, self._voxels(), self.sites.tensor_stride)

    @classmethod
    def _unpickle(cls: type[Self], features: Array, voxels: Array, stride: Any) -> Self:
        manager = cls._new_manager(len(stride))
        manager._start(features)
        insertion = manager.insert(voxels, tensor_stride=stride if any(stride) else 1)
        if not any(stride):
            return cls.at(manager.origin_set(), features)
        made = cls.at(insertion.output, features)
        made.insertion = insertion
        return made

    def to(self: Self, *arguments: Any, **keywords: Any) -> Self:
        """As for PyTorch's features. On another device it has a manager of its own."""
        features = self.features.to(*arguments, **keywords)
        if features.device != self.features.device:
            return self._unpickle(features, self._voxels().cpu(), self.sites.tensor_stride)
        made = self.replace(features)
        made.insertion = self.insertion
        return made

    @staticmethod
    def _new_manager(dimension: int) -> CoordinateManager:
        return CoordinateManager(dimension)

    def __copy__(self: Self) -> Self:
        made = self.replace(self.features)
        vars(made).update(vars(self))
        return made

    def __deepcopy__(self: Self, memo: dict[int, Any]) -> Self:
        """Sets never change, so the copy shares them."""
        made = copy.copy(self)
        made.features = copy.deepcopy(self.features, memo)
        return made

    def convolve(
        self: Self,
        kernel: Array,
        window: Window = Window(),  # noqa: B008
        bias: Array | None = None,
        onto: CoordinateSet | None = None,
    ) -> Self:
        """`kernel` is [offsets, input channels, output channels]. `onto` is the output's set."""
        map = self.sites.window_map(window, onto)
        return self.at(map.output, map.convolve(self.features, kernel, bias))

    def convolve_channelwise(
        self: Self,
        kernel: Array,
        window: Window = Window(),  # noqa: B008
        bias: Array | None = None,
        onto: CoordinateSet | None = None,
    ) -> Self:
        """`kernel` is [offsets, channels]."""
        map = self.sites.window_map(window, onto)
        return self.at(map.output, map.convolve_channelwise(self.features, kernel, bias))

    def pool(self: Self, mode: PoolMode, window: Window, onto: CoordinateSet | None = None) -> Self:
        """Combines the rows that are there in each window."""
        if isinstance(window, Window) and not window.pooling:
            window = dataclasses.replace(window, pooling=True)
        map = self.sites.window_map(window, onto)
        return self.at(map.output, map.pool(self.features, mode))

    def global_pool(self: Self, mode: PoolMode = "mean") -> Self:
        """A row for each batch item, ascending."""
        map = self.sites.global_map()
        return self.at(map.output, map.pool(self.features, mode))

    def broadcast(
        self: Self, pooled: "SparseTensor", mode: Literal["add", "multiply"] = "add"
    ) -> Self:
        """Combines each row with its batch item's row of a global pooling."""
        map = self.sites.global_map(pooled.sites)
        return self.replace(map.broadcast(self.features, pooled.features, mode))

    def instance_norm(
        self: Self, weight: Array | None = None, bias: Array | None = None, eps: float = 1e-8
    ) -> Self:
        """A mean of 0 and a variance of 1 for each channel of each batch item."""
        map = self.sites.global_map()
        return self.replace(map.instance_norm(self.features, weight, bias, eps))

    def prune(self: Self, keep: Array) -> Self:
        """The rows at which `keep` is true, in their order."""
        map = self.sites.prune(keep)
        return self.at(map.output, map.pool(self.features, "first"))

    def sample(self, points: Array) -> Array:
        """Interpolates the features at points, [N, 1 + D], in voxels.

        A missing site counts as zero. There is no gradient to the points.
        """
        return self.sites.interpolation_map(points).pool(self.features)

    def at_points(self, source: "SparseTensor") -> Array:
        """The features of the voxel of each point that `source` was made of, such as an input."""
        expect("the source", source, SparseTensor)
        if source.insertion is None:
            raise ArgumentError("the source must have been made from points, not by an operation")
        features = self.features
        if self.sites != source.sites:
            features = source.sites.cell_map(self.sites).transpose().pool(features, "first")
        return source.insertion.transpose().pool(features, "first")

    def to_dense(
        self, shape: Sequence[int] | None = None, corner: PerAxis = 0, keep_stride: bool = False
    ) -> Array:
        """[batch, channels, X1 .. XD], with a site at (coordinate - corner) / tensor stride.

        `shape` is [batch, X1 .. XD], and by default the least that holds every site.
        """
        corner = per_axis("corner", corner, self.dimension)
        if shape is None:
            last_batch, *greatest = self.sites.bounds()[1]
            steps = [1 if keep_stride else step or 1 for step in self.tensor_stride]
            lengths = zip(greatest, corner, steps, strict=True)
            shape = [last_batch + 1, *(max(0, (x - x0) // step + 1) for x, x0, step in lengths)]
        arrays, features, dtype, result = prepare(self.features)
        full = (shape[0], features.shape[1], *shape[1:])
        dense = arrays.apply(
            operations.TO_DENSE, self.sites, (keep_stride, *corner), full, features
        )
        return finish(arrays, dense, dtype, result)

    def _spread(self, onto: CoordinateSet) -> Array:
        return self.sites.same_map(onto).pool(self.features, "first")

    def union(self: Self, *others: "SparseTensor") -> Self:
        """The sum, at every site that any of them has."""
        sites = self.sites.union(*(other.sites for other in others))
        return self.at(sites, sum((other._spread(sites) for other in others), self._spread(sites)))

    def concatenate(self: Self, *others: "SparseTensor") -> Self:
        """Joins the channels of tensors that have the same sites."""
        for other in others:
            self._check_same_sites(other)
        parts = [self.features, *(other.features for other in others)]
        return self.replace(framework_of(self.features).module.concatenate(parts, axis=1))

    def _check_same_sites(self, other: "SparseTensor") -> None:
        if self.sites.manager is not other.sites.manager:
            raise ArgumentError("the tensors have different coordinate managers; they need one")
        if self.sites._record is not other.sites._record:
            raise ArgumentError(f"the tensors have different sites: {self.sites}, {other.sites}")

    def _combine(self: Self, other: Any, function: Callable[[Array, Array], Array]) -> Self:
        if not isinstance(other, SparseTensor):
            return self.replace(function(self.features, other))
        if self.sites._record is other.sites._record:
            return self.replace(function(self.features, other.features))
        sites = self.sites.union(other.sites)
        return self.at(sites, function(self._spread(sites), other._spread(sites)))

    def __add__(self: Self, other: Any) -> Self:
        """With a number, an array or a tensor. Where one tensor has no site it counts as zero."""
        return self._combine(other, operator.add)

    def __sub__(self: Self, other: Any) -> Self:
        return self._combine(other, operator.sub)

    def __mul__(self: Self, other: Any) -> Self:
        return self._combine(other, operator.mul)

    def __truediv__(self: Self, other: Any) -> Self:
        return self._combine(other, operator.truediv)

    def __rsub__(self: Self, other: Any) -> Self:
        return self.replace(other - self.features)

    def __neg__(self: Self) -> Self:
        return self.replace(-self.features)

    __radd__ = __add__
    __rmul__ = __mul__
