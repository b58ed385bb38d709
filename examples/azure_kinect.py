"""Feeds an Azure Kinect's .mkv to `voxweld fuse -`, with the calibration in it. It needs ffmpeg.

    python azure_kinect.py walk.mkv -o scan

Other flags go to the command.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

#: For the narrow depth modes: the side of the whole sensor in their pixels, and the crop's corner.
CROPS = {(640, 576): (1024, 192, 180), (320, 288): (512, 96, 90)}


def probe(path: str) -> dict[str, Any]:
    """The tracks by their titles, such as COLOR and DEPTH."""
    command = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", f"file:{path}"]
    streams = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return {stream.get("tags", {}).get("title"): stream for stream in streams["streams"]}


def read_cameras(path: str, scratch: Path) -> list[Any]:
    """The calibrations of the depth camera and of the colour camera."""
    file = scratch / "calibration.json"
    command = ["ffmpeg", "-v", "quiet", "-dump_attachment:t:0", str(file), "-i", f"file:{path}"]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=False)  # it misses an output file
    cameras = json.loads(file.read_text().rstrip("\0"))["CalibrationInformation"]["Cameras"]
    by_place = {camera["Location"]: camera for camera in cameras}
    return [by_place[f"CALIBRATION_CameraLocation{place}"] for place in ("D0", "PV0")]


def lens_flags(prefix: str, camera: Any, track: Any) -> list[str]:
    """The calibration counts in sides of the whole sensor, from its corner."""
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = camera["Intrinsics"]["ModelParameters"]
    size = track["width"], track["height"]
    aspect = camera["SensorHeight"] / camera["SensorWidth"]
    across, left, top = CROPS.get(size, (size[0], 0, (aspect * size[0] - size[1]) / 2))
    down = aspect * across
    intrinsics = fx * across, fy * down, cx * across - left - 0.5, cy * down - top - 0.5
    return [
        f"--{prefix or 'depth-'}size={size[0]}x{size[1]}",
        f"--{prefix}intrinsics={','.join(map(str, intrinsics))}",
        f"--{prefix}distortion={k1},{k2},{p1},{p2},{k3},{k4},{k5},{k6}",
    ]


def write_pose(motion: Any, file: Path) -> Path:
    rows = [[*motion["Rotation"][3 * i : 3 * i + 3], motion["Translation"][i]] for i in range(3)]
    file.write_text("\n".join(" ".join(map(str, row)) for row in rows))
    return file


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("recording")
    parser.add_argument("--command", default="voxweld", help="the path of the voxweld command")
    arguments, others = parser.parse_known_args()
    tracks = probe(arguments.recording)
    if "DEPTH" not in tracks:
        parser.error(f"{arguments.recording} has no track called DEPTH")
    rate = Fraction(tracks["DEPTH"]["r_frame_rate"])

    with tempfile.TemporaryDirectory() as scratch:
        depth, color = read_cameras(arguments.recording, Path(scratch))
        flags = [f"--rate={float(rate)}", "--depth-scale=1000"]
        flags += lens_flags("", depth, tracks["DEPTH"])
        wanted = [(tracks["DEPTH"], "gray16le")]
        if "COLOR" in tracks:
            flags += lens_flags("color-", color, tracks["COLOR"])
            flags += [f"--depth-to-color={write_pose(color['Rt'], Path(scratch, 'pose.txt'))}"]
            wanted += [(tracks["COLOR"], "rgb24")]

        # With both tracks on the same ticks, ffmpeg writes their frames by turns.
        decode = ["ffmpeg", "-nostdin", "-v", "error", "-i", f"file:{arguments.recording}"]
        for place, (track, pixels) in enumerate(wanted):
            decode += ["-map", f"0:{track['index']}"]
            decode += [f"-filter:{place}", f"fps={rate}:start_time=0,format={pixels}"]
        decode += ["-shortest", "-f", "rawvideo", "-"]
        with subprocess.Popen(decode, stdout=subprocess.PIPE) as ffmpeg:
            command = [arguments.command, "fuse", "-", *flags, *others]
            voxweld = subprocess.Popen(command, stdin=ffmpeg.stdout)
            try:
                return voxweld.wait()
            except KeyboardInterrupt:  # it reaches the command too, which writes what it has
                return voxweld.wait()


if __name__ == "__main__":
    sys.exit(main())
