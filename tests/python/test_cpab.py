"""The drop-ins for libcpab and difw."""

import copy
import pickle

import numpy as np
import pytest

import voxweld
from support import Case, assert_close, case_names, flowed_on_a_line, host
from voxweld.compat import difw, libcpab
from voxweld.compat.difw.backend.pytorch.transformer import cpab_gpu
from voxweld.compat.libcpab.core import utility


@pytest.fixture(params=["numpy", "pytorch"])
def kind(request, device):
    """A back end, a device as the originals name it, and what takes an array there."""
    if request.param == "numpy":
        if device != "cpu":
            pytest.skip("it is not for that device")
        return "numpy", "cpu", np.array
    torch = pytest.importorskip("torch")
    return "pytorch", device.replace("cuda", "gpu"), lambda x: torch.tensor(x, device=device)


def check_flow(case, transformer, put, theta, squeeze=lambda x: x):
    """`theta` is in the case's basis, or the same fields in another. Returns its gradient."""
    theta, points = put(theta), put(squeeze(np.stack([case["points"]] * 2)).astype(theta.dtype))
    is_traced = hasattr(theta, "requires_grad_")
    if is_traced:
        theta.requires_grad_(), points.requires_grad_()
    moved = transformer.transform_grid(points, theta)
    truth = squeeze(case["true_points"])
    known = np.isfinite(truth)
    assert_close(host(moved)[known], truth[known], 1e-5 if host(theta).itemsize == 4 else 1e-9)
    if not is_traced:
        return None
    moved.backward(put(squeeze(case["upstream"])).to(theta.dtype))
    scattered = slice(int(np.prod(case.about["meshgrid_points"])), None)  # which are on no face
    expected = np.nan_to_num(squeeze(case["true_grad_points"]))[..., scattered]
    assert_close(points.grad[..., scattered], expected, 1e-3 if host(theta).itemsize == 4 else 1e-7)
    return host(theta.grad)


def check_in_both_bases(case, transformer, field, put, squeeze=lambda x: x):
    """First with theta converted to our basis, and then with the case's basis assigned."""
    ours = host(getattr(transformer.params, field)).astype(float)
    assert ours.shape == case["B"].shape
    converted = np.linalg.lstsq(ours, case["B"] @ case["theta"].T, rcond=None)[0].T
    check_flow(case, transformer, put, converted.astype(np.float32), squeeze)
    setattr(transformer.params, field, case["B"])
    for dtype, tolerance in ((np.float32, 1e-3), (np.float64, 1e-7)):
        gradient = check_flow(case, transformer, put, case["theta"].astype(dtype), squeeze)
        if gradient is not None:
            assert_close(gradient, case["true_grad_theta"], tolerance)


def off_the_faces(points, boxes):
    """libcpab's first step from a face depends on which cell it takes. That shows in 2D alone."""
    if len(boxes) != 2:
        return np.ones(points.shape[1], bool)
    u, v = points * np.array(boxes)[:, None]
    planes = np.stack([u, v, u + v, u - v])
    kept = (np.abs(planes - planes.round()) > 1e-5).all(0)
    assert kept.sum() > 20
    return kept


@pytest.mark.parametrize("name", case_names("warp", "libcpab"))
def test_libcpab_case(name, kind, data):
    case, (backend, device, put) = Case(data / "warp/cases" / name), kind
    about = case.about
    arguments = (
        about["tess_size"],
        backend,
        device,
        about["zero_boundary"],
        about["volume_preservation"],
    )
    transformer = libcpab.Cpab(*arguments)
    grid = transformer.uniform_meshgrid(about["meshgrid_points"])
    assert_close(grid, case["points"][:, : grid.shape[1]], 1e-6)
    check_in_both_bases(case, transformer, "basis", put)

    if name.startswith(("libcpab_3d_2x2x2", "libcpab_3d_3x2x2")):
        return  # the peer looks up the wrong cells in these
    stepping = libcpab.Cpab(*arguments, basis=case["B"], solver="libcpab")
    theta, points = put(case["theta"]), put(case["points"])
    kept = off_the_faces(case["points"], about["tess_size"])
    moved = host(stepping.transform_grid(points, theta))
    assert_close(moved[..., kept], case["peer_points"][..., kept], 1e-4)
    assert_close(stepping.calc_vectorfield(points, theta[0]), case["peer_velocity"][0], 1e-4)
    size, layout = about["outsize"], (1, -1) if backend == "numpy" else (1, 1)
    image, grid = put(np.moveaxis(case["data"], *layout)), stepping.uniform_meshgrid(size)
    kept = off_the_faces(host(grid), about["tess_size"]).reshape(size[::-1]).T
    for warped in (
        stepping.transform_data(image, theta, size),
        stepping.interpolate(image, stepping.transform_grid(grid, theta), size),
    ):
        warped = np.moveaxis(host(warped), *layout[::-1])
        assert_close(warped[..., kept], case["peer_data_out"][..., kept], 1e-3)


