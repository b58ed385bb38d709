"""The signed distance field that fusion builds. docs/joining.md has its uses beyond a mesh."""

import ctypes
import functools
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _api as api
from ._context import Context, Resource
from ._convert import (
    Path,
    c_string,
    doubles,
    expect,
    from_file_bytes,
    integer,
    to_file_bytes,
    to_host,
)
from ._framework import Array, Framework, Shape, computing_dtype
from ._frameworks import NUMPY, Buffer, framework_of
from .coordinates import CoordinateManager
from .device import default_threads, name_of
from .errors import ArgumentError
from .geometry import Camera, camera_to_c, pose_to_c
from .mesh import Mesh, mesh_made_by
from .sparse import SparseTensor

_MERGED_AT_ONCE = 64  # volumes, each of whose locks takes some of Python's stack


class Raycast(NamedTuple):
    """What a camera sees of the surface; zero where a ray meets nothing."""

    depth: Array  #: float32 [height, width], metres along the camera's z
    vertices: Array  #: float32 [height, width, 3], in the world
    normals: Array  #: float32 [height, width, 3], in the world
    color: Array  #: uint8 [height, width, 3]


class Field(NamedTuple):
    """A volume at some points. All are float32."""

    distance: Array  #: [N], metres, positive outside; NaN where the volume has not been seen
    gradient: Array  #: [N, 3], of the distance; zero there
    weight: Array  #: [N], the frames that saw the nearest voxel
    color: Array  #: [N, 3], RGB from 0 to 1


def in_own_context(device: object, threads: int | None, function: Any, *arguments: Any) -> Resource:
    """In a context of its own, it runs beside other threads and gives all its memory back."""
    resource = Resource(Context(name_of(device), threads or default_threads()))
    resource.call(None, function, resource.context.handle, *arguments, resource.handle)
    return resource


