"""Layouts, and the formats of their depth, colour, poses and calibration."""

import numpy as np
import pytest

import voxweld
from recordings import (
    HEIGHT,
    INTRINSICS,
    LENS,
    WIDTH,
    K,
    frames,
    fuse,
    info,
    log_text,
    report,
    rows,
    run,
    tum_row,
    write,
    write_frames,
)

POSES = [frame.pose for frame in frames()]
COUNT = len(POSES)
OPEN3D = {"width": WIDTH, "height": HEIGHT, "intrinsic_matrix": K.T.ravel().tolist()}
STAMPS = [1305031102.25 + i / 8 for i in range(COUNT)]  # whose decimals differ in length


def lens_of(camera):
    return camera.fx, camera.fy, camera.cx, camera.cy


def assert_reads(folder, layout="folder", scale=1000, color=True, poses=True, **options):
    recording = voxweld.Recording(folder, **options)
    assert (recording.layout, len(recording), recording.depth_scale) == (layout, COUNT, scale)
    np.testing.assert_allclose(lens_of(recording.camera), INTRINSICS)
    for read, frame in zip(recording, frames(), strict=True):
        np.testing.assert_array_equal(read.depth, frame.depth)
        assert (read.color is not None, read.pose is not None) == (color, poses)
        if color:
            assert np.abs(read.color.astype(int) - frame.color).mean() < 4
        if poses:
            np.testing.assert_allclose(read.pose, frame.pose, atol=1e-9)
    return recording


def test_redwood_prefers_the_trajectory_to_the_odometry(tmp_path):
    write_frames(tmp_path, "depth/{:05}.png", "image/{:05}.jpg")
    write(tmp_path / "camera_primesense.json", OPEN3D)
    write(tmp_path / "odometry.log", log_text([np.eye(4)] * COUNT))
    write(tmp_path / "trajectory.log", log_text(POSES))
    assert_reads(tmp_path, "Redwood")
    assert_reads(f"{tmp_path}/depth/", "Redwood")
    assert "taking trajectory.log before odometry.log" in run("info", tmp_path).stdout


def test_replica_has_its_camera_above_the_scenes(tmp_path):
    scene = write_frames(tmp_path / "room0", "results/depth{:06}.png", "results/frame{:06}.jpg")
    write(scene / "traj.txt", rows(pose.ravel() for pose in POSES))
    camera = dict(zip(("fx", "fy", "cx", "cy"), INTRINSICS, strict=True))
    write(
        tmp_path / "cam_params.json", {"camera": {"w": WIDTH, "h": HEIGHT, **camera, "scale": 999}}
    )
    for folder in (tmp_path, scene, scene / "results"):
        assert_reads(folder, "Replica", 999)
    write_frames(tmp_path / "room1", "results/depth{:06}.png")
    assert "room0/ and room1/" in run("info", tmp_path, status=1).stderr


def test_scannet_has_two_cameras_and_poses_that_are_infinite(tmp_path):
    write_frames(tmp_path, "depth/{}.png", "color/{}.jpg", "pose/{}.txt")
    write_frames(tmp_path, "label-filt/{}.png")
    for name, focal in (("depth", 131.25), ("color", 140)):
        matrix = np.eye(4)
        matrix[:3, :3] = np.where(K == 131.25, focal, K)
        write(tmp_path / f"intrinsic/intrinsic_{name}.txt", matrix)
        write(tmp_path / f"intrinsic/extrinsic_{name}.txt", np.eye(4))
    assert assert_reads(tmp_path, "ScanNet").color_camera.fx == 140
    write(tmp_path / "pose/10.txt", "-inf -inf -inf -inf\n" * 4)
    assert [f.number for f in voxweld.Recording(tmp_path) if f.pose is None] == [10]

    # Exporters resize the colour, and leave its calibration as it was.
    write(tmp_path / "intrinsic/intrinsic_color.txt", "1170 0 648\n0 1170 484\n0 0 1")
    assert voxweld.Recording(tmp_path).color_camera.fx == 131.25


