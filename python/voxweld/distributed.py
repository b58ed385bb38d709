"""Fusing frames whose poses are known on a Dask cluster. docs/joining.md is the guide."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from dask import distributed
from distributed.comm.addressing import get_address_host

from ._convert import Path, integer, to_file_bytes
from .device import default_threads, gpu_count
from .errors import ArgumentError
from .fusion import Frames, Fusion
from .recording import Frame, Progress, Recording
from .volume import Volume

__all__ = ["fuse"]

_MERGED_BY_A_TASK = 4  # volumes, all of which its worker must hold


class _Span:
    """Some frames of a sequence that can be indexed."""

    def __init__(self, whole: Any, numbers: range) -> None:
        self.whole, self.numbers = whole, numbers
        self.camera, self.color_camera = whole.camera, whole.color_camera
        self.depth_scale = whole.depth_scale

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Frame]:
        return (self.whole[number] for number in self.numbers)


def _split(frames: Any, length: int) -> list[Frames]:
    if not hasattr(frames, "__getitem__"):
        return [frames]
    spans = [slice(start, start + length) for start in range(0, len(frames), length)]
    if isinstance(frames, Recording):
        return [frames[span] for span in spans]
    return [_Span(frames, range(len(frames))[span]) for span in spans]


def _share_of_host(
    address: str, threads_by_worker: dict[str, int], gpus: int
) -> tuple[str | None, int]:
    """A worker's GPU, if it is to choose one; and the CPU threads for each of its tasks."""
    host = get_address_host(address)
    beside = {at: count for at, count in threads_by_worker.items() if get_address_host(at) == host}
    turn = sum(other < address for other in beside)
    device = f"cuda:{turn % gpus}" if gpus else None
    return device, max(1, default_threads() // max(1, sum(beside.values())))


def _fuse_part(frames: Frames, options: dict[str, Any]) -> bytes | None:
    """The volume as its file, so that it takes no device's memory on its way. None if empty."""
    workers: Any = distributed.get_client().nthreads()
    gpus = gpu_count() if os.environ.get("VOXWELD_DEVICE", "") in ("", "auto", "cuda") else 0
    device, threads = _share_of_host(distributed.get_worker().address, workers, gpus)
    defaults = {"device": device, "threads": threads}
    settings = {"depth_scale": frames.depth_scale, **defaults, **options, "fast": True}
    fusion = Fusion(frames.camera, frames.color_camera, **settings)
    for frame in frames:
        if frame.pose is not None:
            fusion.push(frame.depth, frame.color, frame.pose)
    return to_file_bytes(fusion.volume.write) if fusion.volume.blocks else None


def _merge_parts(*parts: bytes | None) -> bytes | None:
    given = [part for part in parts if part is not None]
    if len(given) < 2:
        return next(iter(given), None)
    return to_file_bytes(Volume.merge(*(Volume._from_bytes(part, "cpu") for part in given)).write)


def _sequences(given: Any) -> list[Any]:
    is_one = isinstance(given, str | os.PathLike) or hasattr(given, "camera")
    listed = [given] if is_one else list(given)
    opened = [Recording(x) if isinstance(x, str | os.PathLike) else x for x in listed]
    for frames in opened:
        if not getattr(frames, "has_poses", True):
            raise ArgumentError(f"{frames} has no poses, and parts cannot be tracked by themselves")
        if isinstance(frames, Recording):
            frames.check_poses()
    return opened


def fuse(
    recordings: Frames | Path | Iterable[Frames | Path],
    client: distributed.Client | None = None,
    *,
    frames_per_task: int = 200,
    result_device: object = None,
    progress: Progress = None,
    **options: Any,
) -> Volume:
    """Fuses one or more recordings of one world at their own poses, with the options of Fusion.

    Every worker must find them at the same paths. A sequence of another kind is pickled for each
    task, so it should read its frames lazily. `client` is by default the current one. Progress
    counts tasks.
    """
    if integer("frames_per_task", frames_per_task) < 1:
        raise ArgumentError(f"frames_per_task is {frames_per_task}; it must be at least 1")
    if "continue_from" in options:
        raise ArgumentError("each part would hold the earlier volume; merge that with the result")
    parts = [part for frames in _sequences(recordings) for part in _split(frames, frames_per_task)]
    cluster: Any = client or distributed.get_client()
    level = [cluster.submit(_fuse_part, part, options, pure=False) for part in parts]
    total, waiting = 0, distributed.as_completed(level)
    while len(level) > 1:
        total += len(level)
        starts = range(0, len(level), _MERGED_BY_A_TASK)
        level = [cluster.submit(_merge_parts, *level[i : i + _MERGED_BY_A_TASK]) for i in starts]
        waiting.update(level)
    # A part is dropped once it is merged. If its worker dies before then, Dask makes it again.
    try:
        for done, task in enumerate(waiting, 1):
            if task.status == "error":
                task.result()
            if progress:
                progress(done, total + 1)
        content = level[0].result() if level else None
    finally:
        cluster.cancel([*waiting.futures, *level])
    if content is None:
        raise ArgumentError("nothing was fused, since no frame has both a pose and depth in range")
    return Volume._from_bytes(content, result_device)
