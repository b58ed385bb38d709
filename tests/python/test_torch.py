"""Autograd, autocast, streams, memory and the layers."""

import copy
import gc
import io
import pickle

import numpy as np
import pytest

import voxweld
from support import assert_close, cloud, convolved, run_code
from voxweld import SparseTensor, Warp, WarpSpace, Window

torch = pytest.importorskip("torch")
prune = pytest.importorskip("torch.nn.utils.prune")
nn = voxweld.nn

POINTS = cloud(0, count=24, side=4)
QUERIES = np.array([[0, 0.3, -0.4, 0.1], [1, -1.5, 0.2, 0.7]])

# Each with the shapes of its further arguments.
SPARSE = {
    "convolution": (lambda x, k, b: x.convolve(k, bias=b), (27, 2, 3), (1, 3)),
    "strided": (lambda x, k: x.convolve(k, Window(2, 2)), (8, 2, 3)),
    "transposed": (
        lambda x, k: x.pool("sum", Window(2, 2)).convolve(k, Window(2, 2, transposed=True)),
        (8, 2, 3),
    ),
    "channelwise": (lambda x, k, b: x.convolve_channelwise(k, bias=b), (27, 2), (2,)),
    "mean": (lambda x: x.pool("mean", Window(3, 2)),),
    "max": (lambda x: x.pool("max", Window(3)),),
    "global max": (lambda x: x.global_pool("max"),),
    "broadcast add": (lambda x: x.broadcast(x.global_pool()),),
    "broadcast multiply": (lambda x: x.broadcast(x.global_pool("sum"), "multiply"),),
    "instance norm": (lambda x, w, b: x.instance_norm(w, b), (1, 2), (1, 2)),
    "prune and union": (lambda x: x.prune(POINTS[:, 1] < 0).union(x.prune(POINTS[:, 2] < 0)),),
    "sample": (lambda x: x.sample(QUERIES),),
    "quantise": (lambda x: SparseTensor(x.features, POINTS, voxel_size=2, reduce="mean"),),
    "dense": (lambda x: SparseTensor.from_dense(x.to_dense(corner=-2), keep_zeros=True),),
}


def leaves(device, *shapes, dtype=torch.float64):
    generator = torch.Generator().manual_seed(0)
    return [
        torch.randn(shape, generator=generator).to(device, dtype).requires_grad_()
        for shape in shapes
    ]


def sparse_function(name, device, dtype=torch.float64):
    function, *shapes = SPARSE[name]

    def run(features, *rest):
        result = function(SparseTensor(features, POINTS), *rest)
        return getattr(result, "features", result)

    return run, leaves(device, (len(POINTS), 2), *shapes, dtype=dtype)


@pytest.mark.parametrize("name", SPARSE)
def test_sparse_gradients(name, device):
    assert torch.autograd.gradcheck(*sparse_function(name, device))


@pytest.mark.parametrize("boxes", [[3], [2, 2], [2, 2, 2]])
def test_warp_gradients(boxes, device):
    space, n = WarpSpace(boxes, basis="orthonormal"), len(boxes)
    theta, points, data = leaves(device, (2, space.parameters), (5, n), (2, 2, *[3] * n))

    def run(theta, points, data):
        warp, inside = Warp(space, theta), torch.sigmoid(points)
        results = [warp(inside), warp.inverse()(warp(inside).square()), warp.velocity(inside)]
        results += [
            warp.resample(data, points=inside),
            *([warp.log_determinant(inside)] * (n == 1)),
        ]
        return tuple(results)

    assert torch.autograd.gradcheck(run, (theta, points, data))
    assert torch.autograd.gradcheck(lambda data: Warp(space, theta).resample(data[:1]), data)


def test_derivatives_that_we_lack_are_errors():
    run, inputs = sparse_function("convolution", "cpu")
    (slope,) = torch.autograd.grad(run(*inputs).square().sum(), inputs[0], create_graph=True)
    with pytest.raises(voxweld.Error, match="second derivative"):
        slope.sum().backward()
    warp = Warp(WarpSpace([2]), torch.zeros(1, 1, requires_grad=True))
    with pytest.raises(voxweld.Error, match="no gradient"):
        warp.jacobian([[0.5]]).sum().backward()


def small_network():
    torch.manual_seed(0)
    return torch.nn.Sequential(
        nn.Convolution(4, 16, bias=True),
        nn.BatchNorm(16),
        nn.Pointwise(torch.nn.Tanh()),
        nn.Pooling("mean", 2, 2),
        nn.ChannelwiseConvolution(16),
        nn.InstanceNorm(16),
        nn.Convolution(16, 8, 2, 2, transposed=True),
        nn.Convolution(8, 3, 1),
    )


def input_of(points, device):
    return SparseTensor(torch.tensor(points, device=device).float().sin(), points)