@pytest.mark.parametrize(
    "line", ["{0} depth/{0}.png {1} rgb/{0}.png", "{1} rgb/{0}.png {0} depth/{0}.png"]
)
def test_an_association_file_pairs_frames_in_either_order(tmp_path, line):
    write_frames(tmp_path, "depth/{}.png", "rgb/{}.png")
    lines = [line.format(i, i + 0.6) for i in range(COUNT)]
    write(tmp_path / "associate.txt", "\n".join(lines))
    write(tmp_path / "livingRoom0.gt.freiburg", rows(tum_row(*at) for at in enumerate(POSES)))
    assert_reads(tmp_path, "TUM", 5000, intrinsics=INTRINSICS)
    write(tmp_path / "depth.txt", "3 depth/3.png")
    (only,) = voxweld.Recording(tmp_path, intrinsics=INTRINSICS)
    np.testing.assert_array_equal(only.color, frames()[3].color)


@pytest.mark.parametrize(
    "depth, color, pose, numbers",
    [
        ("depth/{}.png", "rgb/{}.png", "poses/{}.txt", None),
        ("Depth/D{}.PNG", "Colour/C{:03}.JPG", "Pose/{}.npy", range(95, 130, 3)),
        ("depths/{}.pgm", "images/{}.ppm", "pose/pose_{}.txt", STAMPS),
        ("depth_images/{}.npy", "color_images/{}.npy", "cam_pose/{}.txt", None),
        ("{}_depth.png", "{}_color.png", "{}_pose.txt", None),
        ("depth_{}.png", "image_{}.png", "pose_{}.txt", None),
        ("d{:03}.png", "c{:03}.png", "pose/{}.txt", None),
        ("{}.npy", "{}.png", "pose/{}.txt", None),
        ("depth/data/{}.png", "rgb/data/{}.png", "pose/{}.txt", None),
        (
            "depth/{}.png",
            "rgb/{}.png",
            "pose/{}.txt",
            [f"1600000000.{33333333 * i}" for i in range(12)],
        ),
        ("{}.png", "{}.jpg", "pose/{}.txt", None),
        ("cam2/d/v1_{}_16bit.png", "cam2/rgb/v1_{}.png", "cam2/pose/{}.txt", None),
        ("depth/{}.png", "rgb/{}.png", "pose/{}.txt", [int(t * 8) * 125000000 for t in STAMPS]),
        ("depth/{}.png", "rgb/{}.png", "pose/{}.txt", list("abcdefghijkl")),
        (
            "depth/{}.png",
            "rgb/{}.png",
            "pose/{}.txt",
            [f"12-{i // 9:02}-{i % 9}" for i in range(12)],
        ),
    ],
)
def test_plain_folders(tmp_path, depth, color, pose, numbers):
    write_frames(tmp_path, depth, color, pose, numbers)
    write(tmp_path / "intrinsics.txt", K)
    for folder in {path.parent for path in tmp_path.rglob("*")}:
        for junk in (".DS_Store", "._0.png", "Thumbs.db", "__MACOSX/depth/0.png"):
            write(folder / junk, b"\0\5")
    assert_reads(tmp_path)


@pytest.mark.parametrize(
    "stray",
    [
        "pose/3 - Copy.txt",
        "rgb/3 (1).png",
        "rgb/Screenshot 2024-01-01.png",
        "depth/3 copy.png",
        "depth/3_vis.png",
        "depth_color/3.png",
        "color_mask/3.png",
        "results/heightmap1.npy",
        "intrinsics (old).txt",
        "intrinsics.bak",
        "camera_timestamps.txt",
        "data_association_notes.txt",
    ],
)
def test_a_stray_file_changes_nothing(tmp_path, stray):
    write_frames(tmp_path, "depth/{}.png", "rgb/{}.png", "pose/{}.txt")
    write(tmp_path / "intrinsics.txt", K)
    content = np.eye(4) if stray.endswith(("txt", "npy")) else np.ones((HEIGHT, WIDTH), "u2")
    write(tmp_path / stray, "old" if stray.endswith("bak") else content)
    assert_reads(tmp_path)


@pytest.mark.parametrize(
    "numbers", [range(COUNT), [f"2024_{i // 5}_{i % 5}" for i in range(COUNT)]]
)
@pytest.mark.parametrize("missing", ["depth/{}.png", "rgb/{}.png", "pose/{}.txt"])
def test_a_missing_file_shifts_no_other(tmp_path, numbers, missing):
    write_frames(tmp_path, "depth/{}.png", "rgb/{}.png", "pose/{}.txt", numbers)
    (tmp_path / missing.format(numbers[3])).unlink()
    for read in voxweld.Recording(tmp_path, intrinsics=INTRINSICS):
        (frame,) = (frame for frame in frames() if np.array_equal(frame.depth, read.depth))
        if frame.number != 3:
            np.testing.assert_array_equal(read.color, frame.color)
            np.testing.assert_allclose(read.pose, frame.pose, atol=1e-9)