@pytest.mark.parametrize("name", case_names("warp", "difw"))
def test_difw_case(name, kind, data):
    case, (backend, device, put) = Case(data / "warp/cases" / name), kind
    about = case.about
    transformer = difw.Cpab(
        about["tess_size"][0], backend, device, about["zero_boundary"], about["basis"]
    )
    if about["basis"] != "svd":
        assert_close(transformer.params.B, case["B"], 1e-6)
    check_in_both_bases(case, transformer, "B", put, lambda x: x[:, 0])
    theta, points = put(case["theta"]), put(case["points"][0])
    assert_close(transformer.covariance_cpa(), case["peer_prior_cov"], 1e-5)
    assert_close(
        transformer.calc_velocity(points, theta), case["peer_velocity"].reshape(2, -1), 1e-5
    )
    warped = transformer.transform_data(put(case["data"]), theta, about["outsize"])
    assert_close(warped, case["peer_data_out"], 1e-4)
    slopes = host(transformer.gradient_grid(points, theta))
    assert_close(
        np.einsum("bpd,bp->bd", slopes, case["upstream"][:, 0]), case["true_grad_theta"], 1e-3
    )


def test_no_case_is_missed(data):
    assert len(case_names("warp")) == 14


def test_difw_against_a_plain_integrator(kind):
    backend, device, put = kind
    transformer = difw.Cpab(4, backend, device, basis="svd")
    theta = put(np.array([[0.5, -1, 0.3]]))
    knots = host(transformer.calc_velocity(put(np.linspace(0, 1, 5)), theta))[0]
    x = np.linspace(0, 1, 201)
    expected = flowed_on_a_line(knots, x)[None]
    assert_close(transformer.transform_grid(put(x), theta), expected, 1e-7)
    assert_close(transformer.transform_grid(put(x), theta, "numeric"), expected, 1e-4)
    assert_close(transformer.transform_grid_ss(put(x), theta / 4, N=2), expected, 1e-3)
    ramp = put(x[None, :, None])
    assert_close(transformer.transform_data(ramp, theta, 201)[..., 0], expected, 1e-7)
    assert_close(transformer.transform_data_ss(ramp, theta / 4, 201, N=2)[..., 0], expected, 1e-3)
    ahead, behind = (transformer.transform_grid(put(x[1::2] + h), theta) for h in (1e-7, -1e-7))
    assert_close(transformer.gradient_space(put(x[1::2]), theta), (ahead - behind) / 2e-7, 1e-5)


def test_constructors_and_which_type_comes_out():
    torch = pytest.importorskip("torch")
    assert isinstance(libcpab.Cpab([2, 2]).identity(), np.ndarray)
    assert isinstance(difw.Cpab(3).sample_transformation(1), np.ndarray)
    for fork in (
        libcpab.Cpab([2, 2], "cpu", False),
        libcpab.Cpab((2, 2), device=torch.device("cpu"), zero_boundary=False),
    ):
        assert fork.sample_transformation(3).shape == torch.Size([3, 20])
        assert fork.uniform_meshgrid([2, 2], [-1, -1], [2, 2])[0].tolist() == [-1, 2, -1, 2]
    plain = libcpab.Cpab([2, 2])
    image = torch.rand(1, 3, 4, 5)
    assert_close(plain.transform_data(image, plain.identity(), (4, 5)), image, 1e-6)
    assert plain.transform_data(image, plain.identity(), (4, 5)).dtype == torch.float32
    assert plain.transform_data(image.numpy(), torch.zeros(1, 14), (6, 7)).shape == (1, 6, 7, 5)
    assert torch.is_tensor(difw.Cpab(3).transform_grid(torch.rand(4), torch.zeros(1, 2)))
    with pytest.raises(TypeError):
        libcpab.Cpab([2], volume_preservation=True)
    with pytest.raises(voxweld.ArgumentError, match="TensorFlow"):
        libcpab.Cpab([2], "tensorflow")


