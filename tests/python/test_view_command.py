"""`voxweld view` and `voxweld fuse --record`, with no display."""

import json
import os

import numpy as np
import pytest

import voxweld
from pictures import GREEN, ball, cube, drawn, read_picture, run_command

POINTS = ball(5000).astype("f4")
COLORS = np.abs(POINTS)
LABELS = (POINTS[:, 2] * 3 + 3).astype("i4")
VOXELS = np.floor(POINTS * 8).astype("i4")


@pytest.fixture(autouse=True)
def in_a_folder_with_no_display(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


def screenshot(*arguments):
    run_command("view", *arguments, "--screenshot", "out.png", "--size", "160x120")
    return read_picture("out.png")


def expected(subject, **keywords):
    return voxweld.view(subject, window=False, size=(160, 120), **keywords)


@pytest.mark.parametrize(
    "array, keywords",
    [
        (POINTS, {}),
        (np.asfortranarray(POINTS).astype(">f8"), {}),
        (POINTS.T, {}),
        (np.c_[POINTS, COLORS[:, 0]], {"features": COLORS[:, 0]}),
        (np.c_[POINTS, COLORS], {"colors": COLORS}),
        (np.c_[POINTS, POINTS], {"normals": POINTS}),
        (np.c_[POINTS, POINTS].reshape(50, 100, 6), {"normals": POINTS}),
        (np.c_[POINTS, COLORS, POINTS], {"colors": COLORS, "normals": POINTS}),
        (np.c_[POINTS, POINTS, COLORS], {"colors": COLORS, "normals": POINTS}),
    ],
)
def test_an_arrays_columns_are_understood(array, keywords):
    np.save("cloud.npy", array)
    assert np.array_equal(screenshot("cloud.npy"), expected(POINTS, **keywords))


def test_half_precision_normals_are_not_taken_for_colours():
    points = POINTS.astype("f2")
    np.save("cloud.npy", np.c_[points, points])
    assert np.array_equal(screenshot("cloud.npy"), expected(points, normals=points))


def test_integers_are_voxels():
    np.save("voxels.npy", np.c_[0 * LABELS, VOXELS])
    np.save("labels.npy", LABELS)
    np.save("points.npy", POINTS)
    picture = screenshot("voxels.npy", "--labels", "labels.npy", "--voxel", 0.125)
    assert np.array_equal(picture, expected(VOXELS, labels=LABELS, voxel_size=0.125))
    assert np.array_equal(picture, screenshot("points.npy", "--labels=labels.npy", "--voxel=0.125"))


@pytest.mark.parametrize("more", [[], [LABELS]])
def test_both_kinds_of_sweep(more):
    np.column_stack([POINTS, COLORS[:, 0], *more]).astype("<f4").tofile("sweep.bin")
    (LABELS + (np.arange(5000) << 16)).astype("<u4").tofile("sweep.label")
    assert np.array_equal(screenshot("sweep.bin"), expected(POINTS, features=COLORS[:, 0]))
    labelled = screenshot("sweep.bin", "--labels", "sweep.label")
    assert np.array_equal(labelled, expected(POINTS, labels=LABELS))


def test_a_mesh_with_a_camera():
    cube().write("cube.ply")
    picture = screenshot("cube.ply", "--eye", "4,-5,3", "--up", "-z", "--mode", "normals")
    assert np.array_equal(picture, expected(cube(), eye=(4, -5, 3), up="-z", mode="normals"))


@pytest.mark.parametrize(
    "name", ["3dmatch_cloud_bin_0.ply", "kitti_000000.bin", "nuscenes_lidar_top.bin"]
)
def test_real_clouds_fill_the_picture(name, data):
    assert 0.04 < drawn(screenshot(data / "sparse/clouds" / name)).mean() < 0.8


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["absent.ply"], 1, "cannot open absent.ply"),
        (["cut.bin"], 1, "not rows of 4"),
        (["empty.bin"], 1, "is empty"),
        (["list.npy"], 1, "not a list of points"),
        (["cloud.xyz"], 1, "cannot tell what cloud.xyz is"),
        (["room.vwvol"], 1, "`voxweld mesh`"),
        (["cloud.npy", "--labels", "list.npy"], 1, "cloud.npy with list.npy: the labels are [7]"),
        (["cloud.npy", "--time", "0.5"], 2, "for a .vwarp"),
        (["cloud.npy", "--up", "w"], 2, "--up"),
        (["cloud.npy", "--size", "0x9"], 2, "--size"),
    ],
)
def test_refusals(arguments, status, message):
    np.save("cloud.npy", POINTS)
    np.save("list.npy", np.arange(7))
    POINTS.ravel()[:403].tofile("cut.bin")
    for name in ("empty.bin", "cloud.xyz", "room.vwvol"):
        open(name, "w").close()
    assert message in run_command("view", *arguments, "--screenshot", "out.png", status=status)
    assert not os.path.exists("out.png")


def test_a_recording_needs_no_display_and_changes_no_result():
    run_command("simulate", "room", "--frames", 3, "--size", "160x120")
    run_command("fuse", "room", "-o", "plain")
    assert "--record DIR" in run_command("fuse", "room", "-o", "seen", "--view", status=1)
    said = run_command("fuse", "room", "-o", "seen", "--view", "--record=frames", "--size=320x240")
    assert "going on without" in said and said.count("copying to OpenGL") <= 1
    assert sorted(os.listdir("frames")) == [f"frame-00000{i}.png" for i in range(3)]
    assert read_picture("frames/frame-000002.png").shape == (240, 320, 3)
    for name in ("mesh.ply", "trajectory.txt"):
        with open(f"plain/{name}", "rb") as plain, open(f"seen/{name}", "rb") as seen:
            assert plain.read() == seen.read()
    assert "--screenshot" in run_command("view", "seen", status=1)

    with open("seen/report.json") as report:
        camera = json.load(report)["settings"]["depth_camera"]
    mirrored = "{fx},-{fy},{cx},{cy}".format(**camera)
    run_command("fuse", "room", "-o", "mirrored", "--intrinsics", mirrored)
    upward = [
        (screenshot(name, "--mode=normals")[..., GREEN] > 200).mean()
        for name in ("seen", "mirrored")
    ]
    assert upward[0] > 0.02 and upward[1] == pytest.approx(upward[0], rel=0.3)


def test_all_else_works_without_opengl(tmp_path):
    for name in ("EGL.so.1", "GL.so.1", "GLX.so.0", "OpenGL.so.0", "GLdispatch.so.0", "glfw.so.3"):
        (tmp_path / f"lib{name}").touch()  # found first, and no library
    bare = {**os.environ, "LD_LIBRARY_PATH": f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    run_command("simulate", "room", "--frames", 2, "--size", "160x120", env=bare)
    for arguments in (["fuse", "room", "-o", "scan"], ["doctor"], ["devices"], ["view", "--help"]):
        run_command(*arguments, env=bare)
    for arguments in (
        ["view", "scan", "--screenshot=a.png"],
        ["fuse", "room", "-o", "b", "--view"],
    ):
        assert "install libegl1" in run_command(*arguments, status=1, env=bare)


def test_the_screenshots_folder_is_made():
    np.save("cloud.npy", POINTS)
    assert "wrote new/out.png" in run_command("view", "cloud.npy", "--screenshot", "new/out.png")