def test_a_gap_in_the_frames_or_in_a_log_keeps_the_later_poses(tmp_path):
    write_frames(tmp_path, "depth/{}.png")
    lines = log_text(POSES).splitlines(keepends=True)
    write(tmp_path / "trajectory.log", "".join(lines[:25] + lines[30:]))
    *_, last = voxweld.Recording(tmp_path, intrinsics=INTRINSICS)
    np.testing.assert_allclose(last.pose, POSES[-1], atol=1e-9)
    (tmp_path / "depth/3.png").unlink()
    poses = write(tmp_path / "all.txt", rows(pose.ravel() for pose in POSES))
    *_, last = voxweld.Recording(tmp_path, intrinsics=INTRINSICS, poses=poses)
    np.testing.assert_allclose(last.pose, POSES[-1], atol=1e-9)


def test_the_recordings_own_trajectory_is_not_replaced(tmp_path):
    write_frames(tmp_path, "depth/{}.png")
    write(tmp_path / "K.txt", K)
    write(tmp_path / "trajectory.txt", rows(TUM))
    assert "belongs to the recording" in fuse(tmp_path, tmp_path, status=2).stderr
    (tmp_path / "trajectory.txt").unlink()
    for _ in range(2):
        fuse(tmp_path, tmp_path)
        assert report(tmp_path)["ate_m"] is None


def test_colour_that_counts_from_elsewhere_goes_by_order_and_a_gap_by_number(tmp_path):
    write_frames(tmp_path, "depth/{}.png")
    write_frames(tmp_path, color="rgb/{}.png", numbers=range(1, COUNT + 1))
    assert_reads(tmp_path, poses=False, intrinsics=INTRINSICS)
    (tmp_path / "rgb/12.png").unlink()
    recording = voxweld.Recording(tmp_path, intrinsics=INTRINSICS)
    assert [frame.number for frame in recording if frame.color is None] == [0]


def netpbm(magic, last, samples, end=b"\n"):
    return f"{magic}\n# a comment\n{WIDTH} {HEIGHT}\n{last}".encode() + end + samples


def metres(depth):
    return np.where(depth, depth / 1000, np.nan)


DEPTH_FORMATS = {
    "binary.pgm": lambda d: netpbm("P5", 65535, d.astype(">u2").tobytes()),
    "windows.pgm": lambda d: netpbm("P5", 10000, d.astype(">u2").tobytes(), b"\r\n"),
    "little.pgm": lambda d: netpbm("P5", 65535, d.astype("<u2").tobytes()),
    "text.pgm": lambda d: netpbm("P2", 65535, " ".join(map(str, d.ravel())).encode()),
    "little.pfm": lambda d: netpbm("Pf", -1.0, metres(d)[::-1].astype("<f4").tobytes()),
    "big.pfm": lambda d: netpbm("Pf", "1,000", metres(d)[::-1].astype(">f4").tobytes()),
    "fortran.npy": lambda d: np.asfortranarray(metres(d)).astype(">f8"),
    "first.npy": lambda d: metres(d)[None].astype("f4"),
    "last.npy": lambda d: np.where(d, d, 65535)[..., None].astype("i4"),
}


@pytest.mark.parametrize("name", DEPTH_FORMATS)
def test_depth_formats(tmp_path, name):
    depth = frames()[0].depth
    write(tmp_path / "depth" / name, DEPTH_FORMATS[name](depth))
    recording = voxweld.Recording(tmp_path, intrinsics=INTRINSICS)
    (frame,) = recording
    np.testing.assert_allclose(
        np.nan_to_num(frame.depth) / recording.depth_scale, depth / 1000, 1e-6
    )
    assert any("--depth-scale" in note for note in info(tmp_path)["assumptions"])


def test_raw_disparity_is_recognised_or_declared(tmp_path):
    depth = frames()[0].depth
    with np.errstate(divide="ignore"):
        raw = np.where(depth, np.round((3.3309495161 - 1000 / depth) / 0.0030711016), 2047)
    write(tmp_path / "a/0.pgm", netpbm("P5", 65535, raw.astype("<u2").tobytes()))
    write(tmp_path / "b/0.png", np.where(depth, raw, 0).astype("u2"))
    for name, declared in (("a", False), ("b", True)):
        (frame,) = voxweld.Recording(
            tmp_path / name, intrinsics=INTRINSICS, kinect_disparity=declared
        )
        np.testing.assert_allclose(frame.depth, depth, rtol=0.008)


