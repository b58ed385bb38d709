"""Fusion's speed on each device, beside Open3D's dense SLAM on the same frames and cores."""

import argparse
import importlib.util
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

# Voxweld's defaults. Everything else, Open3D's truncation of 8 voxels included, is its own default.
VOXEL_SIZE = 0.01
MAX_DEPTH = 3.0

Report = dict[str, list[str]]


def run_voxweld(arguments: argparse.Namespace, recording: Path, device: str, mode: str) -> Report:
    """Returns the lines of bench/fusion.c by their first word, or none if it could not run."""
    words = (arguments.program, recording, arguments.frames, device, arguments.threads, mode)
    command = [str(word) for word in words]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    report: Report = defaultdict(list)
    if result.returncode != 0:
        print(f"  not on {device}: {result.stderr.strip()}")
        return report
    for line in result.stdout.splitlines():
        key, _, value = line.partition(" ")
        report[key].append(value)
    return report


def run_open3d(ours: Report) -> tuple[str, float, list[str]]:
    """Returns Open3D's name, frames a second and stage times on the frames that Voxweld read."""
    import open3d

    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)  # it warns of no colour
    tensor, slam = open3d.core.Tensor, open3d.t.pipelines.slam
    cpu = open3d.core.Device("CPU:0")
    width, height, fx, fy, cx, cy, scale = map(float, ours["camera"][0].split())
    intrinsics = tensor([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], open3d.core.float64)
    images = [open3d.t.io.read_image(name) for name in ours["frame"]]
    pose = tensor.eye(4, open3d.core.float64)
    model = slam.Model(VOXEL_SIZE, transformation=pose, device=cpu)
    frame = slam.Frame(int(height), int(width), intrinsics, cpu)
    frame.set_data("color", tensor.empty((0, 0, 3), open3d.core.uint8))  # empty means depth only
    view = slam.Frame(int(height), int(width), intrinsics, cpu)

    seconds = {"track": 0.0, "integrate": 0.0, "raycast": 0.0}
    for number, image in enumerate(images):
        start = time.perf_counter()
        frame.set_data_from_image("depth", image)
        if number > 0:
            pose = pose @ model.track_frame_to_model(frame, view, scale, MAX_DEPTH).transformation
        tracked = time.perf_counter()
        model.update_frame_pose(number, pose)
        model.integrate(frame, scale, MAX_DEPTH)
        integrated = time.perf_counter()
        model.synthesize_model_frame(view, scale, depth_max=MAX_DEPTH)
        seconds["track"] += tracked - start
        seconds["integrate"] += integrated - tracked
        seconds["raycast"] += time.perf_counter() - integrated

    stages = [f"{name} {1e3 * total / len(images):.1f}" for name, total in seconds.items()]
    return f"Open3D {open3d.__version__}, CPU", len(images) / sum(seconds.values()), stages


def print_row(name: str, rate: float, milliseconds: list[str]) -> None:
    print(f"  {name:<44}{rate:8.1f} frames/s   ms: {', '.join(milliseconds)}", flush=True)


def compare(arguments: argparse.Namespace, recording: Path) -> bool:
    print(recording.name, flush=True)
    reports = {}
    for device in arguments.devices:
        for mode in ("full", "fast"):
            report = run_voxweld(arguments, recording, device, mode)
            if not report:
                break
            reports[device] = report  # the fast one stays, as Open3D too tracks depth alone
            name = f"{report['device'][0]}, {mode}, {report['frames_lost'][0]} lost"
            print_row(name, float(report["frames_per_second"][0]), report["stage"])
            print(f"  {'':<44}outside the loop, ms: {', '.join(report['extra'])}")

    if "cpu" in reports and arguments.threads == 0 and importlib.util.find_spec("open3d"):
        name, rate, stages = run_open3d(reports["cpu"])
        print_row(name, rate, stages)
        ratio = float(reports["cpu"]["frames_per_second"][0]) / rate
        print(f"  on the same cores, Voxweld's plain tracker is {ratio:.1f} times as fast")
    return bool(reports)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="+")
    parser.add_argument("--program", type=Path, default=Path("build/bench/bench_fusion"))
    parser.add_argument("--frames", type=int, default=300, help="of each recording, at most")
    parser.add_argument("--devices", nargs="+", default=["cpu", "cuda"])
    parser.add_argument(
        "--threads", type=int, default=0, help="default: all cores; a number leaves Open3D out"
    )
    arguments = parser.parse_args()
    ran = [compare(arguments, recording) for recording in arguments.recordings]
    return 0 if all(ran) else 1


if __name__ == "__main__":
    sys.exit(main())
