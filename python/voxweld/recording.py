"""Sequences of frames: recordings on disk, and simulated ones."""

import contextlib
import copy
import ctypes
import dataclasses
import functools
import operator
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _api as api
from . import _native
from ._context import when_unused
from ._convert import Doubles, Path, c_string, doubles, expect, host_view, pointer, text
from .device import Settings
from .errors import ArgumentError
from .geometry import Camera, camera_from_c, pose_from_c

#: Called with the work done and the total. An exception that it raises stops the work.
Progress: TypeAlias = Callable[[int, int], object] | None


def no_progress(done: int, total: int) -> None:
    """Ctrl-C is noticed where progress is reported, so there is always something to call."""


@dataclasses.dataclass(frozen=True, eq=False)
class Frame:
    number: int  #: its position in the whole sequence
    time: float  #: seconds; the number in its file's name where there is no clock
    depth: NDArray[Any]  #: uint16 or float32 [height, width], in the sequence's depth units
    color: NDArray[np.uint8] | None  #: [height, width, 3], RGB
    pose: Doubles | None  #: the reference pose, if there is one


def _distortion(name: str, terms: Sequence[float] | None) -> Doubles | None:
    if terms is None:
        return None
    given = doubles(name, np.ravel(terms), -1)
    if len(given) not in (4, 5, api.VW_DISTORTION_TERMS):
        raise ArgumentError(f"{name} has {len(given)} numbers; it takes 4, 5 or 8")
    return np.pad(given, (0, api.VW_DISTORTION_TERMS - len(given)))


class Recording:
    """A folder of frames in one of the layouts of docs/recordings.md.

    Each iteration is a pass of its own, decoded ahead on other threads.
    """

    def __init__(
        self,
        path: Path,
        *,
        frames: slice = slice(None),
        color: bool = True,
        intrinsics: Sequence[float] | Path | None = None,
        color_intrinsics: Sequence[float] | Path | None = None,
        distortion: Sequence[float] | None = None,
        color_distortion: Sequence[float] | None = None,
        depth_scale: float | None = None,
        kinect_disparity: bool = False,
        poses: Path | None = None,
        world_to_camera: bool = False,
        opengl_axes: bool = False,
    ) -> None:
        """What is given overrides the recording's own, as the command's flags do.

        Intrinsics are fx, fy, cx, cy, or a file. Distortion is OpenCV's 4, 5 or 8 numbers, and is
        taken out of the frames. `poses` is a file, or a folder of files.
        """
        expect("frames", frames, slice)
        self.path = os.path.abspath(path)
        self._options: dict[str, Any] = {
            "start": frames.start,
            "stop": frames.stop,
            "step": frames.step,
            "color": color,
            "depth_scale": depth_scale,
            "depth_format": api.VW_DEPTH_KINECT11 if kinect_disparity else None,
            "depth_distortion": _distortion("distortion", distortion),
            "color_distortion": _distortion("color_distortion", color_distortion),
            "poses": None if poses is None else c_string(os.path.abspath(poses)),
            "world_to_camera": world_to_camera,
            "opengl_axes": opengl_axes,
        }
        for name, file, given in (
            ("depth_intrinsics", "intrinsics_file", intrinsics),
            ("color_intrinsics", "color_intrinsics_file", color_intrinsics),
        ):
            if isinstance(given, str | os.PathLike):
                self._options[file] = c_string(os.path.abspath(given))
            elif given is not None:
                self._options[name] = doubles(name, given, 4)
        with self._open() as source:
            info = api.vw_source_get_info(source).contents
            self.layout = text(info.layout)
            self.camera: Camera = camera_from_c(info.depth_camera)
            self.color_camera = (
                camera_from_c(info.color_camera) if info.color_camera.width else None
            )
            self.depth_scale: float = info.depth_scale  #: depth units per metre
            self.has_poses: bool = info.has_poses
            self._frames: int = info.frames

    @contextlib.contextmanager
    def _open(self) -> Iterator[ctypes.c_void_p]:
        source, process = ctypes.c_void_p(), os.getpid()
        options = api.vw_source_options(threads=Settings.threads, **self._options)
        try:
            api.vw_source_open(c_string(self.path), options, source)
            yield source
        finally:
            if os.getpid() == process:  # a forked child has none of the threads to stop
                api.vw_source_close(source)

    def check_poses(self) -> bool:
        """Whether neighbouring frames agree with the reference poses. If not, the log says more."""
        with self._open() as source:
            return bool(api.vw_source_check_poses(source))

    def __len__(self) -> int:
        return self._frames

    @functools.cached_property
    def _numbers(self) -> range:
        """Of its frames, in the whole sequence."""
        whole = copy.copy(self)
        whole._options = dict(self._options)
        own = slice(*(whole._options.pop(name) for name in ("start", "stop", "step")))
        with whole._open() as source:
            return range(api.vw_source_get_info(source).contents.frames)[own]

    def __getitem__(self, frames: slice) -> "Recording":
        """Some of these frames. The step must be positive."""
        if not isinstance(frames, slice):
            raise TypeError("a recording is read in order, and can be sliced but not indexed")
        numbers, part = self._numbers[frames], copy.copy(self)
        if not numbers or numbers.step < 0:
            raise ArgumentError(f"{frames} must take some of the {len(self)} frames, in order")
        span = {"start": numbers.start, "stop": numbers[-1] + 1, "step": numbers.step}
        part._options, part._numbers, part._frames = (
            {**self._options, **span},
            numbers,
            len(numbers),
        )
        return part

    def __repr__(self) -> str:
        return f"Recording({self.path!r}, {self.layout}, {len(self)} frames)"

    def __iter__(self) -> Iterator[Frame]:
        found, process = ctypes.POINTER(api.vw_frame)(), os.getpid()
        with self._open() as source:
            while True:
                if os.getpid() != process:
                    raise RuntimeError("a pass cannot go on in a forked child; start another")
                api.vw_source_next(source, found)
                if not found:
                    return
                frame = found.contents
                yield Frame(
                    frame.number,
                    frame.time,
                    host_view(frame.depth.contents).copy(),
                    host_view(frame.color.contents).copy() if frame.color else None,
                    pose_from_c(frame.pose.contents) if frame.pose else None,
                )


