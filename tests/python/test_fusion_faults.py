"""What goes wrong for users of other fusion programs, through the command where it can be."""

import re

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import voxweld
from recordings import (
    HEIGHT,
    INTRINSICS,
    LENS,
    WIDTH,
    frames,
    fuse,
    report,
    results,
    rows,
    write,
)

POSES = np.array([frame.pose for frame in frames()])
OPENGL = np.diag([1, -1, -1, 1])


def recording(folder, depth=lambda frame: frame.depth, poses=POSES, ending="npy"):
    for frame in frames():
        write(folder / f"depth/{frame.number}.{ending}", depth(frame))
    write(folder / "poses.txt", rows(pose.ravel() for pose in poses))
    return folder


def mesh_in(output):
    return voxweld.Mesh.read(output / "mesh.ply")


def surface_error(output):
    return np.median(voxweld.Simulation(1).distance(mesh_in(output).vertices[::10]))


@pytest.mark.parametrize(
    "depth, median, scale",
    [
        (lambda frame: frame.depth * 5, "1[01]", 5000),
        (lambda frame: frame.depth.astype("f4"), r"2\.\d+e\+03", 1000),
    ],
)
def test_depth_in_another_unit_is_an_error_with_the_median(tmp_path, depth, median, scale):
    message = fuse(recording(tmp_path, depth), tmp_path / "out", LENS, status=1).stderr
    assert re.search(f"the median depth is {median}.*--depth-scale", message)
    assert not list((tmp_path / "out").iterdir())
    fuse(tmp_path, tmp_path / "out", LENS, f"--depth-scale={scale}")
    assert report(tmp_path / "out")["ate_m"] < 0.01


def test_a_scrap_within_range_does_not_hide_a_wrong_unit(tmp_path):
    def depth(frame):
        return np.where(np.arange(WIDTH) < 10, 2000, frame.depth * 5).astype("u2")

    assert "hardly any" in fuse(recording(tmp_path, depth), tmp_path, LENS, status=1).stderr
    fuse(tmp_path, tmp_path, LENS, "--max-depth=3")


def test_every_mark_of_a_missing_depth_is_missing(tmp_path):
    meshes = set()
    for mark in (0, 65535, np.nan, np.inf, -np.inf):
        folder = recording(
            tmp_path, lambda f, mark=mark: np.where(f.depth, f.depth.astype("f4"), mark)
        )
        fuse(
            folder, tmp_path / "out", LENS, "--depth-scale=1000", "--max-depth=70", "--poses=given"
        )
        meshes.add(results(tmp_path / "out")[0])
    assert len(meshes) == 1


def test_an_infinite_pose_is_skipped_and_a_skewed_one_repaired(tmp_path):
    poses = POSES.copy()
    poses[3], poses[5, :3, :3] = np.inf, poses[5, :3, :3] * 1.002
    message = fuse(recording(tmp_path, poses=poses), tmp_path, LENS, "--poses=given").stderr
    assert "skipped 1 of 12 frames" in message and report(tmp_path)["frames_without_pose"] == 1
    written = voxweld.Trajectory.read(tmp_path / "trajectory.txt").poses
    np.testing.assert_allclose(written, np.delete(POSES, 3, 0), atol=1e-8)


@pytest.mark.parametrize(
    "poses, flags",
    [
        (np.linalg.inv(POSES), ["--world-to-camera"]),
        (POSES @ OPENGL, ["--opengl-axes"]),
        (np.linalg.inv(POSES @ OPENGL), ["--world-to-camera", "--opengl-axes"]),
    ],
)
def test_another_convention_is_noticed_and_has_a_flag(tmp_path, poses, flags):
    arguments = recording(tmp_path, poses=poses), tmp_path / "out", LENS, "--poses=given"
    assert f"give {' and '.join(flags)}" in fuse(*arguments).stderr
    assert "disagree" not in fuse(*arguments, *flags).stderr
    assert surface_error(tmp_path / "out") < 0.01


def test_poses_in_millimetres_are_noticed(tmp_path):
    poses = POSES.copy()
    poses[:, :3, 3] *= 1000
    assert not voxweld.Recording(
        recording(tmp_path, poses=poses), intrinsics=INTRINSICS
    ).check_poses()


