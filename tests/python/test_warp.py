"""Warps, deformations and fits in NumPy."""

import pickle

import numpy as np
import pytest

import voxweld
from support import assert_close, flowed_on_a_line
from voxweld import Warp, WarpSpace


def test_a_line_flows_as_its_field_says():
    space = WarpSpace([5])
    theta = 0.3 * space.sample(2, seed=0)
    points = np.linspace(0, 1, 11)[:, None]
    warp = Warp(space, theta, time=0.7)
    for item, knots in enumerate(space.convert(theta, "theta", "vertices")[..., 0]):
        assert_close(warp(points)[item], flowed_on_a_line(knots, points, 0.7), 1e-7)
        assert_close(warp.velocity(space.vertices)[item, :, 0], knots, 1e-12)
        halfway = warp.trajectory(points, 2)[item, 0]
        assert_close(halfway, flowed_on_a_line(knots, points, 0.35), 1e-7)


@pytest.mark.parametrize("boxes", [[4], [2, 3], [2, 2, 2]])
def test_inverse_and_derivatives(boxes):
    space, n, step = WarpSpace(boxes, basis="orthonormal"), len(boxes), 1e-6
    theta = space.sample(2, seed=n)
    points = np.random.default_rng(n).uniform(0.1, 0.9, (7, n))
    warp = Warp(space, theta)
    assert_close(warp.inverse()(warp(points)), np.stack([points] * 2), 1e-10)
    slopes = [(warp(points + h) - warp(points - h)) / (2 * step) for h in step * np.eye(n)]
    assert_close(warp.jacobian(points), np.stack(slopes, -1), 1e-6)
    assert_close(warp.log_determinant(points), np.log(np.linalg.det(warp.jacobian(points))), 1e-9)
    ahead, behind = (Warp(space, theta + h)(points) for h in (step, -step))
    assert_close(warp.theta_jacobian(points).sum(-1), (ahead - behind) / (2 * step), 1e-6)


def test_resampling_a_ramp_gives_the_moved_points():
    space = WarpSpace([2, 2])
    warp = Warp(space, 0.1 * space.sample(3, seed=1))
    ramps = np.stack(np.meshgrid(np.linspace(0, 1, 6), np.linspace(0, 1, 9), indexing="ij"))
    points = ramps.reshape(2, -1).T
    expected = warp(points).swapaxes(1, 2)
    assert_close(warp.resample(ramps[None]).reshape(3, 2, -1), expected, 1e-12)
    assert_close(warp.resample(ramps[None], points=points), expected, 1e-12)
    labels = warp.resample((ramps[None] > 0.5) * np.int64(2**60 + 1), [4, 5], nearest=True)
    assert (labels.shape, set(labels.flat)) == ((3, 2, 4, 5), {0, 2**60 + 1})


def test_a_space_pickles_with_its_basis():
    turned = WarpSpace([3]).basis_matrix() @ [[0, 2], [1, 0]]
    space = pickle.loads(pickle.dumps(WarpSpace([3], basis=turned)))
    assert_close(space.basis_matrix(), turned, 1e-12)
    fine = WarpSpace([6])
    theta, points = space.sample(1, covariance=space.prior(), seed=0), [[0.3], [0.6]]
    assert_close(Warp(fine, space.refine(theta, fine))(points), Warp(space, theta)(points), 1e-10)
    with pytest.raises(voxweld.ArgumentError, match=r"must be \[6, any\]"):
        WarpSpace([3], basis=turned.T)


def picture():
    y, x = np.mgrid[:96, :128]
    blobs = np.random.default_rng(0).random((60, 2)) * [128, 96]
    return sum(np.exp(-((x - a) ** 2 + (y - b) ** 2) / 30) for a, b in blobs).astype(np.float32)


def test_registration_recovers_a_deformation(tmp_path, device):
    moving = picture()
    truth = voxweld.Deformation.random(moving.shape, seed=3, device=device)
    found = voxweld.register(truth.resample(moving), moving, device=device)
    points = np.random.default_rng(1).uniform(20, 76, (50, 2))
    before = np.abs(truth.move_points(points) - points).mean()
    assert np.abs(found.move_points(points) - truth.move_points(points)).mean() < 0.2 * before
    assert_close(found.move_points(found.move_points(points), inverse=True), points, 1e-9)
    found.write(tmp_path / "warp.vwarp")
    for twin in (
        voxweld.Deformation.read(tmp_path / "warp.vwarp"),
        pickle.loads(pickle.dumps(found)),
    ):
        assert_close(twin.move_points(points), found.move_points(points), 1e-9)


def test_an_images_last_axis_of_space_is_x():
    fixed = np.random.default_rng(0).uniform(0, 9, (20, 2))
    shift = voxweld.register_points(fixed, fixed + [2, 0], flow=False, device="cpu")
    assert_close(shift.affine, np.array([[1, 0, 2], [0, 1, 0]]), 1e-6)
    image = np.random.default_rng(0).integers(0, 255, (8, 10, 3), np.uint8)
    np.testing.assert_array_equal(shift.resample(image, nearest=True)[:, :-2], image[:, 2:])


def test_a_mesh_moves_with_its_vertices():
    vertices = np.random.default_rng(0).uniform(1, 6, (5, 3)).astype(np.float32)
    deformation = voxweld.Deformation.random((8, 8, 8), seed=1, device="cpu")
    mesh = deformation.move_mesh(voxweld.Mesh(vertices, np.array([[0, 1, 2]])))
    assert np.abs(mesh.vertices - vertices).max() > 0.01
    assert_close(mesh.vertices, deformation.move_points(vertices), 1e-6)


def test_series_are_aligned_and_classified():
    random = np.random.default_rng(0)

    def series(label):
        time = np.linspace(0, 1, random.integers(50, 70)) ** random.uniform(0.7, 1.4)
        return np.sin(np.pi * time * (2 if label == "slow" else 4))

    labels = ["slow", 7] * 6
    alignment = voxweld.align(map(series, labels), labels, device="cpu")
    assert list(alignment.averages) == ["slow", 7]
    assert alignment.distance_after < 0.3 * alignment.distance_before
    assert all((np.diff(path) > 0).all() for path in alignment.paths)
    assert alignment.classify([series(7), series("slow")]).labels == [7, "slow"]


def test_a_progress_callback_can_stop_a_fit_but_not_start_one():
    image = picture()
    with pytest.raises(ZeroDivisionError):
        voxweld.register(image, image, device="cpu", progress=lambda done, total: 1 / 0)
    with pytest.raises(voxweld.Error, match="progress callback"):
        voxweld.register(
            image,
            image,
            device="cpu",
            progress=lambda *_: voxweld.register(image, image, device="cpu"),
        )
    held = []
    voxweld.register(image, image, progress=lambda *_: held.append(voxweld.memory_stats().in_use))
    assert max(held) > image.nbytes
    assert voxweld.register(image, image, device="cpu").correlation > 0.9


def test_a_batch_of_another_size_is_named():
    with pytest.raises(voxweld.ArgumentError, match="as many items as theta, 1$"):
        Warp(WarpSpace([2]), [[0.0]]).resample(np.zeros((2, 1, 5)))
