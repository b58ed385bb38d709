"""Triangle meshes, in NumPy."""

import ctypes
import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _api as api
from ._context import when_unused
from ._convert import Path, c_string, doubles, integer, pointer, to_host, view
from .errors import ArgumentError
from .geometry import Trajectory, trajectory_to_c

_OVERSHOOT = 2  # floats below it, as a network's may be, are on a scale to 1; as in the viewer


@dataclasses.dataclass(frozen=True, eq=False)
class Mesh:
    vertices: NDArray[np.float32]  #: [V, 3], metres
    #: [T, 3], counter-clockwise seen from outside; by default none, as in a cloud
    triangles: NDArray[np.int32] = dataclasses.field(
        default_factory=lambda: np.empty((0, 3), np.int32)
    )
    normals: NDArray[np.float32] | None = None  #: [V, 3]
    colors: NDArray[np.uint8] | None = None  #: [V, 3], RGB

    def __repr__(self) -> str:
        return f"Mesh({len(self.vertices)} vertices, {len(self.triangles)} triangles)"

    @staticmethod
    def read(path: Path) -> "Mesh":
        """From PLY. A point cloud has no triangles."""
        return mesh_made_by(lambda made: api.vw_mesh_read(c_string(path), made))

    def write(self, path: Path) -> None:
        """As binary PLY, OBJ or glTF, by the name's ending: .ply, .obj or .glb."""
        api.vw_mesh_write(c_string(path), mesh_to_c(self))

    def without_small_pieces(self, min_triangles: int) -> "Mesh":
        """Without the connected pieces that have fewer, and the vertices that are then unused."""
        mesh, least = mesh_to_c(self), max(integer("min_triangles", min_triangles), 0)
        return mesh_made_by(lambda made: api.vw_mesh_without_small_pieces(mesh, least, made))

    def painted(self, values: Any) -> "Mesh":
        """With other colours: integer labels, [V], in the viewer's palette; or RGB, [V, 3].

        RGB goes to 255, or as floats also to 1. It may be any framework's, on any device.
        """
        array, count = to_host(values), len(self.vertices)
        if array.shape == (count,) and array.dtype.kind in "biu":
            labels, rows = np.unique(array, return_inverse=True)
            palette = np.empty((len(labels), 3), np.uint8)
            for label, color in zip(labels.tolist(), palette, strict=True):
                api.vw_label_color(label, pointer(color))
            array = palette[rows]
        elif array.shape != (count, 3):
            raise ArgumentError(
                f"the values are {array.dtype} {list(array.shape)}; they must be integer labels, "
                f"[{count}], or colours, [{count}, 3]"
            )
        return dataclasses.replace(self, colors=_color_bytes(array, count))

    def write_preview(
        self, path: Path, cameras: Trajectory | None = None, width: int = 1280, height: int = 960
    ) -> None:
        """Draws it, with a camera's path, into a PNG. It needs normals."""
        if self.normals is None:
            raise ArgumentError("a preview needs a mesh with normals")
        size = integer("width", width), integer("height", height)
        path_taken = None if cameras is None else trajectory_to_c(cameras)
        api.vw_preview_write(c_string(path), mesh_to_c(self), path_taken, *size)


class _Owner:
    """Of a vw_mesh, whose arrays each keep it alive."""


def mesh_made_by(make: Callable[[Any], object]) -> Mesh:
    made, owner = ctypes.POINTER(api.vw_mesh)(), _Owner()
    when_unused(owner, api.vw_mesh_destroy, made)
    make(made)
    mesh = made.contents
    shape = (mesh.vertex_count, 3)
    return Mesh(
        view(mesh.positions, shape, owner),
        view(mesh.triangles, (mesh.triangle_count, 3), owner).view(np.int32),
        view(mesh.normals, shape, owner) if mesh.normals else None,
        view(mesh.colors, shape, owner) if mesh.colors else None,
    )


def _whole_numbers(name: str, values: Any, rows: int, limit: int, dtype: Any) -> NDArray[Any]:
    array = to_host(values)
    if array.ndim != 2 or array.shape[1] != 3 or rows not in (-1, len(array)):
        raise ArgumentError(f"{name} is {list(array.shape)}, which does not suit the mesh")
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= limit):
        raise ArgumentError(f"{name} must be integers from 0 to {limit - 1}")
    return np.ascontiguousarray(array, dtype)


def _color_bytes(values: Any, rows: int) -> NDArray[np.uint8]:
    array = to_host(values)
    if array.dtype.kind == "f":
        array = np.nan_to_num(array.astype(np.float32))
        full = 1 if array.max(initial=0) < _OVERSHOOT else 255
        array = (array.clip(0, full) * (255 / full) + 0.5).astype(np.uint8)
    return _whole_numbers("colors", array, rows, 256, np.uint8)


def mesh_to_c(mesh: Mesh) -> api.vw_mesh:
    """With copies of the positions and the normals."""
    positions = doubles("vertices", mesh.vertices, -1, 3).astype(np.float32)
    count = len(positions)
    triangles = _whole_numbers("triangles", mesh.triangles, -1, count, np.uint32)
    converted = api.vw_mesh(count, len(triangles), pointer(positions))
    converted.triangles = pointer(triangles)
    if mesh.normals is not None:
        converted.normals = pointer(doubles("normals", mesh.normals, count, 3).astype(np.float32))
    if mesh.colors is not None:
        converted.colors = pointer(_color_bytes(mesh.colors, count))
    return converted
