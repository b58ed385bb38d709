"""Volumes beyond their meshes: queries, sparse tensors, fits, pickles and merging."""

import copy
import pickle

import numpy as np
import pytest

import voxweld
from support import assert_close, host
from voxweld import Volume, Window

ROOM = voxweld.Simulation(12, width=160, height=120, loop_frames=200, noise=0)


def fused(frames, device="cpu"):
    fusion = voxweld.Fusion(
        ROOM.camera, ROOM.camera, depth_scale=ROOM.depth_scale, voxel_size=0.03, device=device
    )
    for frame in map(ROOM.__getitem__, frames):
        fusion.push(frame.depth, frame.color, frame.pose)
    return fusion.volume


@pytest.fixture
def volume(device):
    return fused(range(12), device)


def in_framework(name, array, device):
    module = pytest.importorskip(name)
    if name == "torch":
        return module.as_tensor(array, device=device)
    if name == "jax":
        return module.device_put(array, module.local_devices(backend=device)[0])
    return array


@pytest.mark.parametrize("name", ["numpy", "torch", "jax"])
def test_a_query_gives_the_callers_arrays(volume, device, name):
    mesh = volume.mesh()
    points = in_framework(name, mesh.vertices + 0.01 * mesh.normals, device)
    field = volume.query(points)
    assert all(type(values) is type(points) for values in field)
    assert np.nanmedian(host(field.distance)) == pytest.approx(0.01, abs=0.002)
    assert np.median((host(field.gradient) * mesh.normals).sum(1)) == pytest.approx(1, abs=0.2)
    assert 3 <= np.median(host(field.weight)) <= 12
    assert np.median(np.abs(255 * host(field.color) - mesh.colors)) < 3


def test_a_query_takes_lists_integers_and_nothing(volume):
    assert np.isnan(volume.query([[100, 0, 0]]).distance).all()
    assert volume.query(np.empty((0, 3))).gradient.shape == (0, 3)
    for points in ([1, 2, 3], [[1, 2]]):
        with pytest.raises(voxweld.ArgumentError, match=r"\[N, 3\]"):
            volume.query(points)