def test_colour_may_be_grey_or_have_alpha_or_be_floats(tmp_path):
    color = frames()[0].color
    grey = color[..., 1]
    write_frames(tmp_path, "depth/{}.png", numbers=range(5))
    write(tmp_path / "rgb/0.png", np.dstack([color, grey]))
    write(tmp_path / "rgb/1.npy", np.moveaxis(color / 255, 2, 0))
    write(
        tmp_path / "rgb/2.ppm", netpbm("P6", 1020, (color.astype(int) * 4).astype(">u2").tobytes())
    )
    write(tmp_path / "rgb/3.png", grey)
    write(tmp_path / "rgb/4.pgm", grey)
    for frame in voxweld.Recording(tmp_path, intrinsics=INTRINSICS):
        np.testing.assert_array_equal(
            frame.color, color if frame.number < 3 else np.dstack([grey] * 3)
        )


@pytest.mark.parametrize(
    "content, cause",
    [
        (np.zeros((20, 20), "u1"), "8-bit"),
        (np.zeros((20, 20, 3), "f4"), "in colour"),
        (np.zeros((9, 20, 20), "f4"), "one image"),
        (b"P5 16385 1 65535\n", "16384"),
        (b"P5 16384 16384 65535\n", "too small"),
        (b"P2 2 2 65535\n1 2 x 4", "damaged"),
    ],
)
def test_what_is_no_depth_is_named(tmp_path, content, cause):
    path = write(tmp_path / "depth" / ("0.pgm" if isinstance(content, bytes) else "0.npy"), content)
    with pytest.raises(voxweld.Error, match=f"{path}.*{cause}"):
        voxweld.Recording(tmp_path)


def test_a_text_file_past_the_limit_is_refused(tmp_path):
    with open(tmp_path / "poses.txt", "wb") as file:
        file.truncate(256 << 20)
    with pytest.raises(voxweld.Error, match="under 256 MiB"):
        voxweld.Trajectory.read(tmp_path / "poses.txt")


TUM = [tum_row(i / 30, pose) for i, pose in enumerate(POSES)]
POSE_FILES = {
    "poses.txt": rows(pose.ravel() for pose in POSES),
    "kitti.txt": rows(pose[:3].ravel() for pose in POSES),
    "pose.txt": "\n".join(rows(pose) for pose in POSES),
    "camera_poses.csv": "\ufeff" + rows((pose.ravel() for pose in POSES), ";").replace(".", ","),
    "traj.txt": rows([i / 30, *pose.ravel()] for i, pose in enumerate(POSES)),
    "groundtruth.txt": rows(TUM),
    "odometry.csv": "qw,qx,qy,qz,x,y,z\r\n" + rows(np.array(TUM)[:, [7, 4, 5, 6, 1, 2, 3]], ","),
    "poses/00.txt": rows(pose[:3].ravel() for pose in POSES),
    "poses_pandas.csv": f",{','.join(map(str, range(16)))}\n"
    + rows(([i, *pose.ravel()] for i, pose in enumerate(POSES)), ","),
    "gt.txt": "#timestamp, p_x [m], p_y [m], p_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []\n"
    + rows(np.array(TUM)[:, [0, 1, 2, 3, 7, 4, 5, 6]], ","),
    "poses.npy": np.asfortranarray(POSES),
    "my_trajectory.npy": np.array(POSES)[:, :3],
}


@pytest.mark.parametrize("name", POSE_FILES)
def test_lines_of_poses_match_the_frames_in_their_natural_order(tmp_path, name):
    write_frames(tmp_path, "depth/{}.png", numbers=[1, 2, *range(10, 110, 10)])
    write(tmp_path / name, POSE_FILES[name])
    assert_reads(tmp_path, color=False, intrinsics=INTRINSICS)