_SCENES = {"room": api.VW_SCENE_ROOM, "hall": api.VW_SCENE_HALL, "wall": api.VW_SCENE_WALL}


class Simulation:
    """A scene seen by a Kinect-like sensor, with exact poses; see docs/simulate.md.

    It serves wherever a Recording does, and can also be indexed.
    """

    has_poses = True

    def __init__(
        self,
        frames: int | None = None,
        *,
        scene: Literal["room", "hall", "wall"] = "room",
        width: int = 640,
        height: int = 480,
        loop_frames: int | None = None,
        noise: float = 1,
        depth_bias: float = 0,
        seed: int = 1,
    ) -> None:
        """The camera goes round once in `loop_frames`, which is also the default for `frames`."""
        self._arguments: dict[str, Any] = {
            "frames": frames,
            "width": width,
            "height": height,
            "loop_frames": loop_frames,
            "noise": noise,
            "depth_bias": depth_bias,
            "seed": seed,
        }
        if scene not in _SCENES:
            raise ArgumentError(f"scene is {scene!r}; it must be one of {', '.join(_SCENES)}")
        self._scene = scene
        self._handle = ctypes.c_void_p()
        self._locks: dict[int, Any] = {}
        when_unused(self, api.vw_simulation_destroy, self._handle)
        options = api.vw_simulation_options(
            scene=_SCENES[scene], threads=Settings.threads, **self._arguments
        )
        api.vw_simulation_create(options, self._handle)
        self._info = api.vw_simulation_get_info(self._handle).contents
        self.camera: Camera = camera_from_c(self._info.camera)
        self.color_camera: Camera | None = self.camera
        self.depth_scale: float = self._info.depth_scale

    @property
    def _lock(self) -> Any:
        """One for each process, since a forked child may find its parent's taken."""
        return self._locks.setdefault(os.getpid(), threading.RLock())

    def __getstate__(self) -> dict[str, Any]:
        return {**self._arguments, "scene": self._scene}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Simulation.__init__(self, **state)

    def __len__(self) -> int:
        return int(self._info.frames)

    def __getitem__(self, index: int) -> Frame:
        number = range(len(self))[operator.index(index)]
        depth = np.empty((self.camera.height, self.camera.width), np.uint16)
        color, pose = np.empty((*depth.shape, 3), np.uint8), api.vw_pose()
        with self._lock:
            api.vw_simulation_render(self._handle, number, pointer(depth), pointer(color))
        api.vw_simulation_pose(self._handle, number, pose)
        return Frame(number, number / self._info.frame_rate, depth, color, pose_from_c(pose))

    def __iter__(self) -> Iterator[Frame]:
        return (self[number] for number in range(len(self)))

    def distance(self, points: ArrayLike) -> Doubles:
        """Metres from each point, [N, 3], to the scene's true surface."""
        rows = doubles("points", points, -1, 3)
        return np.array([api.vw_simulation_distance(self._handle, pointer(row)) for row in rows])

    def write(self, folder: Path, progress: Progress = None) -> None:
        """As a recording in TUM's layout."""
        with self._lock:
            api.vw_simulation_write(
                self._handle, c_string(folder), _native.PROGRESS, id(progress or no_progress)
            )