def gradients_of(network, x):
    network.zero_grad()
    y = network(x).features
    y.float().square().mean().backward()
    return y, torch.cat([parameter.grad.flatten() for parameter in network.parameters()])


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_autocast(dtype, device):
    network, x = small_network().to(device), input_of(cloud(1, 400, 10), device)
    expected = gradients_of(network, x)
    with torch.autocast(device, dtype):
        assert network[0](x).features.dtype == dtype
        y, gradients = gradients_of(network, x)
        warp = Warp(WarpSpace([2]), torch.zeros(1, 1, device=device, dtype=dtype))
        assert warp(torch.ones(1, 1, device=device)).dtype == torch.float32
    assert (y.dtype, gradients.dtype) == (dtype, torch.float32)
    assert_close(y.float(), expected[0], 8 * torch.finfo(dtype).eps)
    assert_close(gradients, expected[1], 8 * torch.finfo(dtype).eps)


def test_modules_pickle_and_copy(device):
    space = WarpSpace([2, 2], basis=2 * WarpSpace([2, 2]).basis_matrix())
    layer = nn.WarpLayer(space, 1).to(device)
    torch.nn.init.normal_(layer.theta, std=0.05)
    network, x = small_network().to(device), input_of(POINTS, device)
    image = torch.rand(2, 1, 5, 5, device=device)
    expected = network(x).features, layer(image)
    saved = io.BytesIO()
    torch.save((network, layer), saved)
    for twins in (
        pickle.loads(pickle.dumps((network, layer))),
        copy.deepcopy((network, layer)),
        torch.load(io.BytesIO(saved.getvalue()), weights_only=False),
    ):
        assert torch.equal(twins[0](x).features, expected[0])
        assert torch.equal(twins[1](image), expected[1])


def test_the_backward_pass_outlives_the_tensors(device):
    network = small_network().to(device)
    expected = gradients_of(network, input_of(POINTS, device))[1]
    network.zero_grad()
    loss = network(input_of(POINTS, device)).features.square().mean()
    gc.collect()
    loss.backward()
    assert torch.equal(torch.cat([p.grad.flatten() for p in network.parameters()]), expected)


def test_a_loss_that_is_kept_lets_its_maps_go(device):
    if not hasattr(torch._C._autograd, "_get_current_graph_task_keep_graph"):
        pytest.skip("this PyTorch does not say whether a graph is retained")
    network = small_network().to(device)
    gc.collect()
    before = voxweld.memory_stats().in_use
    loss = network(input_of(POINTS, device)).features.sum()
    loss.backward(retain_graph=True)
    assert voxweld.memory_stats().in_use > before
    loss.backward()
    assert voxweld.memory_stats().in_use == before


def test_a_gradient_that_is_lazily_zero():
    run, inputs = sparse_function("convolution", "cpu")
    assert not torch.autograd.grad(run(*inputs).sgn().sum(), inputs[0])[0].any()


@pytest.mark.parametrize("size", [1, 3])
def test_a_layer_follows_its_features_dtype_and_needs_pytorch(size):
    layer, x = nn.Convolution(4, 2, size, bias=True), input_of(POINTS, "cpu")
    assert_close(layer(x.to(torch.float64)).features, layer(x).features, 1e-6)
    assert layer(x.to(torch.float64)).features.dtype == torch.float64
    with pytest.raises(voxweld.ArgumentError, match="PyTorch"):
        layer(x.replace(x.features.numpy()))


def test_a_pruned_layer_uses_its_masked_kernel():
    layer, x = nn.Convolution(4, 2), input_of(POINTS, "cpu")
    assert layer(x).features.any()
    prune.l1_unstructured(layer, "kernel", 1.0)
    assert not layer(x).features.any()


def test_a_layer_converts_what_the_library_cannot_read(device):
    layer, x = nn.Convolution(4, 2, bias=True).to(device), input_of(POINTS, device)
    x = x.replace(x.features.mul(4).round())
    expected = layer(x).features
    for features in (x.features.T.contiguous().T, x.features.short(), x.features.double()):
        assert_close(layer(x.replace(features)).features, expected, 1e-6)
    with pytest.raises(voxweld.ArgumentError, match="must be real"):
        layer(x.replace(x.features.cfloat()))