def test_a_negative_fy_gives_outward_normals(tmp_path):
    def outward_shares(depth, fy):
        lens = f"--intrinsics=131.25,{fy},79.5,59.5"
        fuse(recording(tmp_path, depth), tmp_path / "out", lens, "--first-pose=given")
        assert surface_error(tmp_path / "out") < 0.01
        mesh = mesh_in(tmp_path / "out")
        a, b, c = np.moveaxis(mesh.vertices[mesh.triangles], 1, 0)
        normals = mesh.normals[mesh.triangles[:, 0]], np.cross(b - a, c - a)
        return [(((POSES[6, :3, 3] - a) * each).sum(1) > 0).mean() for each in normals]

    usual = outward_shares(lambda frame: frame.depth, 131.25)
    assert min(usual) > 0.5
    flipped = outward_shares(lambda frame: frame.depth[::-1], -131.25)
    np.testing.assert_allclose(flipped, usual, atol=0.01)


def test_colour_of_another_size_or_lens_or_none(tmp_path):
    def colors_with(change, *flags):
        for frame in frames():
            write(tmp_path / f"rgb/{frame.number}.png", np.ascontiguousarray(change(frame.color)))
        fuse(recording(tmp_path), tmp_path / "out", LENS, "--poses=given", *flags)
        return mesh_in(tmp_path / "out").colors

    same = colors_with(lambda color: color).astype(int)
    assert np.abs(colors_with(lambda color: color.repeat(2, 0).repeat(2, 1)) - same).mean() < 0.1
    wider = colors_with(
        lambda color: np.pad(color, [(9, 0), (0, 20), (0, 0)], "edge"),
        "--color-intrinsics=131.25,131.25,79.5,68.5",
    )
    assert np.abs(wider - same).mean() < 0.1
    assert colors_with(lambda color: color, "--no-color") is None


def test_a_flat_wall_holds_still_and_an_empty_frame_is_lost(tmp_path):
    wall = np.full((HEIGHT, WIDTH), 1500, "u2")
    fuse(recording(tmp_path, lambda frame: wall * (frame.number != 4)), tmp_path, LENS)
    assert report(tmp_path)["frames_lost"] == 1
    np.testing.assert_allclose(np.loadtxt(tmp_path / "trajectory.txt")[:, 1:7], 0, atol=1e-3)
    np.testing.assert_allclose(mesh_in(tmp_path).vertices[:, 2], 1.5, atol=0.01)


def test_the_volume_grows_or_says_that_it_cannot(tmp_path):
    poses = POSES.copy()
    poses[:, 0, 3] += 10 * np.arange(len(poses))
    flags = [LENS, "--poses=given", "--voxel=0.01", "--min-weight=1"]
    fuse(recording(tmp_path, poses=poses), tmp_path / "all", *flags)
    assert report(tmp_path / "all")["volume_blocks"] > 16384  # its first capacity
    message = fuse(tmp_path, tmp_path / "some", *flags, "--max-memory=30", status=1).stderr
    assert "memory limit" in message and "writing what they gave" in message
    assert 0 < len(mesh_in(tmp_path / "some").triangles) < report(tmp_path / "all")["triangles"]


def test_a_far_outlier_costs_next_to_nothing(tmp_path):
    def with_outlier(frame):
        depth = frame.depth.copy()
        depth[50, 50] = 60000
        return depth

    blocks = []
    for depth in (lambda frame: frame.depth, with_outlier):
        fuse(recording(tmp_path, depth), tmp_path / "out", LENS, "--max-depth=100", "--poses=given")
        blocks.append(report(tmp_path / "out")["volume_blocks"])
    assert blocks[1] < 2 * blocks[0]


def test_meshing_after_every_frame_keeps_memory_flat(device):
    camera = voxweld.Simulation(1, width=WIDTH, height=HEIGHT).camera
    fusion, frame, used = voxweld.Fusion(camera, voxel_size=0.04, device=device), frames()[0], []
    context = fusion.volume._resource.context
    for _ in range(20):
        fusion.push(frame.depth, pose=frame.pose)
        assert len(fusion.mesh().triangles) > 1000
        used.append(voxweld._api.vw_memory_get_stats(context.handle).contents.in_use)
    assert used[-1] == used[1]


def test_text_in_a_png_takes_no_memory(tmp_path):
    folder, text = recording(tmp_path / "in", ending="png"), PngImagePlugin.PngInfo()
    text.add_text("note", "a" * 7_000_000, zip=True)
    text.chunks *= 60
    Image.fromarray(frames()[0].depth).save(folder / "depth/0.png", pnginfo=text)
    fuse(folder, tmp_path / "out", LENS)
    assert report(tmp_path / "out")["peak_memory_mb"] < 400
