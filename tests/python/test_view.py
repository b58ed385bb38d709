"""voxweld.view() with no window."""

import dataclasses
import functools

import numpy as np
import pytest

import voxweld
from pictures import BLUE, GREEN, RED, ball, colored, cube, drawn, extent, focal

SIZE = (240, 180)
view = functools.partial(voxweld.view, window=False, size=SIZE)


def test_a_cube_is_where_its_camera_puts_it(device):
    picture = view(cube(), eye=(0, -6, 0), up="z", device=device)
    assert picture.shape == (180, 240, 3) and picture.dtype == np.uint8
    half = focal(180) / 5
    expected = [120 - half, 90 - half, 120 + half, 90 + half]
    np.testing.assert_allclose(extent(colored(picture, GREEN)), expected, atol=1)
    corner = view(cube(), eye=(4, -4, 4), up="z", device=device)
    assert colored(corner, BLUE)[60, 120] and colored(corner, GREEN)[110, 95]
    assert colored(corner, RED)[110, 145]
    assert not colored(view(cube(), mode="shaded", device=device), BLUE).any()


@pytest.mark.parametrize("scale, offset", [(1e-4, 0), (1e4, 0), (1, 5e6)])
def test_the_fit_does_not_depend_on_units_or_on_missing_points(scale, offset):
    points = ball() * scale + offset
    points[::50] = 0 if offset else np.nan
    picture, usual = view(points, up="z"), view(ball(), up="z")
    assert np.mean(drawn(picture) != drawn(usual)) < 0.03
    assert 0.85 < np.diff(extent(drawn(usual))[1::2]) / 180 < 1


def test_a_fit_keeps_a_second_object_and_a_floor_of_few_vertices():
    points = np.concatenate([ball(), ball(2500) + [12, 0, 0]])
    colors = np.repeat([[1.0, 0, 0], [0, 1, 0]], [20000, 2500], axis=0)
    assert colored(view(points, colors=colors, up="z"), GREEN).sum() > 100

    vertices = np.concatenate([[[-9, -9, 0], [9, -9, 0], [9, 9, 0], [-9, 9, 0]], ball()])
    left, top, right, bottom = extent(drawn(view(voxweld.Mesh(vertices, [[0, 1, 2], [0, 2, 3]]))))
    assert 0 < left < 30 and 210 < right < 240 and top > 0 and bottom < 180


@pytest.mark.parametrize("winding", [1, -1])
def test_a_room_is_seen_into_however_it_is_wound(winding):
    box = cube()
    inward = -np.repeat(box.vertices.reshape(6, 4, 3).mean(axis=1), 4, axis=0)
    colors = np.where(box.vertices[:, 1:2] > 0, [255, 0, 0], [0, 0, 255])
    room = voxweld.Mesh(box.vertices, box.triangles[:, ::winding], inward, colors)
    assert colored(view(room, eye=(0, -6, 0), up="z"), RED)[90, 120]
    assert colored(view(room, eye=(0, -6, 0), up="z", backs="show"), BLUE)[90, 120]


def test_colors_mean_the_same_in_each_range():
    points, colors = ball(), ball(seed=1) > 0
    pictures = [
        view(points, colors=colors * white)
        for white in (True, 1.0, np.float32(255), np.uint8(255), np.uint16(65535), 255)
    ]
    assert colored(pictures[0], RED).any()
    assert all(np.array_equal(picture, pictures[0]) for picture in pictures)


def test_features_run_from_blue_to_red_or_by_their_components():
    points, looking = ball(), {"eye": (0, -4, 0), "up": "z"}
    ramp = view(points, features=1e3 * points[:, 0] - 5, **looking).astype(int)
    assert ramp[90, 72, BLUE] > ramp[90, 72, RED] + 40
    assert ramp[90, 168, RED] > ramp[90, 168, BLUE] + 40

    centres = np.random.default_rng(0).normal(size=(4, 64))
    quarters = (points[:, 0] > 0) + 2 * (points[:, 2] > 0)
    picture = view(points, features=centres[quarters], **looking).astype(int)
    seen = np.array([picture[y, x] for y in (70, 110) for x in (100, 140)])
    assert np.sort(np.abs(seen[:, None] - seen).max(axis=-1), axis=1)[:, 1].min() > 60


def test_a_map_takes_a_label_for_each_pixel():
    points, labels = ball(6000), np.arange(6000) % 3
    flat = view(points, labels=labels)
    assert np.array_equal(view(points.reshape(60, 100, 3), labels=labels.reshape(60, 100)), flat)


