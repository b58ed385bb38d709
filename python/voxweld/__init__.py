"""Depth fusion, sparse voxel convolution and CPAB warps, on NVIDIA GPUs and CPUs.

docs/python.md is the guide. PyTorch's layers are in `voxweld.nn`, and the stand-ins for
MinkowskiEngine, libcpab and difw in `voxweld.compat`. Importing starts no driver and no thread.
"""

import importlib as _importlib
import typing as _typing

from . import _api, compat
from .coordinates import CoordinateManager, CoordinateSet
from .deformation import Deformation
from .device import (
    Device,
    MemoryManagerBackend,
    MemoryStats,
    devices,
    empty_cache,
    gpu_count,
    memory_stats,
    set_memory_manager_backend,
    set_threads,
)
from .errors import (
    ArgumentError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    OutOfMemoryError,
    UnavailableError,
)
from .fit import Alignment, FitOptions, align, register, register_mesh, register_points
from .fusion import Fusion, Loop, Scan, Tracking, fuse
from .geometry import Camera, Trajectory
from .maps import Map
from .mesh import Mesh
from .recording import Frame, Recording, Simulation
from .sparse import SparseTensor
from .viewer import view
from .volume import Field, Raycast, Volume
from .warp import Warp
from .warp_space import WarpSpace
from .window import Window

__version__: str = _api.vw_version().decode()

__all__ = [
    "Alignment",
    "ArgumentError",
    "Camera",
    "CoordinateManager",
    "CoordinateSet",
    "Deformation",
    "Device",
    "DeviceError",
    "Error",
    "Field",
    "FileError",
    "FitOptions",
    "FormatError",
    "Frame",
    "Fusion",
    "Map",
    "MemoryManagerBackend",
    "MemoryStats",
    "Loop",
    "Mesh",
    "OutOfMemoryError",
    "Raycast",
    "Recording",
    "Scan",
    "Simulation",
    "SparseTensor",
    "Tracking",
    "Trajectory",
    "UnavailableError",
    "Volume",
    "Warp",
    "WarpSpace",
    "Window",
    "align",
    "compat",
    "devices",
    "empty_cache",
    "fuse",
    "gpu_count",
    "memory_stats",
    "register",
    "register_mesh",
    "register_points",
    "set_memory_manager_backend",
    "set_threads",
    "view",
]

if _typing.TYPE_CHECKING:
    from . import distributed as distributed
    from . import nn as nn
else:

    def __getattr__(name):
        if name in ("distributed", "nn"):  # which import Dask and PyTorch
            return _importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