def test_a_tensor_moves_with_its_points(device):
    x = SparseTensor.from_points(torch.eye(3), [[0.0], [5.0], [0.5]], 1, "sum").to(device)
    assert x.at_points(x).tolist() == [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    assert x.coordinates.device.type == device


def test_an_empty_batch_trains(device):
    network = small_network().to(device)
    network(input_of(np.zeros((0, 4), np.int32), device)).features.sum().backward()
    assert not network[0].kernel.grad.any()


def test_memory_is_flat_over_500_steps_on_changing_clouds(device):
    network = small_network().to(device)
    optimizer = torch.optim.Adam(network.parameters())
    gc.collect()
    gc.disable()
    held = []
    try:
        for step in range(500):
            count = (200 + step * 37 % 100 * 3) * (100 if device == "cuda" else 1)
            gradients_of(network, input_of(cloud(step % 100, count, 40), device))
            optimizer.step()
            held.append([voxweld.memory_stats().in_use])
            if device == "cuda":
                held[-1] += [torch.cuda.memory_allocated(), torch.cuda.memory_reserved()]
    finally:
        gc.enable()
    assert {tuple(step[:2]) for step in held} == {tuple(held[0][:2])}
    assert held[-1] == held[199]  # once the caching allocator has seen every cloud twice


def test_whose_memory_a_manager_uses(gpu):
    features, points = torch.ones(100_000, 1, device="cuda"), torch.arange(200_000).view(-1, 2)

    def takes_pytorchs(**options):
        before = torch.cuda.memory_allocated(), voxweld.memory_stats("cuda").in_use
        x = SparseTensor(features, points, manager=voxweld.CoordinateManager(1, **options))
        assert voxweld.memory_stats("cuda").in_use > before[1] + 4 * len(x)
        return torch.cuda.memory_allocated() > before[0]

    backends = voxweld.MemoryManagerBackend
    assert takes_pytorchs()
    assert not takes_pytorchs(memory_backend=backends.CUDA)
    voxweld.set_memory_manager_backend(backends.CUDA)
    try:
        assert not takes_pytorchs()
        assert takes_pytorchs(memory_backend=backends.PYTORCH)
    finally:
        voxweld.set_memory_manager_backend(backends.PYTORCH)
    cached = voxweld.memory_stats("cuda").cached
    voxweld.empty_cache()
    assert voxweld.memory_stats("cuda").cached < cached


def test_pytorchs_own_error_says_that_memory_ran_out(gpu):
    x = input_of(cloud(0, 300_000, 200), "cuda")
    torch.cuda.empty_cache()
    total = torch.cuda.get_device_properties(0).total_memory
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + (64 << 20)) / total)
    try:
        with pytest.raises(torch.cuda.OutOfMemoryError):
            x.sites.window_map(Window(11))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert x.sites.window_map(Window(11)).output_rows == len(x)


@pytest.mark.parametrize("backend", voxweld.MemoryManagerBackend)
def test_work_goes_on_the_current_stream(gpu, backend):
    source, kernel = (leaf.detach() for leaf in leaves("cuda", (len(POINTS), 2), (27, 2, 3)))
    expected = convolved(POINTS, source.cpu().numpy(), POINTS, kernel.cpu().numpy())
    manager = voxweld.CoordinateManager(memory_backend=backend)
    x = SparseTensor(torch.zeros_like(source), POINTS, manager=manager)
    for stream in (torch.cuda.Stream(), torch.cuda.Stream(), torch.cuda.default_stream()):
        x.features.zero_()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(100_000_000)
            x.features.copy_(source)
            assert_close(x.convolve(kernel).features, expected, 1e-12)


def test_a_map_that_one_stream_builds_is_ready_for_another(gpu):
    features, kernel = (leaf.detach() for leaf in leaves("cuda", (len(POINTS), 2), (27, 2, 3)))
    expected = SparseTensor(features, POINTS).convolve(kernel).features
    x = SparseTensor(features, POINTS[:, [0, 1, 2, 3]] + [0, 8, 8, 8])
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        x.convolve(kernel)
    with torch.cuda.stream(torch.cuda.Stream()):
        assert torch.equal(x.convolve(kernel).features, expected)


def test_tf32_follows_pytorchs_setting(gpu):
    features, kernel = leaves("cuda", (len(POINTS), 32), (27, 32, 32), dtype=torch.float32)
    x = SparseTensor(features, POINTS)
    exact = x.convolve(kernel).features
    assert_close(exact, x.replace(features.double()).convolve(kernel).features, 1e-5)
    torch.set_float32_matmul_precision("high")
    try:
        rounded = x.convolve(kernel).features
    finally:
        torch.set_float32_matmul_precision("highest")
    assert not torch.equal(rounded, exact)
    assert_close(rounded, exact, 2e-3)


def test_long_sums_of_float32_keep_its_precision(device):
    """With no negative term, a sum that is rounded towards zero would drift."""
    points, generator = cloud(0, 3000, 10), torch.Generator().manual_seed(0)
    shapes = (len(points), 96), (27, 96, 96), (len(points), 96)
    values, results = [torch.rand(shape, generator=generator) for shape in shapes], []
    for dtype in (torch.float32, torch.float64):
        features, kernel, gradient = (
            x.to(device, dtype, copy=True).requires_grad_() for x in values
        )
        y = SparseTensor(features, points).convolve(kernel).features
        results.append([y, *torch.autograd.grad(y, (features, kernel), gradient)])
    for single, double in zip(*results, strict=True):
        assert (single - double).norm() < 2e-6 * double.norm()


def test_mixing_devices_is_named(gpu):
    with pytest.raises(voxweld.ArgumentError, match="cuda"):
        small_network()(input_of(POINTS, "cuda"))


@pytest.mark.skipif(not hasattr(torch.backends, "fp32_precision"), reason="PyTorch is older")
def test_the_newer_setting_turns_tf32_off_again():
    printed = run_code("""
        import torch
        from voxweld._torch import TORCH
        torch.set_float32_matmul_precision("high")
        print(TORCH.allows_tf32())
        torch.backends.cuda.matmul.fp32_precision = "ieee"
        print(TORCH.allows_tf32())
    """)
    assert printed.split() == ["True", "False"]
