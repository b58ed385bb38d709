"""Single warps that know where they act, for data in NumPy. docs/fitting.md is the guide.

An image is [height, width] and a volume [depth, height, width], either perhaps with channels last.
A point is (x, y) or (x, y, z) in samples, with x along the last of those axes.
"""

import ctypes
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _api as api
from . import _native
from ._context import Context, Resource
from ._convert import (
    Doubles,
    Path,
    c_string,
    doubles,
    from_file_bytes,
    host_view,
    pointer,
    to_file_bytes,
    to_host,
    view,
)
from ._frameworks import NUMPY
from .device import default_threads, name_of
from .errors import ArgumentError
from .mesh import Mesh, mesh_to_c
from .recording import Progress, no_progress
from .warp_space import fresh_seed

_MOST_CHANNELS = 4
_STORED_AS = {"bool": "uint8", "float16": "float32", "uint64": "float64"}


def fitting_context(device: object) -> Context:
    """Apart from the operations' own, which a progress callback may use."""
    return Context.shared(name_of(device), default_threads(), purpose="fitting")


class Raster:
    """A vw_raster that views an image or a volume."""

    def __init__(self, samples: ArrayLike, dimension: int | None) -> None:
        array = to_host(samples)
        if dimension is None:
            dimension = array.ndim - (array.ndim > 2 and array.shape[-1] <= _MOST_CHANNELS)
            if array.ndim == dimension == 3 and len(array) <= _MOST_CHANNELS:
                raise ArgumentError(
                    f"an array of {list(array.shape)} seems to have its channels first; "
                    "put them last, or give dimension=3 for so thin a volume"
                )
        if dimension not in (2, 3) or array.ndim not in (dimension, dimension + 1):
            raise ArgumentError(f"an array of {list(array.shape)} is no image or volume here")
        self.has_channels = array.ndim > dimension
        self.dtype = array.dtype.name
        array = array if self.has_channels else array[..., None]
        self.array = NUMPY.convert(array.T, _STORED_AS.get(self.dtype, self.dtype))
        self.c = api.vw_raster(api.vw_tensor.from_buffer_copy(NUMPY.describe(self.array)))


def points_to_c(points: ArrayLike, dimension: int = -1) -> tuple[api.vw_points, Doubles]:
    """With a copy, which is also returned. In one dimension they may be a plain list."""
    array = to_host(points, np.float64)
    array = array[:, None] if array.ndim == 1 and dimension in (-1, 1) else array
    array = doubles("points", array, -1, dimension).copy()
    return api.vw_points(*array.shape, pointer(array)), array


class Deformation:
    """A CPAB flow and then an affine map, from a fixed frame to a moving one.

    It carries points and meshes that way, and pulls images the other way. It comes from register(),
    register_points(), register_mesh(), random() or read().
    """

    def __init__(self, context: Context) -> None:
        if not isinstance(context, Context):
            raise ArgumentError("a Deformation comes from a fit, or from its read() or random()")
        self._resource = Resource(context)
        self._resource.free_with(self, api.vw_deformation_destroy)

    @staticmethod
    def _made_by(context: Context, function: Callable[..., None], *arguments: Any) -> "Deformation":
        made = Deformation(context)
        made._resource.call(None, function, context.handle, *arguments, made._resource.handle)
        return made

    @staticmethod
    def read(path: Path, *, device: object = None) -> "Deformation":
        """From a .vwarp file."""
        return Deformation._made_by(
            fitting_context(device), api.vw_deformation_read, c_string(path)
        )

    @staticmethod
    def random(
        shape: Sequence[int],
        *,
        strength: float = 0.03,
        length_scale: float = 0.2,
        boxes: int | None = None,
        zero_boundary: bool = True,
        volume_preserving: bool = False,
        seed: int | None = None,
        device: object = None,
    ) -> "Deformation":
        """A smooth one for augmenting images or volumes of that shape, without the channels.

        `strength` and `length_scale` are shares of the longest side.
        """
        options = api.vw_random_options(
            grid=api.vw_grid().set(shape=tuple(shape)[::-1]),
            strength=strength,
            length_scale=length_scale,
            boxes=boxes,
            zero_boundary=zero_boundary,
            volume_preserving=volume_preserving,
            seed=fresh_seed(seed),
        )
        return Deformation._made_by(fitting_context(device), api.vw_deformation_random, options, 1)

    def write(self, path: Path) -> None:
        """As a .vwarp file, which `voxweld warp` applies too."""
        self._resource.call(None, api.vw_deformation_write, c_string(path), self._resource.handle)

    def __reduce__(self) -> Any:
        """As the bytes of its file."""
        return Deformation._from_bytes, (to_file_bytes(self.write),)

    @staticmethod
    def _from_bytes(content: bytes) -> "Deformation":
        return from_file_bytes(content, Deformation.read)

    def __repr__(self) -> str:
        return f"Deformation({self.dimension}D)"

    @property
    def _info(self) -> Any:
        return api.vw_deformation_get_info(self._resource.handle).contents

    @property
    def dimension(self) -> int:
        return int(self._info.dimension)

    @property
    def affine(self) -> Doubles:
        """[n, n + 1], with the offset last."""
        n = self.dimension
        return view(self._info.frames.contents.affine, (n, n + 1), self).copy()

    @property
    def correlation(self) -> float:
        """After register(): how well the edges then agree, from 0 to 1. Otherwise NaN."""
        return float(self._info.correlation)

    def _apply(self, function: Callable[..., None], *arguments: Any, **options: Any) -> None:
        settings = api.vw_deform_options(**options)
        self._resource.call(None, function, self._resource.handle, settings, *arguments)

    def move_points(self, points: ArrayLike, *, inverse: bool = False) -> Doubles:
        """[N, n] in the fixed frame, to the moving one."""
        converted, array = points_to_c(points, self.dimension)
        self._apply(api.vw_deform_points, converted, inverse=inverse)
        return array.reshape(np.shape(to_host(points)))

    def move_mesh(self, mesh: Mesh, *, inverse: bool = False) -> Mesh:
        """Moves the vertices, and turns the normals with them."""
        converted = mesh_to_c(mesh)
        self._apply(api.vw_deform_mesh, converted, inverse=inverse)
        shape = (converted.vertex_count, 3)
        normals = None if mesh.normals is None else view(converted.normals, shape, converted)
        vertices = view(converted.positions, shape, converted)
        return dataclasses.replace(mesh, vertices=vertices, normals=normals)

    def resample(
        self,
        image: ArrayLike,
        *,
        inverse: bool = False,
        nearest: bool = False,
        extend: bool = False,
        progress: Progress = None,
    ) -> NDArray[Any]:
        """An image or a volume of the moving frame, on the fixed grid and in its own dtype.

        `nearest` is for labels. Outside, it is zero, or with `extend` goes on as at its edge.
        """
        raster = Raster(image, self.dimension)
        made = ctypes.POINTER(api.vw_raster)()
        try:
            self._apply(
                api.vw_deform_raster,
                *(raster.c, made),
                inverse=inverse,
                nearest=nearest,
                extend=extend,
                progress=_native.PROGRESS,
                user=id(progress or no_progress),
            )
            result = host_view(made.contents.samples).T.astype(raster.dtype, order="C")
        finally:
            api.vw_raster_destroy(made)
        return result if raster.has_channels else result[..., 0]