def test_poses_that_are_more_or_fewer_than_the_frames(tmp_path):
    write_frames(tmp_path / "picked", "depth/{}.png", numbers=[0, 5, 10])
    path = write(tmp_path / "all.txt", POSE_FILES["poses.txt"])
    picked = voxweld.Recording(tmp_path / "picked", intrinsics=INTRINSICS, poses=path)
    np.testing.assert_allclose([frame.pose for frame in picked], POSES[::5], atol=1e-9)
    assert "12 poses for 3 frames" in info(tmp_path / "picked", "--poses", path)["warnings"][0]

    write(path, rows(TUM))
    with pytest.raises(voxweld.Error, match="have times, and the 3 frames only numbers"):
        voxweld.Recording(tmp_path / "picked", intrinsics=INTRINSICS, poses=path)
    write(path, log_text(POSES)[:-30])
    with pytest.raises(voxweld.Error, match="all.txt, line 59: the file ends"):
        voxweld.Recording(tmp_path / "picked", intrinsics=INTRINSICS, poses=path)


ROS = """image_width: 320
image_height: 240
camera_matrix:
  rows: 3
  cols: 3
  data: [262.5, 0, 159.5,
         0, 262.5, 119.5, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0, 0, 0, 0, 0]
rectification_matrix:
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
"""
CALIBRATIONS = {
    "K.npy": K,
    "cam_K.txt": "131.25 131.25 79.5 59.5",
    "intrinsics.csv": "width,height,fx,cx,fy,cy\n160,120,131.25,79.5,131.25,59.5",
    "calibration.csv": "fx,fy,cx,cy,note\n131.25,131.25,79.5,59.5,checked",
    "K.csv": ",0,1,2\n0,131.25,0.02,79.5\n1,0,131.25,59.5\n2,0,0,1",
    "cameras.txt": "# COLMAP\n1 PINHOLE 320 240 262.5 262.5 159.5 119.5",
    "intrinsics.yaml": "depth:\n  intrinsics:\n  - 131.25\n  - 131.25\n  - 79.5\n  - 59.5\n"
    "color:\n  intrinsics: [150,150,82,61]\nboard:\n  width: 90\n  height: 60",
    "calib.txt": "Color intrinsics:\nfx 150 fy 150 cx 82 cy 61\n# depth\n"
    "fx 131.25 fy 131.25 cx 79.5 cy 59.5",
    "cam.txt": str({"K": K}),
    "config.json": {
        "cameras": [{"name": "color", "K": [150, 150, 82, 61]}, {"name": "depth", "K": INTRINSICS}],
        "extrinsics": {"matrix": np.eye(4).tolist()},
    },
    "K.txt": f"# camera matrix K\n{rows(K)}",
    "camera.txt": f"The calibration matrix 2024\n{rows(K)}",
    "calibration.txt": "# fx cx fy cy\n131.25 79.5 131.25 59.5",
    "calib.ini": "[camera]\nfx=131.25\nfy = 131.25\ncx: 79.5 # pixels\ncy 59.5",
    "camera.yaml": "%YAML:1.0\nCamera.fx: 131.25\nCamera.fy: 131.25\n"
    "Camera.cx: 79.5\nCamera.cy: 59.5",
    "camera_info.yaml": ROS,
    "info.txt": "m_calibrationColorIntrinsic = 9 0 9 0 9 9 0 0 1\n"
    f"m_calibrationDepthIntrinsic = {rows([K.ravel()])}",
    "intrinsic.json": {"fx": 131.25, "fy": "131.25", "ppx": 79.5, "ppy": 59.5, "coeffs": [0] * 5},
    "camera.json": {
        "color": {"K": (2 * K - np.diag([0, 0, 1])).tolist()},
        "depth": {"K": K.tolist()},
    },
}


@pytest.mark.parametrize("name", CALIBRATIONS)
def test_calibration_files(tmp_path, name):
    write_frames(tmp_path, "depth/{}.png", numbers=[0])
    write(tmp_path / name, CALIBRATIONS[name])
    np.testing.assert_allclose(lens_of(voxweld.Recording(tmp_path).camera), INTRINSICS)


@pytest.mark.parametrize(
    "content, cause",
    [
        ('{"fx": 1,\n}', "line 2: it is not valid JSON"),
        ("left K 500 500 80 60\nright K 510 510 80 60", "several cameras"),
        ('{"focal": 500}', "names neither"),
        ("fx,fy,cx\n500,500,320", "names neither"),
        (
            ROS.replace("plumb_bob", "equidistant").replace("[0, 0, 0, 0, 0]", "[.1, 0, 0, 0]"),
            "fisheye",
        ),
    ],
)
def test_a_calibration_that_cannot_be_used_is_named(tmp_path, content, cause):
    write_frames(tmp_path, "depth/{}.png", numbers=[0])
    write(tmp_path / "intrinsics.txt", content)
    with pytest.raises(voxweld.Error, match=f"intrinsics.txt.*{cause}"):
        voxweld.Recording(tmp_path)
    assert voxweld.Recording(tmp_path, intrinsics=INTRINSICS).camera.fx == 131.25


