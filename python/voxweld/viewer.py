"""Looking at meshes, clouds, voxels and warps."""

import ctypes
import os
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _api as api
from ._context import Resource
from ._convert import c_string, choose, doubles, host_view, per_axis, pointer
from ._framework import Array, computing_dtype
from ._frameworks import framework_of
from .deformation import Deformation, Raster
from .device import default_threads, name_of
from .errors import ArgumentError, UnavailableError
from .fusion import Scan
from .geometry import Trajectory, trajectory_to_c
from .mesh import Mesh
from .sparse import SparseTensor
from .volume import Volume

ViewMode: TypeAlias = Literal["color", "shaded", "normals"]

_MODES = {"color": api.VW_VIEW_COLOR, "shaded": api.VW_VIEW_SHADED, "normals": api.VW_VIEW_NORMALS}
_BACKS = {"auto": api.VW_BACKS_AUTO, "show": api.VW_BACKS_SHOWN, "hide": api.VW_BACKS_HIDDEN}
_AXES = {
    sign + name: (-axis if sign else axis)
    for name, axis in zip("xyz", np.eye(3), strict=True)
    for sign in ("", "-")
}
_PAINTS = ("colors", "features", "labels")
_DRAWN_AS_THEY_ARE = {"uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16"}


class _Drawing:
    """A vw_drawing, and the arrays that it points to."""

    def __init__(self, arrays: dict[str, Array], **settings: Any) -> None:
        self.device: str | None = None  # of those on a GPU
        self._arrays = {name: self._adopt(name, x) for name, x in arrays.items() if x is not None}
        described = {name: self._describe(array) for name, array in self._arrays.items()}
        self.c = api.vw_drawing(**described, **settings)

    @staticmethod
    def _adopt(name: str, value: Array) -> Array:
        arrays = framework_of(value)
        array = arrays.adopt(value.detach() if hasattr(value, "detach") else value)
        dtype = arrays.dtype(array)
        if dtype not in _DRAWN_AS_THEY_ARE:
            dtype = "int64" if dtype.startswith(("uint", "bool")) else computing_dtype(name, dtype)
        return arrays.convert(array, dtype)

    def _describe(self, array: Array) -> bytes:
        """The viewer has a stream of its own, so the work that makes the array must be done."""
        arrays = framework_of(array)
        described = arrays.describe(array)
        if arrays.device(array) != "cpu":
            self.device = arrays.device(array)
            context = arrays.context(self.device)
            Resource(context).call(arrays.stream(context), api.vw_context_wait, context.handle)
        return described


def _drawing_of(subject: Any, given: dict[str, Array], voxel_size: float | None) -> _Drawing:
    arrays = {name: array for name, array in given.items() if array is not None}
    is_painted = any(name in arrays for name in _PAINTS)
    if isinstance(subject, Mesh):
        arrays.setdefault("normals", subject.normals)
        arrays.setdefault("colors", None if is_painted else subject.colors)
        arrays["triangles"] = None if voxel_size else subject.triangles
        subject = subject.vertices
    if not isinstance(subject, SparseTensor):
        return _Drawing({**arrays, "positions": subject}, voxel_size=voxel_size)

    if subject.dimension not in (2, 3):
        raise ArgumentError(f"the tensor has {subject.dimension} dimensions; 2 or 3 can be drawn")
    arrays.setdefault("features", None if is_painted else subject.features)
    coordinates = subject.coordinates
    arrays["positions"] = coordinates[:, -subject.dimension :]
    if coordinates.shape[1] > subject.dimension:
        arrays["batches"] = coordinates[:, 0]
    size = 1 if voxel_size is None else voxel_size
    return _Drawing(arrays, voxel_size=size, stride=min(subject.tensor_stride))


def _upright(scan: Scan) -> Trajectory:
    """A negative fy means that the cameras' y points up, so they are rolled half a turn."""
    path = scan.trajectory
    if scan.fusion.camera.fy > 0:
        return path
    return Trajectory(path.times, path.poses * [-1, -1, 1, 1])


def _point(name: str, value: ArrayLike | None) -> Any:
    return None if value is None else pointer(doubles(name, value, 3))


