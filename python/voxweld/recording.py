"""Sequences of frames: recordings on disk, and the simulated room."""

import contextlib
import ctypes
import dataclasses
import operator
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _api as api
from . import _native
from ._context import when_unused
from ._convert import Doubles, Path, c_string, doubles, host_view, pointer, text
from .device import Settings
from .geometry import Camera, camera_from_c, pose_from_c

#: Called with the work done and the total. An exception that it raises stops the work.
Progress: TypeAlias = Callable[[int, int], object] | None


def no_progress(done: int, total: int) -> None:
    """Ctrl-C is noticed where progress is reported, so there is always something to call."""


@dataclasses.dataclass(frozen=True, eq=False)
class Frame:
    number: int  #: its position in the whole sequence
    time: float  #: seconds; the number in its file's name where there is no clock
    depth: NDArray[np.uint16]  #: [height, width], in the sequence's depth units
    color: NDArray[np.uint8] | None  #: [height, width, 3], RGB
    pose: Doubles | None  #: the reference pose, if there is one


class Recording:
    """A folder of frames in one of the layouts of docs/cli.md.

    Each iteration is a pass of its own, decoded ahead on other threads.
    """

    def __init__(
        self,
        path: Path,
        *,
        frames: slice = slice(None),
        color: bool = True,
        intrinsics: Sequence[float] | None = None,
        color_intrinsics: Sequence[float] | None = None,
        depth_scale: float | None = None,
    ) -> None:
        """Intrinsics, as fx, fy, cx, cy, and depth units per metre override the recording's."""
        self.path = os.path.abspath(path)
        self._options = {
            "start": frames.start,
            "stop": frames.stop,
            "step": frames.step,
            "color": color,
            "depth_scale": depth_scale,
        }
        for name, given in (
            ("depth_intrinsics", intrinsics),
            ("color_intrinsics", color_intrinsics),
        ):
            self._options[name] = None if given is None else doubles(name, given, 4)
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

    def __len__(self) -> int:
        return self._frames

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


class Simulation:
    """A furnished room seen by a Kinect-like sensor, with exact poses; see docs/simulate.md.

    It serves wherever a Recording does, and can also be indexed.
    """

    has_poses = True

    def __init__(
        self,
        frames: int | None = None,
        *,
        width: int = 640,
        height: int = 480,
        loop_frames: int = 450,
        noise: float = 1,
        seed: int = 1,
    ) -> None:
        """The camera goes round once in `loop_frames`, which is also the default for `frames`."""
        self._arguments: dict[str, Any] = {
            "frames": frames,
            "width": width,
            "height": height,
            "loop_frames": loop_frames,
            "noise": noise,
            "seed": seed,
        }
        self._handle = ctypes.c_void_p()
        self._locks: dict[int, Any] = {}
        when_unused(self, api.vw_simulation_destroy, self._handle)
        options = api.vw_simulation_options(threads=Settings.threads, **self._arguments)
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
        return self._arguments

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
        """Metres from each point, [N, 3], to the room's true surface."""
        rows = doubles("points", points, -1, 3)
        return np.array([api.vw_simulation_distance(self._handle, pointer(row)) for row in rows])

    def write(self, folder: Path, progress: Progress = None) -> None:
        """As a recording in TUM's layout."""
        with self._lock:
            api.vw_simulation_write(
                self._handle, c_string(folder), _native.PROGRESS, id(progress or no_progress)
            )