def test_samples_have_the_priors_covariance_and_follow_the_seed(kind):
    backend, device, put = kind
    transformer = difw.Cpab(4, backend, device)
    seed = np.random.seed if backend == "numpy" else pytest.importorskip("torch").manual_seed
    draws = []
    for _ in range(2):
        seed(0)
        draws.append(host(transformer.sample_transformation_with_prior(20_000, put(np.ones(3)))))
    np.testing.assert_array_equal(*draws)
    assert_close(draws[0].mean(0), np.ones(3), 0.05)
    assert_close(np.cov(draws[0].T), transformer.covariance_cpa(), 0.05)


def test_a_transformer_pickles_with_its_basis():
    transformer = libcpab.Cpab([3])
    transformer.params.basis = -transformer.get_basis()
    theta, grid = np.array([[1.0, 0.5]]), transformer.uniform_meshgrid([7])
    expected = libcpab.Cpab([3]).transform_grid(grid, -theta)
    for twin in (pickle.loads(pickle.dumps(transformer)), copy.deepcopy(transformer)):
        assert_close(twin.transform_grid(grid, theta), expected, 1e-12)


def blob(transformer, put):
    x, y = np.meshgrid(*[np.linspace(-1, 1, 24)] * 2, indexing="ij")
    image = np.exp(-4 * (x**2 + 2 * y**2)).astype(np.float32)
    return put(image[None, ..., None] if transformer.backend_name == "numpy" else image[None, None])


def test_a_sequence_composes_its_warps(kind):
    first, second = (libcpab.Cpab([side, side], *kind[:2]) for side in (2, 3))
    both = libcpab.CpabSequential(first, second)
    assert both.get_theta_dim() == [14, 34]
    thetas, grid = both.sample_transformation(1), both.uniform_meshgrid([24, 24])
    expected = second.transform_grid(first.transform_grid(grid, thetas[0]), thetas[1])
    assert_close(both.transform_grid(grid, thetas), expected, 0)
    image = blob(first, kind[2])
    early, late = both.transform_data(image, thetas, [24, 24], output_all=True)
    assert_close(early, first.transform_data(image, thetas[0], [24, 24]), 1e-5)
    assert_close(late, first.interpolate(image, expected, [24, 24]), 1e-5)


def test_the_aligner_lowers_the_error(kind):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0), np.random.seed(0)
    transformer = libcpab.Cpab([2, 2], *kind[:2])
    image = blob(transformer, kind[2])
    target = transformer.transform_data(image, 0.5 * transformer.sample_transformation(), [24, 24])
    aligner = libcpab.CpabAligner(transformer)
    for theta in (
        aligner.alignment_by_gradient(image, target, lr=0.05),
        aligner.alignment_by_sampling(image, target, 300),
    ):
        warped = transformer.transform_data(image, theta, [24, 24])
        assert np.linalg.norm(host(warped - target)) < 0.3 * np.linalg.norm(host(image - target))


