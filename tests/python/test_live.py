"""`voxweld fuse -`, fed by hand, by ffmpeg and by the examples."""

import json
import os
import re
import shutil
import signal
import struct
import subprocess
import time

import numpy as np
import pytest

import voxweld
from recordings import (
    COMMAND,
    HEIGHT,
    INTRINSICS,
    LENS,
    WIDTH,
    frames,
    fuse,
    fuse_arguments,
    report,
    results,
    write,
    write_frames,
)
from support import ROOT, run_python

RAW = [LENS, f"--depth-size={WIDTH}x{HEIGHT}"]
COLOR = f"--color-size={WIDTH}x{HEIGHT}"
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="there is no ffmpeg")


def raw(some, color=False):
    return b"".join(f.depth.tobytes() + (f.color.tobytes() if color else b"") for f in some)


def start(output, *flags):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([COMMAND, *fuse_arguments("-", output, *RAW, *flags)], **pipes)


def feed(process, some):
    """Each pose must come before the next frame is sent."""
    for frame in some:
        process.stdin.write(raw([frame]))
        process.stdin.flush()
        assert float(process.stdout.readline().split()[0]) == frame.number


def assert_holds(output, count):
    assert len(np.loadtxt(output / "trajectory.txt")) == count == report(output)["frames"]
    assert len(voxweld.Mesh.read(output / "mesh.ply").triangles) > 1000


def test_a_stream_gives_what_its_files_give(tmp_path):
    fuse(write_frames(tmp_path / "in", "depth/{}.png", "rgb/{}.png"), tmp_path / "files", LENS)
    result = fuse("-", tmp_path / "live", *RAW, COLOR, input=raw(frames(), color=True))
    assert results(tmp_path / "live") == results(tmp_path / "files")
    assert result.stdout.encode() == results(tmp_path / "live")[1]
    assert report(tmp_path / "live")["complete"]


@pytest.mark.parametrize("request_", [signal.SIGINT, signal.SIGTERM])
def test_poses_come_at_once_and_ctrl_c_ends_a_silent_stream(tmp_path, request_):
    with start(tmp_path) as process:
        feed(process, frames()[:6])
        process.send_signal(request_)
        assert b"interrupted; stopping after 6 frames" in process.stderr.read()
        assert process.wait() == 0
    assert_holds(tmp_path, 6)
    assert report(tmp_path)["ended_by"] == "interrupted"


def test_ctrl_c_gets_through_when_nothing_reads_the_poses(tmp_path):
    with start(tmp_path) as process:
        feed(process, frames()[:6])
        with open(f"/proc/{process.pid}/fd/1", "wb", buffering=0) as poses:
            os.set_blocking(poses.fileno(), False)
            while poses.write(bytes(4096)):  # until the pipe is full
                pass
        process.stdin.write(raw(frames()[6:7]))
        process.stdin.flush()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert report(tmp_path)["frames"] >= 6


def test_a_pipe_that_breaks_at_either_end_keeps_the_frames_so_far(tmp_path):
    result = fuse("-", tmp_path / "in", *RAW, input=raw(frames()[:7])[:-9], status=1)
    assert "ended within frame 6, after 38391 of its 38400 bytes" in result.stderr
    assert_holds(tmp_path / "in", 6)

    with start(tmp_path / "out") as process:
        feed(process, frames()[:6])
        process.stdout.close()
        process.stdin.write(raw(frames()[6:7]))
        process.stdin.flush()
        assert b"Broken pipe; stopping after 7 frames" in process.stderr.read()
        assert process.wait() == 1
    assert_holds(tmp_path / "out", 7)
    assert "none came" in fuse("-", tmp_path / "none", *RAW, input=b"", status=1).stderr


def test_dropping_takes_the_newest_frame_and_counts_the_rest(tmp_path):
    count = 2000  # of one view, which come a hundred times as fast as they are fused
    source = write(tmp_path / "frames", raw(frames()[:1]) * count)
    with source.open("rb") as frames_:
        fuse("-", tmp_path, *RAW, "--drop-frames", "--rate=10", stdin=frames_)
    assert report(tmp_path)["frames"] + report(tmp_path)["frames_dropped"] == count
    assert report(tmp_path)["frames_dropped"] > 0
    assert np.loadtxt(tmp_path / "trajectory.txt", ndmin=2)[-1, 0] == (count - 1) / 10