def test_a_sparse_tensors_items_stand_side_by_side(device):
    torch = pytest.importorskip("torch")
    coordinates = torch.tensor([[0, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 2]], device=device).int()
    features = torch.tensor([[0.0], [1], [1]], device=device, requires_grad=True)
    tensor = voxweld.SparseTensor(features, coordinates, tensor_stride=2)
    picture = view(tensor, eye=(3, -30, 2), target=(3, 0, 2), up="z")
    low, high = extent(colored(picture, BLUE)), extent(colored(picture, RED))
    side = 2 * focal(180) / 30
    assert low[2] < high[0]
    np.testing.assert_allclose([low[3] - low[1], high[3] - high[1]], [side, 2 * side], atol=2.1)


def test_arrays_on_the_gpu_give_the_picture_of_those_on_the_host(gpu):
    import torch

    points = ball().astype("f4")
    moved = torch.from_numpy(points).cuda()
    assert np.array_equal(view(moved, features=moved), view(points, features=points))


@pytest.mark.parametrize("inverse", [False, True])
def test_a_warped_image_is_the_resampled_one(inverse, device):
    y, x = np.mgrid[:120, :160]
    image = np.stack([127 + 127 * np.sin(x / 7), 127 + 127 * np.sin(y / 7), 0 * x], -1).astype("u1")
    warp = voxweld.Deformation.random((120, 160), strength=0.06, seed=1)
    looking = {"eye": (79.5, 59.5, -focal(120)), "target": (79.5, 59.5, 0), "size": (160, 120)}
    for time, expected in [(0, image), (1, warp.resample(image, inverse=inverse))]:
        picture = view(warp, image=image, inverse=inverse, time=time, device=device, **looking)
        between_lines = picture[..., BLUE] == 0
        assert between_lines.mean() > 0.3
        errors = np.abs(picture.astype(int) - expected)[between_lines]
        assert np.quantile(errors, 0.98) < 8
    assert np.abs(expected.astype(int) - image).mean() > 15


def test_a_grid_goes_where_points_do(device):
    warp = voxweld.Deformation.random((240, 240), strength=0.06, seed=2)
    eye = (119.5, 119.5, -focal(480) / 2)
    picture = view(warp, eye=eye, target=(119.5, 119.5, 0), size=(480, 480), device=device)
    crossings = np.mgrid[1:24, 1:24].reshape(2, -1).T * 10 - 0.5
    x, y = np.floor(2 * (warp.move_points(crossings) + 0.5)).astype(int).T
    assert (picture[y, x, BLUE] > 200).all()
    assert (picture[..., BLUE] > 200).mean() < 0.2


def test_a_grid_with_a_free_boundary_stays_in_view():
    for seed in range(3):
        warp = voxweld.Deformation.random((100, 100), strength=0.08, zero_boundary=False, seed=seed)
        assert not drawn(view(warp))[[0, -1]].any()


def test_a_scan_with_a_negative_fy_stands_upright():
    simulation = voxweld.Simulation(2, width=160, height=120)
    upright = voxweld.fuse(simulation)
    camera = dataclasses.replace(simulation.camera, fy=-simulation.camera.fy)
    fusion = voxweld.Fusion(camera, depth_scale=simulation.depth_scale)
    for frame in simulation:
        fusion.push(frame.depth)
    mirrored = voxweld.Scan(fusion.mesh(), upright.trajectory, upright.reference, fusion)
    upward = [(view(scan, mode="normals")[..., GREEN] > 200).mean() for scan in (upright, mirrored)]
    assert upward[0] > 0.02 and upward[1] == pytest.approx(upward[0], rel=0.3)


@pytest.mark.parametrize(
    "subject, keywords, message",
    [
        (np.zeros((5, 4)), {}, r"positions are \[5, 4\]"),
        (np.zeros((5, 3)), {"labels": np.zeros(4)}, "there are 5 positions"),
        (np.zeros((5, 3), complex), {}, "must be real"),
        (np.zeros((5, 3)), {"mode": "wire"}, "wire"),
        (np.zeros((5, 3)), {"up": "w"}, "up"),
        (np.zeros((5, 3)), {"size": (0, 5)}, "0x5"),
        (np.zeros((5, 3)), {"time": 0.5}, "for a Deformation"),
        (np.zeros((5, 3)), {"target": (0, 0, 0)}, "needs an eye"),
    ],
)
def test_refusals(subject, keywords, message):
    with pytest.raises(voxweld.ArgumentError, match=message):
        view(subject, **keywords)


def test_with_no_display_the_error_names_the_way_round(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(voxweld.UnavailableError, match="no display.*window=False"):
        voxweld.view(cube())
