"""Cameras and their paths. A pose is a camera-to-world matrix, [4, 4], in metres.

A camera's x points right, y down and z forward.
"""

import ctypes
import dataclasses

import numpy as np
from numpy.typing import ArrayLike

from . import _api as api
from ._convert import Doubles, Path, c_string, doubles, integer, pointer, to_host
from .errors import ArgumentError


@dataclasses.dataclass(frozen=True)
class Camera:
    """A pinhole camera, in pixels. Whole numbers are the centres of pixels."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @staticmethod
    def from_matrix(width: int, height: int, matrix: ArrayLike) -> "Camera":
        """From the usual [3, 3] matrix of intrinsics."""
        (fx, skew, cx), (shear, fy, cy), last = doubles("matrix", matrix, 3, 3).tolist()
        if skew or shear or last != [0, 0, 1]:
            raise ArgumentError(
                "the matrix must have no skew, and end in 0, 0, 1; is it transposed?"
            )
        return Camera(width, height, fx, fy, cx, cy)

    def resized(self, width: int, height: int) -> "Camera":
        """The same field of view on an image of another size."""
        if min(integer("width", width), integer("height", height)) < 1:
            raise ArgumentError(f"an image cannot be {width} x {height}")
        return camera_from_c(api.vw_camera_resize(camera_to_c(self), width, height))


def camera_to_c(camera: Camera) -> api.vw_camera:
    if not isinstance(camera, Camera):
        raise ArgumentError(f"{camera!r} is no voxweld.Camera")
    return api.vw_camera().set(**dataclasses.asdict(camera))


def camera_from_c(camera: api.vw_camera) -> Camera:
    return Camera(camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy)


def pose_to_c(pose: ArrayLike) -> api.vw_pose:
    matrix = to_host(pose, np.float64)
    is_whole = matrix.shape == (4, 4) and np.allclose(matrix[3], [0, 0, 0, 1], atol=1e-5)
    if not is_whole and matrix.shape != (3, 4):
        raise ArgumentError("a pose must be [3, 4], or [4, 4] with a last row of 0, 0, 0, 1")
    converted = api.vw_pose()
    api.vw_pose_from_matrix(pointer(np.ascontiguousarray(matrix[:3])), converted)
    return converted


def pose_from_c(pose: api.vw_pose) -> Doubles:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = pose.rotation, pose.translation
    return matrix


@dataclasses.dataclass(frozen=True, eq=False)
class Trajectory:
    """A camera's path. A pose of NaN is a time at which it is not known."""

    times: Doubles  #: [N], seconds or frame numbers
    poses: Doubles  #: [N, 4, 4]

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return f"Trajectory({len(self)} poses)"

    @staticmethod
    def read(path: Path) -> "Trajectory":
        """From TUM's format."""
        read = ctypes.POINTER(api.vw_trajectory)()
        try:
            api.vw_trajectory_read(c_string(path), read)
            entries = read.contents.poses[: read.contents.count]
            poses = np.array([pose_from_c(entry.pose) for entry in entries]).reshape(-1, 4, 4)
            return Trajectory(np.array([entry.time for entry in entries]), poses)
        finally:
            api.vw_trajectory_destroy(read)

    def write(self, path: Path) -> None:
        """In TUM's format."""
        api.vw_trajectory_write(c_string(path), trajectory_to_c(self))

    def error(self, reference: "Trajectory") -> float:
        """The absolute trajectory error: the RMS distance in metres after the best rigid motion."""
        result = api.vw_trajectory_error()
        api.vw_trajectory_compare(trajectory_to_c(self), trajectory_to_c(reference), result)
        return float(result.rmse)


def trajectory_to_c(trajectory: Trajectory) -> api.vw_trajectory:
    times = doubles("times", trajectory.times, -1)
    poses = doubles("poses", trajectory.poses, len(times), 4, 4)
    entries = (api.vw_timed_pose * len(times))()
    for entry, time, pose in zip(entries, times, poses, strict=True):
        entry.time = time
        if np.isfinite(pose).all():
            entry.pose = pose_to_c(pose)
        else:
            entry.pose.translation[:] = [np.nan] * 3
    return api.vw_trajectory(len(times), entries)