@pytest.mark.parametrize("written, scale", [(4000, 4000), (0.00025, 4000), (0.1, 10000), (1, 1000)])
def test_a_depth_scale_in_each_tools_unit(tmp_path, written, scale):
    write_frames(tmp_path, "depth/{}.png", numbers=[0])
    write(tmp_path / "intrinsic.json", {**OPEN3D, "depth_scale": written})
    assert voxweld.Recording(tmp_path).depth_scale == scale


def test_distortion_is_taken_out_of_depth_and_colour(tmp_path):
    k1, k2, p1, p2, k3, k4 = terms = (0.2, -0.1, 0.01, -0.005, 0.03, 0.05)
    rows_, columns = np.mgrid[:HEIGHT, :WIDTH]
    seen_x, seen_y = (columns - 79.5) / 131.25, (rows_ - 59.5) / 131.25
    x, y = seen_x, seen_y
    for _ in range(50):  # the ray that the lens puts on each pixel
        r2 = x * x + y * y
        radial = (1 + k1 * r2 + k2 * r2**2 + k3 * r2**3) / (1 + k4 * r2)
        x, y = (
            (seen_x - 2 * p1 * x * y - p2 * (r2 + 2 * x * x)) / radial,
            (seen_y - 2 * p2 * x * y - p1 * (r2 + 2 * y * y)) / radial,
        )

    def plane(x, y):
        return 1 / (1 + 0.5 * x + 0.3 * y)

    def paint(x, y):
        return np.dstack([128 + 190 * x, 128 + 250 * y, 0 * x]).round().astype("u1")

    write(tmp_path / "depth/0.npy", plane(x, y))
    write(tmp_path / "rgb/0.png", paint(x, y))
    write(tmp_path / "intrinsics.txt", rows([[*INTRINSICS, *terms, 0, 0]]))
    flags = voxweld.Recording(tmp_path, intrinsics=INTRINSICS, distortion=[*terms, 0, 0])
    for (frame,) in (voxweld.Recording(tmp_path), flags):
        valid = frame.depth > 0
        assert 0.8 < valid.mean() < 0.97
        assert np.abs(frame.depth / plane(seen_x, seen_y) - 1)[valid].max() < 0.006
        assert np.abs(frame.color.astype(int) - paint(seen_x, seen_y))[valid].max() <= 2
    assert np.abs(plane(x, y) / plane(seen_x, seen_y) - 1).max() > 0.03


def test_intrinsics_and_poses_may_come_through_a_pipe(tmp_path):
    write_frames(tmp_path, "depth/{}.png", "rgb/{}.png")
    fuse(tmp_path, tmp_path / "out", "--intrinsics=/dev/stdin", input=rows(K).encode())
    fuse(tmp_path, tmp_path / "out", LENS, "--poses=/dev/stdin", input=rows(TUM).encode())


def test_info_says_what_is_missing_and_what_is_assumed(tmp_path):
    write_frames(tmp_path, "depth/{}.png", "rgb/{}.jpg")
    text = run("info", tmp_path).stdout
    for part in (
        "frames   12",
        "160x120 at 1000",
        "intrinsics unknown",
        "millimetres",
        "poses    none",
    ):
        assert part in text
    assert "--intrinsics" in fuse(tmp_path, tmp_path / "out", status=1).stderr


@pytest.mark.parametrize(
    "name, layout, count, focal, scale",
    [
        ("3dmatch_sun3d", "7-Scenes", 3, 570.342205, 1000),
        ("icl_nuim_tum_layout", "TUM", 3, -480, 5000),
        ("redwood_log", "Redwood", 5, 525, 1000),
        ("replica", "Replica", 2, 600, 6553.5),
    ],
)
def test_real_samples_track_as_their_poses_say(data, tmp_path, name, layout, count, focal, scale):
    folder = data / "rgbd/layouts" / name
    found = info(folder)
    assert (found["layout"], found["frames"], found["warnings"]) == (layout, count, [])
    assert (found["depth_camera"]["fy"], found["depth_scale"]) == (focal, scale)
    run("fuse", folder, "-o", tmp_path, "--max-depth=5", "--voxel=0.02")
    assert report(tmp_path)["frames_lost"] == 0 and report(tmp_path)["ate_m"] < 0.01