def test_a_stream_resumes_with_the_frames_that_follow(tmp_path):
    checkpoint = tmp_path / "state.vwvol"
    fuse("-", tmp_path / "whole", *RAW, input=raw(frames()))
    fuse("-", tmp_path / "parts", *RAW, "--checkpoint", checkpoint, input=raw(frames()[:5]))
    fuse("-", tmp_path / "parts", *RAW, "--resume", checkpoint, input=raw(frames()[5:]))
    assert results(tmp_path / "parts") == results(tmp_path / "whole")


@pytest.mark.parametrize(
    "source, flags, cause",
    [
        ("-", [LENS], "--depth-size"),
        ("-", [*RAW, "--color-format=bgr"], "needs --color-size"),
        ("-", [*RAW, "--poses=given"], "no reference poses"),
        (".", RAW, "for raw frames"),
    ],
)
def test_flags_that_do_not_suit_the_input(tmp_path, source, flags, cause):
    assert cause in fuse(source, tmp_path, *flags, input=b"", status=2).stderr


def write_mkv(folder, calibration):
    """As an Azure Kinect's: JPEG colour, then depth and infrared with the tag `b16g`."""
    inputs = [x for name in ("%d.jpg", "%d.png") for x in ("-framerate", "30", "-i", name)]
    write(folder / "calibration.json", calibration)
    options = (
        "-map 0 -map 1 -map 1 -c:v:0 copy -c:v:1 rawvideo -c:v:2 rawvideo -pix_fmt:v:1 gray16be "
        "-pix_fmt:v:2 gray16be -allow_raw_vfw 1 -write_crc32 0 -metadata:s:0 title=COLOR "
        "-metadata:s:1 title=DEPTH -metadata:s:2 title=IR -attach calibration.json "
        "-metadata:s:t mimetype=application/octet-stream walk.mkv"
    )
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *options.split()], cwd=folder, check=True)
    untagged = struct.pack("<iHH4x", -HEIGHT, 1, 16)  # in each track's bitmap header
    tagged = struct.pack("<iHH4s", HEIGHT, 1, 16, b"b16g")
    return write(folder / "walk.mkv", (folder / "walk.mkv").read_bytes().replace(untagged, tagged))


@needs_ffmpeg
def test_the_recipes_of_the_manual(tmp_path):
    write_mkv(write_frames(tmp_path, "{}.png", "{}.jpg"), {})
    write_frames(tmp_path, "depth/{:06}.png")
    write(tmp_path / "depth.txt", "".join(f"{i / 30:.6f} {i}.png\n" for i in range(len(frames()))))
    fuse(tmp_path, tmp_path / "files", LENS, "--depth-scale=1000", "--no-color")
    manual = (ROOT / "docs/live.md").read_text()
    recipes = re.findall(r"^ffmpeg .*?(?<![\\|])$", manual, re.M | re.S)
    assert len(recipes) == 3
    for recipe in recipes:
        recipe = re.sub(r"\d+x\d+", f"{WIDTH}x{HEIGHT}", recipe)
        recipe = re.sub(r"intrinsics [\d.,]+", f"intrinsics {LENS.partition('=')[2]}", recipe)
        recipe = recipe.replace("voxweld", '"$VOXWELD"') + " --voxel 0.04 --device cpu"
        environment = {**os.environ, "VOXWELD": COMMAND}
        command = ["bash", "-o", "pipefail", "-c", recipe]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, stdin=subprocess.DEVNULL)
        assert_holds(tmp_path / "scan", len(frames()))
        if "color" in recipe:
            assert report(tmp_path / "scan")["color_registered"]
            assert voxweld.Mesh.read(tmp_path / "scan/mesh.ply").colors.std() > 20
        else:
            assert results(tmp_path / "scan")[0] == results(tmp_path / "files")[0]


