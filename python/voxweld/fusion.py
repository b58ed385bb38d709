"""Depth frames in; camera poses and a volume out. docs/fusion.md has the method."""

import dataclasses
import enum
import os
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from . import _api as api
from ._context import Resource
from ._convert import Doubles, Path, c_string, doubles, logger, text, to_host
from ._framework import Array, Framework, computing_dtype
from ._frameworks import NUMPY, framework_of
from .errors import ArgumentError, OutOfMemoryError
from .geometry import Camera, Trajectory, camera_from_c, camera_to_c, pose_from_c, pose_to_c
from .mesh import Mesh
from .recording import Frame, Progress, Recording
from .volume import Raycast, Volume, in_own_context

_MISSING_DEPTH = 65535


class Tracking(enum.Enum):
    """What became of a frame. Only the first is true."""

    OK = api.VW_TRACKING_OK
    NO_DEPTH = api.VW_TRACKING_NO_DEPTH  #: too few pixels have a depth in range
    NO_OVERLAP = api.VW_TRACKING_NO_OVERLAP  #: too little of it falls on the model
    NOT_CONVERGED = api.VW_TRACKING_NOT_CONVERGED  #: no pose makes it agree with the model
    UNKNOWN_PLACE = api.VW_TRACKING_UNKNOWN_PLACE  #: lost for a while, and no keyframe matches

    def __bool__(self) -> bool:
        return self is Tracking.OK


class Loop(NamedTuple):
    """A verified revisit. Frames are numbered as they were pushed."""

    frame: int
    earlier_frame: int  #: -1 for one of the volume that is being continued
    drift: float  #: metres by which the path had missed the place
    drift_angle: float  #: radians
    is_outvoted: bool  #: other loops contradict it, so it has little effect


def _depth_image(arrays: Framework, depth: Array) -> Array:
    dtype = arrays.dtype(depth)
    depth = depth[..., 0] if depth.ndim == 3 and depth.shape[2] == 1 else depth
    if dtype == "uint16":
        return arrays.rows(depth, dtype)
    computing_dtype("depth", dtype)
    depth = arrays.rows(depth, "float32")
    return depth * (depth != _MISSING_DEPTH) if "int" in dtype else depth


def _color_image(arrays: Framework, color: Array) -> Array:
    dtype = arrays.dtype(color)
    if dtype != "uint8":
        computing_dtype("color", dtype)
        color = arrays.convert(color, "float32")
        full = 255 if "int" in dtype else 1
        if not 0 <= float(color.min()) <= float(color.max()) <= full:
            raise ArgumentError(f"the colour is {dtype}, so it must lie between 0 and {full}")
        color = color * (255 / full) + 0.5
    if color.ndim == 2:
        color = arrays.module.stack([color] * 3, -1)
    elif color.ndim == 3 and color.shape[2] == 4:
        color = color[..., :3]
    return arrays.convert(color, "uint8", packed=True)