@pytest.mark.parametrize("name", ["numpy", "torch", "jax"])
def test_results_for_voxels_come_back_to_the_mesh(volume, device, name):
    like = in_framework(name, np.zeros(1, "f4"), device)
    x, mesh = volume.to_sparse(0.1, like=like), volume.mesh()
    assert type(x.features) is type(like) and x.shape[1] == 8
    sites = host(x.coordinates)[:, 1:]
    assert len(sites) == len(np.unique(np.floor(mesh.vertices.astype("f8") / 0.1), axis=0))
    corners = x.replace(in_framework(name, sites.astype("f4"), device)).pool("max", Window(2, 2))
    assert (host(corners.at_points(x)) // 2 == mesh.vertices.astype("f8") / 0.1 // 2).all()
    painted = mesh.painted(x.at_points(x)[:, 5:])
    assert np.median(np.abs(painted.colors.astype(int) - mesh.colors)) < 8


def test_labels_get_the_viewers_colours():
    mesh = voxweld.Mesh(np.zeros((4, 3), "f4"), np.zeros((0, 3), "i4"))
    first, second, again, unknown = mesh.painted([2, 7, 2, -1]).colors
    assert (first == again).all() and np.abs(first.astype(int) - second).max() > 40
    assert len(set(unknown)) == 1
    assert mesh.painted(np.full((4, 3), 0.5)).colors.tolist() == [[128] * 3] * 4
    assert mesh.painted(np.full((4, 3), 100.0)).colors.tolist() == [[100] * 3] * 4
    for values in ([1, 2], np.ones(4), np.full((4, 3), 256)):
        with pytest.raises(voxweld.ArgumentError):
            mesh.painted(values)


def test_a_mesh_that_was_bent_is_laid_back_on_its_volume(volume):
    mesh = volume.mesh()
    along = mesh.vertices - mesh.vertices.mean(0)
    bent = mesh.vertices + 0.08 * np.sin(1.5 * np.roll(along, 1, axis=1))
    moved = voxweld.register_mesh(bent, volume).move_points(bent)
    assert ROOM.distance(bent[::20]).mean() > 0.02
    assert ROOM.distance(moved[::20]).mean() < ROOM.distance(mesh.vertices[::20]).mean() + 0.002
    with pytest.raises(voxweld.ArgumentError, match="must be a Volume"):
        voxweld.register_mesh(mesh, mesh)


def test_a_volume_pickles_and_can_then_be_continued(volume, tmp_path):
    for twin in (pickle.loads(pickle.dumps(volume)), copy.deepcopy(volume)):
        assert_close(twin.mesh().vertices, volume.mesh().vertices, 1e-6)
    twin.write(tmp_path / "twin")
    options = {"depth_scale": ROOM.depth_scale, "continue_from": tmp_path / "twin"}
    fusion = voxweld.Fusion(ROOM.camera, ROOM.camera, **options)
    assert fusion.push(ROOM[10].depth, ROOM[10].color)
    assert np.abs(fusion.pose - ROOM[10].pose).max() < 0.02


def test_merging_adds_the_weights_of_any_number(volume, device):
    points = volume.mesh().vertices
    merged = fused(range(5), device).merge(fused(range(5, 12)))
    assert merged.device == volume.device
    assert np.nanmean(np.abs(merged.query(points).distance)) < 1e-3
    assert np.median(merged.query(points).weight) == np.median(volume.query(points).weight)
    one = fused([0])
    assert (Volume.merge(*[one] * 70).query(points).weight == 70 * one.query(points).weight).all()
    with pytest.raises(voxweld.ArgumentError, match="must be a Volume, not a list"):
        one.merge([one])


def test_a_recording_can_be_sliced(tmp_path):
    ROOM.write(tmp_path)
    part = voxweld.Recording(tmp_path, frames=slice(-10, None, 2))[1:][:-1:2]
    assert len(part) == 2
    assert [frame.number for frame in pickle.loads(pickle.dumps(part))] == [4, 8]
    with pytest.raises(voxweld.ArgumentError, match="some of the 2 frames"):
        part[2:]


def test_a_truncation_that_is_typed_equals_the_default():
    parts = [voxweld.Fusion(ROOM.camera, voxel_size=0.07, truncation=t) for t in (None, 0.35)]
    assert parts[0].volume.merge(parts[1].volume).truncation == 0.35


def test_a_cloud_needs_no_triangles_and_may_have_float_colours(tmp_path):
    voxweld.Mesh(np.eye(3), colors=np.eye(3)).write(tmp_path / "cloud.ply")
    assert (voxweld.Mesh.read(tmp_path / "cloud.ply").colors == 255 * np.eye(3)).all()


def test_poses_that_were_given_are_used(tmp_path):
    ROOM.write(tmp_path)
    recording = voxweld.Recording(tmp_path, poses=tmp_path / "groundtruth.txt")
    assert_close(voxweld.fuse(recording, voxel_size=0.05).trajectory.poses[0], ROOM[0].pose, 1e-4)
    tracked = voxweld.fuse(recording, voxel_size=0.05, use_poses=False)
    assert (tracked.trajectory.poses[0] == np.eye(4)).all()


def test_wrong_units_are_warned_of(caplog):
    voxweld.fuse(ROOM, voxel_size=10, use_poses=True)
    voxweld.Fusion(ROOM.camera, keyframe_memory=256)
    assert "voxel_size is 10 m" in caplog.text and "keyframe_memory is 256 bytes" in caplog.text


@pytest.mark.parametrize(
    "mistake, message",
    [
        (lambda v: voxweld.Deformation("warp.vwarp"), "read()"),
        (lambda v: v.to_sparse(like="torch"), "must be an array"),
        (lambda v: v.to_sparse((0.1, 0.1, 0.2)), "voxel_size is [3]"),
        (lambda v: v.to_sparse().at_points(np.eye(3)), "must be a SparseTensor"),
        (lambda v: voxweld.view("mesh.ply"), "Mesh.read()"),
        (lambda v: voxweld.register("a.jpg", "b.jpg"), "must be read first"),
        (lambda v: voxweld.register(*np.ones((2, 9, 9)), {"seed": 1}), "must be a FitOptions"),
        (lambda v: voxweld.register(*np.ones((2, 3, 9, 9))), "channels first"),
        (lambda v: voxweld.Recording(".", frames=5), "must be a slice"),
        (lambda v: pickle.dumps(voxweld.Fusion(ROOM.camera)), "its volume can"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((voxweld.ArgumentError, TypeError)) as raised:
        mistake(fused([0]))
    assert message in str(raised.value)