def assert_follows_the_path(output, may_miss=0):
    """Frames may be missing only at the ends."""
    path = voxweld.Trajectory.read(output / "trajectory.txt")
    count, poses = len(path.times), np.array([frame.pose for frame in frames()])
    assert 0 <= len(poses) - count <= may_miss
    starts = range(len(poses) - count + 1)
    assert min(path.error(voxweld.Trajectory(path.times, poses[i:][:count])) for i in starts) < 0.01


@needs_ffmpeg
def test_the_azure_kinect_example(tmp_path):
    """Here both sensors are square, and the images are their middle rows."""
    lens = {"ModelParameters": [0.5, 0.5, 131.25 / WIDTH, 131.25 / WIDTH, *[0] * 10]}
    still = {"Rotation": np.eye(3).ravel().tolist(), "Translation": [0, 0, 0]}
    camera = {"Intrinsics": lens, "Rt": still, "SensorWidth": 1024, "SensorHeight": 1024}
    cameras = [{**camera, "Location": f"CALIBRATION_CameraLocation{at}"} for at in ("D0", "PV0")]
    calibration = json.dumps({"CalibrationInformation": {"Cameras": cameras}}) + "\0"
    recording = write_mkv(write_frames(tmp_path, "{}.png", "{}.jpg"), calibration)
    flags = ["--command", COMMAND, "-o", tmp_path / "scan", "--voxel=0.04"]
    run_python(ROOT / "examples/azure_kinect.py", recording, *flags)
    for name in ("depth_camera", "color_camera"):
        used = report(tmp_path / "scan")["settings"][name]
        assert [used[key] for key in ("fx", "fy", "cx", "cy")] == list(INTRINSICS)
    assert_follows_the_path(tmp_path / "scan")


def record_realsense(rs, path):
    device, queue, sensors = rs.software_device(), rs.frame_queue(100), []
    lens = rs.intrinsics()
    lens.width, lens.height, (lens.fx, lens.fy, lens.ppx, lens.ppy) = WIDTH, HEIGHT, INTRINSICS
    for kind, pixels, size in (
        (rs.stream.depth, rs.format.z16, 2),
        (rs.stream.color, rs.format.rgb8, 3),
    ):
        stream = rs.video_stream()
        stream.type, stream.fmt, stream.bpp, stream.uid = kind, pixels, size, size
        stream.width, stream.height, stream.fps, stream.intrinsics = WIDTH, HEIGHT, 30, lens
        sensor = device.add_sensor(kind.name)
        sensors.append((sensor, sensor.add_video_stream(stream, True), size, kind.name))
    sensors[0][0].add_read_only_option(rs.option.depth_units, 0.001)
    still = rs.extrinsics()
    still.rotation, still.translation = np.eye(3).ravel().tolist(), [0, 0, 0]
    sensors[0][1].register_extrinsics_to(sensors[1][1], still)
    recorder, sent = rs.recorder(path, device), []
    for sensor, profile, _, _ in sensors:
        sensor.open(profile)
        sensor.start(queue)
    for frame in frames():
        for sensor, profile, size, name in sensors:
            sent.append(image := rs.software_video_frame())
            image.stride, image.bpp, image.pixels = WIDTH * size, size, getattr(frame, name)
            image.timestamp, image.frame_number = 1000 + 1000 * frame.time, frame.number + 1
            image.profile, image.depth_units = profile.as_video_stream_profile(), 0.001
            sensor.on_video_frame(image)
            queue.wait_for_frame()
    for sensor, *_ in sensors:
        sensor.stop()
        sensor.close()
    del recorder


@pytest.mark.slow
def test_the_realsense_example(tmp_path):
    rs = pytest.importorskip("pyrealsense2")
    try:
        record_realsense(rs, str(path := tmp_path / "walk.bag"))
    except RuntimeError:  # later releases write only their new format
        record_realsense(rs, str(path := tmp_path / "walk.db3"))
    flags = ["--command", COMMAND, "-o", tmp_path, "--voxel=0.04"]
    run_python(ROOT / "examples/realsense.py", "--bag", path, *flags)
    assert_follows_the_path(tmp_path, may_miss=2)  # librealsense's playback loses those