def test_each_plot_draws_the_warp():
    figures = pytest.importorskip("matplotlib.figure")
    plane, line = libcpab.Cpab([2, 2]), difw.Cpab(4)
    theta = np.random.default_rng(0).normal(size=(2, 14))
    arrows = plane.visualize_vectorfield(theta[:1], 5, figures.Figure())
    assert_close(
        np.stack([arrows.U, arrows.V]),
        plane.calc_vectorfield(plane.uniform_meshgrid([5, 5]), theta[0]),
        1e-12,
    )
    middle = plane.visualize_deformgrid(theta[:1], 3, 4, figures.Figure())[1][0].get_xydata()
    assert_close(
        middle.T,
        plane.transform_grid(np.array([[0.5] * 4, np.linspace(0, 1, 4)]), theta[:1])[0],
        1e-12,
    )
    assert plane.visualize_tesselation(fig=figures.Figure()).get_array().max() == 15

    theta, series = theta[:, :3], np.random.default_rng(0).random((2, 30, 2))
    curve = line.visualize_deformgrid(theta, n_points=9, fig=figures.Figure()).lines[1].get_ydata()
    assert_close(curve, line.transform_grid(line.uniform_meshgrid(9), theta)[1], 1e-12)
    assert len(line.visualize_velocity(theta, fig=figures.Figure()).lines) == 2
    assert len(line.visualize_gradient(theta, fig=figures.Figure()).lines) == 6
    assert (
        len(line.visualize_deformdata(series, theta, target=series, fig=figures.Figure()).lines)
        == 6
    )
    assert line.visualize_tesselation(fig=figures.Figure()).get_array().max() == 3


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_warp_that_moves_nothing_is_drawn():
    figures = pytest.importorskip("matplotlib.figure")
    rigid = libcpab.Cpab([1, 1], volume_perservation=True)
    assert rigid.get_theta_dim() == 0
    assert len(rigid.visualize_deformgrid(rigid.identity(), 3, 4, figures.Figure())) == 6
    rigid.visualize_vectorfield(
        rigid.identity(), 3, figures.Figure()
    ).figure.draw_without_rendering()


def test_the_backend_converts_arrays(kind):
    backend, device, put = kind
    single, line = libcpab.Cpab([2], backend, device), difw.Cpab(2, backend, device)
    for owner in (single, libcpab.CpabSequential(single), libcpab.CpabAligner(single), line):
        for given in (np.arange(3.0)[::-1], put(np.array([2.0, 1, 0]))):
            converted = owner.backend.to(given, device=device)
            assert (type(converted), converted.dtype) == (type(put([0])), line.identity().dtype)
            converted += 1
            assert owner.backend.tonumpy(converted).tolist() == [3, 2, 1]
            assert given[0] == 2
    squared = line.backend.interpolate_grid(put(np.array([[0, 0.25, 1]])), line.params)
    assert_close(squared, [[0, 0.125, 1]], 1e-12)


def test_the_utilities_of_libcpabs_demos(tmp_path, monkeypatch):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    assert utility.get_dir(tmp_path / "demo.py") == str(tmp_path.resolve())
    pyplot.switch_backend("agg")
    monkeypatch.setattr(pyplot, "show", lambda: None)
    utility.show_images(np.zeros((5, 4, 4, 3)))
    assert [axes.get_subplotspec().get_geometry()[:2] for axes in pyplot.gcf().axes] == [(2, 3)] * 5
    pyplot.close()


def test_difws_compiled_functions_agree_with_the_transformer(device):
    torch = pytest.importorskip("torch")
    line = difw.Cpab(4, "pytorch", device)
    theta = torch.tensor([[0.5, -1, 0.3]], device=device, requires_grad=True)
    grid, space = line.uniform_meshgrid(20)[None], (line.params.B.clone(), 0, 1, 4)
    trace = cpab_gpu.integrate_closed_form_trace(grid, theta, 0.5, *space)
    assert not trace.requires_grad
    assert_close(trace[..., 0], line.transform_grid(grid, theta, time=0.5), 1e-5)
    by_theta = cpab_gpu.derivative_closed_form_trace(trace, grid, theta, *space)
    assert_close(by_theta, line.gradient_grid(grid, theta, time=0.5), 1e-5)
    slopes = cpab_gpu.derivative_space_closed_form(grid, theta, 0.5, *space)
    assert_close(slopes[:, 1:-1], line.gradient_space(grid, theta, time=0.5)[:, 1:-1], 1e-5)
    space[0].neg_()  # as loading a checkpoint changes a buffer
    assert_close(cpab_gpu.integrate_closed_form(grid, -theta, 0.5, *space), trace[..., 0], 1e-5)