def _open(options: api.vw_viewer_options, device: str | None, viewer: ctypes.c_void_p) -> None:
    context = api.vw_context_options(threads=default_threads(), device=device and c_string(device))
    options.context_options = ctypes.pointer(context)
    try:
        api.vw_viewer_open(options, viewer)
    except UnavailableError as error:
        if options.headless:
            raise
        raise UnavailableError(f"{error}; window=False returns a picture, with none") from None


def view(
    subject: Mesh | Scan | Volume | SparseTensor | Deformation | Trajectory | Array,
    *,
    window: bool = True,
    size: Sequence[int] = (1280, 720),
    mode: ViewMode = "color",
    backs: Literal["auto", "show", "hide"] = "auto",
    colors: Array | None = None,
    features: Array | None = None,
    labels: Array | None = None,
    normals: Array | None = None,
    voxel_size: float | None = None,
    point_size: float | None = None,
    trajectory: Trajectory | None = None,
    image: ArrayLike | None = None,
    inverse: bool = False,
    time: float = 1,
    eye: ArrayLike | None = None,
    target: ArrayLike | None = None,
    up: str | ArrayLike | None = None,
    device: object = None,
) -> NDArray[np.uint8]:
    """Shows the subject until its window is closed, and returns the last picture.

    With `window=False` it needs no display, and returns at once. The picture is RGB,
    [height, width, 3], and `size` is its width and height. An array is a cloud, [N, 3]; arrays
    on a GPU are drawn from there. One of `colors`, `features` and `labels`, with a row for each
    point, replaces the subject's own colours. `image`, `inverse` and `time` are for a deformation.
    """
    if isinstance(subject, str | os.PathLike):
        raise ArgumentError(f"{subject!r} must be read first, as by Mesh.read()")
    if isinstance(subject, Volume):
        subject = subject.mesh()
    if isinstance(subject, Scan):
        trajectory = _upright(subject) if trajectory is None else trajectory
        subject = subject.mesh
    given = {"colors": colors, "features": features, "labels": labels, "normals": normals}
    has_points = not isinstance(subject, Deformation | Trajectory)
    if not has_points and any(value is not None for value in (*given.values(), voxel_size)):
        raise ArgumentError(f"a {type(subject).__name__} has no points to colour or to voxelise")
    if not isinstance(subject, Deformation) and (image is not None or inverse or time != 1):
        raise ArgumentError("image, inverse and time are for a Deformation")
    drawing = _drawing_of(subject, given, voxel_size) if has_points else None
    width, height = per_axis("size", size, 2)
    up = choose("up", up, _AXES) if isinstance(up, str) else up
    options = api.vw_viewer_options(
        width=width,
        height=height,
        headless=not window,
        mode=choose("mode", mode, _MODES),
        backs=choose("backs", backs, _BACKS),
        up=None if up is None else doubles("up", up, 3).tolist(),
        point_size=point_size,
    )

    viewer = ctypes.c_void_p()
    try:
        _open(options, name_of(device) or (drawing.device if drawing else None), viewer)
        if drawing:
            api.vw_viewer_add(viewer, drawing.c, None)
        if isinstance(subject, Deformation):
            raster = None if image is None else Raster(image, None)
            animation = api.vw_animation(inverse=inverse, time=time)
            animation.image = raster and ctypes.pointer(raster.c)
            api.vw_viewer_add_warp(viewer, subject._resource.handle, animation)
        for path in (subject, trajectory):
            if isinstance(path, Trajectory):
                api.vw_viewer_add_trajectory(viewer, trajectory_to_c(path))
        api.vw_viewer_look(viewer, _point("eye", eye), _point("target", target))
        while api.vw_viewer_is_open(viewer):
            if api.vw_viewer_wait(viewer, 0.1):  # and no longer, for Ctrl-C's sake
                api.vw_viewer_draw(viewer)
        picture = api.vw_tensor()
        api.vw_viewer_read(viewer, picture)
        return np.array(host_view(picture))
    finally:
        api.vw_viewer_close(viewer)
