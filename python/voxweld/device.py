"""Devices, threads and memory."""

import ctypes
import dataclasses
import enum
import re

from . import _api as api
from ._context import Context
from ._convert import text
from .errors import ArgumentError


@dataclasses.dataclass(frozen=True)
class Device:
    """The CPU or a GPU. Wherever a device is asked for, this or its name will do."""

    name: str  #: "cpu" or "cuda:N"
    type: str  #: "cpu" or "cuda"
    model: str
    description: str
    total_memory: int  #: bytes
    free_memory: int | None  #: bytes, when it was listed
    architecture: int | None  #: of a GPU: 90 for sm_90
    uuid: str | None

    def __str__(self) -> str:
        return self.name


def devices(*, gpus: bool = True) -> list[Device]:
    """The CPU and then each GPU. It makes no CUDA context, but with `gpus` it starts the driver."""
    handle = ctypes.c_void_p()
    api.vw_device_list_create(api.VW_LIST_ALL if gpus else api.VW_LIST_CPU, 0, handle)
    try:
        count = api.vw_device_list_count(handle)
        return [
            Device(
                name=text(info.name),
                type=text(info.name).partition(":")[0],
                model=text(info.model),
                description=text(info.description),
                total_memory=info.total_memory,
                free_memory=info.free_memory if info.free_memory >= 0 else None,
                architecture=info.architecture or None,
                uuid=text(info.uuid) or None,
            )
            for info in (api.vw_device_list_get(handle, i).contents for i in range(count))
        ]
    finally:
        api.vw_device_list_destroy(handle)


def gpu_count() -> int:
    """How many GPUs there are. The driver stays unstarted, so a later fork can still use them."""
    return int(api.vw_gpu_count_fork_safe())


def name_of(device: object) -> str | None:
    """Of a name, a Device or a torch.device. None stays None: VOXWELD_DEVICE, or else "auto"."""
    return None if device is None else str(device)


class MemoryManagerBackend(enum.Enum):
    """Where coordinates, maps and scratch space for PyTorch's CUDA tensors come from."""

    PYTORCH = 0  #: its caching allocator, so that the two share one pool
    CUDA = 1  #: Voxweld's own pool

    def __int__(self) -> int:
        return self.value


class Settings:
    """The process's defaults."""

    threads = 0
    backend = MemoryManagerBackend.PYTORCH


def check_backend(backend: MemoryManagerBackend) -> MemoryManagerBackend:
    if not isinstance(backend, MemoryManagerBackend):
        raise ArgumentError(f"{backend!r} is no MemoryManagerBackend")
    return backend


def set_memory_manager_backend(backend: MemoryManagerBackend) -> None:
    """For warps, and for the coordinate managers that are made from now on."""
    Settings.backend = check_backend(backend)


def set_threads(count: int) -> None:
    """Sets the CPU threads of later work, on which no result depends.

    Zero, the default, is every core; or for PyTorch's tensors, `torch.get_num_threads()`.
    """
    if count < 0:
        raise ArgumentError(f"count is {count}; it must not be negative")
    Settings.threads = count


def default_threads() -> int:
    return Settings.threads or _CORES


_CORES: int = api.vw_cpu_threads()


@dataclasses.dataclass(frozen=True)
class MemoryStats:
    """In bytes. It leaves out the arrays that calls return, which are their framework's."""

    in_use: int
    cached: int  #: held by Voxweld's pool, and not in use


def _contexts_on(device: object) -> list[Context]:
    name = {"cuda": "cuda:0"}.get(str(device), name_of(device))
    if name is not None and not re.fullmatch(r"cpu|cuda:\d+", name):
        raise ArgumentError(f"the device is {name!r}; it must be cpu or cuda[:N]")
    return [context for context in Context.all_open() if name in (None, context.device)]


def memory_stats(device: object = None) -> MemoryStats:
    """What Voxweld holds on a device, or on all of them."""
    contexts = _contexts_on(device)  # whose allocators have locks of their own
    stats = [api.vw_memory_get_stats(context.handle).contents for context in contexts]
    return MemoryStats(sum(each.in_use for each in stats), sum(each.cached for each in stats))


def empty_cache(device: object = None) -> None:
    """Gives the driver back what Voxweld's pool has cached on a device, or on all of them."""
    for context in _contexts_on(device):
        context.call(api.vw_memory_trim)