class Fusion:
    """Tracks a depth camera, and fuses its frames into a volume. It serves one thread at a time."""

    def __init__(
        self,
        camera: Camera,
        color_camera: Camera | None = None,
        *,
        depth_scale: float = 1000,
        min_depth: float = 0.1,
        max_depth: float = 3,
        voxel_size: float = 0.01,
        truncation: float | None = None,
        max_weight: int | None = None,
        bounds: ArrayLike | None = None,
        memory_limit: int | None = None,
        first_pose: ArrayLike | None = None,
        depth_to_color: ArrayLike | None = None,
        fast: bool = False,
        close_loops: bool = True,
        keyframe_memory: int | None = None,
        continue_from: Path | None = None,
        device: object = None,
        threads: int | None = None,
    ) -> None:
        """include/voxweld/fusion.h describes the options. Lengths are metres, and memory is bytes.

        `depth_scale` is depth units per metre, so 1 for depth in metres. Colour is fused only with
        a `color_camera`. `bounds` is [2, 3], the least and the greatest corner. `device` is "cpu",
        "cuda[:N]" or "auto"; by default VOXWELD_DEVICE, or else "auto".

        With `continue_from`, frames are added to that saved volume once one is relocalised in it,
        and the voxels are the file's.
        """
        options = api.vw_fusion_options(
            depth_camera=camera_to_c(camera),
            color_camera=color_camera and camera_to_c(color_camera),
            depth_to_color=None if depth_to_color is None else pose_to_c(depth_to_color),
            first_pose=None if first_pose is None else pose_to_c(first_pose),
            depth_scale=depth_scale,
            min_depth=min_depth,
            max_depth=max_depth,
            voxel_size=voxel_size,
            truncation=truncation,
            max_weight=max_weight,
            memory_limit=memory_limit,
            fast=fast,
            close_loops=close_loops,
            keyframe_memory=keyframe_memory,
        )
        if bounds is not None:
            least, greatest = doubles("bounds", bounds, 2, 3)
            options.set(bounded=True, bounds_min=least, bounds_max=greatest)
        if continue_from is None:
            self._adopt(in_own_context(device, threads, api.vw_fusion_create, options))
        else:
            self._adopt(
                in_own_context(
                    device, threads, api.vw_fusion_continue, c_string(continue_from), options
                )
            )

    def __reduce__(self) -> Any:
        raise TypeError(
            "a fusion cannot be pickled or copied, but its volume can; see checkpoint()"
        )

    def _adopt(self, resource: Resource) -> None:
        self.volume = Volume(resource, api.vw_fusion_volume(resource.handle))
        resource.free_with(self.volume, api.vw_fusion_destroy)
        self._options = api.vw_fusion_get_options(resource.handle).contents
        self._state = api.vw_fusion_get_state(resource.handle).contents
        self._like: tuple[Framework, str] = (NUMPY, "cpu")
        self.camera: Camera = camera_from_c(self._options.depth_camera)
        self.device = resource.context.device

    @classmethod
    def resume(cls, path: Path, *, device: object = None, threads: int | None = None) -> "Fusion":
        """From a checkpoint. On the same device, it goes on as if there had been no break."""
        fusion = cls.__new__(cls)
        fusion._adopt(in_own_context(device, threads, api.vw_fusion_resume, c_string(path), None))
        return fusion

    def checkpoint(self, path: Path, notes: str = "") -> None:
        """As volume.write(), with all that resume() needs, and with text of the caller's own."""
        resource = self.volume._resource
        arguments = c_string(path), c_string(notes)
        resource.call(None, api.vw_fusion_checkpoint, resource.handle, *arguments)

    @property
    def notes(self) -> str:
        """Of the checkpoint that it was resumed from."""
        return text(api.vw_fusion_notes(self.volume._resource.handle))

    def __repr__(self) -> str:
        return f"Fusion(on {self.device}, {self.frames} frames, {self.frames_lost} lost)"

    @property
    def pose(self) -> Doubles:
        """Of the latest frame that was fused."""
        return pose_from_c(self._state.pose)

    @property
    def frames(self) -> int:
        """Pushed so far, the lost ones included."""
        return int(self._state.frames)

    @property
    def frames_lost(self) -> int:
        return int(self._state.frames_lost)

    @property
    def relocalisations(self) -> int:
        return int(self._state.relocalisations)

    @property
    def corrections(self) -> int:
        """Times that loops have moved the path, and the volume was made anew from keyframes."""
        return int(self._state.corrections)

    @property
    def trajectory(self) -> Trajectory:
        """Of the fused frames, as corrected so far. Its times count the pushes from zero."""
        path = api.vw_fusion_trajectory(self.volume._resource.handle).contents
        return _trajectory([(at.time, pose_from_c(at.pose)) for at in path.poses[: path.count]])

    @property
    def loops(self) -> list[Loop]:
        handle = self.volume._resource.handle
        found = (api.vw_fusion_loop(handle, i).contents for i in range(self._state.loops))
        return [Loop(*(getattr(loop, name) for name in Loop._fields)) for loop in found]

    def _reachable(self, image: Array, arrays: Framework | None = None) -> tuple[Framework, Array]:
        """The library reads the host and its own GPU. Images on that share one framework."""
        own = framework_of(image)
        image = own.adopt(image)
        if own.device(image) == self.device != "cpu":
            return arrays or own, (arrays or own).adopt(image)
        return NUMPY, to_host(image)

    def _send(self, depth: Array, color: Array | None, call: Any, before: Any, after: Any) -> Array:
        """Calls a function with the images between other arguments. Returns the depth it got."""
        resource = self.volume._resource
        given = framework_of(depth)
        like = (given, given.device(given.adopt(depth)))
        arrays, depth = self._reachable(depth)
        depth = _depth_image(arrays, depth)
        images = [arrays.describe(depth), None]
        if color is not None:
            color_arrays, color = self._reachable(color, None if arrays is NUMPY else arrays)
            color = _color_image(color_arrays, color)
            images[1] = color_arrays.describe(color)
            arrays = color_arrays if arrays is NUMPY else arrays
        stream = arrays.stream(resource.context)
        resource.call(stream, call, resource.handle, *before, *images, *after)
        self._like = like
        return depth

    def push(
        self, depth: Array, color: Array | None = None, pose: ArrayLike | None = None
    ) -> Tracking:
        """Fuses a frame at `pose`, or else where it is tracked to. A lost frame is no error.

        `depth` is [height, width], where 0, 65535, NaN and infinity are missing. `color` is RGB,
        RGBA or grey, from 0 to 255, or as floats to 1. Both are on the host or a GPU.
        """
        known = None if pose is None else pose_to_c(pose)
        depth = self._send(depth, color, api.vw_fusion_push, (), (known,))
        tracking = Tracking(self._state.tracking)
        if self.frames == 1:
            self._check_scale(to_host(depth))
        return tracking

    def settle(self, frames: Iterable[tuple[Array, Array | None]] | None = None) -> None:
        """Makes the small corrections that were put off. Call it before the final path and mesh.

        A correction leaves only the keyframes in the volume. For a smoother mesh, give the depth
        and colour of every push again, in order. They are read only after a correction.
        """
        resource = self.volume._resource
        resource.call(None, api.vw_fusion_settle, resource.handle)
        if frames is None or not self.corrections:
            return
        resource.call(None, api.vw_fusion_rewind, resource.handle)
        number = -1
        try:
            for number, (depth, color) in zip(range(self.frames), frames, strict=False):
                self._send(depth, color, api.vw_fusion_replay, (number,), ())
            if number + 1 < self.frames:
                raise ArgumentError(
                    f"{self.frames} frames were pushed, and {number + 1} given again"
                )
        except OutOfMemoryError as error:
            logger.warning("the second pass failed, so the volume holds the keyframes: %s", error)
        finally:
            resource.call(None, api.vw_fusion_settle, resource.handle)

    def _check_scale(self, depth: Any) -> None:
        options = self._options
        seen = depth[np.isfinite(depth) & (depth > 0) & (depth != _MISSING_DEPTH)]
        metres = seen / options.depth_scale
        if seen.size and not ((options.min_depth < metres) & (metres < options.max_depth)).any():
            logger.warning(
                "no depth is between %g and %g m: the median is %g m at a depth_scale of %g",
                *(options.min_depth, options.max_depth, np.median(metres), options.depth_scale),
            )

    def raycast(self, like: Array | None = None) -> Raycast:
        """The model from the latest pose, in arrays like `like`, or else like the latest depth."""
        if like is not None:
            return self.volume.raycast(self.camera, self.pose, like=like)
        return self.volume._raycast(self.camera, self.pose, 10, *self._like)

    def mesh(self, min_weight: int = 0) -> Mesh:
        """See Volume.mesh()."""
        return self.volume.mesh(min_weight)