class Volume:
    """The signed distance field that a Fusion builds. It can be used between any two frames."""

    def __init__(self, resource: Resource, handle: Any) -> None:
        """Volumes come from a Fusion, from read() or from merge()."""
        self._resource = resource
        self._handle = handle
        self._info = api.vw_volume_get_info(handle).contents

    @staticmethod
    def _made_by(device: object, threads: int | None, function: Any, *arguments: Any) -> "Volume":
        resource = in_own_context(device, threads, function, *arguments)
        volume = Volume(resource, resource.handle)
        resource.free_with(volume, api.vw_volume_destroy)
        return volume

    @staticmethod
    def read(path: Path, *, device: object = None, threads: int | None = None) -> "Volume":
        """From a file of write() or Fusion.checkpoint(), or of the command."""
        return Volume._made_by(device, threads, api.vw_volume_read, c_string(path))

    def write(self, path: Path) -> None:
        """For read(), and for a Fusion's `continue_from`. Settle its own fusion first."""
        self._resource.call(None, api.vw_volume_write, c_string(path), self._handle)

    def __reduce__(self) -> Any:
        """As the bytes of its file. What is unpickled is on that process's default device."""
        return Volume._from_bytes, (to_file_bytes(self.write),)

    @staticmethod
    def _from_bytes(content: bytes, device: object = None) -> "Volume":
        return from_file_bytes(content, functools.partial(Volume.read, device=device))

    def merge(self, *others: "Volume", device: object = None) -> "Volume":
        """A new volume, by default on this one's device, whose voxels are the means by weight.

        They must be in one world, and have one voxel size and one truncation.
        """
        parts = [expect("what is merged", part, Volume) for part in (self, *others)]
        device = self.device if device is None else device
        while len(parts) > _MERGED_AT_ONCE:
            parts[:_MERGED_AT_ONCE] = [Volume.merge(*parts[:_MERGED_AT_ONCE], device="cpu")]
        handles = (ctypes.c_void_p * len(parts))(*(part._handle for part in parts))
        merge: Callable[[], Volume] = functools.partial(
            Volume._made_by, device, None, api.vw_volume_merge, handles, len(parts)
        )
        # In one order for every thread, so that none can wait for another's lock.
        for resource in sorted({part._resource for part in parts}, key=id):
            merge = functools.partial(resource.call, None, merge)
        return merge()

    def __repr__(self) -> str:
        return f"Volume(on {self.device}, {self.blocks} blocks, voxel_size={self.voxel_size:g})"

    @property
    def device(self) -> str:
        return self._resource.context.device

    @property
    def voxel_size(self) -> float:
        return float(self._info.voxel_size)

    @property
    def truncation(self) -> float:
        return float(self._info.truncation)

    @property
    def blocks(self) -> int:
        """Of 8 x 8 x 8 voxels."""
        return int(self._info.blocks)

    def mesh(self, min_weight: int = 0) -> Mesh:
        """Of the voxels seen in at least `min_weight` frames; zero picks three."""
        call, min_weight = self._resource.call, integer("min_weight", min_weight)
        return mesh_made_by(
            lambda made: call(None, api.vw_volume_mesh, self._handle, min_weight, made)
        )

    def raycast(
        self, camera: Camera, pose: ArrayLike, max_depth: float = 10, like: Array | None = None
    ) -> Raycast:
        """The images are NumPy's, or of the type of `like` and on its device."""
        return self._raycast(camera, pose, max_depth, *_kind_of(like))

    def _raycast(
        self, camera: Camera, pose: ArrayLike, max_depth: float, arrays: Framework, device: str
    ) -> Raycast:
        size = (camera.height, camera.width)
        if not all(0 < side <= api.VW_MAX_IMAGE_SIDE for side in size):
            raise ArgumentError(f"the camera's sides must be 1 to {api.VW_MAX_IMAGE_SIDE} pixels")
        view = (self._handle, camera_to_c(camera), pose_to_c(pose), max_depth)
        forms = [
            (size, "float32"),
            *[((*size, 3), name) for name in ("float32", "float32", "uint8")],
        ]

        def cast(*images: bytes) -> None:
            tensors = (api.vw_tensor.from_buffer_copy(image) for image in images)
            api.vw_volume_raycast_into(*view, api.vw_raycast(*tensors))

        return Raycast(*self._fill(forms, cast, arrays, device))

    def _fill(
        self,
        forms: Iterable[tuple[Shape, str]],
        write: Callable[..., None],
        arrays: Framework,
        device: str,
    ) -> list[Array]:
        """New arrays of those shapes and dtypes, which `write` gets as tensors on our device."""
        resource, context = self._resource, self._resource.context
        if device != context.device:
            buffers = [Buffer(context, *form) for form in forms]
            resource.call(None, write, *(bytes(buffer.tensor) for buffer in buffers))
            return [arrays.adopt(buffer.download(), device) for buffer in buffers]
        outputs = [arrays.empty(*form, device) for form in forms]
        resource.call(arrays.stream(context), write, *map(arrays.describe, outputs))
        return [arrays.finish(output, resource) for output in outputs]

    def query(self, points: Array) -> Field:
        """At points of [N, 3], in metres. Results have their type and device, and no autograd."""
        arrays, device = _kind_of(points)
        points = arrays.adopt(points.detach() if hasattr(points, "detach") else points)
        if points.ndim != 2:
            raise ArgumentError(f"the points are {list(points.shape)}; they must be [N, 3]")
        source = arrays if device == self.device else NUMPY
        points = points if device == self.device else to_host(points)
        points = source.convert(points, computing_dtype("points", source.dtype(points)))
        count = len(points)
        forms = [(shape, "float32") for shape in ((count,), (count, 3), (count,), (count, 3))]
        write = functools.partial(api.vw_volume_query, self._handle, source.describe(points))
        return Field(*self._fill(forms, write, arrays, device))

    def to_sparse(
        self, voxel_size: float | None = None, min_weight: int = 0, like: Array | None = None
    ) -> SparseTensor:
        """The voxels that hold the surface, by default of the volume's own size.

        The eight features are the distance to the voxel's centre in metres, the weight, the normal
        and the colour from 0 to 1. They are NumPy's, or of the type of `like` and on its device.
        For any result `y`, `y.at_points(x)` has a row for each vertex of mesh(min_weight).
        """
        manager = CoordinateManager(3)
        resource = manager._start(_example(like))
        map, features = ctypes.c_void_p(), api.vw_tensor()
        size = doubles("voxel_size", np.ravel(voxel_size or 0), 1)[0]
        least = integer("min_weight", min_weight)
        arguments = (self._handle, resource.handle, size, least, map, features)
        try:
            self._resource.call(None, manager._call, api.vw_volume_to_sparse, *arguments)
            insertion = manager._map(map.value or 0, is_owned=True)
            made = SparseTensor.at(insertion.output, manager._arrays.copy(resource, features))
        finally:
            manager._call(api.vw_free, resource.context.handle, features.data)
        made.insertion = insertion
        return made


def _example(like: Array | None) -> Array:
    if isinstance(like, str | type | ModuleType):
        raise ArgumentError(f"like is {like!r}; it must be an array of the kind that is wanted")
    return () if like is None else like


def _kind_of(like: Array | None) -> tuple[Framework, str]:
    """An array's framework and device."""
    example = _example(like)
    arrays = framework_of(example)
    return arrays, arrays.device(arrays.adopt(example))
