"""Feeds a RealSense camera, or its .bag or .db3, to `voxweld fuse -`. It needs pyrealsense2.

    python realsense.py -o scan                   # live, until Ctrl-C
    python realsense.py --bag walk.bag -o scan --voxel 0.02

Other flags go to the command.
"""

import argparse
import contextlib
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import pyrealsense2 as rs


def start(bag: str | None) -> tuple[Any, float]:
    """Returns the pipeline, and its depth units per metre."""
    config, pipeline = rs.config(), rs.pipeline()
    if bag:
        config.enable_device_from_file(bag, repeat_playback=False)
    config.enable_stream(rs.stream.depth)
    config.enable_stream(rs.stream.color)
    device = pipeline.start(config).get_device()
    if bag:
        device.as_playback().set_real_time(False)  # so that it waits for us
    return pipeline, 1 / device.first_depth_sensor().get_depth_scale()


def frames_of(pipeline: Any) -> Iterator[tuple[Any, Any]]:
    """Depth, as the colour camera would have seen it, and colour."""
    align, latest = rs.align(rs.stream.color), None
    while (arrival := pipeline.try_wait_for_frames(timeout_ms=3000))[0]:
        frames = align.process(arrival[1])
        depth, color = frames.get_depth_frame(), frames.get_color_frame()
        if depth and color and depth.frame_number != latest:  # one may come with two colours
            latest = depth.frame_number
            yield depth, color


def flags_for(color: Any, depth_scale: float) -> list[str]:
    lens = color.as_video_stream_profile().get_intrinsics()
    return [
        f"--depth-size={lens.width}x{lens.height}",
        f"--color-size={lens.width}x{lens.height}",
        f"--color-format={color.format().name.removesuffix('8')}",
        f"--intrinsics={lens.fx},{lens.fy},{lens.ppx},{lens.ppy}",
        f"--distortion={','.join(map(str, lens.coeffs))}",
        f"--depth-scale={depth_scale:.6g}",
        f"--rate={color.fps()}",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--bag", help="a recording, in place of the camera")
    parser.add_argument("--command", default="voxweld", help="the path of the voxweld command")
    arguments, others = parser.parse_known_args()
    pipeline, depth_scale = start(arguments.bag)
    flags = flags_for(pipeline.get_active_profile().get_stream(rs.stream.color), depth_scale)
    flags += [] if arguments.bag else ["--drop-frames"]

    command = [arguments.command, "fuse", "-", *flags, *others]
    voxweld = subprocess.Popen(command, stdin=subprocess.PIPE)
    assert voxweld.stdin
    # Ctrl-C reaches the command too, which then writes what it has.
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError), voxweld.stdin as pipe:
        for depth, color in frames_of(pipeline):
            pipe.write(bytes(depth.get_data()) + bytes(color.get_data()))
    pipeline.stop()
    return voxweld.wait()


if __name__ == "__main__":
    sys.exit(main())