class Frames(Protocol):
    """A Recording, a Simulation, or anything like them."""

    camera: Camera
    color_camera: Camera | None
    depth_scale: float

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Frame]: ...


@dataclasses.dataclass(frozen=True)
class Scan:
    """What fuse() gives."""

    mesh: Mesh
    trajectory: Trajectory  #: of the frames that were fused
    reference: Trajectory  #: the sequence's own poses for those, where it has any
    fusion: Fusion  #: to raycast, or to go on with

    @property
    def volume(self) -> Volume:
        return self.fusion.volume


def _trajectory(poses: list[tuple[float, Doubles]]) -> Trajectory:
    matrices = np.array([pose for _, pose in poses]).reshape(-1, 4, 4)
    return Trajectory(np.array([time for time, _ in poses]), matrices)


def fuse(
    recording: Frames | Path,
    *,
    use_poses: bool | None = None,
    progress: Progress = None,
    **options: Any,
) -> Scan:
    """Fuses a whole sequence, or the recording in a folder, with the options of Fusion.

    With `use_poses` it takes the sequence's poses, and skips the frames that have none. That is
    the default for a Recording that was given `poses`. If a loop corrects the path, the frames are
    read a second time.
    """
    frames = Recording(recording) if isinstance(recording, str | os.PathLike) else recording
    if use_poses is None:
        use_poses = isinstance(frames, Recording) and frames._options["poses"] is not None
    if use_poses and isinstance(frames, Recording):
        frames.check_poses()
    options.setdefault("depth_scale", frames.depth_scale)
    options.setdefault("fast", use_poses)
    fusion = Fusion(frames.camera, frames.color_camera, **options)

    def is_usable(frame: Frame) -> bool:
        return frame.pose is not None or not use_poses

    times, reference = [], []
    for done, frame in enumerate(frames, 1):
        pose = frame.pose if use_poses else None
        if is_usable(frame) and fusion.push(frame.depth, frame.color, pose):
            times.append(frame.time)
            if frame.pose is not None:
                reference.append((frame.time, frame.pose))
        if progress:
            progress(done, len(frames))
    if not fusion.volume.blocks:
        cause = (
            "no depth is in range; check depth_scale" if fusion.frames else "no frame has a pose"
        )
        raise ArgumentError(f"nothing was fused, since {cause}")
    if not times:
        raise ArgumentError("nothing was fused, since no frame shows a place of the saved volume")
    fusion.settle((frame.depth, frame.color) for frame in frames if is_usable(frame))
    path = Trajectory(np.array(times), fusion.trajectory.poses)
    mesh = fusion.mesh()
    if not len(mesh.triangles):
        logger.warning("the mesh is empty; voxel_size is %g m", fusion.volume.voxel_size)
    return Scan(mesh, path, _trajectory(reference), fusion)
