"""What users have stored with a release still opens, and gives what it gave.

Running this file stores the present version's files beside the others.
"""

import pickle

import numpy as np
import pytest

import voxweld
from support import ROOT, assert_close, cloud

try:
    import torch
except ImportError:
    torch = None

RELEASED = ROOT / "tests/released"
each_release = pytest.mark.parametrize(
    "folder", sorted(RELEASED.glob("*.*.*")), ids=lambda folder: folder.name
)
POINTS = [[3, 4], [7.5, 0.5]]


def store_files(folder):
    """The checkpoint is of a fusion that continues the volume, so that it has every part."""
    room = voxweld.Simulation(6, width=96, height=72, noise=0)
    options = {"depth_scale": room.depth_scale, "voxel_size": 0.08, "device": "cpu"}
    first = voxweld.Fusion(room.camera, room.color_camera, **options)
    for frame in map(room.__getitem__, range(3)):
        first.push(frame.depth, frame.color, frame.pose)
    first.volume.write(folder / "volume.vwvol")
    second = voxweld.Fusion(
        room.camera, room.color_camera, continue_from=folder / "volume.vwvol", **options
    )
    for frame in map(room.__getitem__, (3, 4)):
        second.push(frame.depth, frame.color, frame.pose)
    second.checkpoint(folder / "checkpoint.vwvol", "a note")

    deformation = voxweld.Deformation.random((9, 9), boxes=2, seed=0)
    deformation.write(folder / "warp.vwarp")
    objects = (first.volume, deformation, room, room.camera, second.trajectory)
    (folder / "objects.pickle").write_bytes(pickle.dumps(objects))
    np.savez_compressed(
        folder / "expected.npz",
        vertices=first.mesh().vertices,
        colors=first.mesh().colors,
        poses=second.trajectory.poses,
        moved=deformation.move_points(POINTS),
        **{f"next_{name}": getattr(room[5], name) for name in ("depth", "color", "pose")},
    )


def assert_is_the_volume(volume, expected):
    assert_close(volume.mesh().vertices, expected["vertices"], 1e-5)
    assert_close(volume.mesh().colors.astype(int), expected["colors"], 0.01)


def skip_under_numpy_1():
    if int(np.__version__.partition(".")[0]) < 2:
        pytest.skip("NumPy 1 cannot read NumPy 2's pickles")


@each_release
def test_a_volume_and_a_warp(folder, device):
    expected = np.load(folder / "expected.npz")
    assert_is_the_volume(voxweld.Volume.read(folder / "volume.vwvol", device=device), expected)
    warp = voxweld.Deformation.read(folder / "warp.vwarp")
    assert_close(warp.move_points(POINTS), expected["moved"], 1e-6)


@each_release
def test_a_checkpoint_tracks_on(folder, device):
    expected = np.load(folder / "expected.npz")
    fusion = voxweld.Fusion.resume(folder / "checkpoint.vwvol", device=device)
    assert fusion.notes == "a note"
    assert_close(fusion.trajectory.poses, expected["poses"], 1e-12)
    assert fusion.push(expected["next_depth"], expected["next_color"])
    assert_close(fusion.pose, expected["next_pose"], 0.02)


@each_release
def test_pickles(folder):
    skip_under_numpy_1()
    expected = np.load(folder / "expected.npz")
    volume, warp, room, camera, path = pickle.loads((folder / "objects.pickle").read_bytes())
    assert_is_the_volume(volume, expected)
    assert_close(warp.move_points(POINTS), expected["moved"], 1e-6)
    assert_close(room[5].pose, expected["next_pose"], 1e-9)
    assert camera == room.camera
    assert_close(path.poses, expected["poses"], 0)


def test_the_present_version_of_each_format_is_stored(tmp_path):
    store_files(tmp_path)
    for name, heading in (("volume.vwvol", 12), ("checkpoint.vwvol", 12), ("warp.vwarp", 16)):
        stored = {path.read_bytes()[:heading] for path in RELEASED.glob(f"*/{name}")}
        assert (tmp_path / name).read_bytes()[:heading] in stored


def made():
    from voxweld import nn
    from voxweld.compat import MinkowskiEngine as ME
    from voxweld.compat import difw, libcpab

    points = torch.tensor(cloud(0, 30))
    own = [nn.Convolution(4, 2, bias=True), nn.SyncBatchNorm(2), nn.Pointwise(torch.nn.Tanh())]
    own += [nn.Pooling("max", 2, 2), nn.ChannelwiseConvolution(2), nn.InstanceNorm(2)]
    theirs = [ME.MinkowskiConvolution(4, 2, 3, dimension=3), ME.MinkowskiBatchNorm(2)]
    theirs += [ME.MinkowskiAvgPooling(2, 2, dimension=3), ME.MinkowskiGlobalMaxPooling()]
    warp = nn.WarpLayer(voxweld.WarpSpace([2, 2], basis="orthonormal"), 1)
    torch.nn.init.normal_(warp.theta)
    return {
        "own": (torch.nn.Sequential(*own), voxweld.SparseTensor(points.float(), points)),
        "theirs": (torch.nn.Sequential(*theirs), ME.SparseTensor(points.float(), points)),
        "warp": (warp, torch.rand(1, 1, 4, 4)),
        "libcpab": libcpab.Cpab([3]),
        "difw": difw.Cpab(3, basis="svd"),
    }


def results(objects):
    layers = [layer(x) for layer, x in (objects[name] for name in ("own", "theirs", "warp"))]
    theta, grid = np.array([[0.5, -1]]), np.array([[0.2, 0.7]])
    return [
        *(getattr(y, "features", y).detach() for y in layers),
        *(torch.tensor(objects[name].transform_grid(grid, theta)) for name in ("libcpab", "difw")),
    ]


@each_release
@pytest.mark.skipif(not torch, reason="needs PyTorch")
def test_layers(folder):
    skip_under_numpy_1()
    objects, expected = torch.load(folder / "layers.pt", weights_only=False)
    for result, value in zip(results(objects), expected, strict=True):
        assert_close(result, value, 1e-5)


if __name__ == "__main__":
    release = RELEASED / voxweld.__version__
    release.mkdir()
    store_files(release)
    layers = made()
    torch.save((layers, results(layers)), release / "layers.pt")
